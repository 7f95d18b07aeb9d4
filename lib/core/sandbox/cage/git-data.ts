import { isWithin } from "../../../base/system/paths.ts";

/** The git data that staging, committing and stashing change. Excludes settings, hooks, attributes and rebase steps. */
const DATA =
  /^(objects|refs|logs|reftable|rr-cache|lfs)(\/|$)|^(index(\.stash\.\d+)?|(next-)?index-\d+|sharedindex[._]\w+|packed-refs|([A-Z_]+_)?HEAD|COMMIT_EDITMSG|AUTO_MERGE|MERGE_(MSG|MODE|RR|AUTOSTASH)|SQUASH_MSG)(\.lock|\.new)?$/;
/** objects/info can point git at other object stores. The other names could turn a data folder into a repository. */
const NEVER = /^objects\/info\/|(^|\/)(\.git|config|commondir|gitdir)(\/|$)|^lfs\/.*\/hooks(\/|$)/i;

/** From a subfolder, a stash or commit would also change files outside the workspace, and would fail halfway. */
export const ONLY_AT_THE_TOP = '"git": "write" needs .hookcage at the top of a checkout, other than your home folder';

/** Whether `"git": "write"` opens a path. `folders` hold the workspace's git data, a worktree's own first. */
export function isWritableGitData(path: string, folders: readonly string[]): boolean {
  const folder = folders.find((candidate) => isWithin(path, candidate));
  const name = folder === undefined ? "" : path.slice(folder.length + 1);
  if (/\/HEAD$/.test(name) && name !== "logs/HEAD") return false;
  // A ref's name is exempt up to any `.git` in it, since a branch may be called fix/config.
  return DATA.test(name) && !NEVER.test(name.replace(/^(logs\/)?refs\/.*?(?=\/\.git|$)/i, ""));
}
