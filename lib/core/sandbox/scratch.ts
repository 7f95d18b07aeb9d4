import { dirname, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { setTimes } from "../../base/system/file-changes.ts";
import { lstat, makePrivateFolder, realPath, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { GitSetup } from "./policy/git.ts";
import {
  packDataFor,
  type SandboxRequest,
  type ScratchFolders,
  scratchFoldersFor,
  sessionFoldersFor,
} from "./policy/request.ts";
import { toolchainsFor } from "./policy/toolchains.ts";

const DAY_MS = 86_400_000;

/** Creates a hook's private folders and its copies of settings. On a full or read-only disk, the hook runs without them. */
export function prepareScratch(request: SandboxRequest, git?: GitSetup): string[] {
  try {
    const folders = { ...sessionFoldersFor(request), ...scratchFoldersFor(request) };
    for (const folder of [...Object.values(folders), packDataFor(request)])
      if (folder && !lstat(folder)) makePrivateFolder(folder);
    markAsUsed(scratchFoldersFor(request));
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

/** Caches are removed a month after the time of their folder. Those of packs lie in one folder together. */
function markAsUsed({ toolCache }: ScratchFolders): void {
  for (const folder of [toolCache, join(dirname(toolCache), "cache")]) {
    const age = Date.now() - (lstat(folder)?.mtimeMs ?? 0);
    if (age > DAY_MS) setTimes(realPath(folder), undefined);
  }
}
