// Calls that give a file or a folder another name: hard links and renames.

import { dirname, join } from "node:path";
import { readAll } from "../../../base/system/descriptor.ts";
import { makeHardLink, moveEntry, removeEntry, testAccess } from "../../../base/system/file-changes.ts";
import { lstat, tryReadLink } from "../../../base/system/files.ts";
import {
  AT_EMPTY_PATH,
  AT_SYMLINK_FOLLOW,
  EACCES,
  EEXIST,
  EINVAL,
  ENOTDIR,
  EPERM,
  EXDEV,
  O_NONBLOCK,
  O_RDONLY,
  RENAME_EXCHANGE,
  RENAME_NOREPLACE,
  W_OK,
} from "../../../base/system/kernel.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { Permissions } from "../cage/permissions.ts";
import { isScratch } from "../cage/policy.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { answerAbsent, createEntry, entryAt, mayRemove, type NamedEntry, restoreFolder } from "./entries.ts";
import { descriptorSpeltAs, withNamelessFile } from "./nameless-files.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform, performCreation } from "./supervised-run.ts";
import { copyForTrial } from "./trial-files.ts";

const LARGEST_COMPARED = 16 << 20;

/** Whether the entry at `source` may be given the name `real`. */
function mayTakeName(source: ResolvedPath, real: string, permissions: Permissions): boolean {
  if (source.kind !== "link")
    return source.kind === "file" ? permissions.mayChangeEntry(real) : permissions.mayReplace(real);
  return permissions.mayContainLink(real, String(tryReadLink(source.real)));
}

export const createHardLink: SyscallHandler = (call, [sourceFrom, sourceAddress, from, address, flags], run) => {
  if (flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) return -EINVAL;
  const { permissions, policy, isTrial } = run.facts;
  const target = entryAt(call, from, address, run);
  const descriptor = descriptorNamedBy(call, sourceFrom, sourceAddress, flags);
  const source =
    descriptor === undefined
      ? run.locate(call, sourceFrom, sourceAddress, (flags & AT_SYMLINK_FOLLOW) !== 0)
      : run.locateDescriptor(call, descriptor);
  if (!source) return linkNamelessFile(call, descriptor ?? -1, target, run);
  if (source.kind === "absent") return run.answerUnreachable(source);
  // A link would let a read-only file be changed by its new name. EXDEV makes package managers copy it instead.
  const isTooOpen = isTrial && !isScratch(source.real, policy);
  if (!permissions.mayChange(source.real) || isTooOpen || run.isUnlikeDisk(source)) return -EXDEV;
  return createEntry(call, target, run, {
    isPermitted: (real) => mayTakeName(source, real, permissions),
    make: (spelling) => linkIfUnchanged(source.real, spelling, permissions, (draft) => makeHardLink(draft, spelling)),
  });
};

/** The source descriptor of a `linkat`, given by `AT_EMPTY_PATH` or by a path such as /proc/self/fd/3. */
function descriptorNamedBy(call: StoppedSyscall, from: number, address: number, flags: number): number | undefined {
  const text = String(call.readText(address));
  if (text === "" && flags & AT_EMPTY_PATH) return from;
  return flags & AT_SYMLINK_FOLLOW ? descriptorSpeltAs(text) : undefined;
}

/** Gives its first name to a file that was made with `O_TMPFILE`. */
function linkNamelessFile(
  call: StoppedSyscall,
  descriptor: number,
  target: ReturnType<typeof entryAt>,
  run: SupervisedRun,
): SyscallAnswer {
  if (typeof target === "object" && run.kernelMayWrite(target)) return PROCEED;
  return withNamelessFile(call, descriptor, run, (handle, status) =>
    createEntry(call, target, run, {
      isPermitted: (real) => run.facts.permissions.mayChangeEntry(real),
      make: (spelling) => (status.isFile() ? makeHardLink(handle, spelling) : -EXDEV),
    }),
  );
}

