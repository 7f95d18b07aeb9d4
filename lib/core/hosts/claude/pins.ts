import { HookcageError } from "../../../base/errors.ts";
import { isRecord, recallJson } from "../../../base/json.ts";
import { type PinnedStart, type Pins, settingIn } from "../protocol/switch.ts";
import { EVENT_BEFORE_BRIDGE } from "./bridge-place.ts";

/** Other subcommands, such as `stop`, count only as the first argument. After an option they would be a prompt. */
const FOLLOWS_OPTIONS = /^(agents|auth|auto-mode|doctor|import|install|mcp|plugins?|purge|setup-token|update)$/;

/** Most of those start no session, and so do not load the bridge, yet run a project's `SessionEnd` hooks. */
const NEEDS_HOOKS = /^agents\b|^mcp serve\b|^plugins? (eval|test)\b/;

/** The options with which Claude Code runs hooks without the bridge, and the events of those hooks. */
const EARLY_EVENTS: readonly [option: RegExp, events: string[]][] = [
  [/^(--worktree(=|$)|-[a-z]*w)/, [EVENT_BEFORE_BRIDGE]],
  [/^--init-only$/, ["Setup", "SessionStart", "SessionEnd"]],
];

export function pinClaude(pins: Pins, args: readonly string[]): PinnedStart {
  const sources = [...args.join("\0").matchAll(/(?:^|\0)--setting-sources[=\0]([^\0]*)/g)].at(-1)?.[1];
  if (sources !== undefined && !sources.split(",").some((name) => name.trim() === "user")) {
    throw new HookcageError(
      "Did not start Claude Code, because --setting-sources leaves out your settings, and hookcage with them. " +
        'Add "user" to it. To start the agent anyway, run: command claude',
    );
  }
  const startsNoSession = FOLLOWS_OPTIONS.test(args[0] ?? "") && !NEEDS_HOOKS.test(args.join(" "));
  const earlyEvents = EARLY_EVENTS.flatMap(([option, events]) =>
    args.some((word) => option.test(word)) ? events : [],
  );
  // After an option, such a word may be a subcommand or a prompt.
  if (!startsNoSession && args.slice(1).some((word) => FOLLOWS_OPTIONS.test(word))) earlyEvents.push("SessionEnd");
  return {
    ...pinInSettings(startsNoSession ? new Map([...pins, ["disableAllHooks", true]]) : pins, args),
    earlyEvents,
  };
}

/** Claude Code obeys only the last `--settings`, so the pins must go into the user's own. */
function pinInSettings(pins: Pins, args: readonly string[]): PinnedStart {
  const [first = ""] = args;
  if (/^[a-z][a-z-]*$/.test(first) && !FOLLOWS_OPTIONS.test(first)) return { args, pinned: [] };
  const options = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const index = options.findLastIndex((word) => /^--settings(=|$)/.test(word));
  const attached = args[index]?.split(/=(.*)/s)[1];
  const own = index < 0 ? "{}" : (attached ?? args[index + 1] ?? "");
  const settings = recallJson(own);
  const names = [...pins.keys()];
  // A file stays as it is. In a copy its relative paths would change, and on the command line its secrets would show.
  if (!isRecord(settings))
    return { args, pinned: names.filter((name) => settingIn(own, name) !== undefined), ownFile: own };

  for (const [setting, value] of pins) {
    const [outer = "", inner] = setting.split(".");
    const given = settings[outer];
    settings[outer] = inner ? { [inner]: value, ...(isRecord(given) ? given : {}) } : (given ?? value);
  }
  const replaced = index < 0 ? 0 : attached === undefined ? 2 : 1;
  return { args: args.toSpliced(Math.max(index, 0), replaced, "--settings", JSON.stringify(settings)), pinned: names };
}
