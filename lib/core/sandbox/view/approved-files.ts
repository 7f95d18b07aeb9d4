import { basename, dirname, resolve } from "node:path";
import { lstat, readRegularFile, realPath } from "../../../base/system/files.ts";
import { setModifiedTime } from "../../../base/system/memory-files.ts";
import { PINNED_BYTE_LIMIT } from "../../scripts/pin-limits.ts";
import type { ApprovedCheckouts } from "../../trust/approved-checkouts.ts";
import type { ApprovedCode } from "../../trust/approved-code.ts";
import type { Layer, ViewEntry } from "./layer.ts";
import { type MemoryFiles, reopen } from "./memory.ts";

/**
 * The code of an approved hook: each pinned path holds what was approved, and unapproved code is absent. Files are
 * served from sealed memory, also when the disk has the same bytes, so that nothing can change them.
 */
export class ApprovedFiles implements Layer {
  /** The files that were served although the disk has something else. */
  readonly stale = new Set<string>();
  /** The paths at which the hook sees the disk, since its own change has gone there. */
  readonly released = new Set<string>();
  /** For each folder on the way to approved files, their names in it. */
  readonly #folders = new Map<string, Set<string>>();
  readonly #files = new Map<string, number>();

  constructor(
    private readonly checkouts: ApprovedCheckouts,
    private readonly memory: MemoryFiles,
  ) {
    for (const code of checkouts.all) this.#addFolders(code);
  }

  #addFolders({ pins, workspace }: ApprovedCode): void {
    for (const [path, { sha256, target }] of pins) {
      // The way to a link may pass through a linked folder. While that is as it was, the disk serves it.
      const isAsItWas = target !== null && realPath(path) === resolve(workspace, target);
      if ((sha256 === null && target === null) || isAsItWas) continue;
      for (let entry = path; entry !== workspace && entry !== "/"; entry = dirname(entry)) {
        this.#folders.getOrInsertComputed(dirname(entry), () => new Set()).add(basename(entry));
      }
    }
  }

  entryAt(path: string): ViewEntry | undefined {
    if (this.released.has(path)) return undefined;
    const around = this.checkouts.around(path);
    const code = pinning(path, around);
    const pin = code?.pins.get(path);
    if (!code || !pin) return around.some((each) => each.isUnapproved(path)) ? { kind: "absent" } : undefined;
    if (pin.target !== null) return { kind: "link", target: resolve(code.workspace, pin.target) };
    if (pin.sha256 !== null) return { kind: "file" };
    return lstat(path)?.isDirectory() ? undefined : { kind: "absent" };
  }

  namesIn(folder: string): Iterable<string> | undefined {
    return (
      this.#folders.get(folder) ??
      (this.#anyAround(folder, (code) => code.mayContainUnapproved(folder)) ? [] : undefined)
    );
  }

  leadsToFiles(folder: string): boolean {
    return this.#folders.has(folder);
  }

  /** @throws HookcageError when neither the disk nor the trust store has its bytes. */
  open(path: string): number {
    return reopen(this.#files.getOrInsertComputed(path, () => this.#load(path)));
  }

  /** Whether the disk has what the hook is shown, so that a change which it makes overwrites nothing unseen. */
  isOnDisk(path: string): boolean {
    const [kind, status] = [this.entryAt(path)?.kind, lstat(path)];
    if (kind !== "file") return kind === "absent" ? !status : status?.isSymbolicLink() === true;
    const bytes = this.#codeAt(path).bytesOf(path);
    const content = status?.isFile() && status.size === bytes.length && readRegularFile(path, PINNED_BYTE_LIMIT);
    return Boolean(
      content && content.executable === this.#codeAt(path).pins.get(path)?.executable && content.bytes.equals(bytes),
    );
  }

  /** Whether the disk has a file here that the hook may have needed, and is not shown. */
  hidesExistingFile(path: string): boolean {
    return this.entryAt(path)?.kind === "absent" && !this.isMereCache(path) && lstat(path) !== undefined;
  }

  isMereCache(path: string): boolean {
    return this.#anyAround(path, (code) => code.isMereCache(path));
  }

  release(path: string): void {
    this.released.add(path);
    // A folder is kept only for the approved files in it.
    for (let entry = path; this.#folders.get(dirname(entry))?.delete(basename(entry)); entry = dirname(entry)) {
      if (this.#folders.get(dirname(entry))?.size !== 0) return;
      this.#folders.delete(dirname(entry));
    }
  }

  #anyAround(path: string, test: (code: ApprovedCode) => boolean): boolean {
    return this.checkouts.around(path).some(test);
  }

  /** For a path at which `entryAt` gives a file. */
  #codeAt(path: string): ApprovedCode {
    return pinning(path, this.checkouts.around(path)) as ApprovedCode;
  }

  #load(path: string): number {
    const { sha256, executable } = this.#codeAt(path).pins.get(path) ?? {};
    const twin = this.isOnDisk(path) ? lstat(path) : undefined;
    if (!twin) this.stale.add(path);
    const mode = twin ? twin.mode & 0o777 : executable ? 0o755 : 0o644;
    const file = this.memory.make(path, this.#codeAt(path).bytesOf(path), mode, true);
    // Python's cache and make go by this time, so it must never be that of other bytes.
    setModifiedTime(file, twin?.mtimeMs ?? 1e12 + Number.parseInt(sha256?.slice(0, 7) ?? "0", 16) * 1000);
    return file;
  }
}

/** The outermost that pins a path, so that a worktree which is made in the place of approved code replaces none. */
function pinning(path: string, around: readonly ApprovedCode[]): ApprovedCode | undefined {
  return around.find(({ pins }) => pins.has(path));
}
