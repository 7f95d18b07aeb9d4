import { basename, dirname } from "node:path";
import { lstat, readRegularFile, realPath } from "../../../base/system/files.ts";
import { setModifiedTime } from "../../../base/system/memory-files.ts";
import type { ApprovedPaths } from "../cage/cage.ts";
import type { Layer, ViewEntry } from "./layer.ts";
import { type MemoryFiles, reopen } from "./memory.ts";

/**
 * The code of an approved hook: each pinned path holds what was approved, and unapproved code is absent. Files are
 * served from sealed memory even when the disk has the same bytes, so that nothing can change them.
 */
export class ApprovedFiles implements Layer {
  /** The files that were served although the disk has another version. */
  readonly stale = new Set<string>();
  /** The paths that the hook has changed itself, and now sees as they are on disk. */
  readonly released = new Set<string>();
  /** For each folder on the way to approved files, the names in it that lead to them. */
  readonly #folders = new Map<string, Set<string>>();
  readonly #files = new Map<string, number>();

  constructor(
    private readonly approved: ApprovedPaths,
    private readonly memory: MemoryFiles,
  ) {
    for (const [checkout, path, { sha256, target }] of approved.all()) {
      // Skip absent pins, and links that still lead to their target: the disk serves those, linked folders included.
      if (target === null ? sha256 === null : realPath(path) === target) continue;
      for (let entry = path; entry !== checkout && entry !== "/"; entry = dirname(entry)) {
        this.#folders.getOrInsertComputed(dirname(entry), () => new Set()).add(basename(entry));
      }
    }
  }

  entryAt(path: string): ViewEntry | undefined {
    if (this.released.has(path)) return undefined;
    const pin = this.approved.at(path);
    if (!pin) return this.approved.isUnapproved(path) ? { kind: "absent" } : undefined;
    if (pin.target !== null) return { kind: "link", target: pin.target };
    if (pin.sha256 !== null) return { kind: "file" };
    return lstat(path)?.isDirectory() ? undefined : { kind: "absent" };
  }

  namesIn(folder: string): Iterable<string> | undefined {
    const names = [...(this.#folders.get(folder) ?? []), ...this.approved.moreNamesIn(folder)];
    return names.length > 0 || this.approved.mayContainUnapproved(folder) ? names : undefined;
  }

  leadsToFiles(folder: string): boolean {
    return this.#folders.has(folder) || this.approved.moreNamesIn(folder).length > 0;
  }

  /** @throws HookcageError when neither the disk nor the trust store has the approved bytes. */
  open(path: string): number {
    return reopen(this.#files.getOrInsertComputed(path, () => this.#load(path)));
  }

  /** Whether the disk matches the view, so that a change overwrites nothing unseen. */
  isOnDisk(path: string): boolean {
    const [{ kind, target } = {}, status] = [this.entryAt(path), lstat(path)];
    if (kind === "absent") return !status;
    if (kind !== "file") return status?.isSymbolicLink() === true && realPath(path) === target;
    const bytes = this.approved.bytesOf(path);
    const content = status?.isFile() && status.size === bytes.length && readRegularFile(path, bytes.length);
    return Boolean(content && content.executable === this.approved.at(path)?.executable && content.bytes.equals(bytes));
  }

  /** Whether the view hides a file on disk that the hook may have needed. */
  hidesExistingFile(path: string): boolean {
    return this.entryAt(path)?.kind === "absent" && !this.isMereCache(path) && lstat(path) !== undefined;
  }

  isMereCache(path: string): boolean {
    return this.approved.isMereCache(path);
  }

  release(path: string): void {
    this.released.add(path);
    // Drop the folders that no longer lead to any approved file.
    for (let entry = path; this.#folders.get(dirname(entry))?.delete(basename(entry)); entry = dirname(entry)) {
      if (this.#folders.get(dirname(entry))?.size !== 0) return;
      this.#folders.delete(dirname(entry));
    }
  }

  #load(path: string): number {
    const { sha256, executable } = this.approved.at(path) ?? {};
    const twin = this.isOnDisk(path) ? lstat(path) : undefined;
    if (!twin) this.stale.add(path);
    const mode = twin ? twin.mode & 0o777 : executable ? 0o755 : 0o644;
    const file = this.memory.make(path, this.approved.bytesOf(path), mode, true);
    // Python's cache and make trust the modification time, so different bytes must get a different time.
    setModifiedTime(file, twin?.mtimeMs ?? 1e12 + Number.parseInt(sha256?.slice(0, 7) ?? "0", 16) * 1000);
    return file;
  }
}
