import { messageOf } from "../../base/errors.ts";
import { lstat, makePrivateFolder, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { GitView } from "./policy/git.ts";
import { gitIdentityFileFor, type SandboxRequest, scratchFoldersFor } from "./policy/request.ts";

/** Creates a hook's private folders and git identity. On a full or read-only disk, the hook runs without them. */
export function prepareScratch(request: SandboxRequest, git: GitView): string[] {
  try {
    for (const folder of Object.values(scratchFoldersFor(request))) if (!lstat(folder)) makePrivateFolder(folder);
    const identity = gitIdentityFileFor(request);
    if ((tryReadText(identity) ?? "") !== git.identity) writeAtomically(identity, git.identity, { durable: false });
    return [];
  } catch (error) {
    return [`Hooks have no temporary or cache folder: ${messageOf(error)}. Run: hookcage doctor`];
  }
}
