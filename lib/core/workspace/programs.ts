import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { openCheckouts } from "./checkouts.ts";
import { isHookcageFile, type Locations, repositoryFolders } from "./locations.ts";
import { isProject } from "./workspace.ts";

export const STANDARD_PATH = "/usr/local/bin:/usr/bin:/bin";

/** Where we run, and our own environment, which a repository can set. */
export interface Whereabouts {
  readonly locations: Locations;
  readonly environment: Environment;
}

/** Makes a test of whether a path is absolute and outside the control of this repository and any around it. */
export function outsideRepository(locations: Locations): (path: string) => boolean {
  let folders: string[] | undefined;
  const isInside = (path: string): boolean => {
    folders ??= [
      ...openCheckouts(locations).flatMap((folder) => repositoryFolders(folder, locations.home)),
      "/proc",
      "/dev",
    ];
    return folders.some((folder) => isWithin(path, folder));
  };
  return (path) => isAbsolute(path) && !isInside(resolve(path)) && !isInside(realPath(path));
}

export function outsidePathEntries({ environment, locations }: Whereabouts): string[] {
  return (environment.PATH ?? STANDARD_PATH).split(":").filter(outsideRepository(locations));
}

/** Finds a program to run outside the sandbox: never one that a repository or a hook supplied. */
export function findTrustedProgram(name: string, whereabouts: Whereabouts): string | undefined {
  const { locations } = whereabouts;
  for (const folder of outsidePathEntries(whereabouts)) {
    if (!lstat(join(folder, name))) continue;
    const path = realPath(join(folder, name));
    const entry = lstat(path);
    if (!entry?.isFile() || (entry.mode & 0o111) === 0) continue;
    if (!isHookcageFile(path, locations) && !isInProject(path, locations)) return path;
  }
  return undefined;
}

/** Whether a program is in any project. Other projects' hooks can write there, as in a virtual environment on PATH. */
function isInProject(path: string, { workspace, home }: Locations): boolean {
  const isWritten = (folder: string): boolean =>
    folder === workspace || (!path.startsWith("/usr/bin/") && isProject(folder));
  return [...ancestry(dirname(path))].some((folder) => !isWithin(home, folder) && isWritten(folder));
}
