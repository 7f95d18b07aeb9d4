import { readSync, writeSync } from "node:fs";
import { HookcageError, hasCode } from "../errors.ts";

// process.stdin and process.stdout load Node's stream classes, which takes longer than the rest of an event.

/** A host may hand us a non-blocking socket, so both directions wait out EAGAIN. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (!hasCode(error, "EAGAIN", "EINTR")) throw error;
      Bun.sleepSync(1);
    }
  }
}

/** @throws HookcageError as soon as there is more than `limit` bytes. */
export function readStdin(limit: number): Buffer {
  let buffer = Buffer.allocUnsafe(1 << 16);
  for (let size = 0; ; ) {
    if (size > limit) throw new HookcageError(`standard input is larger than the limit of ${limit >> 20} MiB`);
    if (size === buffer.length) buffer = Buffer.concat([buffer], Math.min(size * 4, limit + 1));
    const count = patiently(() => readSync(0, buffer, size, buffer.length - size, null));
    if (count === 0) return buffer.subarray(0, size);
    size += count;
  }
}

/** Returns only when all is written, so that exiting cannot cut an answer short. */
function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let offset = 0; offset < bytes.length; ) offset += patiently(() => writeSync(descriptor, bytes, offset));
}

export function print(text: string): void {
  write(1, text);
}

export function printError(text: string): void {
  write(2, text);
}

export function printJson(value: unknown): void {
  print(`${JSON.stringify(value)}\n`);
}
