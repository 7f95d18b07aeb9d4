import { writeAll } from "./descriptor.ts";
import {
  AT_FDCWD,
  F_ADD_SEALS,
  F_SEAL_ALL,
  MFD_ALLOW_SEALING,
  MFD_CLOEXEC,
  SIZEOF_STAT,
  SIZEOF_STATX,
  STATX_BASIC_STATS,
} from "./kernel.ts";
import { checked, struct, syscall } from "./syscall.ts";

/** A file that exists only in memory, and that nobody can change once it is `sealed`. */
export function makeMemoryFile(name: string, bytes: Uint8Array, mode: number, sealed: boolean): number {
  const file = checked("making a file in memory", syscall("memfd_create", name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  writeAll(file, bytes);
  setModeOf(file, mode);
  if (sealed) checked("sealing a file", syscall("fcntl", file, F_ADD_SEALS, F_SEAL_ALL));
  return file;
}

export function setModifiedTime(descriptor: number, milliseconds: number): void {
  const time = [Math.floor(milliseconds / 1000), Math.floor((milliseconds % 1000) * 1e6)];
  syscall("utimensat", descriptor, 0, struct(...time, ...time), 0);
}

/** The kernel's own `struct stat` or `struct statx` of a path, or a negative errno. */
export function rawStatus(call: "newfstatat" | "statx", path: string, flags: number): Uint8Array | number {
  const bytes = new Uint8Array(call === "statx" ? SIZEOF_STATX : SIZEOF_STAT);
  const failure =
    call === "statx"
      ? syscall(call, AT_FDCWD, path, flags, STATX_BASIC_STATS, bytes)
      : syscall(call, AT_FDCWD, path, bytes, flags);
  return failure || bytes;
}

export function setModeOf(descriptor: number, mode: number): number {
  return syscall("fchmod", descriptor, mode);
}
