import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { HookcageError, hasCode } from "../errors.ts";

const ABSENT = ["ENOENT", "ENOTDIR"];
const OUT_OF_REACH = [...ABSENT, "EACCES", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

export interface FileContent {
  readonly bytes: Buffer;
  readonly executable: boolean;
}

/**
 * Reads a regular file, or gives `undefined` when there is none.
 * @throws HookcageError for anything larger than `limit` bytes, and for a folder, pipe or device.
 */
export function readRegularFile(path: string, limit: number): FileContent | undefined {
  let descriptor: number;
  try {
    // Without O_NONBLOCK, a named pipe left in a file's place would hang us.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (hasCode(error, ...ABSENT)) return undefined;
    throw error;
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new HookcageError(`${path} is not a regular file`);
    if (stats.size > limit) throw new HookcageError(`${path} has ${stats.size} bytes; the limit is ${limit}`);
    // readFileSync allocates 256 KiB however small the file, and a few of those set off a garbage collection.
    const bytes = Buffer.allocUnsafe(stats.size);
    return { bytes: bytes.subarray(0, readSync(descriptor, bytes)), executable: (stats.mode & 0o100) !== 0 };
  } finally {
    closeSync(descriptor);
  }
}

/** The text of a small file that only informs a decision, or `undefined` when it cannot be had for any reason. */
export function peekText(path: string): string | undefined {
  try {
    // Most of these files are absent, and looking is much cheaper than a failed open.
    const bytes = inspect(path) && readRegularFile(path, 1 << 20)?.bytes;
    return bytes && new TextDecoder().decode(bytes);
  } catch {
    return undefined;
  }
}

/** Describes `path` itself, not what it links to. `undefined` when it is absent or out of reach. */
export function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, ...OUT_OF_REACH)) return undefined;
    throw error;
  }
}

/** A folder's entries; none when the folder is absent. */
export function listFolder(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (error) {
    if (hasCode(error, ...ABSENT)) return [];
    throw error;
  }
}

/** Resolves the links in as much of an absolute `path` as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, ...OUT_OF_REACH)) throw error;
    return join(realPath(dirname(path)), basename(path));
  }
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

export interface WriteOptions {
  readonly mode?: number;
  /** Whether the content must survive a power cut. Worth the wait for anything a person wrote or approved. */
  readonly durable?: boolean;
}

/** Replaces `path` in one step, so that a reader or a crash sees the old content or the new, never a part. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, durable = true }: WriteOptions = {},
): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}-${Date.now()}.tmp`);
  const descriptor = openSync(draft, "wx", mode);
  try {
    writeFileSync(descriptor, content);
    if (durable) fsyncSync(descriptor);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}
