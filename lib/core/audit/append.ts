import { messageOf } from "../../base/errors.ts";
import { close, LOCK, OPEN, open, writeAll } from "../../base/system/descriptor.ts";
import { lstat, makePrivateFolder, rename } from "../../base/system/files.ts";
import { statusOf } from "../../base/system/status.ts";
import { checked, ERRNO, syscall } from "../../base/system/syscall.ts";
import { currentLog, nextRotatedLog } from "./log-files.ts";
import type { AuditRecord } from "./record.ts";

const ROTATE_AT_BYTES = 4 << 20;
const LOCK_PATIENCE_MS = 3000;
const NEWLINE = 10;
const [PAGE_BYTES, USUAL_RECORD_BYTES] = [4096, 1024];

/** For all of this process's records together. */
let waitedMs = 0;

/** Appends to the audit log. A failure must never change a verdict, so it is given back as a notice. */
export function appendRecords(stateFolder: string, records: readonly AuditRecord[]): string[] {
  try {
    makePrivateFolder(stateFolder);
    const folder = checked(`open '${stateFolder}'`, open(stateFolder, OPEN.read | OPEN.nonBlocking));
    try {
      lock(folder);
      for (const record of records) append(stateFolder, JSON.stringify(record));
    } finally {
      close(folder);
    }
    return [];
  } catch (error) {
    return [`Cannot write the audit log ${currentLog(stateFolder)}: ${messageOf(error)}. Run: hookcage doctor`];
  }
}

/**
 * The kernel drops an flock with its holder, so kill -9 cannot leave the log locked. Behind a stopped process, or on
 * a file system without locks, appending unlocked is better than losing the record.
 */
function lock(descriptor: number): void {
  while (
    syscall("flock", descriptor, LOCK.exclusive | LOCK.nonBlocking) === -ERRNO.EAGAIN &&
    waitedMs++ < LOCK_PATIENCE_MS
  )
    Bun.sleepSync(1);
}

function append(stateFolder: string, line: string): void {
  const path = currentLog(stateFolder);
  if ((lstat(path)?.size ?? 0) >= ROTATE_AT_BYTES) rename(path, nextRotatedLog(stateFolder));
  const log = checked(`open '${path}'`, open(path, OPEN.readAndWrite | OPEN.create | OPEN.append));
  const { size } = statusOf(log);
  try {
    const last = new Uint8Array([NEWLINE]);
    if (size > 0) syscall("pread64", log, last, 1, size - 1);
    // A line torn by a crash must not take the next record with it.
    const text = last[0] === NEWLINE ? line : `\n${line}`;
    writeAll(log, `${text}${paddingAt(size + Buffer.byteLength(text) + 1)}\n`);
  } catch (error) {
    // On a full disk, take back the part that fitted.
    syscall("ftruncate", log, size);
    throw error;
  } finally {
    close(log);
  }
}

/** SIGKILL can cut a write between two pages, so a line that leaves no room for the next fills its page with spaces. */
function paddingAt(end: number): string {
  const room = (PAGE_BYTES - (end % PAGE_BYTES)) % PAGE_BYTES;
  return room < USUAL_RECORD_BYTES ? " ".repeat(room) : "";
}
