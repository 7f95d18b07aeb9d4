// A workspace in a subfolder reads the checkout around it, so that git works. It needs no secret of its neighbours.

import { join, relative } from "node:path";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { isInstalled } from "../../scripts/packages.ts";
import { trackedFiles } from "../../workspace/git-settings.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { isNamedAsSecret } from "./secret-names.ts";

const MOST_SEARCHED_FOLDERS = 1000;
/** Under bwrap each takes a mount. The supervisor hides the rest. */
const MOST_FOUND = 100;

/** What is known of the files around a workspace whose names are those of secrets. */
export interface NeighboursSecrets {
  /** Those that git tracks, relative to the checkout. Its data gives them away in any case. */
  readonly tracked: readonly string[];
  /** The nearest of the others, which the kernel itself is to hide. */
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

/** For a real path and the top of a checkout. */
export function isUntrackedSecret(path: string, top: string, tracked: readonly string[]): boolean {
  if (!isWithin(path, top)) return false;
  const name = relative(top, path);
  return isNamedAsSecret(name) && isProjects(name) && !tracked.includes(name);
}

/** Packages ship certificates and test keys, and a branch can have any name. */
function isProjects(name: string): boolean {
  return !isInstalled(name) && !/(^|\/)(\.git|site-packages)\//.test(name);
}
