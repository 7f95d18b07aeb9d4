// Calls that add, remove or move a name. What is not permitted is left to the kernel, which refuses it with the error
// that a program expects, as it gives the hook no write access there.

import { dirname, join } from "node:path";
import {
  makeFolder,
  makeHardLink,
  makeLink,
  makeNode,
  moveEntry,
  removeEntry,
} from "../../../base/system/file-changes.ts";
import { lstat, tryReadLink } from "../../../base/system/files.ts";
import {
  AT_REMOVEDIR,
  AT_SYMLINK_FOLLOW,
  EACCES,
  EEXIST,
  EINVAL,
  ENOENT,
  ENOTEMPTY,
  EPERM,
  EXDEV,
  RENAME_EXCHANGE,
  RENAME_NOREPLACE,
  S_IFIFO,
  S_IFMT,
  S_IFREG,
  S_IFSOCK,
} from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import { isScratch } from "../policy/policy.ts";
import type { Permissions } from "../protection/permissions.ts";
import type { ViewEntry } from "../view/layer.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { copyPrivately } from "./private-files.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform, performCreation } from "./supervised-run.ts";

/** The entry that a path names, without following it. `undefined` where only the kernel should answer. */
function entryAt(
  call: StoppedSyscall,
  from: number,
  address: number,
  run: SupervisedRun,
  creates = true,
): ResolvedPath | undefined {
  const text = call.readText(address);
  if (typeof text === "number") return undefined;
  const name = text.replace(/(?<=[^/])\/+$/, "");
  if (/(^|\/)\.{0,2}$/.test(name)) return undefined;
  const target = run.locate(call, from, name, false, creates);
  const isNoFolder = name !== text && (target.kind === "file" || target.kind === "link");
  return target.failure || isNoFolder ? undefined : target;
}

/** Makes a folder that the hook takes to be there: an approved one that has left the disk, or the way to a grant. */
export function restoreFolder(path: string, permissions: Permissions): void {
  if (lstat(path) || !permissions.mayMakeFolder(path)) return;
  restoreFolder(dirname(path), permissions);
  makeFolder(path, 0o777);
}

interface Creation {
  readonly isPermitted: (real: string) => boolean;
  readonly make: (real: string) => number;
  /** What stands for it if it is not to reach the disk. By default that is an empty file. */
  readonly entry?: ViewEntry;
}

function create(
  call: StoppedSyscall,
  target: ResolvedPath | undefined,
  run: SupervisedRun,
  creation: Creation,
): SyscallAnswer {
  if (!target) return PROCEED;
  // Under bwrap the kernel would say EROFS for a hidden folder, and the hook would never name the one that it wants.
  if (target.kind !== "absent") return target.kind === "folder" || target.shown ? -EEXIST : PROCEED;
  const { isPermitted, make, entry } = creation;
  const destination = run.destinationOf(
    call,
    target,
    isPermitted(target.real),
    entry?.kind === "folder" ? "folder" : undefined,
  );
  if (destination === "kernel") return PROCEED;
  if (destination === "disk") {
    return performCreation(call, () => {
      if (target.detour) restoreFolder(dirname(target.real), run.facts.permissions);
      return make(target.real);
    });
  }
  if (entry) run.changes.set(target.path, entry);
  else run.changes.setFile(target.path, new Uint8Array(), 0o644);
  return 0;
}

export const createFolder: SyscallHandler = (call, [from, address, mode], run) =>
  create(call, entryAt(call, from, address, run), run, {
    isPermitted: (real) => run.facts.permissions.mayMakeFolder(real),
    make: (real) => makeFolder(real, mode & 0o1777),
    entry: { kind: "folder" },
  });

export const createNode: SyscallHandler = (call, [from, address, mode], run) => {
  if (![0, S_IFREG, S_IFIFO, S_IFSOCK].includes(mode & S_IFMT)) return PROCEED;
  return create(call, entryAt(call, from, address, run), run, {
    isPermitted: (real) => run.facts.permissions.mayReplace(real),
    make: (real) => makeNode(real, mode & (S_IFMT | 0o777)),
  });
};

export const createLink: SyscallHandler = (call, [contentAddress, from, address], run) => {
  const [given, target] = [call.readText(contentAddress), entryAt(call, from, address, run)];
  if (typeof given === "number" || !target) return PROCEED;
  const content = run.facts.permissions.plainContent(target.real, given);
  return create(call, target, run, {
    isPermitted: (real) => run.facts.permissions.mayContainLink(real, content),
    make: (real) => makeLink(content, real),
    entry: { kind: "link", target: content },
  });
};

/** Whether what is at `source` may get the name `real`. */
function mayTakeName(source: ResolvedPath, real: string, permissions: Permissions): boolean {
  if (source.kind !== "link")
    return source.kind === "file" ? permissions.mayChangeEntry(real) : permissions.mayReplace(real);
  return permissions.mayContainLink(real, String(tryReadLink(source.real)));
}

export const createHardLink: SyscallHandler = (call, [sourceFrom, sourceAddress, from, address, flags], run) => {
  const { permissions, isTrial } = run.facts;
  const source = run.locate(call, sourceFrom, sourceAddress, (flags & AT_SYMLINK_FOLLOW) !== 0);
  if (source.kind === "absent") return PROCEED;
  // The file could be changed through its new name. Told that it is on another device, package managers copy it.
  const isTooOpen = isTrial && !isScratch(source.real, run.facts.policy);
  if (!permissions.mayChange(source.real) || isTooOpen || run.isUnlikeDisk(source)) return -EXDEV;
  return create(call, entryAt(call, from, address, run), run, {
    isPermitted: (real) => mayTakeName(source, real, permissions),
    make: (real) => linkIfUnchanged(source, real, run, (draft) => makeHardLink(draft, real)),
  });
};

