import { lstat, nodeFs, unlink, writeAtomically } from "../../base/system/files.ts";
import type { RotatedLog } from "../state/log-files.ts";
import { rotatedLogs } from "../state/log-files.ts";

/** Each takes some tens of milliseconds of a session's first event. */
const MOST_COMPRESSED = 4;

/** Removes the rotated logs whose last record is from before `cutoff`. */
export function removeOldLogs(stateFolder: string, cutoff: number): void {
  const logs = rotatedLogs(stateFolder);
  for (const { path, compressedPath } of logs) {
    const old = [path, compressedPath].filter((file) => (lstat(file)?.mtimeMs ?? cutoff) < cutoff);
    old.forEach(unlink);
    // An empty file keeps the count going, so that no name is used twice.
    if (old.length > 0 && path === logs.at(-1)?.path && !lstat(path)) writeAtomically(path, "");
  }
}

/** Leaves the newest as it is, since a writer or a log shipper may still have it open. */
export function compressOldLogs(stateFolder: string): void {
  const plain = rotatedLogs(stateFolder)
    .slice(0, -1)
    .filter(({ path }) => lstat(path)?.isFile());
  plain.slice(-MOST_COMPRESSED).forEach(compress);
}

/** A crash leaves one form or both, and the next session finishes the job. */
function compress({ path, compressedPath }: RotatedLog): void {
  const { readFileSync, statSync, utimesSync } = nodeFs();
  const [bytes, { mtime }] = [readFileSync(path), statSync(path)];
  if (!lstat(compressedPath)) writeAtomically(compressedPath, Bun.gzipSync(bytes));
  // One that the user made may hold other records.
  if (!bytes.equals(Bun.gunzipSync(readFileSync(compressedPath)))) return;
  utimesSync(compressedPath, mtime, mtime);
  unlink(path);
}
