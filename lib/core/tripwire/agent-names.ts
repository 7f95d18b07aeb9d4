// Parts of regular expressions. They need no profile, so an ordinary tool call can afford them.

import { dotFolderOf, NAMEABLE_HOSTS } from "../hosts/index.ts";

/** Any agent's program. */
export const ANY_AGENT = `(?:${Object.keys(NAMEABLE_HOSTS).join("|")})`;

/** Any agent's folder in a project. A worktree in there is an ordinary checkout. */
export const ANY_AGENT_FOLDER = `(?:\\${Object.values(NAMEABLE_HOSTS).map(dotFolderOf).join("|\\")})(?!/worktrees)`;
