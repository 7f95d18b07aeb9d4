import { basename, dirname, join, relative, resolve } from "node:path";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";

export function isProject(folder: string): boolean {
  return lstat(join(folder, ".hookcage")) !== undefined || lstat(join(folder, ".git")) !== undefined;
}

/** The nearest folder at or above `start` with a `.hookcage` or a `.git`. */
export function findProject(start: string): string | undefined {
  for (const folder of ancestry(start)) if (isProject(folder)) return folder;
  return undefined;
}

/** What `git rev-parse --show-toplevel` prints in a folder, or the folder itself outside any checkout. */
export function checkoutTop(folder: string): string {
  return ancestry(folder).find((each) => lstat(join(each, ".git/HEAD")) || claimedGitFolder(each)) ?? folder;
}

/**
 * The checkout of which the workspace is a subfolder, and which hooks may therefore read. A checkout of settings does
 * not count: /etc, or one that contains the home folder or overlaps a hidden folder in it.
 */
export function checkoutAround(workspace: string, home: string): string | undefined {
  const top = checkoutTop(workspace);
  if (top === workspace || isWithin(home, top) || top === "/etc") return undefined;
  // The hidden folders in `home`, such as ~/.config, with links resolved.
  const settings = listEntries(home)
    .filter(({ name }) => name.startsWith("."))
    .map(({ name }) => realPath(join(home, name)))
    .filter((path) => lstat(path)?.isDirectory());
  const main = repositoryOf(top);
  return settings.some((folder) => isWithin(main, folder) || isWithin(folder, top)) ? undefined : top;
}

/** Where the `.git` file in `checkout` says that git's data is. Anyone can write such a file. */
export function claimedGitFolder(checkout: string): string | undefined {
  const path = join(checkout, ".git");
  const claim = lstat(path)?.isFile() ? /^gitdir: (.+?)\r?$/m.exec(tryReadText(path) ?? "")?.[1] : undefined;
  return claim && realPath(resolve(checkout, claim));
}

/**
 * The git folder that `checkout` shares with its main repository, if it really is a linked worktree: the main
 * repository must point back at it. The `commondir` file is never read, since it can name any repository.
 */
export function sharedGitFolder(checkout: string): string | undefined {
  const own = claimedGitFolder(checkout);
  if (!own || basename(dirname(own)) !== "worktrees") return undefined;
  const shared = dirname(dirname(own));
  // The git folder must be outside the checkout, or the checkout could forge the back link and claim any parent folder.
  if (isWithin(own, checkout) || !["HEAD", "objects"].every((name) => lstat(join(shared, name)))) return undefined;
  const back = tryReadText(join(own, "gitdir"))?.replace(/\r?\n$/, "");
  return back && realPath(resolve(own, back)) === join(checkout, ".git") ? shared : undefined;
}

/** The name that approvals are filed under: the workspace's path, or for a linked worktree, the main checkout's. */
export function repositoryOf(workspace: string): string {
  for (const checkout of ancestry(workspace)) {
    if (!lstat(join(checkout, ".git"))) continue;
    const shared = sharedGitFolder(checkout);
    if (!shared) break;
    // The "bare:" prefix keeps a "worktrees" folder committed to a trusted repository from borrowing its approvals.
    const main = basename(shared) === ".git" ? dirname(shared) : `bare:${shared}`;
    return join(main, relative(checkout, workspace));
  }
  return workspace;
}
