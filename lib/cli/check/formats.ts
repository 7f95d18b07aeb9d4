import { join } from "node:path";
import { nodeAt, propertiesOf } from "../../base/jsonc/parse.ts";
import { lstat, tryReadText } from "../../base/system/files.ts";
import { closest } from "../../base/text/suggest.ts";
import { DeclarationsSchema } from "../../core/config/declarations.ts";
import { SettingsSchema } from "../../core/config/schema.ts";
import { EVENTS } from "../../core/event/events.ts";
import { eventsIn, type ParsedFile } from "../../core/hosts/hooks-block.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";

export const OWN_FORMAT: HookFormat = {
  name: "hookcage",
  title: "hookcage",
  paths: /^(.*)\/\.hookcage\/[^/]+$/,
  events: Object.keys(EVENTS),
};

export const AGENT_FORMATS: readonly HookFormat[] = PROFILES.flatMap(({ formats }) => formats);

/** The format that a file's path implies, and the folder that the file's hooks serve. */
export function formatAt(path: string): { readonly format: HookFormat; readonly folder?: string } | undefined {
  // .github/hooks/hooks.json also looks like a package's file.
  const matching = [OWN_FORMAT, ...AGENT_FORMATS].filter(({ paths }) => paths.test(path));
  const format = matching.findLast(({ packaged }) => !packaged) ?? packagedFormat(path, matching);
  return format && { format, folder: format.paths.exec(path)?.[1] };
}

/** Agents' packages all keep hooks at the same path. Picks the format by the file's events, then by the manifest. */
function packagedFormat(path: string, formats: readonly HookFormat[]): HookFormat | undefined {
  const text = formats.length > 0 ? (tryReadText(path) ?? "") : "";
  const score = ({ events, packaged }: HookFormat): number =>
    events.filter((event) => text.includes(`"${event}"`)).length +
    (lstat(join(path, "../..", packaged?.manifest ?? "")) ? 0.5 : 0);
  return formats.toSorted((one, other) => score(other) - score(one))[0];
}

/** Guesses a file's format from its content, for when its path implies none. */
export function guessFormat(text: string, file: ParsedFile): HookFormat {
  const { root } = file;
  const events = eventsIn(file).map(({ name }) => name);
  const score = (format: HookFormat): number => events.filter((name) => format.events.includes(name)).length;
  const versioned = nodeAt(root, ["version"]) !== undefined;
  const byEvents = AGENT_FORMATS.filter(
    ({ telltale: sign }) => sign && "versioned" in sign && sign.versioned === versioned,
  );
  const best = byEvents.reduce((one, other) => (score(other) > score(one) ? other : one), OWN_FORMAT);
  if (best !== OWN_FORMAT) return best;
  const byWord = AGENT_FORMATS.find(({ telltale: sign }) => sign && "word" in sign && text.includes(sign.word));
  if (byWord) return byWord;

  // hookcage shares its format with Claude Code, the first agent. Only Claude Code's file has unrelated settings.
  const ours = [
    "hooks",
    "$schema",
    ...Object.keys({ ...SettingsSchema.entries, ...DeclarationsSchema.entries }),
    ...OWN_FORMAT.events,
  ];
  const hasOtherSettings = propertiesOf(root).some(({ name }) => !closest(name, ours));
  const isAgents = hasOtherSettings && !/"type"\s*:\s*"plugin"/.test(text);
  return (isAgents && AGENT_FORMATS[0]) || OWN_FORMAT;
}
