import { accessSync, chmodSync, chownSync, constants, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { HookcageError, hasCode } from "../errors.ts";
import { lstat, readRegularFile, realPath, writeAtomically } from "../system/files.ts";
import { decodeText, JsoncError, locator, type Node, parseJsonc } from "./parse.ts";

const SETTINGS_FILE_LIMIT = 16 << 20;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

/** A JSONC file as it was read, to be edited and written back. */
export interface SettingsFile {
  readonly path: string;
  /** `undefined` when there is no such file. */
  readonly bytes: Buffer | undefined;
  /** Without a byte order mark; empty when there is no such file. */
  readonly text: string;
  /** An object, or `undefined` when the file holds no value. */
  readonly root: Node | undefined;
}

/** @throws HookcageError for a file that is malformed, is not an object, or is a link to nothing. */
export function readSettingsFile(path: string): SettingsFile {
  const bytes = readRegularFile(path, SETTINGS_FILE_LIMIT)?.bytes;
  if (!bytes && lstat(path)) throw new HookcageError(`${path} is a link to a file that does not exist`);
  const text = bytes ? decodeText(path, bytes) : "";
  const root = parseJsonc(path, text);
  if (root && root.type !== "object") throw new JsoncError(path, locator(text)(root.offset), "expected an object");
  return { path, bytes, text, root };
}

/**
 * Replaces the file's text in one step, through any link, keeping its mode, owner and byte order mark.
 * A new file gets `newMode`, and its folders are created.
 * @throws HookcageError when the file is read-only, or another program has changed it since it was read.
 */
export function writeSettingsFile(file: SettingsFile, text: string, newMode = 0o644): void {
  if (text === file.text) return;
  parseJsonc(file.path, text);
  const now = readRegularFile(file.path, SETTINGS_FILE_LIMIT)?.bytes;
  if (now?.toString("latin1") !== file.bytes?.toString("latin1")) {
    throw new HookcageError(`${file.path} was changed by another program just now; run the command again`);
  }
  requireWritable(file);
  const target = realPath(file.path);
  const before = lstat(target);
  const mode = before ? before.mode & 0o777 : newMode;
  const mark = file.bytes?.subarray(0, 3).equals(BYTE_ORDER_MARK) ? "\uFEFF" : "";
  mkdirSync(dirname(target), { recursive: true });
  writeAtomically(target, mark + text, { mode });
  if (!before) return;
  // Restore the mode, which the umask narrowed, and the owner, since under sudo the new file is root's.
  chmodSync(target, mode);
  if (process.getuid?.() === 0) chownSync(target, before.uid, before.gid);
}

/** @throws HookcageError if the file or its folder is read-only. An atomic rename would ignore the file's mode. */
export function requireWritable({ path, bytes }: SettingsFile): void {
  if (!bytes) return;
  try {
    for (const needed of [path, dirname(realPath(path))]) accessSync(needed, constants.W_OK);
  } catch (error) {
    if (!hasCode(error, "EACCES", "EROFS", "EPERM")) throw error;
    throw new HookcageError(`${path} or its folder is read-only; make it writable and run the command again`);
  }
}
