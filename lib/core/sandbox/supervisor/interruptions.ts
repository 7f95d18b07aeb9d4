// Until the supervisor has received a stopped call, a signal interrupts it. The call then fails with EINTR, which no
// program expects of `stat` or `mkdir`. So every thread of a hook is traced, and such a call is made again instead.

import { HookcageError } from "../../../base/errors.ts";
import { ERESTARTNOINTR, ERESTARTSYS } from "../../../base/system/kernel.ts";
import { Registers } from "../../../base/system/registers.ts";
import type { NewArguments, StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { interruptThread, type ThreadEvents, traceThread } from "../../../base/system/traced-threads.ts";
import { isWatched } from "./calls.ts";

/** What must be known of a thread's last call, should the thread stop before its next. */
type LastCall =
  | { readonly state: "blocking"; readonly call: StoppedSyscall }
  | { readonly state: "to be changed"; readonly replace: NewArguments; readonly fail: (error: unknown) => void }
  | { readonly state: "changed"; readonly originals: ReadonlyMap<number, number> };

const lastCalls = new Map<number, LastCall>();

const EVENTS: ThreadEvents = {
  onSignal(thread) {
    const registers = Registers.of(thread);
    if (!registers) return;
    const last = lastCalls.get(thread);
    // The new arguments lie on the stack, where the signal's handler is about to overwrite them.
    if (last?.state === "changed") registers.replaceArguments(last.originals);
    if (last?.state !== "blocking") lastCalls.delete(thread);
    const number = registers.interruptedCall;
    if (number === undefined || !isWatched(number)) return;
    const reallyBlocks = last?.state === "blocking" && last.call.isSameAs(number, registers.arguments);
    if (!reallyBlocks) registers.restartAfterHandler();
  },

  onPause(thread) {
    const last = lastCalls.get(thread);
    if (last?.state !== "to be changed") return;
    const registers = Registers.of(thread);
    try {
      const replacements = registers ? last.replace((bytes) => registers.place(bytes)) : new Map<number, number>();
      registers?.replaceArguments(replacements);
      lastCalls.set(thread, {
        state: "changed",
        originals: new Map([...replacements].map(([old, now]) => [now, old])),
      });
    } catch (error) {
      if (Registers.of(thread)) last.fail(error);
    }
  },

  onEnd: forgetLastCall,
};

/** Starts to trace a hook, by the caller of its first call. Gives whether this machine allows that. */
export function traceCaller(call: StoppedSyscall): boolean {
  return traceThread(call.pid, EVENTS);
}

export function forgetLastCall(thread: number): void {
  lastCalls.delete(thread);
}

/** Marks a call that would wait outside the sandbox too, as for a named pipe. A signal interrupts it as usual. */
export function expectToBlock(call: StoppedSyscall): void {
  lastCalls.set(call.pid, { state: "blocking", call });
}

/** Ends the wait of a call that would block. The kernel makes it again, unless a signal has come meanwhile. */
export function retryCall(call: StoppedSyscall): void {
  if (!interruptCaller(call)) return;
  expectToBlock(call);
  call.answer(-ERESTARTSYS);
}

/**
 * Has a call made again with other arguments, which the kernel then judges as it would any call. Seccomp cannot do
 * that, and nobody but the caller can perform its execve or chdir. `fail` hears if the arguments cannot be changed.
 */
export function restartCall(call: StoppedSyscall, replace: NewArguments, fail: (error: unknown) => void): void {
  if (!interruptCaller(call)) return;
  lastCalls.set(call.pid, { state: "to be changed", replace, fail });
  call.answer(-ERESTARTNOINTR);
}

/**
 * The kernel looks at the two codes above only in a thread that has been interrupted. Gives false if the caller is gone.
 * @throws HookcageError when it cannot be traced.
 */
function interruptCaller(call: StoppedSyscall): boolean {
  if (!call.isWaiting()) return false;
  // A plugin has threads that Bun started before the first call.
  if (interruptThread(call.pid) || (traceCaller(call) && interruptThread(call.pid))) return true;
  if (call.isWaiting()) throw new HookcageError("hookcage may not trace one of its threads (ptrace)");
  return false;
}
