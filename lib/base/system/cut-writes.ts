// The kernel drops a signal that a process ignores, unless the process is traced. So tracing lets the end of a child
// cut short its parent's write to a full pipe. Here the rest is written, and the thread sees one whole write.

import { processField } from "./descendants.ts";
import { SIGCHLD, SIGCONT, SIGURG, SIGWINCH } from "./kernel.ts";
import { Registers } from "./registers.ts";
import { ARCHITECTURE } from "./syscall.ts";
import { syscallNumber } from "./syscall-numbers.ts";

const IGNORED_BY_DEFAULT = [SIGCHLD, SIGCONT, SIGURG, SIGWINCH];

/** For each thread that is writing a rest, its registers after the first part, and whether the new call has begun. */
const rests = new Map<number, { readonly before: Registers; hasBegun: boolean }>();
/** For each thread, the position of the last write that a signal with a handler cut short, as it would anywhere. */
const rightlyCut = new Map<number, string>();

/** For a thread that is about to take a signal. Gives true if it is now set to write a rest instead. */
export function startRestOfWrite(thread: number, signal: number): boolean {
  const before = Registers.of(thread);
  const isWrite = (["write", "sendto"] as const).some((name) => syscallNumber(name, ARCHITECTURE) === before?.call);
  if (!before || !isWrite) return false;
  const [, address = 0, length = 0] = before.arguments;
  const written = before.result;
  if (written <= 0 || written >= length || !before.hasReturned) return false;
  if (!isIgnored(signal, thread)) rightlyCut.set(thread, before.position);
  if (rightlyCut.get(thread) === before.position) return false;
  Registers.of(thread)?.repeatCall(address + written, length - written);
  rests.set(thread, { before, hasBegun: false });
  return true;
}

/** For a thread that has stopped before or after the write of a rest. Gives true if it is to stop again. */
export function followRestOfWrite(thread: number): boolean {
  const rest = rests.get(thread);
  if (rest && !rest.hasBegun) {
    rest.hasBegun = true;
    return true;
  }
  // An error comes again at the thread's next write.
  endRestOfWrite(thread, Math.max(Registers.of(thread)?.result ?? 0, 0));
  return false;
}

/** Has the thread's own write return. Does nothing for a thread that is writing no rest. */
export function endRestOfWrite(thread: number, written = 0): void {
  const before = rests.get(thread)?.before;
  before?.restoreWith(before.result + written);
  rests.delete(thread);
}

export function forgetWrites(thread: number): void {
  rests.delete(thread);
  rightlyCut.delete(thread);
}

function isIgnored(signal: number, thread: number): boolean {
  const isIn = (set: string): boolean => (BigInt(`0x${processField(thread, set) ?? 0}`) >> BigInt(signal - 1)) % 2n > 0;
  return isIn("SigIgn") || (IGNORED_BY_DEFAULT.includes(signal) && !isIn("SigCgt"));
}
