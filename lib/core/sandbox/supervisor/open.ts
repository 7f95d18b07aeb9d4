import { dirname } from "node:path";
import { descendsFrom, processField } from "../../../base/system/descendants.ts";
import { close, setStatusFlags } from "../../../base/system/descriptor.ts";
import { lstat } from "../../../base/system/files.ts";
import {
  EACCES,
  EAGAIN,
  EEXIST,
  EISDIR,
  ELOOP,
  ENOENT,
  ENOTDIR,
  ENXIO,
  EOPNOTSUPP,
  O_ACCMODE,
  O_APPEND,
  O_CREAT,
  O_DIRECTORY,
  O_EXCL,
  O_NOCTTY,
  O_NOFOLLOW,
  O_NONBLOCK,
  O_PATH,
  O_SYNC,
  O_TMPFILE_BIT,
  O_TRUNC,
  O_WRONLY,
  S_IFIFO,
  S_IFMT,
} from "../../../base/system/kernel.ts";
import { openRealPath } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { LATER, PROCEED } from "../../../base/system/stopped-call.ts";
import { resolverText } from "../policy/network-settings.ts";
import { hasMountsInTmp, isInCheckout, isScratch } from "../policy/policy.ts";
import { isBackendPath } from "../policy/system-paths.ts";
import type { Kind } from "../view/layer.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { makeGrantedFolder, restoreFolder } from "./entries.ts";
import { copyPrivately } from "./private-files.ts";
import { isPlainlySystem, isShownFile } from "./reads.ts";
import { followDetour } from "./redirect.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { handOver, perform, performCreation } from "./supervised-run.ts";

/** The flags that we pass on. The others are hints, or ours to choose. */
const PASSED_FLAGS = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_SYNC;
/** These open the folder that they are about to write in. */
const COPIER = /^(cp|mv|ln|install|coreutils)$/;
const TOUCH_FLAGS = O_WRONLY | O_CREAT | O_NONBLOCK | O_NOCTTY;
const WRITING_FLAGS = O_ACCMODE | O_CREAT | O_TRUNC;

export const openFile: SyscallHandler = (call, [from, address, rawFlags, mode], run) => {
  const flags = rawFlags | 0;
  const writes = (flags & WRITING_FLAGS) !== 0 && !(flags & O_PATH);
  const text = call.readText(address);
  if (
    typeof text === "number" ||
    text === "/dev/null" ||
    text === "/dev/tty" ||
    (!writes && isPlainlySystem(text, run))
  )
    return PROCEED;
  const settings = writes ? undefined : resolverText(text, run.facts.policy.network);
  if (settings) return run.serveText(call, text, settings, flags);

  const createsNew = (flags & (O_CREAT | O_EXCL)) === (O_CREAT | O_EXCL);
  if (text.endsWith("/") && COPIER.test(call.program)) makeGrantedFolder(call, from, text, run);
  const target = run.locate(call, from, text, !(flags & O_NOFOLLOW) && !createsNew, writes && (flags & O_CREAT) !== 0);
  if (writes && !text.endsWith("/")) return openToWrite(call, target, flags, mode, run);
  if (run.facts.hasOwnMounts || !(flags & O_PATH))
    run.refusals.noteRead(call, target, flags & O_PATH ? "look" : "open");
  if (target.shown || target.detour) return openShown(call, target, address, flags, run);
  if (writes || target.failure || flags & O_PATH) return PROCEED;
  return run.facts.hasOwnMounts ? openUnlessMasked(target, run) : openBeyondLandlock(call, target, flags, run);
};

/** bwrap's mask comes off when the file under it is replaced, as editors do. This answers as the mask would. */
function openUnlessMasked(
  { real, kind }: ResolvedPath,
  { facts: { policy, permissions } }: SupervisedRun,
): SyscallAnswer {
  if (kind !== "file" || permissions.granted(real) !== "none" || isBackendPath(real)) return PROCEED;
  const rules = policy.rules.filter(({ path }) => isWithin(real, path));
  if (rules.every(({ access }) => access === "none")) return PROCEED;
  return rules.at(-1)?.path === real ? -EACCES : -ENOENT;
}

function openShown(
  call: StoppedSyscall,
  target: ResolvedPath,
  address: number,
  flags: number,
  run: SupervisedRun,
): SyscallAnswer {
  const view = run.viewOf(call);
  if (!isShownFile(target)) return followDetour(target, address, view);
  if (target.kind === "link") return -ELOOP;
  return flags & O_DIRECTORY ? -ENOTDIR : handOver(call, view.open(target.path), flags);
}

