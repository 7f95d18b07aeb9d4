import { HookcageError } from "../../base/errors.ts";
import { isRecord, recallJson } from "../../base/json.ts";
import type { Environment } from "../../base/system/environment.ts";
import type { Profile } from "./protocol/profile.ts";
import { settingIn, VARIABLE_PREFIX } from "./protocol/switch.ts";
import { userFileWith } from "./thrown-switches.ts";

/** A value for each dotted setting. */
type Pins = ReadonlyMap<string, unknown>;

/** How to start an agent. */
export interface PinnedStart {
  readonly args: readonly string[];
  /** Defaults for the variables that the environment lacks. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The settings that a project can then no longer change. */
  readonly pinned: readonly string[];
  /** The user's own file that takes the place of the pins, if there is one. */
  readonly ownFile?: string;
  /** The events whose hooks the agent runs itself at this start, before hookcage can take them over. */
  readonly earlyEvents?: readonly string[];
}

/** Other subcommands, such as `stop`, count only as the first argument. After an option they would be a prompt. */
const FOLLOWS_OPTIONS = /^(agents|auth|auto-mode|doctor|import|install|mcp|plugins?|purge|setup-token|update)$/;

/** Most of those start no session, and so do not load the bridge, yet run a project's `SessionEnd` hooks. */
const NEEDS_HOOKS = /^agents\b|^mcp serve\b|^plugins? (eval|test)\b/;

/** The options with which Claude Code runs hooks without the bridge, and the events of those hooks. */
const EARLY_EVENTS: readonly [option: RegExp, events: string[]][] = [
  [/^(--worktree(=|$)|-[a-z]*w)/, ["WorktreeCreate"]],
  [/^--init-only$/, ["Setup", "SessionStart", "SessionEnd"]],
];

/** How each agent is given values that beat a project's. */
export const PINNERS: Readonly<Record<string, (pins: Pins, args: readonly string[]) => PinnedStart>> = {
  claude: pinClaude,
  // This setting also beats its former name.
  codex: (pins, args) => ({
    args: ["-c", `features.hooks=${pins.get("features.hooks")}`, ...args],
    pinned: [...pins.keys()],
  }),
  // A .env file sets only the variables that the environment lacks.
  gemini: (pins, args) => ({
    args,
    variables: Object.fromEntries([...pins].map(([setting, value]) => [variableOf(setting), String(value)])),
    pinned: [...pins.keys()],
  }),
  copilot: (_pins, args) => ({ args, pinned: [] }),
};

/** The value that each pinnable switch would have outside any project. */
export function pinsFor(agent: Profile, home: string, environment: Environment): Pins {
  const pinnable = (agent.switches ?? []).filter((each) => each.pinnable);
  return new Map(
    pinnable.map((each) => {
      const own = settingIn(userFileWith(each, agent.userFile(home, environment)), each.setting);
      return [
        each.setting,
        own ?? (each.offWhen === "set" ? (environment[variableOf(each.setting)] ?? "") : !each.offWhen),
      ];
    }),
  );
}

function variableOf(setting: string): string {
  return setting.slice(VARIABLE_PREFIX.length);
}

function pinClaude(pins: Pins, args: readonly string[]): PinnedStart {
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
