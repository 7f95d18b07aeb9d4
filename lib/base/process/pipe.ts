import { close, OPEN } from "../system/descriptor.ts";
import { checked, ERRNO, syscall } from "../system/syscall.ts";
import type { Capture } from "./capture.ts";

const F_SETFL = 4;
const PIECE_BYTES = 1 << 18;

/** Bun.spawn's own "pipes" are sockets, on which a hook's `/dev/stdin` and `/dev/stderr` cannot be opened. */
export function makePipe(): [readEnd: number, writeEnd: number] {
  const ends = new Int32Array(2);
  checked("making a pipe", syscall("pipe2", ends, OPEN.closeOnExec));
  return [ends[0] ?? -1, ends[1] ?? -1];
}

export function setNonBlocking(descriptor: number): void {
  syscall("fcntl", descriptor, F_SETFL, OPEN.nonBlocking);
}

/** Writes all of `bytes` and closes. A reader that leaves early is no error: many hooks never read their input. */
export async function sendAndClose(descriptor: number, bytes: Uint8Array): Promise<void> {
  try {
    const written = syscall("write", descriptor, bytes, bytes.length);
    if (written === bytes.length || (written < 0 && written !== -ERRNO.EAGAIN)) return;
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
  const count = syscall("read", descriptor, buffer, buffer.length);
  close(descriptor);
  return buffer.toString("utf8", 0, Math.max(count, 0));
}
