import { isAbsolute, join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { LOCAL_FILE } from "../config/sources.ts";
import type { Locations } from "../workspace/locations.ts";
import { TrustStore } from "./store.ts";

/**
 * Explains why a worktree lacks the personal hook file: git does not copy it there. Gives `undefined` if the worktree
 * has had its own approved file, which someone must then have removed.
 */
export function leftInMainCheckout(name: string, locations: Locations): string | undefined {
  const { workspace, repository } = locations;
  if (name !== LOCAL_FILE || !isAbsolute(repository) || lstat(join(workspace, name))) return undefined;
  if (!lstat(join(repository, name)) || new TrustStore(locations).lastApproved(name, workspace)) return undefined;
  return `${name} is only in the main checkout, ${repository}`;
}
