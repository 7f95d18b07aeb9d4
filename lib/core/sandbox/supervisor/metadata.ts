// Modes, owners, times, attributes and sizes. Landlock governs none of these but the last, and that only from ABI 3.
// So they are never left to the kernel: each is performed here, or refused.

import { setAttribute, setMode, setOwner, setSize, setTimes } from "../../../base/system/file-changes.ts";
import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  EFAULT,
  ENOENT,
  EOPNOTSUPP,
  EPERM,
  ERANGE,
  S_ISGID,
  S_ISUID,
} from "../../../base/system/kernel.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { isScratch } from "../policy/policy.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform } from "./supervised-run.ts";

/** The kernel's limit on the value of an extended attribute. */
const LARGEST_ATTRIBUTE = 1 << 16;
const OWNER_MAY_ENTER = 0o500;

/** What a call with a folder, a path and `AT_` flags is about. With no path, that is the descriptor itself. */
function targetOf(
  call: StoppedSyscall,
  from: number,
  address: number,
  flags: number,
  run: SupervisedRun,
): ResolvedPath | undefined {
  const isDescriptor = address === 0 || (flags & AT_EMPTY_PATH && call.readText(address) === "");
  return isDescriptor
    ? run.locateDescriptor(call, from)
    : run.locate(call, from, address, !(flags & AT_SYMLINK_NOFOLLOW));
}

function change(
  call: StoppedSyscall,
  target: ResolvedPath | undefined,
  run: SupervisedRun,
  act: (real: string) => number,
): number {
  const { permissions, hasOwnMounts, policy, isTrial } = run.facts;
  // Nobody can see the mode or times of a pipe or of a file without a name.
  if (!target) return 0;
  const isHidden = hasOwnMounts && permissions.granted(target.real || target.path) === "none";
  if (target.failure || target.kind === "absent") return isHidden ? -ENOENT : (target.failure ?? -ENOENT);
  const isPermitted = permissions.mayChange(target.real);
  if (!isPermitted) run.refusals.noteWrite(call, target);
  if ((isTrial && !isScratch(target.real, policy)) || (isPermitted && run.isUnlikeDisk(target))) return 0;
  return isPermitted ? perform(call, () => act(target.real)) : isHidden ? -ENOENT : -EPERM;
}

export const changeMode: SyscallHandler = (call, [from, address, mode, flags], run) => {
  const target = targetOf(call, from, address, flags, run);
  const locksOut = target?.kind === "folder" && (mode & OWNER_MAY_ENTER) !== OWNER_MAY_ENTER;
  // An unreadable folder would hide its settings from the agent, and from the next run's protection.
  if (
    mode & (target?.kind === "folder" ? S_ISUID : S_ISUID | S_ISGID) ||
    (locksOut && run.facts.permissions.leadsToFixedPath(target.real))
  )
    return -EPERM;
  const result = change(call, target, run, (real) => setMode(real, mode & 0o7777));
  // As in `chmod +x a.sh && ./a.sh`, a file that is served from memory has its new mode for the rest of the run.
  if (result === 0 && target?.shown && target.kind === "file") {
    run.viewOf(call).setMode(target.path, mode & 0o777);
  }
  return result;
};

export const changeOwner: SyscallHandler = (call, [from, address, user, group, flags], run) =>
  change(call, targetOf(call, from, address, flags, run), run, (real) => setOwner(real, user | 0, group | 0));

export const changeSize: SyscallHandler = (call, [address, size], run) =>
  change(call, run.locate(call, AT_FDCWD, address, true), run, (real) => setSize(real, size));

/** `readTimes` gives the call's two times as `struct timespec`, in which the older calls do not have them. */
function timesHandler(readTimes: (call: StoppedSyscall, address: number) => Uint8Array | undefined): SyscallHandler {
  return (call, [from, address, timesAddress, flags], run) => {
    const times = timesAddress === 0 ? undefined : readTimes(call, timesAddress);
    if (timesAddress !== 0 && !times) return -EFAULT;
    const target = targetOf(call, from, address, flags, run);
    // Scripts touch their log before they write it, and /dev/null is a log that is switched off.
    return target?.real === "/dev/null" ? 0 : change(call, target, run, (real) => setTimes(real, times));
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

/** For the calls whose arguments are a path or a descriptor, a name, and to set one, a value, its size and flags. */
export function attributeHandler(action: "set" | "remove", namedBy: "path" | "link" | "descriptor"): SyscallHandler {
  return (call, [file, nameAddress, valueAddress, size, flags], run) => {
    const name = call.readText(nameAddress);
    if (typeof name === "number") return name;
    if (action === "set" && (size < 0 || size > LARGEST_ATTRIBUTE)) return -ERANGE;
    const value = action === "set" ? call.readBytes(valueAddress, size) : undefined;
    if (action === "set" && !value) return -EFAULT;
    const target =
      namedBy === "descriptor"
        ? run.locateDescriptor(call, file)
        : run.locate(call, AT_FDCWD, file, namedBy === "path");
    // An access list sets the mode too.
    const setsMode = target?.kind === "folder" && name.startsWith("system.");
    if (setsMode && run.facts.permissions.leadsToFixedPath(target.real)) return -EOPNOTSUPP;
    return change(call, target, run, (real) => setAttribute(real, name, value, flags | 0));
  };
}
