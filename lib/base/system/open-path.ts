import { AT_FDCWD, O_CLOEXEC, O_PATH, RESOLVE_NO_SYMLINKS } from "./kernel.ts";
import { syscall } from "./syscall.ts";

/** `struct open_how`, as 32-bit words. */
const how = new Uint32Array([O_PATH | O_CLOEXEC, 0, 0, 0, RESOLVE_NO_SYMLINKS, 0]);

/**
 * Gets a handle on a real path, or a negative errno. A path that has become a link since it was planned was swapped
 * by someone, and is refused.
 */
export function openRealPath(path: string): number {
  return syscall("openat2", AT_FDCWD, path, how, how.byteLength);
}
