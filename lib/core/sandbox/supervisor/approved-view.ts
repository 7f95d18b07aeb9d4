import { basename, dirname, join, resolve } from "node:path";
import { close, open } from "../../../base/system/descriptor.ts";
import type { FolderEntry } from "../../../base/system/files.ts";
import { lstat, makePrivateFolder, readRegularFile, realPath } from "../../../base/system/files.ts";
import { O_ACCMODE, O_APPEND, O_TRUNC } from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { makeMemoryFile, setModifiedTime } from "../../../base/system/memory-files.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Status } from "../../../base/system/status.ts";
import { PINNED_BYTE_LIMIT } from "../../scripts/pin-limits.ts";
import type { ApprovedCode } from "../../trust/approved-code.ts";
import type { Entry, Overlay, Target } from "./locate.ts";

const MEMORY_FILE = /^\/memfd:hookcage-(\d+) \(deleted\)$/;

/**
 * The workspace as a repository's hook sees it: each pinned path holds what was approved, and unapproved code is
 * absent. Files are served from sealed memory, also when the disk has the same bytes, so that nothing can change them.
 */
export class ApprovedView implements Overlay {
  /** The pinned files on which the hook's changes had no effect. */
  readonly dropped = new Set<string>();
  /** For each folder on the way to approved files, their names in it. */
  readonly #folders = new Map<string, Set<string>>();
  readonly #files = new Map<string, number>();
  /** The pinned files that the hook itself has removed or moved away, as some editors do before they write. */
  readonly #removed = new Set<string>();

  /** `emptyFolders` is a folder that the hook can read and not change. */
  constructor(
    private readonly code: ApprovedCode,
    private readonly workspace: string,
    private readonly emptyFolders: string,
  ) {
    for (const [path, { sha256, target }] of code.pins) {
      // The way to a link may pass through a linked folder. While that is as it was, the disk serves it.
      const isAsItWas = target !== null && realPath(path) === resolve(workspace, target);
      if ((sha256 === null && target === null) || isAsItWas) continue;
      for (let entry = path; entry !== workspace && entry !== "/"; entry = dirname(entry)) {
        this.#folders.getOrInsertComputed(dirname(entry), () => new Set()).add(basename(entry));
      }
    }
  }

  /** False for the paths that plainly lead elsewhere, which are most. */
  mayConcern(text: string): boolean {
    return !/^\/(usr|lib\w*|etc|opt|sys)\//.test(text) || text.startsWith(this.workspace) || text.includes("..");
  }

  entryAt(path: string): Entry | undefined {
    const pin = this.code.pins.get(path);
    if (!pin) return this.code.isUnapproved(path) ? { kind: "absent" } : undefined;
    if (pin.target !== null) return { kind: "link", target: resolve(this.workspace, pin.target) };
    if (pin.sha256 !== null) return { kind: "file" };
    return lstat(path)?.isDirectory() ? undefined : { kind: "absent" };
  }

  holdsApproved(folder: string): boolean {
    return this.#folders.has(folder);
  }

  unmask(path: string): string {
    const index = MEMORY_FILE.exec(path)?.[1];
    if (index) return [...this.#files.keys()][Number(index)] ?? path;
    return isWithin(path, this.emptyFolders) ? this.workspace + path.slice(this.emptyFolders.length) : path;
  }

  /** A folder's entries, or `undefined` for one that cannot hold approved or unapproved code. */
  list(folder: string): FolderEntry[] | undefined {
    const approved = this.#folders.get(folder);
    if (!approved && !this.code.isUnapproved(join(folder, "new.sh"))) return undefined;
    const onDisk = lstat(folder)?.isDirectory() ? listEntries(folder) : [];
    const entries = new Map(onDisk.map((entry) => [entry.name, entry]));
    for (const name of new Set([...entries.keys(), ...(approved ?? [])])) {
      const path = join(folder, name);
      const kind = this.entryAt(path)?.kind ?? (this.#folders.has(path) ? "folder" : undefined);
      const ino = entries.get(name)?.ino ?? 1;
      if (kind === "absent") entries.delete(name);
      else if (kind) entries.set(name, { name, ino, isFolder: kind === "folder", isLink: kind === "link" });
    }
    return [...entries.values()];
  }

  /** @throws HookcageError when neither the disk nor the trust store has them. */
  bytesOf(path: string): Buffer {
    return this.code.bytesOf(path);
  }

  isExecutable(path: string): boolean {
    return this.code.pins.get(path)?.executable === true;
  }

  /** A path of ours that leads to the approved bytes of a pinned file. */
  fileFor(path: string): string {
    const descriptor = this.#files.getOrInsertComputed(path, () => {
      const mode = this.isExecutable(path) ? 0o755 : 0o644;
      const file = makeMemoryFile(`hookcage-${this.#files.size}`, this.bytesOf(path), mode, true);
      // Caches and make go by this time, so it must not be the moment of each run.
      setModifiedTime(file, lstat(path)?.mtimeMs ?? 0);
      return file;
    });
    return pathOfDescriptor(descriptor);
  }

  /** An empty folder that stands for an approved one which the disk no longer has. */
  folderFor(path: string): string {
    const standIn = this.emptyFolders + path.slice(this.workspace.length);
    makePrivateFolder(standIn);
    return standIn;
  }

  /**
   * Whether a change must not reach the disk. The hook has read the approved bytes, so what it writes is made from
   * those, and may replace nothing but those.
   */
  dropsChangeTo({ path, approved }: Target, change?: "removal"): boolean {
    if (!approved || !this.code.pins.get(path)?.sha256) return false;
    const status = lstat(path);
    const isAsShown = status ? this.#holdsApprovedBytes(path, status) : this.#removed.has(path);
    if (!isAsShown) this.dropped.add(path);
    else if (change === "removal") this.#removed.add(path);
    return !isAsShown;
  }

  /** A file to write to in place of one whose changes are dropped. */
  openScrap(path: string, flags: number): number {
    const scrap = makeMemoryFile("hookcage-scrap", this.bytesOf(path), 0o644, false);
    return withDescriptor(scrap, () => open(pathOfDescriptor(scrap), flags & (O_ACCMODE | O_TRUNC | O_APPEND)));
  }

  close(): void {
    this.#files.forEach(close);
  }

  #holdsApprovedBytes(path: string, status: Status): boolean {
    if (status.isSymbolicLink()) return this.code.pins.get(path)?.target !== null;
    const bytes = this.bytesOf(path);
    return (
      status.isFile() &&
      status.size === bytes.length &&
      readRegularFile(path, PINNED_BYTE_LIMIT)?.bytes.equals(bytes) === true
    );
  }
}