export const remove: SyscallHandler = (call, [from, address, flags], run) => {
  const { permissions } = run.facts;
  const target = entryAt(call, from, address, run, false);
  if (!target || target.kind === "absent") return answerAbsent(target, run);
  const isPermitted = mayRemove(target, permissions);
  // git and others tidy up by removing each folder above a file until one is not empty.
  const isReadable = permissions.granted(target.real) !== "none";
  if (
    !isPermitted &&
    isReadable &&
    target.kind === "folder" &&
    flags & AT_REMOVEDIR &&
    listEntries(target.real).length > 0
  )
    return -ENOTEMPTY;
  const destination = run.destinationOf(call, target, isPermitted);
  if (destination === "private") run.changes.set(target.path, { kind: "absent" });
  if (destination !== "disk") return destination === "private" ? 0 : PROCEED;
  return perform(call, () => removeEntry(target.real, flags & AT_REMOVEDIR));
};

export const move: SyscallHandler = (call, [sourceFrom, sourceAddress, from, address, rawFlags], run) => {
  const { permissions } = run.facts;
  const [source, target] = [entryAt(call, sourceFrom, sourceAddress, run, false), entryAt(call, from, address, run)];
  if (!source || !target || source.kind === "absent")
    return source?.kind === "absent" ? answerAbsent(source, run) : PROCEED;
  const flags = rawFlags | 0;
  if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE)) return -EINVAL;
  if (flags & RENAME_NOREPLACE && target.kind !== "absent" && target.shown) return -EEXIST;

  const swaps = (flags & RENAME_EXCHANGE) !== 0;
  const mayArrive = mayRemove(target, permissions) && mayTakeName(source, target.real, permissions);
  const left = run.destinationOf(call, source, mayRemove(source, permissions, true));
  const arrives = run.destinationOf(call, target, mayArrive, source.kind === "folder" ? "folder" : undefined);
  // Under bwrap the kernel would say EXDEV, upon which mv copies what it can and then deletes what it can.
  if (left === "kernel" || arrives === "kernel") return -EACCES;
  if (left === "private" || arrives === "private") {
    if (source.kind !== "file" || swaps) return -EXDEV;
    copyPrivately(call, source, target.path, run);
    if (left === "private") run.changes.set(source.path, { kind: "absent" });
    return left === "private" ? 0 : perform(call, () => removeEntry(source.real));
  }

  const isFree = [source, target].every(({ real }) => permissions.mayReplace(real));
  const crosses = permissions.zoneOf(source.real) !== permissions.zoneOf(target.real);
  return performCreation(call, () => {
    if (target.detour) restoreFolder(dirname(target.real), permissions);
    if (isFree && !crosses) return moveEntry(source.real, target.real, flags);
    if (swaps) return -EXDEV;
    return (
      linkIfUnchanged(source, target.real, run, (draft) => moveEntry(draft, target.real, flags)) ||
      removeEntry(source.real)
    );
  });
};

/** Under bwrap the kernel would say that the mount is read-only before it looks for the name. */
function answerAbsent(target: ResolvedPath | undefined, run: SupervisedRun): SyscallAnswer {
  return target && (target.shown || run.facts.permissions.granted(target.real) !== "none") ? -ENOENT : PROCEED;
}

/** A link takes other names with it, and so does a folder that is moved. One that is removed is empty. */
function mayRemove({ real, kind }: ResolvedPath, permissions: Permissions, moves = false): boolean {
  return kind === "link" || (moves && kind === "folder")
    ? permissions.mayReplace(real)
    : permissions.mayChangeEntry(real);
}

/**
 * Gives `source` the name `to` only if it is still what was judged. So it first gets a name that the hook cannot
 * know, and is looked at again there. No folder can be linked, so the kernel sees to those.
 */
function linkIfUnchanged(
  source: ResolvedPath,
  to: string,
  run: SupervisedRun,
  place: (draft: string) => number,
): number {
  const draft = join(dirname(to), `.hookcage-${crypto.randomUUID()}`);
  const linked = makeHardLink(source.real, draft);
  if (linked < 0) return linked === -EPERM ? -EXDEV : linked;
  const content = tryReadLink(draft);
  const { permissions } = run.facts;
  // A named pipe in place of git's data or of a granted file would stall whoever reads that.
  const fits =
    typeof content === "string"
      ? permissions.mayContainLink(to, content)
      : lstat(draft)?.isFile() || permissions.mayReplace(to);
  const failure = fits ? place(draft) : -EACCES;
  removeEntry(draft);
  return failure;
}

/** Makes a folder of a write grant that does not exist yet, if that is what a path names. */
export function makeGrantedFolder(call: StoppedSyscall, from: number, path: number | string, run: SupervisedRun): void {
  const { policy, permissions, isTrial } = run.facts;
  if (policy.lateGrants.length === 0 || isTrial) return;
  const { real, kind } = run.locate(call, from, path, true, true);
  if (kind === "absent" && permissions.isLateGrant(real)) performCreation(call, () => restoreFolder(real, permissions));
}
