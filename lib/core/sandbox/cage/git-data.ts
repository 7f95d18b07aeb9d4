import { isWithin } from "../../../base/system/paths.ts";

/** What staging, committing and stashing change. Not settings, hooks, attributes or the steps of a rebase. */
const DATA =
  /^(objects|refs|logs|reftable|rr-cache|lfs)(\/|$)|^(index(\.stash\.\d+)?|(next-)?index-\d+|sharedindex[._]\w+|packed-refs|([A-Z_]+_)?HEAD|COMMIT_EDITMSG|AUTO_MERGE|MERGE_(MSG|MODE|RR|AUTOSTASH)|SQUASH_MSG)(\.lock|\.new)?$/;
/** The first would lead git to other stores, and the others would make a repository of a folder in there. */
const NEVER = /^objects\/info\/|(^|\/)(\.git|config|commondir|gitdir)(\/|$)|^lfs\/.*\/hooks(\/|$)/i;

/** A stash or a commit from a subfolder would also change files beside it, and be left half done. */
export const ONLY_AT_THE_TOP = '"git": "write" needs .hookcage at the top of a checkout, other than your home folder';

/** Whether `"git": "write"` opens a path. `folders` hold the workspace's git data, a worktree's own first. */
export function isWritableGitData(path: string, folders: readonly string[]): boolean {
  const folder = folders.find((candidate) => isWithin(path, candidate));
  const name = folder === undefined ? "" : path.slice(folder.length + 1);
  if (/\/HEAD$/.test(name) && name !== "logs/HEAD") return false;
  // A branch may well be called fix/config.
  return DATA.test(name) && !NEVER.test(name.replace(/^(logs\/)?refs\/.*?(?=\/\.git|$)/i, ""));
}
