// The calls by which a hook looks at the workspace, answered from ApprovedView wherever that differs from the disk.

import { HookcageError } from "../../../base/errors.ts";
import { open } from "../../../base/system/descriptor.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import {
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  EACCES,
  EINVAL,
  ELOOP,
  ENOENT,
  ENOTDIR,
  ERANGE,
  O_DIRECTORY,
  O_RDONLY,
  W_OK,
  X_OK,
} from "../../../base/system/kernel.ts";
import { rawStatus } from "../../../base/system/memory-files.ts";
import { encodeName } from "../../../base/system/names.ts";
import { restartCall } from "../../../base/system/restart-call.ts";
import type { CallAnswer, StoppedCall } from "../../../base/system/stopped-call.ts";
import { ANSWERED, PROCEED } from "../../../base/system/stopped-call.ts";
import type { ApprovedView } from "./approved-view.ts";
import type { Target } from "./locate.ts";
import type { Arguments, CallHandler, SupervisedRun } from "./supervised-run.ts";
import { handOver } from "./supervised-run.ts";

/** Has the kernel make a call again with another path. It then judges that path by its own rules. */
export function redirect(call: StoppedCall, address: number, path: string): CallAnswer {
  return restart(call, (place) => new Map([[address, place(encodeName(`${path}\0`))]]));
}

/** @throws HookcageError where the hook cannot be traced, since it would otherwise run what is on disk. */
export function restart(call: StoppedCall, replace: Parameters<typeof restartCall>[1]): CallAnswer {
  if (restartCall(call, replace) || !call.isWaiting()) return ANSWERED;
  throw new HookcageError("hookcage may not trace it (ptrace), and so cannot start its approved code");
}

/** For a target that is no approved file or link: nothing, a folder that the disk has lost, or something beyond one. */
export function followDetour(call: StoppedCall, target: Target, address: number, view: ApprovedView): CallAnswer {
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  return redirect(call, address, target.approved ? view.folderFor(target.path) : target.path);
}

function isPinned({ approved, kind }: Target): boolean {
  return approved === true && (kind === "file" || kind === "link");
}

/** Makes the handler of a call that reads one path. `serve` answers for an approved file or link. */
function reading(
  place: (args: Arguments) => { from: number; address: number; follows: boolean },
  serve: (call: StoppedCall, target: Target, args: Arguments, view: ApprovedView) => CallAnswer,
): CallHandler {
  return (call, args, run) => {
    const view = run.facts.approved;
    const { from, address, follows } = place(args);
    const text = call.readText(address);
    if (typeof text === "number" || !view?.mayConcern(text)) return PROCEED;
    const target = run.locate(call, from, text, follows);
    if (isPinned(target)) return serve(call, target, args, view);
    return target.approved || target.detour ? followDetour(call, target, address, view) : PROCEED;
  };
}

export function openApproved(
  call: StoppedCall,
  target: Target,
  address: number,
  flags: number,
  run: SupervisedRun,
): CallAnswer {
  const view = run.facts.approved as ApprovedView;
  if (!isPinned(target)) return followDetour(call, target, address, view);
  if (target.kind === "link") return -ELOOP;
  return flags & O_DIRECTORY ? -ENOTDIR : handOver(call, open(view.fileFor(target.path), O_RDONLY), flags);
}

export function accessApproved(
  call: StoppedCall,
  target: Target,
  address: number,
  mode: number,
  run: SupervisedRun,
): CallAnswer {
  const { permissions, approved } = run.facts;
  const view = approved as ApprovedView;
  if (!isPinned(target)) return followDetour(call, target, address, view);
  const refused =
    (mode & X_OK && !view.isExecutable(target.path)) || (mode & W_OK && !permissions.mayChange(target.real));
  return refused ? -EACCES : 0;
}

function statusHandler(name: "newfstatat" | "statx", flagsAt: 2 | 3, bufferAt: 2 | 4): CallHandler {
  return reading(
    (args) => ({ from: args[0], address: args[1], follows: !(args[flagsAt] & AT_SYMLINK_NOFOLLOW) }),
    (call, { kind, path }, args, view) => {
      // Any link describes a link well enough, and this one is always there.
      const status =
        kind === "link" ? rawStatus(name, "/proc/self", AT_SYMLINK_NOFOLLOW) : rawStatus(name, view.fileFor(path), 0);
      return typeof status === "number" ? status : call.writeBytes(args[bufferAt], status);
    },
  );
}

export const describeFile = statusHandler("newfstatat", 3, 2);
export const describeFileInFull = statusHandler("statx", 2, 4);

export const changeFolder = reading(
  ([address]) => ({ from: AT_FDCWD, address, follows: true }),
  () => -ENOTDIR,
);

const readPinnedLink = reading(
  ([from, address]) => ({ from, address, follows: false }),
  (call, { path }, [, , buffer, size], view) => {
    const target = view.entryAt(path)?.target;
    return target === undefined ? -EINVAL : writeName(call, buffer, size | 0, target);
  },
);

/** Runtimes find a script's real path by asking /proc what they have opened. */
export const readLinkText: CallHandler = (call, args, run) => {
  const [, address, buffer, size] = args;
  const link = /^\/proc\/self\/(fd\/\d+|exe|cwd)$/.exec(String(call.readText(address)))?.[1];
  if (!link) return readPinnedLink(call, args, run);
  const path = unmasked(tryReadLink(`/proc/${call.pid}/${link}`), run);
  return path === undefined ? PROCEED : writeName(call, buffer, size | 0, path);
};

export const nameWorkingFolder: CallHandler = (call, [buffer, size], run) => {
  const path = unmasked(call.pathOf(AT_FDCWD), run);
  if (path === undefined) return PROCEED;
  return encodeName(path).length < size ? writeName(call, buffer, size, `${path}\0`) : -ERANGE;
};

function unmasked(opened: string | number, run: SupervisedRun): string | undefined {
  const path = typeof opened === "string" ? run.facts.approved?.unmask(opened) : undefined;
  return path === opened ? undefined : path;
}

function writeName(call: StoppedCall, buffer: number, size: number, name: string): number {
  const bytes = encodeName(name).subarray(0, size);
  return call.writeBytes(buffer, bytes) || bytes.length;
}
