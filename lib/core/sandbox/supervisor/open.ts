import { processField } from "../../../base/system/descendants.ts";
import { close, open } from "../../../base/system/descriptor.ts";
import {
  EACCES,
  ELOOP,
  ENOENT,
  ENOTDIR,
  EPERM,
  O_ACCMODE,
  O_APPEND,
  O_CREAT,
  O_DIRECTORY,
  O_EXCL,
  O_NOFOLLOW,
  O_NONBLOCK,
  O_PATH,
  O_TMPFILE_BIT,
  O_TRUNC,
} from "../../../base/system/kernel.ts";
import { openRealPath, pathOfDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { PROCEED, PROCEED_AND_WAIT } from "../../../base/system/stopped-call.ts";
import { resolverTexts } from "../cage/policy.ts";
import { isBackendPath } from "../cage/system-paths.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { makeGrantedFolder } from "./entries.ts";
import { isHelper } from "./helper-marks.ts";
import { descriptorSpeltAs, withNamelessFile } from "./nameless-files.ts";
import { openToWrite } from "./open-to-write.ts";
import { isPlainlySystem, isVirtualFile } from "./reads.ts";
import { followDetour } from "./redirect.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { handOver, perform } from "./supervised-run.ts";

/** Programs that open the destination folder before they write in it. */
const COPIER = /^(cp|mv|ln|install|coreutils)$/;
/** What a program reads in /proc to check that the process in a lock file is still the same. */
const NAMES_PROCESS = /^\/(stat|status|comm|cmdline)$/;
export const WRITING_FLAGS = O_ACCMODE | O_CREAT | O_TRUNC;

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
  const settings = writes ? undefined : resolverTexts(run.facts.policy.network)?.get(text);
  if (settings) return run.serveText(call, text, settings, flags);

  const createsNew = (flags & (O_CREAT | O_EXCL)) === (O_CREAT | O_EXCL);
  if (text.endsWith("/") && COPIER.test(call.program)) makeGrantedFolder(call, from, text, run);
  const target = run.locate(call, from, text, !(flags & O_NOFOLLOW) && !createsNew, writes && (flags & O_CREAT) !== 0);
  if (target.real === "/dev/ptmx" && !run.facts.hasOwnMounts) run.refusals.noteBarrier("terminal", target.real);
  const descriptor = writes && target.failure === -ENOENT ? descriptorSpeltAs(text) : undefined;
  if (descriptor !== undefined) return reopenToWrite(call, descriptor, flags, run);
  if (writes && !target.failure && !isBackendPath(target.real)) run.facts.space.noteWrite(target.real);
  if (target.kind === "file" && !(flags & O_PATH) && run.facts.policy.isNeighboursSecret(target.real)) {
    run.refusals.noteSecret(call, target.real);
    return -EACCES;
  }
  const answer =
    writes && (!text.endsWith("/") || flags & O_TMPFILE_BIT)
      ? openToWrite(call, target, flags, mode, run)
      : openToRead(call, target, address, flags, run);
  if (answer !== PROCEED || flags & O_PATH) return answer;
  // Check the mask for writes too: with O_CREAT alone, the kernel opens even a file that the hook may not write.
  const masked = run.facts.hasOwnMounts ? failureIfMasked(target, run) : 0;
  return masked || (target.status?.isFIFO() && !(flags & O_NONBLOCK) ? PROCEED_AND_WAIT : PROCEED);
};

/** Opens a path such as /dev/fd/3 whose file has been deleted. A pipe is left to the kernel. */
function reopenToWrite(call: StoppedSyscall, descriptor: number, flags: number, run: SupervisedRun): SyscallAnswer {
  const answer = withNamelessFile(call, descriptor, run, (handle, status, former) => {
    if (!former || !status.isFile() || !run.facts.permissions.mayChange(run.realPathOf(call, former))) return PROCEED;
    const opened = perform(call, () => open(pathOfDescriptor(handle), flags & (O_ACCMODE | O_TRUNC | O_APPEND)));
    return handOver(call, opened, flags);
  });
  return answer === -EPERM ? PROCEED : answer;
}

function openToRead(
  call: StoppedSyscall,
  target: ResolvedPath,
  address: number,
  flags: number,
  run: SupervisedRun,
): SyscallAnswer {
  if (run.facts.hasOwnMounts || !(flags & O_PATH))
    run.refusals.noteRead(call, target, flags & O_PATH ? "look" : "open");
  if (target.isVirtual || target.detour) return openVirtual(call, target, address, flags, run);
  if (run.facts.hasOwnMounts || target.failure || flags & (WRITING_FLAGS | O_PATH)) return PROCEED;
  return openBeyondLandlock(call, target, flags, run);
}

/** bwrap hides a file under a mount, which is lost if an editor replaces the file. Gives the mount's errno, or 0. */
function failureIfMasked({ real, kind }: ResolvedPath, { facts: { policy, permissions } }: SupervisedRun): number {
  if (kind !== "file" || permissions.granted(real) !== "none" || isBackendPath(real)) return 0;
  const rules = policy.rules.filter(({ path }) => isWithin(real, path));
  if (rules.every(({ access }) => access === "none")) return 0;
  return rules.at(-1)?.path === real ? -EACCES : -ENOENT;
}

function openVirtual(
  call: StoppedSyscall,
  target: ResolvedPath,
  address: number,
  flags: number,
  run: SupervisedRun,
): SyscallAnswer {
  const view = run.viewOf(call);
  if (!isVirtualFile(target)) return followDetour(target, address, view);
  if (target.kind === "link") return -ELOOP;
  return flags & O_DIRECTORY ? -ENOTDIR : handOver(call, view.open(target.path), flags);
}

/** Performs the reads that the policy allows but that no Landlock rule made before the run could cover. */
function openBeyondLandlock(
  call: StoppedSyscall,
  { path, real, status }: ResolvedPath,
  flags: number,
  run: SupervisedRun,
): SyscallAnswer {
  const { permissions, listenersFolder } = run.facts;
  const open = (file: string): number => perform(call, () => openRealPath(file, (flags & O_DIRECTORY) | O_NONBLOCK));

  const [, owner, rest = ""] = /^\/proc\/(\d+)(\/.*)?$/.exec(real) ?? [];
  if (owner) {
    // The caller is a thread, and /proc/self is its process.
    const process = path.startsWith("/proc/self") ? processField(call.pid, "Tgid") : owner;
    const opened = open(`/proc/${process}${rest}`);
    // Check after opening, so that the pid cannot be reused between the check and the open.
    const isOwn = Number(owner) === call.pid || run.processes.has(Number(owner));
    if (isOwn || (NAMES_PROCESS.test(rest) && isHelper(Number(owner), listenersFolder)))
      return handOver(call, opened, flags);
    if (opened >= 0) close(opened);
    return PROCEED;
  }
  const lacksRule = permissions.lacksKernelRule(real) || run.facts.lacksRule?.(real);
  if (!lacksRule || permissions.granted(real) === "none") return PROCEED;
  if (!status?.isFIFO()) return handOver(call, open(real), flags);
  run.refusals.noteBarrier("pipe", real);
  return PROCEED;
}
