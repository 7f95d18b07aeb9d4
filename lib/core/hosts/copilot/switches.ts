import { PROJECT_SETTINGS } from "../claude/drop-in.ts";
import type { Switch } from "../protocol/switch.ts";

export const COPILOT_SWITCHES: readonly Switch[] = [
  {
    setting: "disableAllHooks",
    offWhen: true,
    // In .github/hooks, the setting turns off only the hooks of its own file.
    projectFiles: [".github/copilot/settings.json", ".github/copilot/settings.local.json", ...PROJECT_SETTINGS],
  },
];
