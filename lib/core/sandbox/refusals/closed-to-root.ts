import { dirname } from "node:path";
import { withCapabilities } from "../../../base/system/capabilities.ts";
import { testEffectiveAccess } from "../../../base/system/files.ts";
import { EACCES, R_OK, S_IROTH, S_IRUSR, X_OK } from "../../../base/system/kernel.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";

const MOST_REMEMBERED = 20_000;

/** Detects reads that fail only because a hook run by root has no capabilities, and so is bound by file modes. */
export class ClosedToRoot {
  readonly #openFolders = new Set<string>();

  deny(call: StoppedSyscall, { path, status }: ResolvedPath, use: "look" | "open"): boolean {
    if (!status) return false;
    const folder = dirname(path);
    if (!this.#openFolders.has(folder)) {
      if (isDenied(call, folder, X_OK)) return true;
      if (this.#openFolders.size < MOST_REMEMBERED) this.#openFolders.add(folder);
    }
    const isPlainlyReadable = (status.mode & (status.uid === 0 ? S_IRUSR : S_IROTH)) !== 0;
    return use === "open" && !isPlainlyReadable && isDenied(call, path, R_OK);
  }
}

/** Tests the path in the hook's own mount namespace, where bwrap has created the folders that lead to its grants. */
function isDenied({ pid }: StoppedSyscall, path: string, mode: number): boolean {
  return withCapabilities([], () => testEffectiveAccess(`/proc/${pid}/root${path}`, mode)) === -EACCES;
}
