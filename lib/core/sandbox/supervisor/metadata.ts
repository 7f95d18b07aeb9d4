// Calls that change modes, owners, times, attributes and sizes. Landlock covers only sizes, and only from ABI 3. So
// none of these calls is left to the kernel: each is performed here, or refused.

import {
  type FileReference,
  setAttribute,
  setMode,
  setOwner,
  setSize,
  setTimes,
} from "../../../base/system/file-changes.ts";
import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  E2BIG,
  EACCES,
  EBADF,
  EFAULT,
  EINVAL,
  ENAMETOOLONG,
  ENOENT,
  EOPNOTSUPP,
  EPERM,
  ERANGE,
  O_PATH,
  S_ISGID,
  S_ISUID,
} from "../../../base/system/kernel.ts";
import { enforceSizeLimit } from "../../../base/system/size-limit.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { descriptorSpeltAs, withNamelessFile } from "./nameless-files.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform } from "./supervised-run.ts";

/** The path argument of a call that takes only a descriptor, such as `fchmod`. No real address has this value. */
export const NO_PATH = Number.POSITIVE_INFINITY;

/** The kernel's limit on the value of an extended attribute. */
const LARGEST_ATTRIBUTE = 1 << 16;
const OWNER_MAY_ENTER = 0o500;

/** What a call acts on: a path, or a descriptor of the caller's whose file has no path. */
type Subject = ResolvedPath | { readonly descriptor: number; readonly kind?: undefined };

/** Finds the subject of a call that takes a folder, a path and `AT_` flags. */
function subjectOf(call: StoppedSyscall, from: number, address: number, flags: number, run: SupervisedRun): Subject {
  const failing = (failure: number): Subject => ({ path: "", real: "", kind: "absent", failure });
  if (flags & ~(AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW)) return failing(-EINVAL);
  if (address === NO_PATH && ((from | 0) < 0 || call.stateOf(from | 0).flags & O_PATH)) return failing(-EBADF);
  const isDescriptor = address === NO_PATH || (flags & AT_EMPTY_PATH && call.readText(address) === "");
  if (isDescriptor) return run.locateDescriptor(call, from) ?? { descriptor: from };
  const target = run.locate(call, from, address, !(flags & AT_SYMLINK_NOFOLLOW));
  const descriptor = target.failure === -ENOENT ? descriptorSpeltAs(String(call.readText(address))) : undefined;
  return descriptor === undefined ? target : { descriptor };
}

function change(
  call: StoppedSyscall,
  subject: Subject,
  run: SupervisedRun,
  act: (file: FileReference) => number,
): SyscallAnswer {
  const { permissions, hasOwnMounts, isTrial } = run.facts;
  if (!subject.kind) {
    return isTrial ? 0 : withNamelessFile(call, subject.descriptor, run, (handle) => perform(call, () => act(handle)));
  }
  const { path, real, kind, failure } = subject;
  if (subject.isTooDeep) run.refusals.noteBarrier("depth", path);
  const isHidden = hasOwnMounts && path !== "" && permissions.granted(real || path) === "none";
  if (kind === "absent") return isHidden ? -ENOENT : (failure ?? -ENOENT);
  const isPermitted = permissions.mayChange(real);
  if (!isPermitted) run.refusals.noteWrite(call, subject);
  if (run.isOnlyTried(subject) || (isTrial && !isPermitted)) return 0;
  if (isPermitted) run.noteChanged(real);
  return isPermitted ? perform(call, () => act(real)) : isHidden ? -ENOENT : -EPERM;
}

export const changeMode: SyscallHandler = (call, [from, address, mode, flags], run) => {
  const subject = subjectOf(call, from, address, flags, run);
  const locksOut = subject.kind === "folder" && (mode & OWNER_MAY_ENTER) !== OWNER_MAY_ENTER;
  // An unreadable folder would hide its settings from the agent, and from the next run's protection.
  if (locksOut && run.facts.permissions.leadsToFixedPath(subject.real)) {
    run.refusals.noteWrite(call, subject);
    return -EPERM;
  }
  const result = change(call, subject, run, (file) => {
    // Set-ID bits are harmless on a folder: set-group-ID only passes the group on, and set-user-ID does nothing.
    if (subject.kind === "folder" || !(mode & (S_ISUID | S_ISGID))) return setMode(file, mode & 0o7777);
    run.refusals.noteBarrier("set-id", subject.kind ? subject.real : "");
    return -EPERM;
  });
  // A virtual file keeps its new mode for the rest of the run, so that `chmod +x a.sh && ./a.sh` works.
  if (result === 0 && subject.kind === "file" && subject.isVirtual)
    run.viewOf(call).setMode(subject.path, mode & 0o777);
  return result;
};

