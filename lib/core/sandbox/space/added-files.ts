// The files that one run has written in its private folders.

import { join } from "node:path";
import { descendantsOf } from "../../../base/system/descendants.ts";
import { open } from "../../../base/system/descriptor.ts";
import { removeEntry } from "../../../base/system/file-changes.ts";
import { lstat, tryReadLink } from "../../../base/system/files.ts";
import type { Space } from "../../../base/system/free-space.ts";
import { AT_REMOVEDIR, O_PATH } from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { withDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { type Status, statusOf } from "../../../base/system/status.ts";

/** Files get their times from a clock that is up to one tick behind. */
const TICK_MS = 10;
const LARGEST_KEPT_STATE = 2 ** 20;

export interface AddedFiles {
  readonly folders: readonly string[];
  /** When the run began. */
  readonly since: number;
  /** Whether this run changed a path, as opposed to another hook that shares the folder. */
  readonly isOwn: (path: string) => boolean;
}

/** The entries that this run changed. Each folder comes after its contents. */
function* entriesChangedIn(folder: string, added: AddedFiles): Generator<[path: string, status: Status]> {
  for (const { name, isFolder } of listEntries(folder)) {
    const path = join(folder, name);
    const status = lstat(path);
    if (isFolder) yield* entriesChangedIn(path, added);
    if (status && status.ctimeMs >= added.since - TICK_MS && added.isOwn(path)) yield [path, status];
  }
}

/** The files that a hook holds open after removing their names, as Python's `TemporaryFile` does. */
function namelessFilesOf(pid: number): Status[] {
  const descriptors = descendantsOf(pid).flatMap((process) =>
    listEntries(`/proc/${process}/fd`).map(({ name }) => `/proc/${process}/fd/${name}`),
  );
  return descriptors
    .filter((path) => String(tryReadLink(path)).endsWith(" (deleted)"))
    .map((path) => withDescriptor(open(path, O_PATH), statusOf))
    .filter((status) => typeof status !== "number");
}

export function spaceAdded(added: AddedFiles, pid: number): Space {
  // By inode, so that a file with several names or descriptors counts once.
  const sizes = new Map(namelessFilesOf(pid).map(({ ino, diskBytes }) => [ino, diskBytes]));
  for (const folder of added.folders) {
    for (const [, { ino, diskBytes }] of entriesChangedIn(folder, added)) sizes.set(ino, diskBytes);
  }
  return { bytes: sizes.values().reduce((sum, bytes) => sum + bytes, 0), files: sizes.size };
}

/** Removes what the run wrote. State cannot be rebuilt, so in `state` only new, oversized files are removed. */
export function removeAddedFiles(added: AddedFiles, state: readonly string[]): void {
  for (const folder of added.folders) {
    for (const [path, status] of entriesChangedIn(folder, added)) {
      const isRunaway = status.birthtimeMs >= added.since - TICK_MS && status.diskBytes > LARGEST_KEPT_STATE;
      if (isRunaway || !state.some((kept) => isWithin(path, kept)))
        removeEntry(path, status.isDirectory() ? AT_REMOVEDIR : 0);
    }
  }
}
