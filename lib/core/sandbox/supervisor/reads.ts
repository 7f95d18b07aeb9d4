// Calls that only look at files. The kernel answers them, except where the view differs from the disk.

import { testAccess } from "../../../base/system/file-changes.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import {
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  EACCES,
  EINVAL,
  ENOTDIR,
  ERANGE,
  W_OK,
  X_OK,
} from "../../../base/system/kernel.ts";
import { rawStatus } from "../../../base/system/memory-files.ts";
import { encodeName } from "../../../base/system/names.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { statusOf } from "../../../base/system/status.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { makeGrantedFolder } from "./entries.ts";
import { followDetour } from "./redirect.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";
import { perform } from "./supervised-run.ts";

/** Most reads are of system libraries, which every hook may read and no view changes. Those need no resolving. */
export function isPlainlySystem(text: string, { facts: { policy } }: SupervisedRun): boolean {
  return /^\/(usr|lib\w*|etc\/ld\.so)[/.]/.test(text) && !text.includes("..") && !policy.hasRulesInSystem;
}

export function isVirtualFile({ isVirtual, kind }: ResolvedPath): boolean {
  return isVirtual === true && (kind === "file" || kind === "link");
}

/** Locates the path of a call that only looks at it. `undefined` where the kernel is to answer. */
function look(
  call: StoppedSyscall,
  from: number,
  address: number,
  follows: boolean,
  run: SupervisedRun,
): ResolvedPath | undefined {
  const text = call.readText(address);
  if (typeof text === "number" || text === "" || isPlainlySystem(text, run)) return undefined;
  const target = run.locate(call, from, text, follows);
  // Under Landlock a look is never refused, so there is nothing to note.
  if (run.facts.hasOwnMounts) run.refusals.noteRead(call, target, "look");
  return target;
}

function statusHandler(name: "newfstatat" | "statx", flagsAt: 2 | 3, bufferAt: 2 | 4): SyscallHandler {
  return (call, args, run) => {
    const target = look(call, args[0], args[1], !(args[flagsAt] & AT_SYMLINK_NOFOLLOW), run);
    if (!target || !(target.isVirtual || target.detour)) return PROCEED;
    const { path, kind, isVirtual } = target;
    const view = run.viewOf(call);
    const describe = (descriptor: number): Uint8Array | number =>
      withDescriptor(descriptor, () => rawStatus(name, pathOfDescriptor(descriptor), 0));
    let status: Uint8Array | number;
    // Any real link's status will do for a virtual link, and /proc/self always exists.
    if (isVirtual && kind === "link") status = rawStatus(name, "/proc/self", AT_SYMLINK_NOFOLLOW);
    else if (isVirtual && kind === "file") status = describe(view.open(path));
    else if (isVirtual && kind === "folder") status = rawStatus(name, view.folderFor(path), 0);
    else return followDetour(target, args[1], view);
    return typeof status === "number" ? status : call.writeBytes(args[bufferAt], status);
  };
}

export const followStandIn: SyscallHandler = (call, [address, flags], run) => {
  const target = look(call, AT_FDCWD, address, !(flags & AT_SYMLINK_NOFOLLOW), run);
  return target?.isEmulated ? followDetour(target, address, run.viewOf(call)) : PROCEED;
};

export const describeFile = statusHandler("newfstatat", 3, 2);
export const describeFileInFull = statusHandler("statx", 2, 4);

export const checkAccess: SyscallHandler = (call, [from, address, mode, flags], run) => {
  const target = look(call, from, address, !(flags & AT_SYMLINK_NOFOLLOW), run);
  if (!target) return PROCEED;
  const { path, real, kind, isVirtual, detour } = target;
  if (kind === "absent") return isVirtual || detour ? followDetour(target, address, run.viewOf(call)) : PROCEED;
  const mayWrite = (): boolean => run.facts.isTrial || run.facts.permissions.mayChange(real);
  if (isVirtual) {
    const lacksMode = kind === "file" && mode & X_OK && !isExecutable(run.viewOf(call).open(path));
    return lacksMode || (mode & W_OK && !mayWrite()) ? -EACCES : 0;
  }
  // Under bwrap the workspace is mounted read-only, so the kernel would tell `test -w` that nothing there is writable.
  if (mode & W_OK && mayWrite()) return perform(call, () => testAccess(real, mode & 7));
  if (mode & W_OK && run.facts.hasOwnMounts) run.refusals.noteWriteTest(call, target);
  return detour ? followDetour(target, address, run.viewOf(call)) : PROCEED;
};

/** Whether an open file is executable. Closes the descriptor. `opened` may also be a negative errno. */
export function isExecutable(opened: number): boolean {
  return (
    withDescriptor(opened, (file) => {
      const status = statusOf(file);
      return status.isFile() && (status.mode & 0o100) !== 0;
    }) === true
  );
}

export const changeFolder: SyscallHandler = (call, [address], run) => {
  // A hook that enters a granted folder is about to write there, so create the folder if it is absent.
  makeGrantedFolder(call, AT_FDCWD, address, run);
  const target = look(call, AT_FDCWD, address, true, run);
  if (!target?.isVirtual && !target?.detour) return PROCEED;
  return isVirtualFile(target) ? -ENOTDIR : followDetour(target, address, run.viewOf(call));
};

export const readLinkText: SyscallHandler = (call, [from, address, buffer, size], run) => {
  // Runtimes find a script's real path by asking /proc what they have opened.
  const own = /^\/proc\/self\/(fd\/\d+|exe|cwd)$/.exec(String(call.readText(address)))?.[1];
  if (own) {
    const path = unmasked(call, tryReadLink(`/proc/${call.pid}/${own}`), run);
    return path === undefined ? PROCEED : writeName(call, buffer, size | 0, path);
  }
  const target = look(call, from, address, false, run);
  if (!target?.isVirtual && !target?.detour) return PROCEED;
  if (!target.isVirtual || target.kind === "absent") return followDetour(target, address, run.viewOf(call));
  const text = run.viewOf(call).entryAt(target.path)?.target;
  return text === undefined ? -EINVAL : writeName(call, buffer, size | 0, text);
};

export const nameWorkingFolder: SyscallHandler = (call, [buffer, size], run) => {
  const path = unmasked(call, call.pathOf(AT_FDCWD), run);
  if (path === undefined) return PROCEED;
  return encodeName(path).length < size ? writeName(call, buffer, size, `${path}\0`) : -ERANGE;
};

function unmasked(call: StoppedSyscall, opened: string | number, run: SupervisedRun): string | undefined {
  const path = typeof opened === "string" ? run.viewOf(call).unmask(opened) : undefined;
  return path === opened ? undefined : path;
}

function writeName(call: StoppedSyscall, buffer: number, size: number, name: string): number {
  const bytes = encodeName(name).subarray(0, size);
  return call.writeBytes(buffer, bytes) || bytes.length;
}
