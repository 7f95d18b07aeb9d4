// Calls that add or remove a name. A forbidden call is left to the kernel, which gives the hook no write access there
// and so refuses it with the error that programs expect.

import { dirname } from "node:path";
import { makeFolder, makeLink, makeNode, removeEntry } from "../../../base/system/file-changes.ts";
import { lstat } from "../../../base/system/files.ts";
import {
  AT_REMOVEDIR,
  EEXIST,
  ENOENT,
  ENOTEMPTY,
  EPERM,
  S_IFBLK,
  S_IFCHR,
  S_IFMT,
  S_ISGID,
  S_ISUID,
} from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { Permissions } from "../cage/permissions.ts";
import type { ViewEntry } from "../view/layer.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform, performCreation } from "./supervised-run.ts";

/** The entry that a path names. A final link is not followed. */
export interface NamedEntry extends ResolvedPath {
  /** `real` plus the hook's trailing slash, if any, since the kernel's answer depends on that slash. */
  readonly spelling: string;
}

/** Resolves a call's path to an entry. If the path is unreachable or ends in `.` or `..`, gives the call's answer. */
export function entryAt(
  call: StoppedSyscall,
  from: number,
  address: number,
  run: SupervisedRun,
  creates = true,
): NamedEntry | number | typeof PROCEED {
  const text = call.readText(address);
  if (typeof text === "number") return PROCEED;
  const name = text.replace(/(?<=[^/])\/+$/, "");
  if (/(^|\/)\.{0,2}$/.test(name)) return PROCEED;
  const target = run.locate(call, from, name, false, creates);
  return target.failure
    ? run.answerUnreachable(target)
    : { ...target, spelling: target.real + text.slice(name.length) };
}

/** Creates a missing folder that the hook assumes to exist: a deleted approved folder, or one leading to a grant. */
export function restoreFolder(path: string, permissions: Permissions): void {
  if (lstat(path) || !permissions.mayMakeFolder(path)) return;
  restoreFolder(dirname(path), permissions);
  makeFolder(path, 0o777);
}

interface Creation {
  readonly isPermitted: (real: string) => boolean;
  readonly make: (spelling: string) => number;
  /** The virtual entry to record in a trial. Defaults to an empty file. */
  readonly entry?: ViewEntry;
}

export function createEntry(
  call: StoppedSyscall,
  target: ReturnType<typeof entryAt>,
  run: SupervisedRun,
  { isPermitted, make, entry }: Creation,
): SyscallAnswer {
  if (typeof target !== "object") return target;
  // Answer EEXIST for a folder. Under bwrap a hidden one gives EROFS, and `mkdir -p` would stop before its target.
  if (target.kind !== "absent") return target.kind === "folder" || target.isVirtual ? -EEXIST : PROCEED;
  const route = run.routeOf(call, target, isPermitted(target.real), entry?.kind === "folder" ? "folder" : undefined);
  if (route === "disk") {
    run.refusals.excuseMove(target.real);
    return performCreation(call, () => {
      if (target.detour) restoreFolder(dirname(target.real), run.facts.permissions);
      return make(target.spelling);
    });
  }
  if (route !== "trial") return route;
  if (entry) run.trialChanges.set(target.path, entry);
  else run.trialChanges.setFile(target.path, new Uint8Array(), 0o644);
  return 0;
}

export const createFolder: SyscallHandler = (call, [from, address, mode], run) =>
  createEntry(call, entryAt(call, from, address, run), run, {
    isPermitted: (real) => run.facts.permissions.mayMakeFolder(real),
    make: (spelling) => makeFolder(spelling, mode & 0o1777),
    entry: { kind: "folder" },
  });

export const createNode: SyscallHandler = (call, [from, address, mode], run) =>
  createEntry(call, entryAt(call, from, address, run), run, {
    isPermitted: (real) => run.facts.permissions.mayReplace(real),
    make(spelling) {
      const isDevice = [S_IFBLK, S_IFCHR].includes(mode & S_IFMT);
      if (!isDevice && !(mode & (S_ISUID | S_ISGID))) return makeNode(spelling, mode & (S_IFMT | 0o1777));
      run.refusals.noteBarrier(isDevice ? "device" : "set-id", spelling);
      return -EPERM;
    },
  });

export const createLink: SyscallHandler = (call, [contentAddress, from, address], run) => {
  const [given, target] = [call.readText(contentAddress), entryAt(call, from, address, run)];
  if (typeof given === "number") return PROCEED;
  if (typeof target !== "object") return target;
  const content = run.facts.permissions.plainContent(target.real, given);
  return createEntry(call, target, run, {
    isPermitted: (real) => run.facts.permissions.mayContainLink(real, content),
    make: (spelling) => makeLink(content, spelling),
    entry: { kind: "link", target: content },
  });
};

export const remove: SyscallHandler = (call, [from, address, flags], run) => {
  const { permissions } = run.facts;
  const target = entryAt(call, from, address, run, false);
  if (typeof target !== "object") return target;
  if (target.kind === "absent") return answerAbsent(target, run);
  const isPermitted = mayRemove(target, permissions);
  // git and others remove each parent folder of a file until they get ENOTEMPTY, which is no refusal to report.
  const isReadable = permissions.granted(target.real) !== "none";
  if (
    !isPermitted &&
    isReadable &&
    target.kind === "folder" &&
    flags & AT_REMOVEDIR &&
    listEntries(target.real).length > 0
  )
    return -ENOTEMPTY;
  const route = run.routeOf(call, target, isPermitted);
  if (route === "disk") return perform(call, () => removeEntry(target.spelling, flags | 0));
  if (route !== "trial") return route;
  run.trialChanges.set(target.path, { kind: "absent" });
  return 0;
};

/** Answers ENOENT for a readable path. Under bwrap the kernel would answer EROFS before looking for the name. */
export function answerAbsent(target: ResolvedPath, run: SupervisedRun): SyscallAnswer {
  return target.isVirtual || run.facts.permissions.granted(target.real) !== "none" ? -ENOENT : PROCEED;
}

/** Removing a link or moving a folder affects the paths beneath it. Removing a folder does not: it must be empty. */
export function mayRemove({ real, kind }: ResolvedPath, permissions: Permissions, moves = false): boolean {
  return kind === "link" || (moves && kind === "folder")
    ? permissions.mayReplace(real)
    : permissions.mayChangeEntry(real);
}

/** If a path names a write grant that does not exist yet, creates it as a folder. */
export function makeGrantedFolder(call: StoppedSyscall, from: number, path: number | string, run: SupervisedRun): void {
  const { policy, permissions, isTrial } = run.facts;
  if (policy.creatablePaths.length === 0 || isTrial) return;
  const { real, kind } = run.locate(call, from, path, true, true);
  if (kind === "absent" && permissions.isCreatable(real)) performCreation(call, () => restoreFolder(real, permissions));
}
