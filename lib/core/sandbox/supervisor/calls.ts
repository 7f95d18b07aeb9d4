// Every system call that the supervisor hears of, when it does, and what answers it.

import {
  AF_UNIX,
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_REMOVEDIR,
  AT_SYMLINK_NOFOLLOW,
  ENOSYS,
  O_CREAT,
  O_TRUNC,
  O_WRONLY,
  W_OK,
} from "../../../base/system/kernel.ts";
import type { CallAnswer, StoppedCall } from "../../../base/system/stopped-call.ts";
import { ARCHITECTURE } from "../../../base/system/syscall.ts";
import type { SyscallName } from "../../../base/system/syscall-numbers.ts";
import { syscallNumber } from "../../../base/system/syscall-numbers.ts";
import type { Condition, FilterRule } from "../seccomp/bpf.ts";
import { execute } from "./approved-exec.ts";
import { listEntriesOf } from "./approved-listing.ts";
import { changeFolder, describeFile, describeFileInFull, nameWorkingFolder, readLinkText } from "./approved-reads.ts";
import { createFolder, createHardLink, createLink, createNode, move, remove } from "./entries.ts";
import {
  attributeHandler,
  changeMode,
  changeOwner,
  changeSize,
  changeTimes,
  changeTimesInMicroseconds,
  changeTimesInSeconds,
  checkAccess,
} from "./metadata.ts";
import { openFile, WRITING_FLAGS } from "./open.ts";
import { signalOwnProcess } from "./signals.ts";
import { bindSocket, connectSocket, createSocket, nameSocket } from "./sockets.ts";
import type { Arguments, CallHandler, SupervisedRun } from "./supervised-run.ts";

/** What decides which calls of a run are stopped. */
export interface Watching {
  /** Under bwrap, the hook has its own /proc, /dev/shm and process ids, and a workspace that looks read-only. */
  readonly hasOwnMounts: boolean;
  readonly signalsAreScoped: boolean;
  readonly showsApprovedCode: boolean;
}

interface WatchedCall {
  readonly handler: CallHandler;
  /** Puts an older call's arguments in the order that the handler takes. */
  readonly as?: (args: Arguments) => readonly number[];
  /** Narrows which calls are stopped. `false` is none at all. */
  readonly when?: (watching: Watching) => boolean | readonly Condition[];
}

const HERE = AT_FDCWD;
const fromHere = (args: Arguments): number[] => [HERE, ...args];
const hasAny = (argument: number, mask: number): Condition[] => [{ argument, mask, noneOf: [0] }];

const opening = (flagsAt: number) => (it: Watching) =>
  !it.hasOwnMounts || it.showsApprovedCode || hasAny(flagsAt, WRITING_FLAGS);
const asking = (modeAt: number) => (it: Watching) => it.showsApprovedCode || (it.hasOwnMounts && hasAny(modeAt, W_OK));
const withApprovedCode = (it: Watching): boolean => it.showsApprovedCode;
/** The C library's `fstat` is one of these calls with an empty path. */
const byPath = (flagsAt: number) => (it: Watching) =>
  it.showsApprovedCode && [{ argument: flagsAt, mask: AT_EMPTY_PATH, oneOf: [0] }];
const signal: WatchedCall = { handler: signalOwnProcess, when: (it) => !it.signalsAreScoped };
const limit: WatchedCall = { handler: signalOwnProcess, when: () => false };

