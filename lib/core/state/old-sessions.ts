import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { listFolder, lstat, nodeFs } from "../../base/system/files.ts";
import { statePath, temporaryFolderOf } from "./layout.ts";

/** Bounds the cleanup that a session's first event has to wait for. */
const MOST_REMOVALS = 32;

/** Removes the folders of sessions that have been silent since `cutoff`, with their temporary files. */
export function removeOldSessions(stateFolder: string, cutoff: number): void {
  olderThan(cutoff, statePath(stateFolder, "sessions"))
    .flatMap((folder) => [temporaryFolderOf(folder, stateFolder), folder])
    .forEach(removeTree);
}

/** Removes the entries of one part of the state folder that have not changed since `cutoff`. */
export function removeOld(part: "engines" | "takeovers", stateFolder: string, cutoff: number): void {
  olderThan(cutoff, statePath(stateFolder, part)).forEach(removeTree);
}

function olderThan(cutoff: number, parent: string): string[] {
  return listFolder(parent)
    .map(({ name }) => join(parent, name))
    .filter((folder) => (lstat(folder)?.mtimeMs ?? cutoff) < cutoff)
    .slice(0, MOST_REMOVALS);
}

/** Removes a folder that hooks have written to, even where they took away our permissions. */
export function removeTree(folder: string): void {
  try {
    nodeFs().rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM", "ENOTEMPTY")) throw error;
    reopen(folder);
    nodeFs().rmSync(folder, { recursive: true, force: true });
  }
}

function reopen(folder: string): void {
  nodeFs().chmodSync(folder, 0o700);
  for (const entry of listFolder(folder)) if (entry.isFolder) reopen(join(folder, entry.name));
}
