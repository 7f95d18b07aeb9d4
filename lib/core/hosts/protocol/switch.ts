import { isRecord } from "../../../base/json.ts";
import { tryReadText } from "../../../base/system/files.ts";

/** A setting that turns hooks off. */
export interface Switch {
  /** The setting's path, with dots between the names. */
  readonly setting: string;
  /** The value that turns off every hook, or `listed` if the setting lists the names of the hooks that are off. */
  readonly offWhen: boolean | "listed";
  /** The name of the file with the setting, if that is a sibling of the file with the hooks. */
  readonly file?: string;
  /** Set when only earlier versions of the agent read the setting. */
  readonly former?: true;
}

/** The value of a dotted `setting` in an agent's JSON or TOML file. */
export function settingIn(path: string, setting: string): unknown {
  try {
    const settings: unknown = (path.endsWith(".toml") ? Bun.TOML : Bun.JSONC).parse(tryReadText(path) ?? "");
    return setting.split(".").reduce((value, name) => (isRecord(value) ? value[name] : undefined), settings);
  } catch {
    // The agent cannot parse the file either, so the setting is unset.
    return undefined;
  }
}

/** Whether a switch that has `value` turns off the hook called `name`. */
export function turnsOff({ offWhen }: Switch, value: unknown, name: unknown): boolean {
  return offWhen === "listed" ? Array.isArray(value) && value.includes(name) : value === offWhen;
}