function openToWrite(
  call: StoppedSyscall,
  target: ResolvedPath,
  flags: number,
  mode: number,
  run: SupervisedRun,
): SyscallAnswer {
  const { policy, permissions, hasOwnMounts } = run.facts;
  const { path, real, kind, shown } = target;
  if (
    target.failure ||
    (isScratch(real, policy) && (real === path || (hasOwnMounts && !hasMountsInTmp(policy))) && !target.detour)
  )
    return PROCEED;
  // A file without a name would have no path to judge. Programs then fall back on a temporary name.
  if (flags & O_DIRECTORY) return flags & O_TMPFILE_BIT ? -EOPNOTSUPP : PROCEED;
  const fails = failureOfWriting(kind, flags);
  if (fails) return shown || real !== path ? fails : PROCEED;

  const touches = kind === "file" && (flags & (PASSED_FLAGS | O_NONBLOCK | O_NOCTTY)) === TOUCH_FLAGS;
  const isPermitted = kind === "absent" ? permissions.mayChangeEntry(real) : permissions.mayChange(real);
  const destination = run.destinationOf(
    call,
    target,
    isPermitted,
    flags & O_EXCL ? "exclusive" : touches ? "touched" : undefined,
  );
  // With O_CREAT alone, the kernel would open it for reading.
  if (destination === "kernel") return hasOwnMounts ? openUnlessMasked(target, run) : PROCEED;
  if (destination === "private") {
    if (run.changes.entryAt(path)?.kind !== "file") copyPrivately(call, target, path, run, mode & 0o755);
    return handOver(call, run.changes.open(path, flags & (O_ACCMODE | O_TRUNC | O_APPEND)), flags);
  }
  const opened = performCreation(call, () => {
    if (target.detour && flags & O_CREAT) restoreFolder(dirname(real), permissions);
    // Never blocking, as a named pipe would hold up every hook of the event.
    return openRealPath(real, (flags & PASSED_FLAGS) | O_NONBLOCK | O_NOCTTY, mode & 0o1777);
  });
  if ((opened === -ENXIO || opened === -EAGAIN) && !(flags & O_NONBLOCK) && statusIsPipe(real)) return LATER;
  if (opened >= 0 && !(flags & O_NONBLOCK)) setStatusFlags(opened, flags & O_APPEND);
  return handOver(call, opened, flags);
}

/** The negative errno with which an open for writing fails under any policy, or 0. */
function failureOfWriting(kind: Kind, flags: number): number {
  if (kind === "absent") return flags & O_CREAT ? 0 : -ENOENT;
  if (flags & O_EXCL) return -EEXIST;
  if (kind === "link") return -ELOOP;
  return kind === "folder" ? -EISDIR : 0;
}

function statusIsPipe(path: string): boolean {
  return ((lstat(path)?.mode ?? 0) & S_IFMT) === S_IFIFO;
}

/** Reads that the policy allows, and that no Landlock rule made before the run could. */
function openBeyondLandlock(
  call: StoppedSyscall,
  { path, real }: ResolvedPath,
  flags: number,
  run: SupervisedRun,
): SyscallAnswer {
  const { policy, permissions, pid } = run.facts;
  const open = (file: string): number => perform(call, () => openRealPath(file, (flags & O_DIRECTORY) | O_NONBLOCK));

  const [, owner, rest = ""] = /^\/proc\/(\d+)(\/.*)?$/.exec(real) ?? [];
  if (owner) {
    // The caller is a thread, and /proc/self is its process.
    const process = path.startsWith("/proc/self") ? processField(call.pid, "Tgid") : owner;
    const opened = open(`/proc/${process}${rest}`);
    // Asked afterwards, so that the number cannot have passed to another process in between.
    if (Number(owner) === call.pid || descendsFrom(Number(owner), pid)) return handOver(call, opened, flags);
    if (opened >= 0) close(opened);
    return PROCEED;
  }
  // In a folder that holds something hidden, each entry has a rule of its own, and a new one has none.
  const lacksRule =
    real !== path || permissions.lacksKernelRule(real) || (policy.hidesInWritable && !isInCheckout(real, policy));
  if (!lacksRule || permissions.granted(real) !== "write" || statusIsPipe(real)) return PROCEED;
  return handOver(call, open(real), flags);
}
