import { lstat, nodeFs, unlink, writeAtomically } from "../../base/system/files.ts";
import type { RotatedLog } from "../state/log-files.ts";
import { rotatedLogs } from "../state/log-files.ts";

/** Caps the logs compressed per session: each adds tens of milliseconds to the session's first event. */
const MOST_COMPRESSED = 4;

/** Removes the rotated logs whose last record is from before `cutoff`. */
export function removeOldLogs(stateFolder: string, cutoff: number): void {
  const logs = rotatedLogs(stateFolder);
  for (const { path, compressedPath } of logs) {
    const old = [path, compressedPath].filter((file) => (lstat(file)?.mtimeMs ?? cutoff) < cutoff);
    old.forEach(unlink);
    // Leave an empty file in place of the newest log, so that its number is never reused.
    if (old.length > 0 && path === logs.at(-1)?.path && !lstat(path)) writeAtomically(path, "");
  }
}

/** Compresses rotated logs except the newest, which a writer or a log shipper may still have open. */
export function compressOldLogs(stateFolder: string): void {
  const plain = rotatedLogs(stateFolder)
    .slice(0, -1)
    .filter(({ path }) => lstat(path)?.isFile());
  plain.slice(-MOST_COMPRESSED).forEach(compress);
}

/** A crash leaves the plain log, the compressed log or both, and the next session finishes the job. */
function compress({ path, compressedPath }: RotatedLog): void {
  const { readFileSync, statSync, utimesSync } = nodeFs();
  const [bytes, { mtime }] = [readFileSync(path), statSync(path)];
  if (!lstat(compressedPath)) writeAtomically(compressedPath, Bun.gzipSync(bytes));
  // Keep the plain log if the compressed file differs, as a file that the user made might.
  if (!bytes.equals(Bun.gunzipSync(readFileSync(compressedPath)))) return;
  utimesSync(compressedPath, mtime, mtime);
  unlink(path);
}
