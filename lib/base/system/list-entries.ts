import { hasCode } from "../errors.ts";
import { type FolderEntry, listFolder } from "./files.ts";

/** Lists a real folder for planning a sandbox. A folder that we cannot list is empty, so its entries get no grant. */
export function listEntries(path: string): FolderEntry[] {
  try {
    return listFolder(path);
  } catch (error) {
    if (hasCode(error, "EACCES", "ELOOP", "ENAMETOOLONG")) return [];
    throw error;
  }
}
