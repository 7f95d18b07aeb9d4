import { checked, ERRNO, syscall } from "./syscall.ts";

export const AT_FDCWD = -100;

/** The flags of `open` that have the same value on x64 and arm64. */
export const OPEN = {
  read: 0,
  write: 0o1,
  readAndWrite: 0o2,
  create: 0o100,
  exclusive: 0o200,
  append: 0o2000,
  nonBlocking: 0o4000,
  closeOnExec: 0o2000000,
  pathOnly: 0o10000000,
} as const;

export const LOCK = { shared: 1, exclusive: 2, nonBlocking: 4 } as const;

const [F_SETFD, FD_CLOEXEC] = [2, 1];

/** Gives a descriptor or a negative errno. */
export function open(path: string, flags: number, mode = 0o600): number {
  return syscall("openat", AT_FDCWD, path, flags | OPEN.closeOnExec, mode);
}

export function close(descriptor: number): void {
  syscall("close", descriptor);
}

export function setCloseOnExec(descriptor: number, closes: boolean): void {
  syscall("fcntl", descriptor, F_SETFD, closes ? FD_CLOEXEC : 0);
}

/** A host may hand us a non-blocking socket, so both directions wait out EAGAIN. */
function transfer(call: "read" | "write", descriptor: number, bytes: Uint8Array): number {
  for (;;) {
    const count = syscall(call, descriptor, bytes, bytes.length);
    if (count === -ERRNO.EAGAIN) Bun.sleepSync(1);
    else if (count !== -ERRNO.EINTR) return checked(call, count);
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
