import { dirname } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { lstat, makePrivateFolder, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { GitSetup } from "./policy/git.ts";
import { packDataFor, type SandboxRequest, scratchFoldersFor, sessionFoldersFor } from "./policy/request.ts";
import { toolchainsFor } from "./policy/toolchains.ts";

/** Creates a hook's private folders and its copies of settings. On a full or read-only disk, the hook runs without them. */
export function prepareScratch(request: SandboxRequest, git?: GitSetup): string[] {
  try {
    const folders = { ...sessionFoldersFor(request), ...scratchFoldersFor(request) };
    for (const folder of [...Object.values(folders), packDataFor(request)])
      if (folder && !lstat(folder)) makePrivateFolder(folder);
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
