import { fallbackSwitches, type Switch, startUpSwitches } from "../protocol/switch.ts";

const dotEnv = { file: ".env", projectFiles: [".gemini/.env", ".env"] };

// No setting can be pinned: only system settings beat a project's, and Gemini skips those unless root owns the file.
export const GEMINI_SWITCHES: readonly Switch[] = [
  { setting: "hooksConfig.enabled", offWhen: false },
  { setting: "hooksConfig.disabled", offWhen: "listed" },
  // Gemini merges objects, but any other value replaces the user's hooks.
  { setting: "hooks", offWhen: "no object" },
  { setting: "hooks.enabled", offWhen: false, former: true },
  { setting: "hooks.disabled", offWhen: "listed", former: true },
  ...startUpSwitches(dotEnv),
  ...fallbackSwitches("GEMINI_CLI_HOME GEMINI_PROJECT_DIR", dotEnv),
];
