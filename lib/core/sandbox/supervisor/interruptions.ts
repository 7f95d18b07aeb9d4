// A signal interrupts a stopped call until the supervisor has received it. The call would fail with EINTR, which no
// program expects of `stat` or `mkdir`. So every thread of a hook is traced, and an interrupted call is restarted.

import { HookcageError } from "../../../base/errors.ts";
import { perEvent } from "../../../base/per-event.ts";
import { descendsFrom } from "../../../base/system/descendants.ts";
import { ERESTARTNOINTR, ERESTARTSYS } from "../../../base/system/kernel.ts";
import { Registers } from "../../../base/system/registers.ts";
import type { NewArguments, StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { interruptThread, type ThreadEvents, traceThread } from "../../../base/system/traced-threads.ts";
import { isWatched, opensToRead } from "./calls.ts";

/** What the tracer needs to know about a thread's last call if the thread stops before its next call. */
type LastCall =
  | { readonly state: "blocking"; readonly call: StoppedSyscall }
  | { readonly state: "to be changed"; readonly replace: NewArguments; readonly fail: (error: unknown) => void }
  | { readonly state: "changed"; readonly originals: ReadonlyMap<number, number> };

const lastCalls = perEvent(() => new Map<number, LastCall>());

/** The first processes of the hooks whose opens go to the kernel. An interrupted open of theirs really blocked. */
const leavingOpens = perEvent(() => new Set<number>());

const EVENTS: ThreadEvents = {
  onSignal(thread) {
    const registers = Registers.of(thread);
    if (!registers) return;
    const last = lastCalls().get(thread);
    // Restore the original arguments: the new ones are on the stack, which the signal handler will overwrite.
    if (last?.state === "changed") registers.replaceArguments(last.originals);
    if (last?.state !== "blocking") lastCalls().delete(thread);
    const number = registers.interruptedCall;
    if (number === undefined || !isWatched(number)) return;
    if (opensToRead(number, registers.arguments) && [...leavingOpens()].some((root) => descendsFrom(thread, root)))
      return;
    const reallyBlocks = last?.state === "blocking" && last.call.isSameAs(number, registers.arguments);
    if (!reallyBlocks) registers.restartAfterHandler();
  },

  onPause(thread) {
    const last = lastCalls().get(thread);
    if (last?.state !== "to be changed") return;
    const registers = Registers.of(thread);
    try {
      const replacements = registers ? last.replace((bytes) => registers.place(bytes)) : new Map<number, number>();
      registers?.replaceArguments(replacements);
      lastCalls().set(thread, {
        state: "changed",
        originals: new Map([...replacements].map(([old, now]) => [now, old])),
      });
    } catch (error) {
      if (Registers.of(thread)) last.fail(error);
    }
  },

  onEnd: forgetLastCall,
};

/** Starts tracing a hook, given its first stopped call. Gives whether this machine allows tracing. */
export function traceCaller(call: StoppedSyscall): boolean {
  return traceThread(call.pid, EVENTS);
}

export function noteOpensLeftToKernel(root: number): void {
  leavingOpens().add(root);
}

export function forgetLastCall(thread: number): void {
  lastCalls().delete(thread);
}

/** Marks a call that would wait outside the sandbox too, as for a named pipe. A signal interrupts it as usual. */
export function expectToBlock(call: StoppedSyscall): void {
  lastCalls().set(call.pid, { state: "blocking", call });
}

/** Has the kernel restart a call that would block, unless a signal has interrupted it meanwhile. */
export function retryCall(call: StoppedSyscall): void {
  if (!interruptCaller(call)) return;
  expectToBlock(call);
  call.answer(-ERESTARTSYS);
}

/**
 * Restarts a call with other arguments, which the kernel then checks as usual. Seccomp cannot change arguments, and
 * only the caller can perform its own execve or chdir. `fail` is called if the arguments cannot be changed.
 */
export function restartCall(call: StoppedSyscall, replace: NewArguments, fail: (error: unknown) => void): void {
  if (!interruptCaller(call)) return;
  lastCalls().set(call.pid, { state: "to be changed", replace, fail });
  call.answer(-ERESTARTNOINTR);
}

/**
 * The kernel honours ERESTARTSYS and ERESTARTNOINTR only in an interrupted thread. Gives false if the caller is gone.
 * @throws HookcageError when the caller cannot be traced.
 */
function interruptCaller(call: StoppedSyscall): boolean {
  if (!call.isWaiting()) return false;
  // A plugin's thread may be untraced, if Bun started it before the first stopped call.
  if (interruptThread(call.pid) || (traceCaller(call) && interruptThread(call.pid))) return true;
  if (call.isWaiting()) throw new HookcageError("hookcage may not trace one of its threads (ptrace)");
  return false;
}
