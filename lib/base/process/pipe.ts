import { close, readSome, writeSome } from "../system/descriptor.ts";
import { EAGAIN, POLLIN, POLLOUT } from "../system/kernel.ts";
import { watch } from "../system/poll.ts";
import type { Capture } from "./capture.ts";

/** The largest capacity that a pipe can be given. */
const LARGEST_PIPE = 1 << 20;
const chunk = Buffer.allocUnsafe(1 << 16);

/**
 * Writes `bytes` to a non-blocking pipe as its reader makes room, then closes it. Gives a function that cancels.
 * A reader that leaves early is not an error: many hooks never read their input.
 */
export function sendAndClose(descriptor: number, bytes: Uint8Array): () => void {
  let rest: Uint8Array | undefined = bytes;
  let unwatch: (() => void) | undefined;
  const end = (): void => {
    unwatch?.();
    if (rest) close(descriptor);
    rest = undefined;
  };
  const write = (): void => {
    const count = rest ? writeSome(descriptor, rest) : 0;
    if (count > 0) rest = rest?.subarray(count);
    if (rest?.length === 0 || (count < 0 && count !== -EAGAIN)) end();
  };
  write();
  if (rest) unwatch = watch(descriptor, POLLOUT, write);
  return end;
}

/** The reading end of a pipe that a hook writes. */
export interface Drain {
  /** Reads what is in the pipe now. */
  flush(): void;
  close(): void;
}

/** Feeds a non-blocking pipe to `capture`. */
export function drain(descriptor: number, capture: Capture): Drain {
  const read = (): number => {
    const count = readSome(descriptor, chunk);
    if (count > 0) capture.add(chunk.subarray(0, count));
    return count;
  };
  const unwatch = watch(descriptor, POLLIN, () => {
    if (read() === 0) unwatch();
  });
  return {
    flush() {
      // Bounded, because a process in the background may go on writing.
      for (let taken = 0, count = 1; count > 0 && taken < LARGEST_PIPE; taken += count) count = read();
    },
    close() {
      unwatch();
      close(descriptor);
    },
  };
}
