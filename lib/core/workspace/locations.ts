import { isAbsolute, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import type { Environment } from "../../base/system/environment.ts";
import { realPath } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { findProject, isProject, repositoryOf } from "./workspace.ts";

/** The user's own files. */
export interface UserLocations {
  readonly home: string;
  readonly userFile: string;
  /** Holds the trust store, the audit log, and the folders of sessions and hooks. */
  readonly stateFolder: string;
  /** A notice for each environment variable that was ignored. */
  readonly notices: readonly string[];
}

export interface Locations extends UserLocations {
  readonly workspace: string;
  /** What approvals are bound to. Linked worktrees share it. */
  readonly repository: string;
  /** The workspace, then its counterpart in each other checkout. Path rules apply in all. Unset with one checkout. */
  readonly checkouts?: readonly string[];
  /** The other checkouts that this event is about. Hooks get the same access to them as to the workspace. */
  readonly worktrees?: readonly string[];
  /** Where hooks start: the workspace or one of `worktrees`. If unset, the workspace. */
  readonly workingFolder?: string;
}

/** Finds the user's files. A repository can set our environment, so variables that point into it are ignored. */
export function locateUserFiles(start: string, environment: Environment): UserLocations {
  if (!environment.HOME || !isAbsolute(environment.HOME)) {
    throw new HookcageError("Cannot find your hook file: HOME is not set to an absolute path. Set it and try again.");
  }
  const home = realPath(resolve(environment.HOME));
  const notices: string[] = [];
  let folders: string[] | undefined;

  const obeyed = (name: string, suffix: string, standard: string): string | undefined => {
    const value = environment[name];
    if (!value) return undefined;
    const path = resolve(start, value, suffix);
    if (path === standard) return path;
    folders ??= repositoryFolders(start, home);
    const spellings = [path, realPath(path)];
    // What lies behind /proc/self differs from one process to the next.
    const elusive = !isAbsolute(value) || isWithin(path, "/proc") || isWithin(path, "/dev/fd");
    if (!elusive && !folders.some((folder) => spellings.some((spelling) => isWithin(spelling, folder)))) return path;
    notices.push(`${name} is ignored: it must be an absolute path outside the workspace, not ${value}`);
    return undefined;
  };

  const standardFile = join(home, ".config/hookcage/hooks.json");
  const standardState = join(home, ".local/state/hookcage");
  return {
    home,
    userFile:
      obeyed("HOOKCAGE_HOOKS_FILE", "", standardFile) ??
      obeyed("XDG_CONFIG_HOME", "hookcage/hooks.json", standardFile) ??
      standardFile,
    stateFolder: obeyed("XDG_STATE_HOME", "hookcage", standardState) ?? standardState,
    notices,
  };
}

/** The folders that may have come with a clone: `start` and each project around it, except any that contains `home`. */
export function repositoryFolders(start: string, home: string): string[] {
  return [...ancestry(start)].filter((folder) => !isWithin(home, folder) && (folder === start || isProject(folder)));
}

/** Locates everything for a command that a person runs in `folder`. */
export function locationsFor(folder: string, environment: Environment): Locations {
  const start = realPath(resolve(folder));
  const workspace = findProject(start) ?? start;
  return { ...locateUserFiles(start, environment), workspace, repository: repositoryOf(workspace) };
}

/** Whether a real path is the user hook file or part of the state folder, which nothing may open to a hook. */
export function isHookcageFile(path: string, { userFile, stateFolder }: UserLocations): boolean {
  return path === realPath(userFile) || isWithin(path, realPath(stateFolder));
}

/** A placeholder workspace, for analysing a hook that runs in every workspace. */
export const ANY_WORKSPACE = "/nonexistent/workspace";
