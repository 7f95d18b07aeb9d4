// A hook whose workspace is a subfolder reads the whole checkout, so that git works. Secret files there stay hidden.

import { join, relative } from "node:path";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { isInstalled } from "../../scripts/packages.ts";
import { trackedFiles } from "../../workspace/git-settings.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { isNamedAsSecret } from "./secret-names.ts";

const MOST_SEARCHED_FOLDERS = 1000;
/** Under bwrap, each hidden file takes a mount. The supervisor hides the files beyond this limit. */
const MOST_FOUND = 100;

/** The files with names of secrets in the checkout around a workspace. */
export interface NeighboursSecrets {
  /** The files that git tracks, relative to the checkout. They stay readable: git's data reveals them anyway. */
  readonly tracked: readonly string[];
  /** The nearest untracked files, which the kernel itself hides. */
  readonly found: readonly string[];
}

export function findNeighboursSecrets(top: string, whereabouts: Whereabouts): NeighboursSecrets {
  const tracked = trackedFiles(whereabouts, top).filter(isNamedAsSecret);
  const [folders, found]: [string[], string[]] = [[top], []];
  for (const folder of folders) {
    for (const { name, isFolder, isLink } of listEntries(folder)) {
      const path = join(folder, name);
      if (isLink || path === whereabouts.locations.workspace) continue;
      if (!isFolder && isUntrackedSecret(path, top, tracked)) found.push(path);
      if (isFolder && folders.length < MOST_SEARCHED_FOLDERS && isProjects(`${name}/`)) folders.push(path);
    }
  }
  return { tracked, found: found.slice(0, MOST_FOUND) };
}

/** `path` is a real path, and `top` is the top of its checkout. */
export function isUntrackedSecret(path: string, top: string, tracked: readonly string[]): boolean {
  if (!isWithin(path, top)) return false;
  const name = relative(top, path);
  return isNamedAsSecret(name) && isProjects(name) && !tracked.includes(name);
}

/** False in packages, which ship certificates and test keys, and in .git, where a branch can have any name. */
function isProjects(name: string): boolean {
  return !isInstalled(name) && !/(^|\/)(\.git|site-packages)\//.test(name);
}
