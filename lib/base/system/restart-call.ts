import { HookcageError } from "../errors.ts";
import { isSpared } from "./descendants.ts";
import {
  ARGUMENT_REGISTERS,
  ERESTARTNOINTR,
  NT_PRSTATUS,
  P_PID,
  PTRACE_DETACH,
  PTRACE_GETREGSET,
  PTRACE_INTERRUPT,
  PTRACE_SEIZE,
  PTRACE_SETREGSET,
  STACK_POINTER_REGISTER,
  WALL,
  WEXITED,
  WNOHANG,
  WNOWAIT,
  WSTOPPED,
} from "./kernel.ts";
import type { StoppedSyscall } from "./stopped-call.ts";
import { transferMemory } from "./stopped-call.ts";
import { addressOf, checked, struct, syscall } from "./syscall.ts";

/** Below the stack pointer, x64 code may keep data in this many bytes. */
const RED_ZONE = 128;
const PATIENCE_MS = 2000;

/** Copies bytes into the caller's memory, and gives their address there. */
export type Place = (bytes: Uint8Array) => number;

/**
 * Has a stopped call made again with other arguments, which the kernel then judges as it would any call. Seccomp
 * cannot do that, and nobody but the caller can perform its execve or chdir. So we trace the thread for a moment.
 * `replace` maps the address in an argument to the one that takes its place. Gives false if the call still waits.
 */
export function restartCall(call: StoppedSyscall, replace: (place: Place) => ReadonlyMap<number, number>): boolean {
  const { pid } = call;
  if (!call.isWaiting() || syscall("ptrace", PTRACE_SEIZE, pid) < 0) return false;
  const isOwnChild = isSpared(pid);
  syscall("ptrace", PTRACE_INTERRUPT, pid);
  call.answer(-ERESTARTNOINTR);
  try {
    awaitThread(pid, WSTOPPED | WEXITED | WNOWAIT);
    const registers = new BigUint64Array(64);
    const vector = struct(addressOf(registers), registers.byteLength);
    if (syscall("ptrace", PTRACE_GETREGSET, pid, NT_PRSTATUS, vector) < 0) return true;
    let top = Number(registers[STACK_POINTER_REGISTER]) - RED_ZONE;
    const replacements = replace((bytes) => {
      top -= bytes.length + ((top - bytes.length) % 16);
      checked(
        "writing a call's arguments",
        transferMemory("process_vm_writev", pid, addressOf(bytes), top, bytes.length),
      );
      return top;
    });
    for (const register of ARGUMENT_REGISTERS) {
      const replacement = replacements.get(Number(registers[register]));
      if (replacement !== undefined) registers[register] = BigInt(replacement);
    }
    checked("setting registers", syscall("ptrace", PTRACE_SETREGSET, pid, NT_PRSTATUS, vector));
    return true;
  } finally {
    // A thread that was killed meanwhile stays a zombie until its tracer has seen it. Our own child is Bun's to reap.
    if (syscall("ptrace", PTRACE_DETACH, pid) < 0 && !isOwnChild) awaitThread(pid, WEXITED);
  }
}

/** Never blocks in the kernel, which does not report a first thread's end while others of its process live. */
function awaitThread(pid: number, options: number): void {
  const report = new Int32Array(32);
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; syscall("sched_yield")) {
    const failure = syscall("waitid", P_PID, pid, report, options | WNOHANG | WALL, 0);
    if (failure || report[0] !== 0) return;
  }
  throw new HookcageError("one of its threads did not stop when it was traced");
}
