// The bridge is hookcage's own Claude Code plugin. With it, hookcage runs the hooks that the user did not write.

import { join } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { BRIDGE_NAME, SKILLS_FOLDER } from "./extensions.ts";

/** The name by which Claude Code's settings know the bridge. */
export const BRIDGE_ID = `${BRIDGE_NAME}@${SKILLS_FOLDER}`;

/** With `--worktree`, Claude Code runs the hooks of this event before it loads the bridge. */
export const EVENT_BEFORE_BRIDGE = "WorktreeCreate";

/** Claude Code loads any plugin in `skills`, so the bridge needs no marketplace. `userFolder` is usually ~/.claude. */
export function bridgeFolderIn(userFolder: string): string {
  return join(userFolder, "skills", BRIDGE_NAME);
}

/** Whether `install` has put the bridge there. Claude Code may still fail to load it. */
export function hasBridge(userFolder: string): boolean {
  return lstat(join(bridgeFolderIn(userFolder), "hooks/hooks.json")) !== undefined;
}
