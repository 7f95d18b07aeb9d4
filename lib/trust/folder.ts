import { join } from "node:path";
import type { Locations } from "../session/locations.ts";
import { sha256 } from "../system/sha256.ts";

/** Where a repository's approvals are. It does not exist until there is one. */
export function trustFolderOf({ stateFolder, repository }: Locations): string {
  return join(stateFolder, "trust", sha256(repository).slice(0, 32));
}
