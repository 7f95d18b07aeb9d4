import { AT_FDCWD, EAGAIN, EINTR, F_SETFD, F_SETFL, FD_CLOEXEC, O_CLOEXEC } from "./kernel.ts";
import { checked, syscall } from "./syscall.ts";

/** Gives a descriptor or a negative errno. */
export function open(path: string, flags: number, mode = 0o600): number {
  return syscall("openat", AT_FDCWD, path, flags | O_CLOEXEC, mode);
}

export function close(descriptor: number): void {
  syscall("close", descriptor);
}

export function setCloseOnExec(descriptor: number, closes: boolean): void {
  syscall("fcntl", descriptor, F_SETFD, closes ? FD_CLOEXEC : 0);
}

/** Waits until one of the descriptors has one of `events`, and gives it. Gives `undefined` on a timeout or a signal. */
export function waitFor(descriptors: readonly number[], events: number, milliseconds: number): number | undefined {
  // Each `struct pollfd` as two words: the descriptor, then the events asked for and those that came.
  const table = new Int32Array(descriptors.flatMap((descriptor) => [descriptor, events]));
  const timeout = Uint32Array.of(milliseconds / 1000, 0, (milliseconds % 1000) * 1e6, 0);
  syscall("ppoll", table, descriptors.length, timeout);
  return descriptors.find((_, index) => (table[index * 2 + 1] ?? 0) >>> 16);
}

/** A host may hand us a non-blocking socket, so both directions wait out EAGAIN. */
function transfer(call: "read" | "write", descriptor: number, bytes: Uint8Array): number {
  for (;;) {
    const count = syscall(call, descriptor, bytes, bytes.length);
    if (count === -EAGAIN) Bun.sleepSync(1);
    else if (count !== -EINTR) return checked(call, count);
  }
}

/** Reads to the end, or until there is more than `limit` bytes. `expected` saves growing the buffer. */
export function readAll(descriptor: number, limit = Number.POSITIVE_INFINITY, expected = 1 << 14): Buffer {
  let buffer = Buffer.allocUnsafe(expected + 1);
  let size = 0;
  while (size <= limit) {
    if (size === buffer.length) {
      // Pages cost nothing until they are written, so growing steeply saves copies for free.
      const larger = Buffer.allocUnsafe(Math.min(size * 16, limit + 1));
      buffer.copy(larger);
      buffer = larger;
    }
    const count = transfer("read", descriptor, buffer.subarray(size));
    if (count === 0) break;
    size += count;
  }
  return buffer.subarray(0, size);
}

export function writeAll(descriptor: number, content: string | Uint8Array): void {
  let rest = typeof content === "string" ? Buffer.from(content) : content;
  while (rest.length > 0) rest = rest.subarray(transfer("write", descriptor, rest));
}

/** Makes a real pipe. Bun.spawn's "pipes" are sockets, on which a hook cannot open `/dev/stdin` or `/dev/stderr`. */
export function makePipe(): [readEnd: number, writeEnd: number] {
  const ends = new Int32Array(2);
  checked("making a pipe", syscall("pipe2", ends, O_CLOEXEC));
  return [ends[0] ?? -1, ends[1] ?? -1];
}

/** Sets an open file's status flags, such as `O_NONBLOCK` and `O_APPEND`, to `flags`. */
export function setStatusFlags(descriptor: number, flags: number): void {
  syscall("fcntl", descriptor, F_SETFL, flags);
}

export function seek(descriptor: number, position: number): void {
  syscall("lseek", descriptor, position, 0);
}

/** One read, which gives a count or a negative errno. With `offset`, it reads there and keeps the file's position. */
export function readSome(descriptor: number, buffer: Uint8Array, offset?: number): number {
  return syscall(offset === undefined ? "read" : "pread64", descriptor, buffer, buffer.length, offset);
}

/** One write, which gives a count or a negative errno. */
export function writeSome(descriptor: number, bytes: Uint8Array): number {
  return syscall("write", descriptor, bytes, bytes.length);
}

export function truncate(descriptor: number, size: number): number {
  return syscall("ftruncate", descriptor, size);
}

export function flock(descriptor: number, operation: number): number {
  return syscall("flock", descriptor, operation);
}
