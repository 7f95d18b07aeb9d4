// The file operations that events need, made as direct system calls: loading node:fs takes a third of start-up time.
// Commands that people type use node:fs freely.

import { basename, dirname, join } from "node:path";
import { HookcageError } from "../errors.ts";
import { close, open, readAll, writeAll } from "./descriptor.ts";
import {
  AT_EACCESS,
  AT_FDCWD,
  DT_DIR,
  DT_LNK,
  DT_REG,
  DT_UNKNOWN,
  EACCES,
  EEXIST,
  ELOOP,
  ENAMETOOLONG,
  ENOENT,
  ENOTDIR,
  O_CREAT,
  O_EXCL,
  O_NONBLOCK,
  O_RDONLY,
  O_WRONLY,
  PATH_MAX,
} from "./kernel.ts";
import { decodeName } from "./names.ts";
import { type Status, statusOf, statusOfPath } from "./status.ts";
import { checked, resolveLinks, syscall } from "./syscall.ts";

const ABSENT = [-ENOENT, -ENOTDIR];
const OUT_OF_REACH = [...ABSENT, -EACCES, -ELOOP, -ENAMETOOLONG];

/** node:fs, for the rare branch of an event that needs more than this file has. */
export function nodeFs(): typeof import("node:fs") {
  return require("node:fs");
}

export interface FileContent {
  readonly bytes: Buffer;
  readonly executable: boolean;
}

/**
 * Reads a regular file, or gives `undefined` when there is none.
 * @throws HookcageError for anything larger than `limit` bytes, and for a folder, pipe or device.
 */
export function readRegularFile(path: string, limit: number): FileContent | undefined {
  // Non-blocking, or a named pipe left in a file's place would hang us.
  const descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (ABSENT.includes(descriptor)) return undefined;
  checked(`open '${path}'`, descriptor);
  try {
    const status = statusOf(descriptor);
    if (!status.isFile()) throw new HookcageError(`${path} is not a regular file`);
    const bytes = status.size > limit ? undefined : readAll(descriptor, limit, status.size);
    if (!bytes || bytes.length > limit)
      throw new HookcageError(`${path} has ${status.size} bytes; the limit is ${limit}`);
    return { bytes, executable: (status.mode & 0o100) !== 0 };
  } finally {
    close(descriptor);
  }
}

/** The text of a regular file of up to 1 MiB, or `undefined` on any failure. For files that only inform a decision. */
export function tryReadText(path: string): string | undefined {
  try {
    const bytes = readRegularFile(path, 1 << 20)?.bytes;
    return bytes && new TextDecoder().decode(bytes);
  } catch {
    return undefined;
  }
}

/** Describes `path` itself, not what it links to. `undefined` when it is absent or out of reach. */
export function lstat(path: string): Status | undefined {
  const status = statusOfPath(path);
  if (typeof status !== "number") return status;
  if (!OUT_OF_REACH.includes(status)) checked(`lstat '${path}'`, status);
  return undefined;
}

/** Like access(2), but uses the effective IDs and capabilities. Gives 0 or a negative errno. */
export function testEffectiveAccess(path: string, mode: number): number {
  return syscall("faccessat2", AT_FDCWD, path, mode, AT_EACCESS);
}

export interface FolderEntry {
  readonly name: string;
  readonly isFolder: boolean;
  readonly isLink: boolean;
  /** A pipe, a socket or a device. */
  readonly isSpecial?: boolean;
  readonly ino: number;
}

/** A folder's entries; none when the folder is absent. */
export function listFolder(path: string): FolderEntry[] {
  const descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (ABSENT.includes(descriptor)) return [];
  checked(`open '${path}'`, descriptor);
  const entries: FolderEntry[] = [];
  const buffer = Buffer.allocUnsafe(1 << 13);
  try {
    for (;;) {
      const size = syscall("getdents64", descriptor, buffer, buffer.length);
      if (ABSENT.includes(size) || checked(`list '${path}'`, size) === 0) return entries;
      // A `struct linux_dirent64` has its length at 16, its type at 18 and its name from 19.
      for (let at = 0; at < size; at += buffer.readUInt16LE(at + 16)) {
        const name = decodeName(buffer, at + 19, buffer.indexOf(0, at + 19));
        if (name === "." || name === "..") continue;
        const type = buffer[at + 18];
        const status = type === DT_UNKNOWN ? lstat(join(path, name)) : undefined;
        const isLink = status?.isSymbolicLink() ?? type === DT_LNK;
        const isFolder = status?.isDirectory() ?? type === DT_DIR;
        const isSpecial = !isLink && !isFolder && !(status?.isFile() ?? type === DT_REG);
        entries.push({ name, isFolder, isLink, isSpecial, ino: buffer.readUInt32LE(at) });
      }
    }
  } finally {
    close(descriptor);
  }
}

const linkText = Buffer.allocUnsafe(PATH_MAX);

/** A link's target, or a negative errno: EINVAL if `path` is not a link. */
export function tryReadLink(path: string): string | number {
  const length = syscall("readlinkat", AT_FDCWD, path, linkText, linkText.length);
  return length < 0 ? length : decodeName(linkText, 0, length);
}

export function readLink(path: string): string {
  const target = tryReadLink(path);
  return typeof target === "string" ? target : String(checked(`readlink '${path}'`, target));
}

/** Resolves the links in as much of an absolute `path` as exists. */
export function realPath(path: string): string {
  return resolveLinks(path) ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)));
}

/** Makes a folder and its parents, for the user alone. */
export function makePrivateFolder(path: string): void {
  let result = syscall("mkdirat", AT_FDCWD, path, 0o700);
  if (result === -ENOENT && dirname(path) !== path) {
    makePrivateFolder(dirname(path));
    result = syscall("mkdirat", AT_FDCWD, path, 0o700);
  }
  if (result !== -EEXIST) checked(`mkdir '${path}'`, result);
}

export function rename(from: string, to: string): void {
  checked(`rename '${from}'`, syscall("renameat2", AT_FDCWD, from, AT_FDCWD, to, 0));
}

export interface WriteOptions {
  readonly mode?: number;
  /** Whether the content must survive a power cut. Worth the wait for anything a person wrote or approved. */
  readonly durable?: boolean;
  /** Where the content is written first. Nothing may be there. By default, a new name beside the file. */
  readonly draft?: string;
}

/** Replaces `path` in one step, so that a reader or a crash sees the old content or the new, never a part. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  {
    mode = 0o600,
    durable = true,
    draft = join(dirname(path), `.${basename(path)}.${process.pid}-${Date.now()}.tmp`),
  }: WriteOptions = {},
): void {
  const descriptor = checked(`open '${draft}'`, open(draft, O_WRONLY | O_CREAT | O_EXCL, mode));
  try {
    writeAll(descriptor, content);
    if (durable) checked("fsync", syscall("fsync", descriptor));
    rename(draft, path);
  } catch (error) {
    unlink(draft);
    throw error;
  } finally {
    close(descriptor);
  }
}

export function unlink(path: string): void {
  syscall("unlinkat", AT_FDCWD, path, 0);
}

/** Waits until all that was written to a folder's file system is on the disk. */
export function flushDiskOf(folder: string): void {
  const descriptor = checked(`open '${folder}'`, open(folder, O_RDONLY));
  const result = syscall("syncfs", descriptor);
  close(descriptor);
  checked("syncfs", result);
}
