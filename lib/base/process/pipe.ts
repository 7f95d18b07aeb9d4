import { close, readSome, writeSome } from "../system/descriptor.ts";
import { EAGAIN } from "../system/kernel.ts";
import type { Capture } from "./capture.ts";

const PIECE_BYTES = 1 << 18;

/** Writes all of `bytes` and closes. A reader that leaves early is no error: many hooks never read their input. */
export async function sendAndClose(descriptor: number, bytes: Uint8Array): Promise<void> {
  try {
    const written = writeSome(descriptor, bytes);
    if (written === bytes.length || (written < 0 && written !== -EAGAIN)) return;
    const writer = Bun.file(descriptor).writer();
    try {
      // In pieces, because the writer copies what the pipe has no room for, and every hook has a writer.
      for (let at = Math.max(written, 0); at < bytes.length; at += PIECE_BYTES) {
        await writer.write(bytes.subarray(at, at + PIECE_BYTES));
        await writer.flush();
      }
    } finally {
      await writer.end();
    }
  } catch {
    // The reader left before the end.
  } finally {
    close(descriptor);
  }
}

/** Feeds a pipe to `capture` until it ends or `stop` is called, then closes it. */
export function drain(descriptor: number, capture: Capture): { done: Promise<void>; stop: () => void } {
  const reader = Bun.file(descriptor).stream().getReader();
  const pump = async (): Promise<void> => {
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) capture.add(next.value);
    } finally {
      close(descriptor);
    }
  };
  return { done: pump(), stop: () => void reader.cancel() };
}

/** The little that is waiting in a pipe whose writers have ended. Closes it. */
export function readRemainder(descriptor: number): string {
  const buffer = Buffer.allocUnsafe(1024);
  const count = readSome(descriptor, buffer);
  close(descriptor);
  return buffer.toString("utf8", 0, Math.max(count, 0));
}
