// The kernel drops an ignored signal, unless the process is traced. Under tracing, a child's exit can therefore cut
// short its parent's write to a full pipe. This file has the thread write the rest, so that it sees one whole write.

import { perEvent } from "../per-event.ts";
import { processField } from "./descendants.ts";
import { SIGCHLD, SIGCONT, SIGPIPE, SIGURG, SIGWINCH, SIGXFSZ } from "./kernel.ts";
import { Registers } from "./registers.ts";
import { ARCHITECTURE } from "./syscall.ts";
import { syscallNumber } from "./syscall-numbers.ts";

const IGNORED_BY_DEFAULT = [SIGCHLD, SIGCONT, SIGURG, SIGWINCH];

/** For each thread finishing a cut write: its registers after the first part, and whether the new call has begun. */
const rests = perEvent(() => new Map<number, { readonly before: Registers; hasBegun: boolean }>());
/** Each thread's position at its last write cut by a signal that it does not ignore. Such a write stays short. */
const rightlyCut = perEvent(() => new Map<number, string>());

/** Call before a thread takes a signal. Gives true if the thread will finish a cut write instead. */
export function startRestOfWrite(thread: number, signal: number): boolean {
  // A write raises these two itself, and writing the rest would only raise them again.
  if (signal === SIGPIPE || signal === SIGXFSZ) return false;
  const before = Registers.of(thread);
  const isWrite = (["write", "sendto"] as const).some((name) => syscallNumber(name, ARCHITECTURE) === before?.call);
  if (!before || !isWrite) return false;
  const [, address = 0, length = 0] = before.arguments;
  const written = before.result;
  if (written <= 0 || written >= length || !before.hasReturned) return false;
  if (!isIgnored(signal, thread)) {
    // Only on arm64 does the return from the signal's handler look like the return from the write.
    if (ARCHITECTURE === "arm64") rightlyCut().set(thread, before.position);
    return false;
  }
  if (rightlyCut().get(thread) === before.position) return false;
  Registers.of(thread)?.repeatCall(address + written, length - written);
  rests().set(thread, { before, hasBegun: false });
  return true;
}

/** Call at the stops on entering and leaving the repeated write. Gives true if the thread must stop again. */
export function followRestOfWrite(thread: number): boolean {
  const rest = rests().get(thread);
  if (rest && !rest.hasBegun) {
    rest.hasBegun = true;
    return true;
  }
  // Ignore an error here: the thread's next write will get the same error.
  endRestOfWrite(thread, Math.max(Registers.of(thread)?.result ?? 0, 0));
  return false;
}

/** Makes the original write return the total written. Does nothing unless the thread is finishing a cut write. */
export function endRestOfWrite(thread: number, written = 0): void {
  const before = rests().get(thread)?.before;
  before?.restoreWith(before.result + written);
  rests().delete(thread);
}

export function forgetWrites(thread: number): void {
  rests().delete(thread);
  rightlyCut().delete(thread);
}

function isIgnored(signal: number, thread: number): boolean {
  const isIn = (set: string): boolean => (BigInt(`0x${processField(thread, set) ?? 0}`) >> BigInt(signal - 1)) % 2n > 0;
  return isIn("SigIgn") || (IGNORED_BY_DEFAULT.includes(signal) && !isIn("SigCgt"));
}
