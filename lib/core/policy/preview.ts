import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import type { PlannedSandbox } from "../audit/record.ts";
import { Permissions } from "../sandbox/cage/permissions.ts";
import { backendsFor, noBackendError } from "../sandbox/choose.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { cageFor, protectedNamesFor } from "./cage-for.ts";
import { reachOf, recordOf } from "./describe-run.ts";
import { gitSetupFor } from "./reach/git.ts";
import { isUnconfined, type SandboxRequest } from "./reach/request.ts";
import { codeShownTo } from "./run-process.ts";

/** A hook's grants, which are the same under every backend. `backend` is set only for a hook that is not confined. */
export type SandboxPreview = Partial<PlannedSandbox>;

export function previewSandbox(request: SandboxRequest): SandboxPreview {
  if (request.hook.runsInProcess) return { backend: "in-process" };
  if (isUnconfined(request)) return { backend: "off" };
  return reachOf(request);
}

/**
 * Plans a hook's confinement as a run would, without starting the hook.
 * @throws HookcageError when the hook could not be started.
 */
export async function planSandbox(request: SandboxRequest, approved?: ApprovedCode): Promise<PlannedSandbox> {
  const preview = previewSandbox(request);
  if (preview.backend !== "in-process") codeShownTo(request, approved);
  if (preview.backend) return { backend: preview.backend };
  const cage = await cageFor(request, gitSetupFor(request), undefined);
  const [backend] = backendsFor(cage, request.hook.handler.type === "plugin");
  if (!backend) throw noBackendError(cage.backends, []);

  const kept = protectedIn(cage.policy.workspace, new Permissions(cage.policy, protectedNamesFor(request)), 2);
  return { ...recordOf(request, backend, cage.isSupervised), protected: kept };
}

/** The protected paths that exist within `depth` levels of a folder, and would otherwise be writable. */
function protectedIn(folder: string, permissions: Permissions, depth: number): string[] {
  if (depth === 0 || permissions.granted(folder) !== "write") return [];
  return listEntries(folder)
    .map(({ name }) => join(folder, name))
    .sort()
    .flatMap((path) => {
      if (permissions.isProtected(path)) return path;
      return lstat(path)?.isDirectory() && permissions.leadsToFixedPath(path)
        ? protectedIn(path, permissions, depth - 1)
        : [];
    });
}
