import * as v from "valibot";
import type { Property } from "../../base/jsonc/parse.ts";
import { firstRepeatedProperty, type Node, nodeAt, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { closest } from "../../base/text/suggest.ts";
import { asMeant } from "./as-meant.ts";
import { type Diagnostic, error } from "./diagnostic.ts";
import { COMMENTED_OUT } from "./meant-guards.ts";
import { SettingsSchema } from "./schema.ts";
import { type Settings, settingsFrom } from "./settings.ts";
import { repeatedKey } from "./shape.ts";

/** Throws, rejecting the whole file. */
export type Refuse = (node: Node, diagnostic: Diagnostic) => never;

export function isSetting(name: string): boolean {
  return Object.hasOwn(SettingsSchema.entries, name);
}

/** A wrong setting fails the whole file: guessing could confine hooks less than the user asked. */
export function parseSettings(root: Node | undefined, refuse: Refuse): Settings {
  const others = propertiesOf(root).filter(({ name }) => !isSetting(name));
  for (const { name, key, value } of [...others, ...propertiesOf(nodeAt(root, ["hooks"]))]) {
    const choosesBackend = name === "backend" || (nodeAt(value, ["backend"]) && closest(name, ["sandbox"]));
    if (choosesBackend && !COMMENTED_OUT.test(name)) {
      refuse(key, invalid('a backend is chosen at the top of the file, as "sandbox": { "backend": ... }'));
    }
  }

  return settingsFrom(
    parseFields(
      SettingsSchema,
      propertiesOf(root).filter(({ name }) => isSetting(name)),
      refuse,
    ),
  );
}

/** Validates top-level fields one by one, so that an error points at the field that caused it. */
export function parseFields<Schema extends v.ObjectSchema<v.ObjectEntries, undefined>>(
  schema: Schema,
  properties: readonly Property[],
  refuse: Refuse,
): v.InferOutput<Schema> {
  const fields = {};
  for (const property of properties) {
    const repeated = Object.hasOwn(fields, property.name) ? property : firstRepeatedProperty(property.value);
    if (repeated) refuse(repeated.key, invalid(repeatedKey(repeated.name).message));
    const result = v.safeParse(schema, asMeant(schema, { [property.name]: valueAt(property.value) }));
    if (!result.success) refuse(property.value, invalid(describeIssue(result.issues[0])));
    Object.assign(fields, result.output);
  }
  return fields;
}

function invalid(message: string): Diagnostic {
  return error("invalid-setting", message, "Correct the setting.");
}
