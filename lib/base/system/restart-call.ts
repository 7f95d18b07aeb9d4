import {
  ARGUMENT_REGISTERS,
  EINTR,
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
  WNOWAIT,
  WSTOPPED,
} from "./kernel.ts";
import type { StoppedCall } from "./stopped-call.ts";
import { transferMemory } from "./stopped-call.ts";
import { addressOf, checked, struct, syscall } from "./syscall.ts";

/** Below the stack pointer, x64 code may keep data in this many bytes. */
const RED_ZONE = 128;

/** Copies bytes into the caller's memory, and gives their address there. */
export type Place = (bytes: Uint8Array) => number;

/**
 * Has a stopped call made again with other arguments, which the kernel then judges as it would any call. Seccomp
 * cannot do that, and nobody but the caller can perform its execve or chdir. So we trace the thread for a moment.
 * `replace` maps the address in an argument to the one that takes its place. Gives false if the call still waits.
 */
export function restartCall(call: StoppedCall, replace: (place: Place) => ReadonlyMap<number, number>): boolean {
  const { pid } = call;
  if (!call.isWaiting() || syscall("ptrace", PTRACE_SEIZE, pid) < 0) return false;
  syscall("ptrace", PTRACE_INTERRUPT, pid);
  call.answer(-ERESTARTNOINTR);
  // If it is killed instead, WNOWAIT leaves its exit for whoever waits for it.
  while (syscall("waitid", P_PID, pid, 0, WSTOPPED | WEXITED | WNOWAIT | WALL, 0) === -EINTR);
  try {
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
    syscall("ptrace", PTRACE_DETACH, pid);
  }
}
