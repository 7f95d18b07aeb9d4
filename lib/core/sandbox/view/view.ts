import { join } from "node:path";
import type { FolderEntry } from "../../../base/system/files.ts";
import { lstat, makePrivateFolder, readLink } from "../../../base/system/files.ts";
import { ENOENT } from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { setModeOf } from "../../../base/system/memory-files.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { ApprovedFiles } from "./approved-files.ts";
import type { Layer, ViewEntry } from "./layer.ts";
import type { MemoryFiles } from "./memory.ts";

const MOST_REMEMBERED = 20_000;

/** The file system as a hook is shown it, where that is not the kernel's doing. The first layer with a say decides. */
export class FileView {
  readonly #leftAlone = new Set<string>();

  constructor(
    private readonly layers: readonly Layer[],
    private readonly memory: MemoryFiles,
    /** A folder that the hook can read and not change. */
    private readonly emptyFolders: string,
    private readonly approved?: ApprovedFiles,
  ) {}

  entryAt(path: string): ViewEntry | undefined {
    for (const layer of this.layers) {
      const entry = layer.entryAt(path);
      if (entry) return entry;
    }
    return undefined;
  }

  /** Whether a path is spelled plainly, and no layer has a say on it or on a folder above it. */
  leavesAlone(folder: string): boolean {
    return !this.layers.some((layer) => layer.hasGrown) && this.#leavesAlone(folder);
  }

  #leavesAlone(folder: string): boolean {
    if (folder === "" || this.#leftAlone.has(folder)) return true;
    const cut = folder.lastIndexOf("/");
    const name = folder.slice(cut + 1);
    if (
      name === "" ||
      name === "." ||
      name === ".." ||
      !this.#leavesAlone(folder.slice(0, cut)) ||
      this.entryAt(folder)
    )
      return false;
    if (this.#leftAlone.size < MOST_REMEMBERED) this.#leftAlone.add(folder);
    return true;
  }

  /** Whether a folder is there for the sake of approved files, whatever the disk has in its place. */
  keepsFolder(path: string): boolean {
    return this.approved?.leadsToFiles(path) ?? false;
  }

  /** Opens a file that is shown, for reading. Gives a new descriptor or a negative errno. */
  open(path: string): number {
    return this.layers.find((layer) => layer.entryAt(path))?.open(path) ?? -ENOENT;
  }

  /** Sets the mode of a file that is served from memory. Any other is left alone. */
  setMode(path: string, mode: number): void {
    withDescriptor(
      this.open(path),
      (file) => this.memory.pathOf(readLink(pathOfDescriptor(file))) && setModeOf(file, mode),
    );
  }

  /** A folder's entries, or `undefined` for one that the kernel lists rightly. */
  list(folder: string, mayListDisk: () => boolean): FolderEntry[] | undefined {
    const added = this.layers.map((layer) => layer.namesIn(folder));
    if (added.every((names) => names === undefined)) return undefined;
    const onDisk = mayListDisk() && lstat(folder)?.isDirectory() ? listEntries(folder) : [];
    const entries = new Map(onDisk.map((entry) => [entry.name, entry]));
    for (const name of new Set([...entries.keys(), ...added.flatMap((names) => [...(names ?? [])])])) {
      const path = join(folder, name);
      const kind = this.entryAt(path)?.kind ?? (this.keepsFolder(path) ? "folder" : undefined);
      const ino = entries.get(name)?.ino ?? 1;
      if (kind === "absent") entries.delete(name);
      else if (kind) entries.set(name, { name, ino, isFolder: kind === "folder", isLink: kind === "link" });
    }
    return [...entries.values()];
  }

  /** An empty folder that the hook can open and enter, in place of one that is only shown. */
  folderFor(path: string): string {
    makePrivateFolder(this.emptyFolders + path);
    return this.emptyFolders + path;
  }

  /** The path for which one of our own files or folders stands. Any other is given back as it is. */
  unmask(opened: string): string {
    if (isWithin(opened, this.emptyFolders)) return opened.slice(this.emptyFolders.length) || "/";
    return this.memory.pathOf(opened) ?? opened;
  }
}
