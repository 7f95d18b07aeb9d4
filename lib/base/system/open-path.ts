import { AT_FDCWD, OPEN } from "./descriptor.ts";
import { syscall } from "./syscall.ts";

const RESOLVE_NO_SYMLINKS = 4;

/** `struct open_how`, as 32-bit words. */
const how = new Uint32Array([OPEN.pathOnly | OPEN.closeOnExec, 0, 0, 0, RESOLVE_NO_SYMLINKS, 0]);

/**
 * Gets a handle on a real path, or a negative errno. A path that has become a link since it was planned was swapped
 * by someone, and is refused.
 */
export function openRealPath(path: string): number {
  return syscall("openat2", AT_FDCWD, path, how, how.byteLength);
}
