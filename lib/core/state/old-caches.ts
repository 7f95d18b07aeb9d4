import { join } from "node:path";
import { listFolder, lstat } from "../../base/system/files.ts";
import { statePath } from "./layout.ts";
import { removeTree } from "./old-sessions.ts";

/** No new removal starts after this long: a cache can hold gigabytes, and a session's first event is waiting. */
const PATIENCE_MS = 200;

/** Removes the caches that no run has used since `cutoff`. Hooks' state is kept, since it cannot be rebuilt. */
export function removeOldCaches(stateFolder: string, cutoff: number): void {
  const end = performance.now() + PATIENCE_MS;
  const root = statePath(stateFolder, "hookFolders");
  for (const { name, isFolder } of listFolder(root)) {
    for (const cache of isFolder ? cachesIn(join(root, name)) : [join(root, name)]) {
      if ((lstat(cache)?.mtimeMs ?? cutoff) < cutoff) removeTree(cache);
      if (performance.now() > end) return;
    }
  }
}

function cachesIn(folder: string): string[] {
  return listFolder(folder).flatMap(({ name }) => (name === "state" || name === "stores" ? [] : join(folder, name)));
}