export const changeOwner: SyscallHandler = (call, [from, address, user, group, flags], run) =>
  change(call, subjectOf(call, from, address, flags, run), run, (file) => setOwner(file, user | 0, group | 0));

export const changeSize: SyscallHandler = (call, [address], run) => {
  if (call.size < 0) return -EINVAL;
  const target = run.locate(call, AT_FDCWD, address, true);
  // Unlike the other calls here, truncate changes content, which may be newer than the version that the hook saw.
  if (target.isVirtual && target.kind === "file" && run.routeOf(call, target, true) === -EACCES) return -EACCES;
  const grows = target.status?.isFile() === true && call.size > target.status.size;
  return change(
    call,
    target,
    run,
    (file) => (grows && enforceSizeLimit(call.pid, call.size)) || setSize(file, call.size),
  );
};

/** `readTimes` gives the call's two times as `struct timespec`, converting from the older calls' formats. */
function timesHandler(readTimes: (call: StoppedSyscall, address: number) => Uint8Array | undefined): SyscallHandler {
  return (call, [from, address, timesAddress, flags], run) => {
    const times = timesAddress === 0 ? undefined : readTimes(call, timesAddress);
    if (timesAddress !== 0 && !times) return -EFAULT;
    const subject = subjectOf(call, from, address === 0 && (from | 0) !== AT_FDCWD ? NO_PATH : address, flags, run);
    // Scripts touch their log before writing it, and may use /dev/null as the log to switch it off.
    if (subject.kind && subject.real === "/dev/null") return 0;
    return change(call, subject, run, (file) => setTimes(file, times));
  };
}

function timespecs(times: readonly (readonly [seconds: bigint, nanoseconds: bigint])[]): Uint8Array {
  return new Uint8Array(new BigInt64Array(times.flat()).buffer);
}

export const changeTimes = timesHandler((call, address) => call.readBytes(address, 32));

export const changeTimesInMicroseconds = timesHandler((call, address) => {
  const bytes = call.readBytes(address, 32);
  return bytes && timespecs([0, 16].map((at) => [bytes.readBigInt64LE(at), bytes.readBigInt64LE(at + 8) * 1000n]));
});

export const changeTimesInSeconds = timesHandler((call, address) => {
  const bytes = call.readBytes(address, 16);
  return bytes && timespecs([0, 8].map((at) => [bytes.readBigInt64LE(at), 0n]));
});

/** For the xattr calls. They take a path or descriptor, a name and, when setting, a value, its size and flags. */
export function attributeHandler(action: "set" | "remove", namedBy: "path" | "link" | "descriptor"): SyscallHandler {
  return (call, [file, nameAddress, valueAddress, size, flags], run) => {
    const name = call.readText(nameAddress);
    if (typeof name === "number") return name === -ENAMETOOLONG ? -ERANGE : name;
    if (action === "set" && (size < 0 || size > LARGEST_ATTRIBUTE)) return -E2BIG;
    const value = action === "set" ? call.readBytes(valueAddress, size) : undefined;
    if (action === "set" && !value) return -EFAULT;
    const subject =
      namedBy === "descriptor"
        ? subjectOf(call, file, NO_PATH, 0, run)
        : subjectOf(call, AT_FDCWD, file, namedBy === "link" ? AT_SYMLINK_NOFOLLOW : 0, run);
    // An ACL also sets the mode, so it could make the folder unreadable, which `changeMode` refuses.
    const setsMode = subject.kind === "folder" && name.startsWith("system.");
    if (setsMode && run.facts.permissions.leadsToFixedPath(subject.real)) return -EOPNOTSUPP;
    const result = change(call, subject, run, (changed) => setAttribute(changed, name, value, flags | 0));
    const takesRoot = result === -EPERM && process.getuid?.() === 0 && /^(trusted|security)\./.test(name);
    if (takesRoot && subject.kind) run.refusals.noteBarrier("attribute", subject.real);
    return result;
  };
}
