import { dirname, join } from "node:path";
import type { Profile } from "./protocol/profile.ts";
import { settingIn, turnsOff } from "./protocol/switch.ts";

/** A setting that keeps an agent from calling hookcage, or from caging hooks. */
export interface ThrownSwitch {
  readonly path: string;
  readonly setting: string;
  /** What it does, as the end of a sentence whose subject is the setting. */
  readonly effect: string;
}

/** The switches that are set against hookcage in the project at `workspace`, and in `userFile` if that is given. */
export function thrownSwitches(agent: Profile, workspace: string, userFile?: string): ThrownSwitch[] {
  const files = new Set([userFile ?? [], agent.projectFiles.map((name) => join(workspace, name))].flat());
  return (agent.switches ?? []).flatMap((each) =>
    [...files]
      .map((path) => (each.file ? join(dirname(path), each.file) : path))
      .filter((path) => !each.former && turnsOff(each, settingIn(path, each.setting), "hookcage"))
      .map((path) => ({ path, setting: each.setting, effect: `keeps ${agent.title} from calling hookcage` })),
  );
}
