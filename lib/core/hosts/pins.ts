import type { Environment } from "../../base/system/environment.ts";
import type { Profile } from "./protocol/profile.ts";
import { type PinnedStart, type Pins, settingIn, VARIABLE_PREFIX } from "./protocol/switch.ts";
import { userFileWith } from "./thrown-switches.ts";

/** How to start an agent so that each pinnable switch keeps the value that it would have outside any project. */
export function pinnedStart(
  agent: Profile,
  args: readonly string[],
  home: string,
  environment: Environment,
): PinnedStart {
  const pinnable = (agent.switches ?? []).filter((each) => each.pinnable);
  const pins = pinnable.map((each): [string, unknown] => {
    const own = settingIn(userFileWith(each, agent.userFile(home, environment)), each.setting);
    return [
      each.setting,
      own ?? (each.offWhen === "set" ? (environment[variableOf(each.setting)] ?? "") : !each.offWhen),
    ];
  });
  return (agent.pin ?? pinAsVariables)(new Map(pins), args);
}

/** A project's .env file sets only the variables that the environment lacks. */
function pinAsVariables(pins: Pins, args: readonly string[]): PinnedStart {
  const variables = Object.fromEntries([...pins].map(([setting, value]) => [variableOf(setting), String(value)]));
  return { args, variables, pinned: [...pins.keys()] };
}

function variableOf(setting: string): string {
  return setting.slice(VARIABLE_PREFIX.length);
}
