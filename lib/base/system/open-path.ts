import { close } from "./descriptor.ts";
import { AT_FDCWD, O_CLOEXEC, O_CREAT, O_PATH, O_TMPFILE_BIT, RESOLVE_NO_SYMLINKS } from "./kernel.ts";
import { syscall } from "./syscall.ts";

/** `struct open_how`, as 32-bit words: flags, mode and how to resolve, each with an empty upper half. */
const how = new Uint32Array([0, 0, 0, 0, RESOLVE_NO_SYMLINKS, 0]);

/**
 * Opens a real path, by default as an `O_PATH` handle. Gives a descriptor or a negative errno.
 * Fails if the path contains a link, since someone must have swapped the link in after the path was checked.
 */
export function openRealPath(path: string, flags = O_PATH, mode = 0): number {
  how[0] = flags | O_CLOEXEC;
  how[2] = flags & (O_CREAT | O_TMPFILE_BIT) ? mode : 0;
  return syscall("openat2", AT_FDCWD, path, how, how.byteLength);
}

/** Calls `use` with a descriptor, then closes the descriptor. A negative errno is passed through instead. */
export function withDescriptor<Result>(descriptor: number, use: (descriptor: number) => Result): Result | number {
  if (descriptor < 0) return descriptor;
  try {
    return use(descriptor);
  } finally {
    close(descriptor);
  }
}

/** A path that leads to exactly the file behind one of our descriptors, whatever has become of its name. */
export function pathOfDescriptor(descriptor: number): string {
  return `/proc/self/fd/${descriptor}`;
}
