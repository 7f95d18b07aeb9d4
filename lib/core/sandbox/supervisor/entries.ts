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
import { lstat } from "../../../base/system/files.ts";
import {
  AT_REMOVEDIR,
  AT_SYMLINK_FOLLOW,
  EACCES,
  EINVAL,
  EPERM,
  EXDEV,
  RENAME_EXCHANGE,
  RENAME_NOREPLACE,
  S_IFIFO,
  S_IFMT,
  S_IFREG,
  S_IFSOCK,
} from "../../../base/system/kernel.ts";
import type { StoppedCall } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { Target } from "./locate.ts";
import type { Permissions } from "./permissions.ts";
import type { CallHandler, SupervisedRun } from "./supervised-run.ts";
import { perform, performCreation } from "./supervised-run.ts";

/** The entry that a path names, without following it. `undefined` where only the kernel should answer. */
function entryAt(call: StoppedCall, from: number, address: number, run: SupervisedRun): Target | undefined {
  const text = call.readText(address);
  if (typeof text === "number") return undefined;
  const name = text.replace(/(?<=[^/])\/+$/, "");
  if (/(^|\/)\.{0,2}$/.test(name)) return undefined;
  const target = run.locate(call, from, name, false);
  const isNoFolder = name !== text && (target.kind === "file" || target.kind === "link");
  return target.failure || isNoFolder ? undefined : target;
}

/** Makes a folder that was approved and has left the disk, for a hook that is about to write in it. */
export function restoreFolder(path: string, permissions: Permissions): void {
  if (lstat(path) || !permissions.mayChangeEntry(path)) return;
  restoreFolder(dirname(path), permissions);
  makeFolder(path, 0o777);
}

export const createFolder: CallHandler = (call, [from, address, mode], run) => {
  const { permissions } = run.facts;
  const target = entryAt(call, from, address, run);
  if (!target || !permissions.mayChangeEntry(target.real)) return PROCEED;
  return performCreation(call, () => {
    if (target.detour) restoreFolder(dirname(target.real), permissions);
    return makeFolder(target.real, mode & 0o1777);
  });
};

export const createNode: CallHandler = (call, [from, address, mode], run) => {
  const target = entryAt(call, from, address, run);
  const isDevice = ![0, S_IFREG, S_IFIFO, S_IFSOCK].includes(mode & S_IFMT);
  if (!target || isDevice || !run.facts.permissions.mayChangeEntry(target.real)) return PROCEED;
  return performCreation(call, () => makeNode(target.real, mode & (S_IFMT | 0o777)));
};

export const createLink: CallHandler = (call, [contentAddress, from, address], run) => {
  const content = call.readText(contentAddress);
  const target = entryAt(call, from, address, run);
  if (!target || typeof content === "number" || !run.facts.permissions.mayReplace(target.real)) return PROCEED;
  return perform(call, () => makeLink(content, target.real));
};

export const createHardLink: CallHandler = (call, [sourceFrom, sourceAddress, from, address, flags], run) => {
  const { permissions } = run.facts;
  const source = run.locate(call, sourceFrom, sourceAddress, (flags & AT_SYMLINK_FOLLOW) !== 0);
  const target = entryAt(call, from, address, run);
  if (source.failure || !target || !permissions.mayReplace(target.real)) return PROCEED;
  // The file could be changed through its new name. Told that it is on another device, package managers copy it.
  if (!permissions.mayChange(source.real)) return -EXDEV;
  return perform(call, () => makeHardLink(source.real, target.real));
};

export const remove: CallHandler = (call, [from, address, flags], run) => {
  const { permissions, approved } = run.facts;
  const target = entryAt(call, from, address, run);
  // Only an empty folder can be removed, so none of the names beneath it changes.
  const onlyIfEmpty = (flags & AT_REMOVEDIR) !== 0;
  if (!target || !(onlyIfEmpty ? permissions.mayChangeEntry(target.real) : permissions.mayReplace(target.real))) {
    return PROCEED;
  }
  if (approved?.dropsChangeTo(target, "removal")) return 0;
  return perform(call, () => removeEntry(target.real, flags & AT_REMOVEDIR));
};

export const move: CallHandler = (call, [sourceFrom, sourceAddress, from, address, rawFlags], run) => {
  const { permissions, approved } = run.facts;
  const [source, target] = [entryAt(call, sourceFrom, sourceAddress, run), entryAt(call, from, address, run)];
  if (!source || !target) return PROCEED;
  // Under bwrap the kernel would say EXDEV, upon which mv copies what it can and then deletes what it can.
  if (![source, target].every(({ real }) => permissions.mayReplace(real)))
    return source.kind === "absent" ? PROCEED : -EACCES;
  const flags = rawFlags | 0;
  if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE)) return -EINVAL;

  if (approved?.dropsChangeTo(source, "removal")) return 0;
  if (approved?.dropsChangeTo(target)) return perform(call, () => removeEntry(source.real));
  const crosses = permissions.zoneOf(source.real) !== permissions.zoneOf(target.real);
  return perform(call, () => (crosses ? moveFile : moveEntry)(source.real, target.real, flags));
};

/** Moves anything but a folder. No folder can be linked, so the kernel sees to that, whatever is swapped meanwhile. */
function moveFile(from: string, to: string, flags: number): number {
  const draft = join(dirname(to), `.hookcage-${crypto.randomUUID()}`);
  const linked = flags & RENAME_EXCHANGE ? -EXDEV : makeHardLink(from, draft);
  if (linked < 0) return linked === -EPERM ? -EXDEV : linked;
  const failure = moveEntry(draft, to, flags);
  removeEntry(draft);
  return failure || removeEntry(from);
}