export const move: SyscallHandler = (call, [sourceFrom, sourceAddress, from, address, rawFlags], run) => {
  const { permissions } = run.facts;
  const flags = rawFlags | 0;
  if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE)) return -EINVAL;
  const [source, target] = [entryAt(call, sourceFrom, sourceAddress, run, false), entryAt(call, from, address, run)];
  if (typeof source !== "object") return source;
  if (typeof target !== "object") return target;
  if (source.kind === "absent") return answerAbsent(source, run);
  const isTargetSeen = target.isVirtual || permissions.granted(target.real) !== "none";
  if (flags & RENAME_NOREPLACE && target.kind !== "absent" && isTargetSeen) return -EEXIST;

  const mayArrive = mayRemove(target, permissions) && mayTakeName(source, target.real, permissions);
  if (!mayArrive && flags === 0 && changesNothing(source, target, run))
    return perform(call, () => removeEntry(source.real));
  const mayReturn = !(flags & RENAME_EXCHANGE) || mayTakeName(target, source.real, permissions);
  const routes = [
    run.routeOf(call, source, mayRemove(source, permissions, true) && mayReturn),
    run.routeOf(call, target, mayArrive, source.kind === "folder" ? "folder" : undefined),
  ];
  // Refuse here. Under bwrap the kernel would answer EXDEV, and mv would then copy and delete whatever it can.
  if (routes.some((route) => route !== "disk" && route !== "trial")) return -EACCES;
  if (routes.includes("trial")) {
    if (source.kind !== "file" || flags & RENAME_EXCHANGE) return -EXDEV;
    copyForTrial(call, source, target.path, run);
    run.trialChanges.set(source.path, { kind: "absent" });
    return 0;
  }
  // Each pinned file must be checked by itself. EXDEV makes mv copy the folder file by file.
  if (source.kind === "folder" && [source, target].some(({ path }) => run.viewOf(call).keepsFolder(path))) {
    run.refusals.noteBarrier("move", target.real);
    return -EXDEV;
  }
  if (source.kind === "folder") run.facts.space.noteMovedFolder(target.real);
  return performCreation(call, () => {
    if (target.detour) restoreFolder(dirname(target.real), permissions);
    return moveOnDisk(source, target, flags, run);
  });
};

/**
 * Whether a rename would replace a file by an identical copy. `sed -i` replaces every file that it is given, changed or
 * not, and stops at the first failure.
 */
function changesNothing(source: NamedEntry, target: NamedEntry, { facts }: SupervisedRun): boolean {
  const { permissions, isTrial } = facts;
  const [one, other] = [source.status, target.status];
  const isAlike =
    one?.isFile() && other?.isFile() && one.size === other.size && one.mode === other.mode && one.ino !== other.ino;
  if (!one || !isAlike || isTrial || one.size > LARGEST_COMPARED) return false;
  if (!permissions.mayChangeEntry(source.real) || permissions.granted(target.real) !== "write") return false;
  const read = (path: string): Buffer | number =>
    withDescriptor(openRealPath(path, O_RDONLY | O_NONBLOCK), (file) => readAll(file, one.size, one.size));
  const bytes = read(source.real);
  return typeof bytes !== "number" && Bun.deepEquals(bytes, read(target.real));
}

function moveOnDisk(source: NamedEntry, target: NamedEntry, flags: number, run: SupervisedRun): number {
  const { permissions } = run.facts;
  const isFree = [source, target].every(({ real }) => permissions.mayReplace(real));
  const crosses = permissions.zoneOf(source.real) !== permissions.zoneOf(target.real);
  if (isFree && !crosses) return moveEntry(source.spelling, target.spelling, flags);

  // From here on the permission depends on what is moved, so only a single file or link may be.
  if (source.kind === "folder" || flags & RENAME_EXCHANGE) {
    run.refusals.noteBarrier("move", target.real);
    return -EXDEV;
  }
  if (source.spelling !== source.real || target.spelling !== target.real) return -ENOTDIR;
  const [before, replaced] = [lstat(source.real), lstat(target.real)];
  // Between two names of one file, rename(2) does nothing.
  if (before && before.ino === replaced?.ino && before.dev === replaced.dev) return flags ? -EEXIST : 0;
  return (
    testAccess(dirname(source.real), W_OK) ||
    linkIfUnchanged(source.real, target.real, permissions, (draft) => moveEntry(draft, target.real, flags), -EXDEV) ||
    removeEntry(source.real)
  );
}

/**
 * Gives `source` the name `to`, unless the hook has swapped it for something that may not be there. The source is first
 * hard-linked to a random name, and checked again there. `cannotLink` is the answer for a folder, or on a disk without
 * hard links.
 */
function linkIfUnchanged(
  source: string,
  to: string,
  permissions: Permissions,
  place: (draft: string) => number,
  cannotLink = -EPERM,
): number {
  const draft = join(dirname(to), `.hookcage-${crypto.randomUUID()}`);
  const linked = makeHardLink(source, draft);
  if (linked < 0) return linked === -EPERM ? cannotLink : linked;
  const content = tryReadLink(draft);
  // A named pipe in place of git's data or a granted file would stall whoever reads it.
  const fits =
    typeof content === "string"
      ? permissions.mayContainLink(to, content)
      : lstat(draft)?.isFile() || permissions.mayReplace(to);
  const failure = fits ? place(draft) : -EACCES;
  removeEntry(draft);
  return failure;
}
