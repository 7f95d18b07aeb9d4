import { dirname } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { setTimes } from "../../base/system/file-changes.ts";
import { lstat, makePrivateFolder, realPath, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { GitSetup } from "./reach/git.ts";
import type { PrivateFolders } from "./reach/request.ts";
import { emptyFoldersFor, packDataFor, privateFoldersFor, type SandboxRequest } from "./reach/request.ts";
import { toolchainsFor } from "./reach/toolchains.ts";

const DAY_MS = 86_400_000;

/** Creates a hook's private folders and copies of settings. On failure, gives a notice: the hook runs without them. */
export function prepareScratch(request: SandboxRequest, git?: GitSetup): string[] {
  try {
    const folders = privateFoldersFor(request);
    for (const folder of [...Object.values(folders), emptyFoldersFor(request), packDataFor(request)])
      if (folder && !lstat(folder)) makePrivateFolder(folder);
    markAsUsed(folders);
    for (const [path, text] of git ? [...git.files, ...toolchainsFor(request).files] : []) {
      if (tryReadText(path) === text) continue;
      makePrivateFolder(dirname(path));
      writeAtomically(path, text, { durable: false });
    }
    return [];
  } catch (error) {
    return [`Hooks have no temporary or cache folder: ${messageOf(error)}. Run: hookcage doctor`];
  }
}

/** Refreshes the caches' modification times, since a cache is removed once that time is a month old. */
function markAsUsed({ toolCache, cache }: PrivateFolders): void {
  for (const folder of [toolCache, cache]) {
    const age = Date.now() - (lstat(folder)?.mtimeMs ?? 0);
    if (age > DAY_MS) setTimes(realPath(folder), undefined);
  }
}
