import { messageOf } from "../../base/errors.ts";
import { perEvent } from "../../base/per-event.ts";
import { close, flock, open, readSome, truncate, writeAll } from "../../base/system/descriptor.ts";
import { lstat, makePrivateFolder, rename } from "../../base/system/files.ts";
import { EAGAIN, LOCK_EX, LOCK_NB, O_APPEND, O_CREAT, O_NONBLOCK, O_RDONLY, O_RDWR } from "../../base/system/kernel.ts";
import { statusOf } from "../../base/system/status.ts";
import { checked } from "../../base/system/syscall.ts";
import { organisationSource } from "../config/organisation.ts";
import { currentLog, nextRotatedLog } from "../state/log-files.ts";
import type { AuditRecord } from "./record.ts";

const ROTATE_AT_BYTES = 4 << 20;
const LOCK_PATIENCE_MS = 3000;
const NEWLINE = 10;
const [PAGE_BYTES, USUAL_RECORD_BYTES] = [4096, 1024];

/** Time spent waiting for the lock. All of an event's records share one limit. */
const waited = perEvent(() => ({ ms: 0 }));

/** Appends to the audit log. A failure must never change a verdict, so it is given back as a notice. */
export function appendRecords(stateFolder: string, records: readonly AuditRecord[]): string[] {
  if (!organisationSource().file.declared.audit?.syslog) return appendToFile(stateFolder, records);
  const { identified, sendToSystemLog }: typeof import("./system-log.ts") = require("./system-log.ts");
  const full = records.map(identified);
  const notices = sendToSystemLog(full).map((cause) => `${cause} Run: hookcage doctor`);
  return [...notices, ...appendToFile(stateFolder, full)];
}

function appendToFile(stateFolder: string, records: readonly AuditRecord[]): string[] {
  try {
    makePrivateFolder(stateFolder);
    const folder = checked(`open '${stateFolder}'`, open(stateFolder, O_RDONLY | O_NONBLOCK));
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
 * Uses flock, which the kernel releases when its holder dies, so kill -9 cannot leave the log locked. If the holder is
 * stopped or the file system has no locks, gives up: appending unlocked is better than losing the record.
 */
function lock(descriptor: number): void {
  while (flock(descriptor, LOCK_EX | LOCK_NB) === -EAGAIN && waited().ms++ < LOCK_PATIENCE_MS) Bun.sleepSync(1);
}

function append(stateFolder: string, line: string): void {
  const path = currentLog(stateFolder);
  if ((lstat(path)?.size ?? 0) >= ROTATE_AT_BYTES) rename(path, nextRotatedLog(stateFolder).path);
  const log = checked(`open '${path}'`, open(path, O_RDWR | O_CREAT | O_APPEND));
  const { size } = statusOf(log);
  try {
    const last = new Uint8Array([NEWLINE]);
    if (size > 0) readSome(log, last, size - 1);
    // If a crash left the last line unfinished, start a new line so that this record stays readable.
    const text = last[0] === NEWLINE ? line : `\n${line}`;
    writeAll(log, `${text}${paddingAt(size + Buffer.byteLength(text) + 1)}\n`);
  } catch (error) {
    // On a full disk, remove the partly written record.
    truncate(log, size);
    throw error;
  } finally {
    close(log);
  }
}

/** Spaces to fill the page if the next record may not fit, because SIGKILL can cut a write at a page boundary. */
function paddingAt(end: number): string {
  const room = (PAGE_BYTES - (end % PAGE_BYTES)) % PAGE_BYTES;
  return room < USUAL_RECORD_BYTES ? " ".repeat(room) : "";
}
