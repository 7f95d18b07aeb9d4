import { dirname, join } from "node:path";
import { recallJson } from "../../base/json.ts";
import { close, open } from "../../base/system/descriptor.ts";
import { lstat, makePrivateFolder, tryReadText, unlink, writeAtomically } from "../../base/system/files.ts";
import { EEXIST, O_CREAT, O_EXCL, O_WRONLY } from "../../base/system/kernel.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Status } from "../../base/system/status.ts";

/** The small files in a session's folder. No verdict depends on them, so a failed write is not an error. */
export class SessionFiles {
  constructor(
    readonly folder: string,
    readonly readOnly = false,
  ) {}

  read(name: string): string | undefined {
    return tryReadText(join(this.folder, name));
  }

  /** Gives whether the write succeeded. */
  write(name: string, text: string): boolean {
    return !this.readOnly && tryWrite(join(this.folder, name), text);
  }

  remove(name: string): void {
    try {
      if (!this.readOnly) unlink(join(this.folder, name));
    } catch {}
  }

  /** True only for the first call with `topic`, even when several events arrive at once. */
  isFirst(topic: string): boolean {
    if (this.readOnly) return true;
    const marker = open(join(this.folder, nameFor("told", topic)), O_WRONLY | O_CREAT | O_EXCL);
    if (marker >= 0) close(marker);
    return marker !== -EEXIST;
  }

  /** Adds one to a count and gives the total, or `undefined` when the count cannot be saved. */
  count(topic: string): number | undefined {
    const name = nameFor("count", topic);
    const total = (Number(this.read(name)) || 0) + 1;
    return this.write(name, String(total)) ? total : undefined;
  }

  resetCount(topic: string): void {
    const name = nameFor("count", topic);
    if (this.read(name) !== undefined) this.write(name, "0");
  }

  /** Caches the result of a costly, pure computation. */
  memo<Value>(key: string, compute: () => Value): Value {
    return this.recall(key) ?? this.keep(key, compute());
  }

  /** Caches plain JSON for this build of hookcage only. The cache is as safe from hooks as the trust store is. */
  keep<Value>(key: string, value: Value): Value {
    this.write(memoName(key), JSON.stringify(value));
    return value;
  }

  recall<Value>(key: string): Value | undefined {
    return recallJson(this.read(memoName(key)));
  }
}

/** Writes a private file that can be lost without harm. Gives whether it succeeded. */
export function tryWrite(path: string, text: string): boolean {
  try {
    makePrivateFolder(dirname(path));
    writeAtomically(path, text, { durable: false });
    return true;
  } catch {
    return false;
  }
}

let build: Status | undefined;

function memoName(key: string): string {
  build ??= lstat(process.execPath);
  return nameFor("memo", `${key} ${build?.ino} ${build?.mtimeMs}`);
}

function nameFor(kind: string, topic: string): string {
  return `${kind}-${sha256(topic).slice(0, 32)}`;
}
