import { cString, syscall } from "./syscall.ts";

const [AT_FDCWD, O_PATH, O_CLOEXEC, RESOLVE_NO_SYMLINKS] = [-100, 0o10000000, 0o2000000, 4];

let how: BigUint64Array | undefined;

/**
 * Gets a handle on a real path, or a negative error number. A path that has become a link since it was planned was
 * swapped by someone, and is refused.
 */
export function openRealPath(path: string): number {
  how ??= BigUint64Array.of(BigInt(O_PATH | O_CLOEXEC), 0n, BigInt(RESOLVE_NO_SYMLINKS));
  return syscall("openat2", AT_FDCWD, cString(path), how, how.byteLength);
}
