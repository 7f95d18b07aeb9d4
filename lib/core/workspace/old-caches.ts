import { join } from "node:path";
import { listFolder, lstat, makePrivateFolder, tryReadText, unlink, writeAtomically } from "../../base/system/files.ts";
import type { Locations } from "./locations.ts";
import { keyOfWorkspace } from "./locations.ts";
import { removeTree } from "./old-sessions.ts";

/** A cache can hold gigabytes, and a session's first event waits for its removal. */
const MOST_REMOVALS = 2;

/**
 * Removes the caches of workspaces that do not exist, and have had no session since `cutoff`. What hooks keep as
 * state stays, since it cannot be made again.
 */
export function removeOldCaches({ stateFolder, workspace }: Locations, cutoff: number): void {
  const root = join(stateFolder, "workspaces");
  // It holds the workspace's path, and its time is that of the last session.
  const markerOf = (key: string): string => join(root, `${key}.path`);
  makePrivateFolder(root);
  writeAtomically(markerOf(keyOfWorkspace(workspace)), workspace, { durable: false });

  let removals = 0;
  for (const [key, entries] of Map.groupBy(listFolder(root), ({ name }) => name.split(/[-.]/)[0] ?? "")) {
    const marker = markerOf(key);
    const [lastUsed, path] = [lstat(marker)?.mtimeMs ?? cutoff, tryReadText(marker)];
    if (lastUsed >= cutoff || !path || lstat(path)) continue;
    const caches = entries.filter(({ isFolder }) => isFolder).flatMap(({ name }) => cachesIn(join(root, name)));
    if (caches.length > 0 && ++removals > MOST_REMOVALS) return;
    caches.forEach(removeTree);
    unlink(marker);
  }
}

function cachesIn(folder: string): string[] {
  return listFolder(folder).flatMap(({ name }) => (name === "state" ? [] : join(folder, name)));
}
