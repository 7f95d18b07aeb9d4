import { type FolderEntry, lstat } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { ancestry } from "../../../base/system/paths.ts";

/**
 * Tracks the folders that hold something hidden, where each entry needs its own Landlock rule. A rule follows a file,
 * not its name, so an entry that is created or replaced later has no rule.
 */
export class SplitFolders {
  readonly #inodes = new Map<string, ReadonlySet<number>>();

  /** Lists a folder whose entries are about to get rules. */
  readonly list = (folder: string): FolderEntry[] => {
    const entries = listEntries(folder);
    this.#inodes.set(folder, new Set(entries.map(({ ino }) => ino)));
    return entries;
  };

  readonly lacksRule = (real: string): boolean => {
    if (this.#inodes.size === 0) return false;
    let entry: string | undefined;
    for (const folder of ancestry(real)) {
      const ruled = this.#inodes.get(folder);
      // A listing has only the low 32 bits of an inode number.
      if (ruled && entry) return !ruled.has((lstat(entry)?.ino ?? 0) % 2 ** 32);
      entry = folder;
    }
    return false;
  };
}
