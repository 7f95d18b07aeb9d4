// Migrates the former layout, in which a repository's hook files and packs shared one state folder, as did the user's.

import { join } from "node:path";
import { listFolder, lstat, makePrivateFolder, nodeFs, rename } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { lastingFolderOf } from "./layout.ts";
import { removeTree } from "./old-sessions.ts";

/** A hook file or pack that has no private folders in the former layout. */
export interface Heir {
  readonly scope: string;
  readonly folderName: string;
  readonly pack: string | undefined;
}

/**
 * Gives each hook file a copy of the state that it used to share. The main hook file keeps the original. This runs once
 * per workspace, before any hook starts, so no hook can swap a file while it is copied.
 */
export function divideFormerState(stateFolder: string, workspace: string, heirs: readonly Heir[]): void {
  const stateOf = (folderName: string): string => join(lastingFolderOf(stateFolder, workspace, folderName), "state");
  for (const { scope, folderName, pack } of heirs) {
    const [former, own] = [stateOf(scope), stateOf(folderName)];
    if (!lstat(former) || lstat(own)) continue;
    const draft = `${own}.${process.pid}.tmp`;
    makePrivateFolder(draft);
    // A pack's data had a folder inside the shared one. The user's packs had nothing else there.
    if (pack !== undefined) copyEntries(join(former, `pack-${sha256(pack).slice(0, 16)}`), draft);
    copyEntries(former, draft, (name) => !/^pack-[\da-f]{16}$/.test(name));
    if (lstat(own)) removeTree(draft);
    else rename(draft, own);
  }
}

function copyEntries(from: string, to: string, isWanted = (_: string): boolean => true): void {
  const isCopied = (path: string): boolean => {
    const status = lstat(path);
    return status !== undefined && (status.isFile() || status.isDirectory() || status.isSymbolicLink());
  };
  const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopied };
  for (const { name } of lstat(from)?.isDirectory() ? listFolder(from) : []) {
    if (isWanted(name) && !lstat(join(to, name))) nodeFs().cpSync(join(from, name), join(to, name), options);
  }
}
