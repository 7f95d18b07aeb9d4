import { HookcageError } from "../../base/errors.ts";
import { count } from "../../base/text/count.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { switchKey } from "../../core/allowed/switches.ts";
import { quoted } from "../../core/config/diagnostic.ts";
import type { Handler } from "../../core/config/handler.ts";
import { labelOf, nameOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { fileInForce } from "../../core/trust/assess.ts";
import type { OpenWorkspace } from "../common/workspace.ts";

export interface Switchable {
  readonly key: string;
  readonly source: Source;
  readonly handler: Handler;
}

/**
 * The hooks that `name` selects: all with exactly that name, or else the single hook whose label contains it.
 * @throws HookcageError when no hook matches, a partial name is ambiguous, or only the organisation's hooks match.
 */
export function chooseHooks(name: string, { locations, sources }: OpenWorkspace): Switchable[] {
  const found = sources.flatMap((source) =>
    [...fileInForce(source, locations).hooks, ...source.file.hooks].map(({ handler }) => ({
      key: switchKey(handler, source.scope, locations),
      source,
      handler,
    })),
  );
  const all = [...new Map(found.map((hook) => [hook.key, hook])).values()];
  const namesOf = ({ handler }: Switchable): unknown[] => [
    ...[handler.id, labelOf(handler), handler.pack?.name],
    handler.type === "plugin" && handler.name,
  ];
  const exact = all.filter((hook) => namesOf(hook).includes(name));
  const named = exact.length > 0 ? exact : all.filter(({ handler }) => name !== "" && labelOf(handler).includes(name));
  const own = named.filter(({ source }) => !SCOPES[source.scope].overrulesUser);

  if (named.length === 0) {
    const ids = all.flatMap(({ handler }) => handler.id ?? []);
    throw new HookcageError(
      `No hook here is called "${name}".${didYouMean(name, ids)} To see them, run: hookcage list`,
    );
  }
  if (own.length === 0)
    throw new HookcageError(
      `"${name}" is your organisation's hook, which you cannot switch. To see it, run: hookcage list`,
    );
  if (exact.length === 0 && own.length > 1) {
    const names = own.slice(0, 5).map(({ handler }) => quoted(nameOf(handler)));
    throw new HookcageError(
      `"${name}" fits ${count(own.length, "hook")}, such as ${names.join(", ")}. Give more of the one that you mean.`,
    );
  }
  return own;
}