const CALLS: Readonly<Partial<Record<SyscallName, WatchedCall>>> = {
  openat: { handler: openFile, when: opening(2) },
  open: { handler: openFile, when: opening(1), as: fromHere },
  creat: { handler: openFile, as: ([path, mode]) => [HERE, path, O_CREAT | O_WRONLY | O_TRUNC, mode] },

  mkdirat: { handler: createFolder },
  mkdir: { handler: createFolder, as: fromHere },
  mknodat: { handler: createNode },
  mknod: { handler: createNode, as: fromHere },
  symlinkat: { handler: createLink },
  symlink: { handler: createLink, as: ([content, path]) => [content, HERE, path] },
  linkat: { handler: createHardLink },
  link: { handler: createHardLink, as: ([source, path]) => [HERE, source, HERE, path, 0] },
  unlinkat: { handler: remove },
  unlink: { handler: remove, as: ([path]) => [HERE, path, 0] },
  rmdir: { handler: remove, as: ([path]) => [HERE, path, AT_REMOVEDIR] },
  renameat2: { handler: move },
  renameat: { handler: move, as: (args) => args.with(4, 0) },
  rename: { handler: move, as: ([source, path]) => [HERE, source, HERE, path, 0] },

  fchmodat2: { handler: changeMode },
  fchmodat: { handler: changeMode, as: (args) => args.with(3, 0) },
  chmod: { handler: changeMode, as: ([path, mode]) => [HERE, path, mode, 0] },
  fchmod: { handler: changeMode, as: ([file, mode]) => [file, 0, mode, 0] },
  fchownat: { handler: changeOwner },
  chown: { handler: changeOwner, as: ([path, user, group]) => [HERE, path, user, group, 0] },
  lchown: { handler: changeOwner, as: ([path, user, group]) => [HERE, path, user, group, AT_SYMLINK_NOFOLLOW] },
  fchown: { handler: changeOwner, as: ([file, user, group]) => [file, 0, user, group, 0] },
  utimensat: { handler: changeTimes },
  futimesat: { handler: changeTimesInMicroseconds, as: (args) => args.with(3, 0) },
  utimes: { handler: changeTimesInMicroseconds, as: ([path, times]) => [HERE, path, times, 0] },
  utime: { handler: changeTimesInSeconds, as: ([path, times]) => [HERE, path, times, 0] },
  truncate: { handler: changeSize },
  setxattr: { handler: attributeHandler("set", "path") },
  lsetxattr: { handler: attributeHandler("set", "link") },
  fsetxattr: { handler: attributeHandler("set", "descriptor") },
  removexattr: { handler: attributeHandler("remove", "path") },
  lremovexattr: { handler: attributeHandler("remove", "link") },
  fremovexattr: { handler: attributeHandler("remove", "descriptor") },
  faccessat2: { handler: checkAccess, when: asking(2) },
  faccessat: { handler: checkAccess, when: asking(2), as: (args) => args.with(3, 0) },
  access: { handler: checkAccess, when: asking(1), as: ([path, mode]) => [HERE, path, mode, 0] },

  socket: { handler: createSocket, when: () => [{ argument: 0, oneOf: [AF_UNIX] }] },
  bind: { handler: bindSocket },
  connect: { handler: connectSocket },
  getsockname: { handler: nameSocket },

  kill: signal,
  tkill: signal,
  tgkill: signal,
  rt_sigqueueinfo: signal,
  rt_tgsigqueueinfo: signal,
  // The filter itself stops these, under Landlock and when they name another process.
  prlimit64: limit,
  sched_setaffinity: limit,
  sched_setscheduler: limit,
  sched_setparam: limit,
  sched_setattr: limit,

  newfstatat: { handler: describeFile, when: byPath(3) },
  stat: { handler: describeFile, when: withApprovedCode, as: ([path, buffer]) => [HERE, path, buffer, 0] },
  lstat: {
    handler: describeFile,
    when: withApprovedCode,
    as: ([path, buffer]) => [HERE, path, buffer, AT_SYMLINK_NOFOLLOW],
  },
  statx: { handler: describeFileInFull, when: byPath(2) },
  readlinkat: { handler: readLinkText, when: withApprovedCode },
  readlink: { handler: readLinkText, when: withApprovedCode, as: fromHere },
  getdents64: { handler: listEntriesOf, when: withApprovedCode },
  chdir: { handler: changeFolder, when: withApprovedCode },
  getcwd: { handler: nameWorkingFolder, when: withApprovedCode },
  execveat: { handler: execute, when: withApprovedCode },
  execve: { handler: execute, when: withApprovedCode, as: fromHere },
};

const NAMED_CALLS = Object.entries(CALLS) as [SyscallName, WatchedCall][];

/** The part of the seccomp filter that stops calls for the supervisor. */
export function watchRules(watching: Watching): FilterRule[] {
  const always: SyscallName[] = [];
  const narrowed: FilterRule[] = [];
  for (const [name, { when }] of NAMED_CALLS) {
    const conditions = when?.(watching) ?? true;
    if (conditions === true) always.push(name);
    else if (conditions) narrowed.push({ calls: [name], action: "supervise", when: conditions });
  }
  return [{ calls: always, action: "supervise" }, ...narrowed];
}

let byNumber: ReadonlyMap<number | null, WatchedCall> | undefined;

export function answerFor(call: StoppedCall, run: SupervisedRun): CallAnswer {
  byNumber ??= new Map(NAMED_CALLS.map(([name, watched]) => [syscallNumber(name, ARCHITECTURE), watched]));
  const watched = byNumber.get(call.number);
  const args = call.args as Arguments;
  return watched ? watched.handler(call, (watched.as?.(args) ?? args) as Arguments, run) : -ENOSYS;
}
