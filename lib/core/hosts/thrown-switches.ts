import { dirname, join } from "node:path";
import { isRecord } from "../../base/json.ts";
import { readRegularFile } from "../../base/system/files.ts";
import type { Profile } from "./protocol/profile.ts";
import { parseAgentSettings, type Switch, settingsNamed } from "./protocol/switch.ts";

const LARGEST_FILE = 64 << 20;

/** A setting that keeps an agent from calling hookcage, or from caging hooks. */
export interface ThrownSwitch {
  readonly path: string;
  readonly setting: string;
  /** What it does, as the end of a sentence whose subject is the setting. */
  readonly effect: string;
}

/** The switches that are set against hookcage in the project at `workspace`, and in `userFile` if that is given. */
export function thrownSwitches(agent: Profile, workspace: string, userFile?: string): ThrownSwitch[] {
  return (agent.switches ?? []).flatMap((each) => {
    const { effect = `keeps ${agent.title} from calling hookcage` } = each;
    const inProject = projectFilesWith(each, agent).map((name) => join(workspace, name));
    const own = userFile && userFileWith(each, userFile);
    // A user's own shell or libraries are not set against hookcage.
    const isTheirChoice = each.offWhen === "set" && each.effect !== undefined;
    return [...(own && !isTheirChoice ? [own] : []), ...inProject.filter((path) => path !== own)].flatMap((path) =>
      settingsNamed(settingsAt(path), each.setting)
        .filter(([, value]) => !each.former && isThrown(each, value))
        .map(([setting]) => ({ path, setting, effect })),
    );
  });
}

/** The files in which a project can set a switch, relative to the workspace. */
export function projectFilesWith({ projectFiles }: Switch, agent: Profile): readonly string[] {
  return projectFiles ?? agent.projectFiles;
}

/** The file in which the user can set a switch. `userFile` is the one with the registration. */
export function userFileWith({ file }: Switch, userFile: string): string {
  return file ? join(dirname(userFile), file) : userFile;
}

function settingsAt(path: string): unknown {
  try {
    return parseAgentSettings(path, String(readRegularFile(path, LARGEST_FILE)?.bytes ?? ""));
  } catch {
    // A folder or an unreadable file, which the agent cannot read either.
    return undefined;
  }
}

// Some agents check no types, and expand variables in text: 0 is false there, "no" is true, and "$NAME" may be anything.
function isThrown({ offWhen }: Switch, value: unknown): boolean {
  if (typeof offWhen === "function") return offWhen(value);
  if (offWhen === "listed") return [value].flat().some((name) => name === "hookcage" || String(name).includes("$"));
  if (offWhen === "no object") return !isRecord(value);
  if (offWhen === "set") return true;
  return offWhen ? Boolean(value) : value !== true;
}
