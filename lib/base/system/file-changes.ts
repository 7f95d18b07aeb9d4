// The calls that the supervisor makes for a hook. Each takes real paths, follows no link in them, and gives a result or
// a negative errno. If a link is swapped in after a path was checked, the call fails.

import { basename, dirname } from "node:path";
import { AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_FOLLOW, O_NOFOLLOW, O_PATH } from "./kernel.ts";
import { encodeName } from "./names.ts";
import { openRealPath, pathOfDescriptor, withDescriptor } from "./open-path.ts";
import { syscall } from "./syscall.ts";

/** A real path, or a handle that we hold on a file. */
export type FileReference = string | number;

/** Calls `act` with a handle on the parent folder, and the last name. A trailing slash is kept: it follows no link. */
function inFolderOf(path: string, act: (folder: number, name: string) => number): number {
  const name = basename(path) + (path.endsWith("/") ? "/" : "");
  return withDescriptor(openRealPath(dirname(path)), (folder) => act(folder, name));
}

/** Calls `act` with a handle on the file itself, for system calls that would follow a link in the last name. */
function onFile(file: FileReference, act: (handle: number) => number): number {
  return typeof file === "number" ? act(file) : withDescriptor(openRealPath(file, O_PATH | O_NOFOLLOW), act);
}

export function makeFolder(path: string, mode: number): number {
  return inFolderOf(path, (folder, name) => syscall("mkdirat", folder, name, mode));
}

export function makeNode(path: string, mode: number): number {
  return inFolderOf(path, (folder, name) => syscall("mknodat", folder, name, mode, 0));
}

export function makeLink(target: string, path: string): number {
  return inFolderOf(path, (folder, name) => syscall("symlinkat", target, folder, name));
}

export function makeHardLink(from: FileReference, to: string): number {
  return onFile(from, (handle) =>
    inFolderOf(to, (folder, name) =>
      syscall("linkat", AT_FDCWD, pathOfDescriptor(handle), folder, name, AT_SYMLINK_FOLLOW),
    ),
  );
}

export function removeEntry(path: string, flags = 0): number {
  return inFolderOf(path, (folder, name) => syscall("unlinkat", folder, name, flags));
}

export function moveEntry(from: string, to: string, flags: number): number {
  return inFolderOf(from, (source, old) =>
    inFolderOf(to, (folder, name) => syscall("renameat2", source, old, folder, name, flags)),
  );
}

export function setMode(file: FileReference, mode: number): number {
  return onFile(file, (handle) => syscall("fchmodat", AT_FDCWD, pathOfDescriptor(handle), mode));
}

export function setOwner(file: FileReference, user: number, group: number): number {
  return onFile(file, (handle) => syscall("fchownat", handle, "", user, group, AT_EMPTY_PATH));
}

/** `times` is two `struct timespec`, or `undefined` for the current time. */
export function setTimes(file: FileReference, times: Uint8Array | undefined): number {
  return onFile(file, (handle) => syscall("utimensat", handle, "", times, AT_EMPTY_PATH));
}

export function setSize(file: FileReference, size: number): number {
  return onFile(file, (handle) => syscall("truncate", pathOfDescriptor(handle), size));
}

/** Sets an extended attribute, or with no value removes it. */
export function setAttribute(file: FileReference, name: string, value?: Uint8Array, flags = 0): number {
  const key = encodeName(`${name}\0`);
  return onFile(file, (handle) =>
    value
      ? syscall("setxattr", pathOfDescriptor(handle), key, value, value.length, flags)
      : syscall("removexattr", pathOfDescriptor(handle), key),
  );
}

export function testAccess(path: string, mode: number): number {
  return onFile(path, (handle) => syscall("faccessat", AT_FDCWD, pathOfDescriptor(handle), mode));
}

export function withUmask<Result>(mask: number, act: () => Result): Result {
  const ours = syscall("umask", mask);
  try {
    return act();
  } finally {
    syscall("umask", ours);
  }
}
