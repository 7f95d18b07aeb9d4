import { dirname } from "node:path";
import { setStatusFlags, truncate } from "../../../base/system/descriptor.ts";
import { removeEntry } from "../../../base/system/file-changes.ts";
import { lstat } from "../../../base/system/files.ts";
import {
  EAGAIN,
  EEXIST,
  EISDIR,
  ELOOP,
  ENOENT,
  ENXIO,
  EOPNOTSUPP,
  EPERM,
  O_ACCMODE,
  O_APPEND,
  O_CLOEXEC,
  O_CREAT,
  O_DIRECT,
  O_DIRECTORY,
  O_EXCL,
  O_NOATIME,
  O_NOCTTY,
  O_NOFOLLOW,
  O_NONBLOCK,
  O_SYNC,
  O_TMPFILE_BIT,
  O_TRUNC,
  O_WRONLY,
  S_ISGID,
  S_ISUID,
} from "../../../base/system/kernel.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { LATER, PROCEED } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { restoreFolder } from "./entries.ts";
import type { SupervisedRun } from "./supervised-run.ts";
import { handOver, performCreation } from "./supervised-run.ts";
import { copyForTrial } from "./trial-files.ts";

/** The flags that affect an open for writing. Others are dropped: open(2) ignores them, but openat2(2) would fail. */
const KNOWN_FLAGS =
  O_ACCMODE |
  O_CREAT |
  O_EXCL |
  O_TRUNC |
  O_APPEND |
  O_SYNC |
  O_DIRECT |
  O_NOATIME |
  O_NOFOLLOW |
  O_NONBLOCK |
  O_NOCTTY |
  O_DIRECTORY |
  O_TMPFILE_BIT;
const TOUCH_FLAGS = O_WRONLY | O_CREAT | O_NONBLOCK | O_NOCTTY;

export function openToWrite(
  call: StoppedSyscall,
  target: ResolvedPath,
  flags: number,
  mode: number,
  run: SupervisedRun,
): SyscallAnswer {
  const { permissions, isTrial } = run.facts;
  const { path, real, kind, isVirtual } = target;
  if (target.failure) return run.answerUnreachable(target);
  if (run.kernelMayWrite(target)) return PROCEED;
  if (flags & O_TMPFILE_BIT && kind === "folder") {
    // On EOPNOTSUPP, programs fall back on a named temporary file, which is then checked like any other.
    return permissions.mayChange(real) && !isTrial ? openOnDisk(call, target, flags, mode, run) : -EOPNOTSUPP;
  }
  if (flags & O_DIRECTORY) return PROCEED;
  const fails = failureOfWriting(target, flags);
  if (fails) return isVirtual || real !== path ? fails : PROCEED;

  const touches = kind === "file" && (flags & KNOWN_FLAGS) === TOUCH_FLAGS;
  const isPermitted = kind === "absent" ? permissions.mayChangeEntry(real) : permissions.mayChange(real);
  const made = kind === "absent" && flags & O_EXCL ? "exclusive" : touches ? "touched" : undefined;
  const route = run.routeOf(call, target, isPermitted, made);
  if (route === "disk") return openOnDisk(call, target, flags, mode, run);
  if (route !== "trial") return route;
  if (run.trialChanges.entryAt(path)?.kind !== "file") copyForTrial(call, target, path, run, mode & 0o755);
  return handOver(call, run.trialChanges.open(path, flags & (O_ACCMODE | O_TRUNC | O_APPEND)), flags);
}

/** The negative errno with which an open for writing fails under any policy, or 0. */
function failureOfWriting({ kind }: ResolvedPath, flags: number): number {
  if (kind === "absent") return flags & O_CREAT ? 0 : -ENOENT;
  if (flags & O_CREAT && flags & O_EXCL) return -EEXIST;
  if (kind === "link") return -ELOOP;
  return kind === "folder" ? -EISDIR : 0;
}

/** The caller may be out of descriptors. So truncate only after the handover, and remove a new file if that fails. */
function openOnDisk(
  call: StoppedSyscall,
  { real, kind, detour }: ResolvedPath,
  flags: number,
  mode: number,
  run: SupervisedRun,
): SyscallAnswer {
  const isNew = kind === "absent";
  if ((isNew || flags & O_TMPFILE_BIT) && mode & (S_ISUID | S_ISGID)) {
    run.refusals.noteBarrier("set-id", real);
    return -EPERM;
  }
  const empties = !isNew && (flags & O_TRUNC) !== 0 && (flags & O_ACCMODE) !== 0;
  // Never block: waiting on a named pipe would hold up every hook of the event.
  const ours = (flags & KNOWN_FLAGS & ~(empties ? O_TRUNC : 0)) | (isNew ? O_EXCL : 0) | O_NONBLOCK | O_NOCTTY;

  return performCreation(call, () => {
    if (detour && flags & O_CREAT) restoreFolder(dirname(real), run.facts.permissions);
    const opened = openRealPath(real, ours, mode & 0o1777);
    const wouldWait = (opened === -ENXIO || opened === -EAGAIN) && !(flags & O_NONBLOCK) && !isSocketOrDevice(real);
    const wasMadeMeanwhile = opened === -EEXIST && !(flags & O_EXCL);
    if (wouldWait || wasMadeMeanwhile) return LATER;
    return withDescriptor(opened, () => {
      setStatusFlags(opened, flags);
      const given = call.give(opened, (flags & O_CLOEXEC) !== 0);
      if (given < 0 && isNew) removeEntry(real);
      if (given >= 0 && empties) truncate(opened, 0);
      return given;
    });
  });
}

/** Opening a socket or device fails with ENXIO permanently. Opening a pipe does so only until it has a reader. */
function isSocketOrDevice(path: string): boolean {
  const status = lstat(path);
  return status !== undefined && !status.isFile() && !status.isFIFO();
}
