import {
  AT_EMPTY_PATH,
  AT_FDCWD,
  AT_SYMLINK_NOFOLLOW,
  S_IFDIR,
  S_IFIFO,
  S_IFLNK,
  S_IFMT,
  S_IFREG,
  S_IFSOCK,
  STATX_BASIC_STATS,
  STATX_BTIME,
} from "./kernel.ts";
import { checked, syscall } from "./syscall.ts";

/** `struct statx` as 32-bit words. Unlike `struct stat`, it is laid out alike on every architecture. */
const statx = new Uint32Array(64);
const WANTED = STATX_BASIC_STATS | STATX_BTIME;

function wide(index: number): number {
  return (statx[index] ?? 0) + (statx[index + 1] ?? 0) * 2 ** 32;
}

function timeAt(index: number): number {
  return wide(index) * 1000 + (statx[index + 2] ?? 0) / 1e6;
}

/** The part of node:fs's `Stats` that we use, as of the last `statx`. */
export class Status {
  readonly nlink = statx[4] ?? 0;
  readonly uid = statx[5] ?? 0;
  readonly gid = statx[6] ?? 0;
  readonly mode = (statx[7] ?? 0) & 0xffff;
  readonly ino = wide(8);
  readonly size = wide(10);
  readonly diskBytes = wide(12) * 512;
  /** 0 if the file system does not record it. */
  readonly birthtimeMs = timeAt(20);
  readonly ctimeMs = timeAt(24);
  readonly mtimeMs = timeAt(28);
  readonly dev = wide(34);

  isFile(): boolean {
    return (this.mode & S_IFMT) === S_IFREG;
  }

  isDirectory(): boolean {
    return (this.mode & S_IFMT) === S_IFDIR;
  }

  isFIFO(): boolean {
    return (this.mode & S_IFMT) === S_IFIFO;
  }

  isSocket(): boolean {
    return (this.mode & S_IFMT) === S_IFSOCK;
  }

  isSymbolicLink(): boolean {
    return (this.mode & S_IFMT) === S_IFLNK;
  }
}

/** Describes `path` itself, not what it links to. Gives a negative errno instead if it cannot. */
export function statusOfPath(path: string): Status | number {
  return syscall("statx", AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, WANTED, statx) || new Status();
}

export function statusOf(descriptor: number): Status {
  checked("statx", syscall("statx", descriptor, "", AT_EMPTY_PATH, WANTED, statx));
  return new Status();
}
