// The calls that the supervisor makes for a hook. Each takes real paths, follows no link anywhere in them, and gives
// a result or a negative errno. So a link that is swapped in after a path was judged fails the call.

import { basename, dirname } from "node:path";
import { AT_EMPTY_PATH, AT_FDCWD, O_NOFOLLOW, O_PATH } from "./kernel.ts";
import { encodeName } from "./names.ts";
import { openRealPath, pathOfDescriptor, withDescriptor } from "./open-path.ts";
import { syscall } from "./syscall.ts";

function inFolderOf(path: string, act: (folder: number, name: string) => number): number {
  return withDescriptor(openRealPath(dirname(path)), (folder) => act(folder, basename(path)));
}

/** For calls that would follow a link in the last name: they get a handle on exactly what is there. */
function onFile(path: string, act: (handle: number) => number): number {
  return withDescriptor(openRealPath(path, O_PATH | O_NOFOLLOW), act);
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

export function makeHardLink(from: string, to: string): number {
  return inFolderOf(from, (source, name) =>
    inFolderOf(to, (folder, alias) => syscall("linkat", source, name, folder, alias, 0)),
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

export function setMode(path: string, mode: number): number {
  return onFile(path, (handle) => syscall("fchmodat", AT_FDCWD, pathOfDescriptor(handle), mode));
}

export function setOwner(path: string, user: number, group: number): number {
  return onFile(path, (handle) => syscall("fchownat", handle, "", user, group, AT_EMPTY_PATH));
}

/** `times` is two `struct timespec`, or nothing for the present. */
export function setTimes(path: string, times: Uint8Array | undefined): number {
  return onFile(path, (handle) => syscall("utimensat", handle, "", times, AT_EMPTY_PATH));
}

export function setSize(path: string, size: number): number {
  return onFile(path, (handle) => syscall("truncate", pathOfDescriptor(handle), size));
}

/** Sets an extended attribute, or with no value removes it. */
export function setAttribute(path: string, name: string, value?: Uint8Array, flags = 0): number {
  const key = encodeName(`${name}\0`);
  return onFile(path, (handle) =>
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
