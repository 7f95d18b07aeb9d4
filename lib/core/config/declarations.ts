// What a hook file says at its top level besides hooks and settings. `SCOPES` says which file may say what.

import * as v from "valibot";
import type { Node } from "../../base/jsonc/parse.ts";
import { propertiesOf } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { error, warning } from "./diagnostic.ts";
import { COMMENTED_OUT } from "./meant-guards.ts";
import type { Refuse } from "./parse-settings.ts";
import { parseFields } from "./parse-settings.ts";
import { NetworkSchema } from "./schema.ts";
import type { Scope } from "./scopes.ts";
import { SCOPES } from "./scopes.ts";

export const DeclarationsSchema = v.object({
  required: v.optional(v.boolean()),
  extends: v.optional(
    v.pipe(v.array(v.pipe(v.string(), v.nonEmpty("must not be empty"))), v.maxLength(50, "must name at most 50 packs")),
  ),
  // Strict, because a misspelt limit would be no limit.
  limits: v.optional(
    v.strictObject({
      sandboxOff: v.optional(v.boolean()),
      canApprove: v.optional(v.boolean()),
      network: v.optional(NetworkSchema),
    }),
  ),
  trust: v.optional(
    v.array(v.pipe(v.string(), v.toLowerCase(), v.regex(/^[\da-f]{64}$/, "must be a digest from: hookcage trust"))),
  ),
  audit: v.optional(v.strictObject({ syslog: v.optional(v.boolean()) })),
});

export type Declarations = v.InferOutput<typeof DeclarationsSchema>;

export function isDeclaration(name: string): name is keyof Declarations {
  return Object.hasOwn(DeclarationsSchema.entries, name);
}

/** An invalid or misspelt declaration fails the whole file: ignoring it would silently drop guards or limits. */
export function parseDeclarations(root: Node | undefined, scope: Scope, refuse: Refuse): Declarations {
  const { declares } = SCOPES[scope];
  for (const { name, key } of propertiesOf(root)) {
    const meant = isDeclaration(name) || COMMENTED_OUT.test(name) ? undefined : closest(name, declares);
    if (meant) refuse(key, error("invalid-setting", `"${name}" is unknown`, `Did you mean "${meant}"?`));
  }
  const own = propertiesOf(root).filter(({ name }) => isDeclaration(name) && declares.includes(name));
  return parseFields(DeclarationsSchema, own, refuse);
}

export function misplacedDeclaration(name: keyof Declarations): Diagnostic {
  const owners = Object.values(SCOPES).flatMap(({ declares, file }) => (declares.includes(name) ? file : []));
  return warning("misplaced-field", `"${name}" is ignored: it belongs in ${owners.join(" or ")}`, "Move it there.");
}
