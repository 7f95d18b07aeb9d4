import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync, renameSync, writeFileSync } from "node:fs";
import { messageOf } from "../errors.ts";
import { inspect, makePrivateFolder } from "../system/files.ts";
import { checked, syscall } from "../system/syscall.ts";
import { currentLog, nextRotatedLog } from "./log-files.ts";
import type { AuditRecord } from "./record.ts";

const ROTATE_AT_BYTES = 4 << 20;
const LOCK_EX_NB = 2 | 4;
const EWOULDBLOCK = 11;
const LOCK_PATIENCE_MS = 3000;
const NEWLINE = 10;

/** Appends to the audit log. A failure must never change a verdict, so it is given back as a notice. */
export function appendRecords(stateFolder: string, records: readonly AuditRecord[]): string[] {
  try {
    const folder = openFolder(stateFolder);
    try {
      lock(folder);
      append(stateFolder, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    } finally {
      closeSync(folder);
    }
    return [];
  } catch (error) {
    return [`Cannot write the audit log ${currentLog(stateFolder)}: ${messageOf(error)}. Run: hookcage doctor`];
  }
}

function openFolder(path: string): number {
  makePrivateFolder(path);
  return openSync(path, constants.O_RDONLY | constants.O_DIRECTORY);
}

/** The kernel drops an flock with its holder, so kill -9 cannot leave the log locked. */
function lock(descriptor: number): void {
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  let result = syscall("flock", descriptor, LOCK_EX_NB);
  while (result === -EWOULDBLOCK && Date.now() < deadline) {
    Bun.sleepSync(1);
    result = syscall("flock", descriptor, LOCK_EX_NB);
  }
  // Behind a stopped process, appending unlocked is better than losing the record.
  if (result !== -EWOULDBLOCK) checked("flock", result);
}

function append(stateFolder: string, lines: string): void {
  const path = currentLog(stateFolder);
  if ((inspect(path)?.size ?? 0) >= ROTATE_AT_BYTES) renameSync(path, nextRotatedLog(stateFolder));
  const log = openSync(path, "a+", 0o600);
  try {
    const { size } = fstatSync(log);
    const last = Uint8Array.of(NEWLINE);
    if (size > 0) readSync(log, last, 0, 1, size - 1);
    try {
      // A line torn by a crash must not take the next record with it.
      writeFileSync(log, last[0] === NEWLINE ? lines : `\n${lines}`);
    } catch (error) {
      if (fstatSync(log).size > size) ftruncateSync(log, size);
      throw error;
    }
  } finally {
    closeSync(log);
  }
}
