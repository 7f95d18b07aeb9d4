import { type Switch, startUpSwitches, variableSwitches } from "../protocol/switch.ts";
import { BRIDGE_ID } from "./bridge-place.ts";

export const CLAUDE_SWITCHES: readonly Switch[] = [
  { setting: "disableAllHooks", offWhen: true, pinnable: true },
  {
    setting: `enabledPlugins.${BRIDGE_ID}`,
    offWhen: false,
    effect: "turns off hookcage's bridge, so that other hooks run unconfined",
    pinnable: true,
  },
  // Claude Code ignores these two in a project's settings.
  ...variableSwitches("CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE", { projectFiles: [] }),
  ...variableSwitches("CLAUDE_CODE_SHELL_PREFIX", {
    effect: "names a program to run in hookcage's place",
    pinnable: true,
  }),
  ...variableSwitches("CLAUDE_CODE_SHELL SHELL", {
    effect: "names a program to run in place of the commands that hooks have checked",
    pinnable: true,
  }),
  ...startUpSwitches(),
];
