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

/** The virtual entries that a hook sees on top of the disk. The first layer that covers a path decides. */
export class FileView {
  readonly #leftAlone = new Set<string>();

  constructor(
    private readonly layers: readonly Layer[],
    private readonly memory: MemoryFiles,
    /** Holds the empty stand-ins for virtual folders. The hook can read it but not change it. */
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

  /** Whether a path is normalised, and no layer covers it or a folder above it. */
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

  /** Whether a folder leads to approved files, and so exists in the view whatever the disk has in its place. */
  keepsFolder(path: string): boolean {
    return this.approved?.leadsToFiles(path) ?? false;
  }

  /** Opens a virtual file for reading. Gives a new descriptor or a negative errno. */
  open(path: string): number {
    return this.layers.find((layer) => layer.entryAt(path))?.open(path) ?? -ENOENT;
  }

  /** Sets the mode of a file that is served from memory. Other files are left alone. */
  setMode(path: string, mode: number): void {
    withDescriptor(
      this.open(path),
      (file) => this.memory.pathOf(readLink(pathOfDescriptor(file))) && setModeOf(file, mode),
    );
  }

  /** A folder's entries, or `undefined` if the kernel's own listing is correct. */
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

  /** An empty real folder that the hook can open and enter in place of a virtual folder. */
  folderFor(path: string): string {
    makePrivateFolder(this.emptyFolders + path);
    return this.emptyFolders + path;
  }

  /** The virtual path that a memory file or an empty stand-in folder represents. Other paths are given back as is. */
  unmask(opened: string): string {
    if (isWithin(opened, this.emptyFolders)) return opened.slice(this.emptyFolders.length) || "/";
    return this.memory.pathOf(opened) ?? opened;
  }
}
