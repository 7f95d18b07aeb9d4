// Tracing with ptrace(2). A traced thread stops when it starts, when it starts another thread, and at each signal.

import { endRestOfWrite, followRestOfWrite, forgetWrites, startRestOfWrite } from "./cut-writes.ts";
import { isSpared } from "./descendants.ts";
import {
  CLD_TRAPPED,
  P_ALL,
  P_PID,
  PTRACE_CONT,
  PTRACE_EVENT_CLONE,
  PTRACE_EVENT_STOP,
  PTRACE_GETEVENTMSG,
  PTRACE_INTERRUPT,
  PTRACE_LISTEN,
  PTRACE_O_EXITKILL,
  PTRACE_O_TRACE_CHILDREN,
  PTRACE_O_TRACESYSGOOD,
  PTRACE_SEIZE,
  PTRACE_SYSCALL,
  SIG_UNBLOCK,
  SIGCHLD,
  SIGTRAP,
  SYSCALL_STOP,
  WCLONE,
  WEXITED,
  WNOHANG,
  WNOWAIT,
  WSTOPPED,
} from "./kernel.ts";
import type { ProcessTree } from "./process-tree.ts";
import { syscall } from "./syscall.ts";

/** Callbacks that run before a stopped thread resumes. */
export interface ThreadEvents {
  /** The thread is about to take a signal. */
  onSignal(thread: number): void;
  /** The thread has stopped for any other reason, such as `interruptThread`. */
  onPause(thread: number): void;
  onEnd(thread: number): void;
}

/** Caps one batch of stops, so that a storm of signals cannot starve the system calls that await an answer. */
const MOST_STOPS_IN_A_ROW = 64;
/** A `siginfo_t` as 32-bit words. */
const report = new Int32Array(32);
const [CAUSE, THREAD, STATUS] = [2, 4, 6];

let events: ThreadEvents | undefined;
const trees = new Set<ProcessTree>();

/** Traces a thread and all that it starts from now on. The kernel kills them when we end. Gives false on failure. */
export function traceThread(thread: number, handlers: ThreadEvents): boolean {
  if (!events) {
    process.on("SIGCHLD", resumeThreads);
    // An inherited mask may block SIGCHLD, and then no thread would ever be resumed.
    syscall("rt_sigprocmask", SIG_UNBLOCK, BigUint64Array.of(1n << BigInt(SIGCHLD - 1)), 0, 8);
  }
  events = handlers;
  const options = PTRACE_O_TRACE_CHILDREN | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
  return syscall("ptrace", PTRACE_SEIZE, thread, 0, options) === 0;
}

/** Stops a thread before it runs any more of its own code. Gives false if we do not trace the thread. */
export function interruptThread(thread: number): boolean {
  return syscall("ptrace", PTRACE_INTERRUPT, thread) === 0;
}

/** Keeps a tree up to date. Gives a function that stops doing so. */
export function followTree(tree: ProcessTree): () => void {
  trees.add(tree);
  return () => trees.delete(tree);
}

function noteStart(parent: number): void {
  const child = new Uint32Array(2);
  syscall("ptrace", PTRACE_GETEVENTMSG, parent, 0, child);
  for (const tree of trees) tree.noteStart(parent, child[0] ?? 0);
}

/** Resumes stopped threads, and reaps ended ones so that their parents see the exit. */
export function resumeThreads(): void {
  for (let count = 0; count < MOST_STOPS_IN_A_ROW; count++) {
    // With WCLONE the kernel reports only traced threads, and none of the other children that Bun waits for.
    const failure = syscall("waitid", P_ALL, 0, report, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | WCLONE, 0);
    const thread = report[THREAD] ?? 0;
    if (!events || failure || thread === 0) return;
    if (report[CAUSE] === CLD_TRAPPED) {
      resume(thread, report[STATUS] ?? 0, events);
      continue;
    }
    for (const tree of trees) tree.noteEnd(thread, report[CAUSE] ?? 0, report[STATUS] ?? 0);
    forgetWrites(thread);
    events.onEnd(thread);
    // Bun must reap a hook's first process. `HookProcess.wait` calls this function again afterwards.
    if (isSpared(thread)) return;
    syscall("waitid", P_PID, thread, 0, WEXITED | WNOHANG | WCLONE, 0);
  }
  setImmediate(resumeThreads);
}

function resume(thread: number, status: number, { onSignal, onPause }: ThreadEvents): void {
  const [event, signal] = [status >> 8, status & 0xff];
  if (signal === SYSCALL_STOP) {
    syscall("ptrace", followRestOfWrite(thread) ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, 0);
    return;
  }
  endRestOfWrite(thread);
  // The events from 1 to PTRACE_EVENT_CLONE are the three ways to start a thread.
  if (event > 0 && event <= PTRACE_EVENT_CLONE) noteStart(thread);
  if (event === 0 && startRestOfWrite(thread, signal)) {
    syscall("ptrace", PTRACE_SYSCALL, thread, 0, 0);
    return;
  }
  if (event === 0) onSignal(thread);
  else onPause(thread);
  // After a signal such as SIGSTOP, the thread is to stay stopped until SIGCONT.
  if (event === PTRACE_EVENT_STOP && signal !== SIGTRAP) syscall("ptrace", PTRACE_LISTEN, thread);
  else syscall("ptrace", PTRACE_CONT, thread, 0, event === 0 ? signal : 0);
}
