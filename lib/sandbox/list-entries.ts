import { hasCode } from "../errors.ts";
import { listFolder } from "../system/files.ts";
import type { FolderEntry } from "./policy/policy.ts";

/** Lists a real folder for planning. Entries we may not list get no grant. */
export function listEntries(path: string): FolderEntry[] {
  try {
    return listFolder(path).map((entry) => ({ name: entry.name, isLink: entry.isSymbolicLink() }));
  } catch (error) {
    if (hasCode(error, "EACCES")) return [];
    throw error;
  }
}
