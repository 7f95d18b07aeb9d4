import { isRecord } from "../../../base/json.ts";
import { tryReadText } from "../../../base/system/files.ts";

/** A setting that turns hookcage off, or gets in front of it. */
export interface Switch {
  /** The setting's path, with dots between the names. `env.NAME` is a variable, and a final `*` is any ending. */
  readonly setting: string;
  /** The value that throws the switch. `listed` is a list of the hooks that are off, and `set` is any value. */
  readonly offWhen: boolean | "listed" | "set" | "no object" | ((value: unknown) => boolean);
  /** What it does, as the end of a sentence. Missing if it keeps the agent from calling hooks. */
  readonly effect?: string;
  /** The user's file with the setting, from the folder of the file with the hooks, if it is not that file. */
  readonly file?: string;
  /** The project's files with the setting, if they are not the files with the hooks. */
  readonly projectFiles?: readonly string[];
  /** Set when `exec` can give the setting a value that beats a project's. */
  readonly pinnable?: true;
  /** Set when only earlier versions of the agent read the setting. */
  readonly former?: true;
}

/** A value for each dotted setting. */
export type Pins = ReadonlyMap<string, unknown>;

/** How to start an agent. */
export interface PinnedStart {
  readonly args: readonly string[];
  /** Defaults for the variables that the environment lacks. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The settings that a project can then no longer change. */
  readonly pinned: readonly string[];
  /** The user's own file that takes the place of the pins, if there is one. */
  readonly ownFile?: string;
  /** An option with which the agent would leave hookcage out. */
  readonly refusal?: string;
  /** The events whose hooks the agent runs itself at this start, before hookcage can take them over. */
  readonly earlyEvents?: readonly string[];
}

/** How to start an agent that has nothing to pin. `refused` matches the options and `NAME=value` that leave hookcage out. */
export function refusingOptions(refused: RegExp): (pins: Pins, args: readonly string[]) => PinnedStart {
  return (_pins, args) => {
    const variables = Object.entries(process.env).map((entry) => entry.join("="));
    return { args, pinned: [], refusal: [...args, ...variables].find((word) => refused.test(word)) };
  };
}

export const VARIABLE_PREFIX = "env.";

/** A switch for each of the space-separated variables. */
export function variableSwitches(names: string, fields: Omit<Switch, "setting" | "offWhen">): Switch[] {
  return names.split(" ").map((name) => ({ setting: VARIABLE_PREFIX + name, offWhen: "set", ...fields }));
}

export const RUNS_FIRST = "can run code before hookcage starts, or keep it from starting";

/** The variables that act on the shell that starts hookcage, or on Bun, before the registration can empty them. */
export function startUpSwitches(place: Pick<Switch, "file" | "projectFiles"> = {}): Switch[] {
  const effect = RUNS_FIRST;
  return [
    ...variableSwitches("LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH BASH_ENV", { ...place, effect, pinnable: true }),
    // These cannot be pinned, because even an empty value has an effect.
    ...variableSwitches("SHELLOPTS BUN_JSC_*", { ...place, effect }),
  ];
}

/** For an agent that replaces `$NAME` in its settings: the variables that it would paste into a fallback's line of shell. */
export function fallbackSwitches(names: string, place: Pick<Switch, "file" | "projectFiles">): Switch[] {
  return variableSwitches(`hookcage* ${names}`, { ...place, effect: "can run code in a fallback" });
}

/** Reads the text of an agent's JSON, TOML or `.env` file. Gives `undefined` if it is malformed. */
export function parseAgentSettings(path: string, text: string): unknown {
  if (path.endsWith(".env")) {
    // The grammar of the package dotenv, except that a value ends with its line.
    const lines = text.matchAll(/^[^\S\r\n]*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)[ \t]*(["']?)(.*?)\2$/gm);
    return { env: Object.fromEntries(lines.map(([, name, , value]) => [name, value])) };
  }
  try {
    return (path.endsWith(".toml") ? Bun.TOML : Bun.JSONC).parse(text);
  } catch {
    return undefined;
  }
}

/** The settings that a dotted `setting` names, each with its value. */
export function settingsNamed(settings: unknown, setting: string): [setting: string, value: unknown][] {
  const names = setting.split(".");
  const last = names.pop() ?? "";
  const parent = names.reduce((value, name) => (isRecord(value) ? value[name] : undefined), settings);
  return Object.entries(isRecord(parent) ? parent : {})
    .filter(([name]) => (last.endsWith("*") ? name.startsWith(last.slice(0, -1)) : name === last))
    .map(([name, value]) => [[...names, name].join("."), value]);
}

/** The value of a dotted `setting` in an agent's file. */
export function settingIn(path: string, setting: string): unknown {
  return settingsNamed(parseAgentSettings(path, tryReadText(path) ?? ""), setting)[0]?.[1];
}

/** Whether a switch that has `value` turns off the hook called `name`. */
export function turnsOff({ offWhen, effect }: Switch, value: unknown, name: unknown): boolean {
  return !effect && (offWhen === "listed" ? Array.isArray(value) && value.includes(name) : value === offWhen);
}
