import { isRecord } from "../../base/json.ts";
import { type Node, parseJsonc, valueAt } from "../../base/jsonc/parse.ts";
import type { SettingsFile } from "../../base/jsonc/settings-file.ts";
import { eventsReadByAgent, type ParsedFile } from "../../core/hosts/hooks-block.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { isOurRegistration } from "../../core/hosts/protocol/registration.ts";
import type { PlacedHandler } from "../../core/hosts/protocol/registration-rules.ts";

/** One handler in a host's settings. */
export interface RegistrationEntry extends PlacedHandler {
  readonly matcher: unknown;
  readonly node: Node;
  /** Whether it is hookcage's registration. */
  readonly ours: boolean;
}

/** The handlers that a host would find. If an event's key is repeated, the host reads only the last. */
export function entriesIn(file: ParsedFile): RegistrationEntry[] {
  return eventsReadByAgent(file).flatMap(({ name: event, groups }) =>
    groups.flatMap(({ node: groupNode, matcher, list, handlers }, group) => {
      // Some agents also take handlers with no group around them.
      return (list ? handlers : [groupNode]).flatMap((node, index): RegistrationEntry[] => {
        const handler = valueAt(node);
        if (!isRecord(handler)) return [];
        const ours = typeof handler.command === "string" && isOurRegistration(handler.command);
        return [{ event, group, index, matcher: matcher && valueAt(matcher), handler, node, ours }];
      });
    }),
  );
}

/** The events whose shape makes the agent ignore the whole file. */
export function malformedEvents({ registration: { events, takesEvent } }: Installable, file: ParsedFile): string[] {
  return eventsReadByAgent(file).flatMap(({ name, value }) =>
    events.includes(name) && takesEvent?.(valueAt(value)) === false ? name : [],
  );
}

export function entriesInText(path: string, text: string): RegistrationEntry[] {
  return entriesIn({ path, root: parseJsonc(path, text) });
}

/** Whether taking `removed` out of `file`, giving `text`, moves an entry that the agent approved by position. */
export function endsApprovals(
  agent: Installable,
  file: SettingsFile,
  text: string,
  removed: readonly { node: Node }[],
): boolean {
  if (!agent.registration.unapproved) return false;
  const gone = new Set(removed.map(({ node }) => node));
  const before = entriesIn(file).filter(({ node }) => !gone.has(node));
  const after = entriesInText(file.path, text);
  return before.some(({ group, index }, at) => after[at]?.group !== group || after[at]?.index !== index);
}

/** The entries that call hookcage. */
export function registrationsIn(file: ParsedFile): RegistrationEntry[] {
  return entriesIn(file).filter(({ ours }) => ours);
}

/** Whether the entry is in a group that no matcher narrows. */
export function coversEverything({ matcher, node, event }: RegistrationEntry): boolean {
  const listName = node.parent?.parent?.children?.[0]?.value;
  return listName !== event && (matcher === undefined || matcher === "" || matcher === "*");
}
