// The table of supervised system calls: when each is stopped, and which handler answers it.

import {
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
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { ARCHITECTURE } from "../../../base/system/syscall.ts";
import type { SyscallName } from "../../../base/system/syscall-numbers.ts";
import { syscallNumber } from "../../../base/system/syscall-numbers.ts";
import { CHANNELS } from "../../launch/channels.ts";
import type { LeftToKernel } from "../cage/cage.ts";
import type { Condition, FilterRule } from "../seccomp/bpf.ts";
import { createFolder, createLink, createNode, remove } from "./entries.ts";
import { execute } from "./exec.ts";
import { listEntriesOf } from "./listing.ts";
import {
  attributeHandler,
  changeMode,
  changeOwner,
  changeSize,
  changeTimes,
  changeTimesInMicroseconds,
  changeTimesInSeconds,
  NO_PATH,
} from "./metadata.ts";
import { createHardLink, move } from "./moves.ts";
import { openFile, WRITING_FLAGS } from "./open.ts";
import {
  changeFolder,
  checkAccess,
  describeFile,
  describeFileInFull,
  followStandIn,
  nameWorkingFolder,
  readLinkText,
} from "./reads.ts";
import { signalOwnProcess, signalProcess } from "./signals.ts";
import {
  bindSocket,
  connectSocket,
  createDatagramPair,
  createSocket,
  listenOnSocket,
  nameSocket,
  sendMessage,
} from "./sockets.ts";
import type { SupervisedRun, SyscallArguments, SyscallHandler } from "./supervised-run.ts";
import { watchPath } from "./watches.ts";

/** What decides which calls of a run are stopped. */
export interface Watching {
  readonly signalsAreScoped: boolean;
  readonly networkIsOpen: boolean;
  readonly hasOwnMounts: boolean;
  readonly hasHelpers: boolean;
  readonly leftToKernel?: LeftToKernel;
}

interface WatchedCall {
  readonly handler: SyscallHandler;
  /** Puts an older call's arguments in the order that the handler takes. */
  readonly as?: (args: SyscallArguments) => readonly number[];
  /** Narrows which calls are stopped. `false` stops none. */
  readonly when?: (watching: Watching) => boolean | readonly Condition[];
  /** For a call that opens a file: the position of its flags. */
  readonly flagsAt?: 1 | 2;
  /** Set for a call that a signal may interrupt outside the sandbox too. */
  readonly isInterruptible?: true;
}

const HERE = AT_FDCWD;
const fromHere = (args: SyscallArguments): number[] => [HERE, ...args];

/** Stops only calls with a path. The C library's `fstat` uses the same system calls with `AT_EMPTY_PATH`. */
const byPath = (flagsAt: number) => (it: Watching) =>
  !it.leftToKernel && [{ argument: flagsAt, mask: AT_EMPTY_PATH, oneOf: [0] }];
const look = (handler: SyscallHandler): WatchedCall => ({ handler, when: (it) => !it.leftToKernel });

/** Only the supervisor knows where a hook may write, so a test for write access is always stopped. */
const accessTest = (modeAt: number): WatchedCall => ({
  handler: checkAccess,
  when: (it) => !it.leftToKernel || [{ argument: modeAt, mask: W_OK, noneOf: [0] }],
});

const opening = (flagsAt: 1 | 2): WatchedCall => ({
  handler: openFile,
  when: (it) => it.leftToKernel !== "reads" || [{ argument: flagsAt, mask: WRITING_FLAGS, noneOf: [0] }],
  flagsAt,
});

/** Calls that take a path first, and that matter only where the supervisor provides /tmp. */
const lookInStandIn: WatchedCall = {
  handler: followStandIn,
  as: ([path]) => [path, 0],
  when: (it) => !it.leftToKernel && !it.hasOwnMounts,
};
const sending = (condition: Condition): WatchedCall => ({
  handler: sendMessage,
  when: (it) => !it.networkIsOpen && [condition],
  isInterruptible: true,
});
const signal: WatchedCall = { handler: signalOwnProcess, when: (it) => !it.signalsAreScoped };
const limit: WatchedCall = { handler: signalOwnProcess, when: () => false };

const CALLS: Readonly<Partial<Record<SyscallName, WatchedCall>>> = {
  openat: opening(2),
  open: { ...opening(1), as: fromHere },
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
  fchmod: { handler: changeMode, as: ([file, mode]) => [file, NO_PATH, mode, 0] },
  fchownat: { handler: changeOwner },
  chown: { handler: changeOwner, as: ([path, user, group]) => [HERE, path, user, group, 0] },
  lchown: { handler: changeOwner, as: ([path, user, group]) => [HERE, path, user, group, AT_SYMLINK_NOFOLLOW] },
  fchown: { handler: changeOwner, as: ([file, user, group]) => [file, NO_PATH, user, group, 0] },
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
  faccessat2: accessTest(2),
  faccessat: { ...accessTest(2), as: (args) => args.with(3, 0) },
  access: { ...accessTest(1), as: ([path, mode]) => [HERE, path, mode, 0] },

  socket: { handler: createSocket },
  // seccomp/filter.ts stops this call, and only for datagrams.
  socketpair: { handler: createDatagramPair, when: () => false },
  bind: { handler: bindSocket },
  listen: { handler: listenOnSocket, when: (it) => !it.networkIsOpen },
  connect: { handler: connectSocket },
  getsockname: { handler: nameSocket },

  sendto: sending({ argument: 4, noneOf: [0] }),
  // The launcher sends us the listener on its status channel, and nobody could answer that call yet.
  sendmsg: sending({ argument: 0, noneOf: [CHANNELS.status] }),
  sendmmsg: sending({ argument: 2, noneOf: [0] }),
  kill: { handler: signalProcess, when: (it) => !it.signalsAreScoped || (it.hasHelpers && !it.hasOwnMounts) },
  tkill: signal,
  tgkill: signal,
  rt_sigqueueinfo: signal,
  rt_tgsigqueueinfo: signal,
  // seccomp/filter.ts stops these calls, and only under Landlock when they name another process.
  prlimit64: limit,
  sched_setaffinity: limit,
  sched_setscheduler: limit,
  sched_setparam: limit,
  sched_setattr: limit,
  setpriority: { ...limit, as: (args) => args.slice(1) },
  ioprio_set: { ...limit, as: (args) => args.slice(1) },

  newfstatat: { handler: describeFile, when: byPath(3) },
  stat: { ...look(describeFile), as: ([path, buffer]) => [HERE, path, buffer, 0] },
  lstat: { ...look(describeFile), as: ([path, buffer]) => [HERE, path, buffer, AT_SYMLINK_NOFOLLOW] },
  statx: { handler: describeFileInFull, when: byPath(2) },
  readlinkat: look(readLinkText),
  readlink: { ...look(readLinkText), as: fromHere },
  statfs: lookInStandIn,
  getxattr: lookInStandIn,
  listxattr: lookInStandIn,
  lgetxattr: { ...lookInStandIn, as: ([path]) => [path, AT_SYMLINK_NOFOLLOW] },
  llistxattr: { ...lookInStandIn, as: ([path]) => [path, AT_SYMLINK_NOFOLLOW] },
  getdents64: { handler: listEntriesOf },
  inotify_add_watch: { handler: watchPath, when: (it) => !it.hasOwnMounts },
  chdir: { handler: changeFolder },
  getcwd: { handler: nameWorkingFolder },
  execveat: { handler: execute },
  execve: { handler: execute, as: fromHere },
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

function watchedCall(number: number): WatchedCall | undefined {
  byNumber ??= new Map(NAMED_CALLS.map(([name, watched]) => [syscallNumber(name, ARCHITECTURE), watched]));
  return byNumber.get(number);
}

/** Whether only our stopping it could have let a signal interrupt a call. */
export function isWatched(number: number): boolean {
  const watched = watchedCall(number);
  return watched !== undefined && !watched.isInterruptible;
}

export function opensToRead(number: number, args: readonly number[]): boolean {
  const flagsAt = watchedCall(number)?.flagsAt;
  return flagsAt !== undefined && !((args[flagsAt] ?? 0) & WRITING_FLAGS);
}

export function answerFor(call: StoppedSyscall, run: SupervisedRun): SyscallAnswer {
  const { tried, action } = run.facts.barred.ruleFor(call) ?? {};
  if (tried) {
    run.refusals.noteCall(tried);
    return -Number(action);
  }
  const watched = watchedCall(call.number);
  const args = call.args as SyscallArguments;
  return watched ? watched.handler(call, (watched.as?.(args) ?? args) as SyscallArguments, run) : -ENOSYS;
}
