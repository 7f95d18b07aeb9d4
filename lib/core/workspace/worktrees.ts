import { basename, dirname, join, relative, resolve } from "node:path";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Locations } from "./locations.ts";
import { checkoutTop, repositoryOf, sharedGitFolder } from "./workspace.ts";

/** The workspace's counterpart in one checkout. `folder` differs from `top` when the workspace is a subfolder. */
interface Counterpart {
  readonly top: string;
  readonly folder: string;
}

/**
 * Adds the repository's other checkouts to `locations`, and opens each that contains `cwd` or one of `files`. The
 * workspace does not change, so the same hooks run.
 */
export function withWorktrees(locations: Locations, cwd: string, files: readonly string[]): Locations {
  const { workspace } = locations;
  const all = counterpartsOf(workspace).filter(({ folder }) => isGenuine(folder, locations));
  if (all.length < 2) return locations;
  const around = (path: string): string => {
    const real = realPath(resolve(cwd, path));
    const found = all.find(({ top }) => isWithin(real, top));
    return found?.folder ?? workspace;
  };
  const workingFolder = around(".");
  const worktrees = [...new Set([workingFolder, ...files.map(around)])].filter((folder) => folder !== workspace);
  const checkouts = [...new Set([workspace, ...all.map(({ folder }) => folder)])];
  return { ...locations, workingFolder, worktrees, checkouts };
}

/** The workspace's counterpart in each checkout that git lists, innermost first. */
function counterpartsOf(workspace: string): Counterpart[] {
  const top = checkoutTop(workspace);
  const shared = sharedGitFolder(top) ?? bareRepositoryIn(top) ?? join(top, ".git");
  const list = join(shared, "worktrees");
  if (!lstat(list)) return [];
  const linked = listEntries(list).flatMap(({ name }) => {
    const pointer = tryReadText(join(list, name, "gitdir"))?.replace(/\r?\n$/, "");
    return pointer ? realPath(dirname(resolve(list, name, pointer))) : [];
  });
  const tops = new Set([top, ...linked, ...(basename(shared) === ".git" ? [dirname(shared)] : [])]);
  return [...tops]
    .sort((one, other) => other.length - one.length)
    .map((each) => ({ top: each, folder: join(each, relative(top, workspace)) }));
}

/** The bare repository in a folder that is no checkout itself. People keep its worktrees beside it. */
function bareRepositoryIn(folder: string): string | undefined {
  if (lstat(join(folder, ".git"))?.isDirectory()) return undefined;
  const candidates = listEntries(folder).filter(({ name, isFolder }) => isFolder && /^\.bare$|\.git$/.test(name));
  return candidates.map(({ name }) => join(folder, name)).find((path) => lstat(join(path, "worktrees")));
}

/** Whether hooks may write `folder`: its checkout must point back at the repository, and its path may have no link. */
function isGenuine(folder: string, { workspace, repository, home }: Locations): boolean {
  if (folder === workspace) return true;
  if (isWithin(home, folder) || isWithin(home, workspace)) return false;
  if (realPath(folder) !== folder || !lstat(folder)?.isDirectory()) return false;
  // A worktree inside the workspace is open to hooks in any case.
  const isBesideBare = isWithin(folder, workspace) && dirname(sharedGitFolder(folder) ?? "/") === workspace;
  return isBesideBare || repositoryOf(folder) === repository;
}
