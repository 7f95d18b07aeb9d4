import { lstat } from "../../../base/system/files.ts";

/** Claude Code reads this folder for every user, and lets no user or project override it. */
export const DROP_IN = "/etc/claude-code/managed-settings.d/50-hookcage.json";

/** The root-owned copy of the executable that the drop-in calls. */
export const MANAGED_EXECUTABLE = "/opt/hookcage/hookcage";

/** Whether `install claude --managed` is in force on this machine. */
export function isManaged(): boolean {
  return lstat(DROP_IN) !== undefined;
}

/** A project's settings files; the later one wins. In managed mode, hookcage runs their hooks. */
export const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
