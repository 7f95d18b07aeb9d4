import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import type { PlannedSandbox } from "../audit/record.ts";
import { runsInProcess } from "../config/builtins.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { backendsFor, noBackendError, whyNoSupervisor } from "./choose.ts";
import { reachOf, recordOf } from "./describe-run.ts";
import { buildPolicy } from "./policy/build.ts";
import { gitSetupFor } from "./policy/git.ts";
import { isUnconfined, type SandboxRequest } from "./policy/request.ts";
import type { Permissions } from "./protection/permissions.ts";
import { permissionsFor } from "./run-confined.ts";
import { codeShownTo, requireApprovedCode } from "./run-process.ts";

/** A hook's reach, which is the same under every backend. `backend` is set only for one that needs none. */
export type SandboxPreview = Partial<PlannedSandbox>;

export function previewSandbox(request: SandboxRequest): SandboxPreview {
  const { handler, scope } = request;
  if (runsInProcess(handler, scope)) return { backend: "in-process" };
  if (isUnconfined(request)) return { backend: "off" };
  return reachOf(request);
}

/**
 * Plans a hook's confinement as a run would, and stops short of starting it.
 * @throws HookcageError when it could not be started.
 */
export async function planSandbox(request: SandboxRequest, approved?: ApprovedCode): Promise<PlannedSandbox> {
  const preview = previewSandbox(request);
  if (preview.backend !== "in-process") requireApprovedCode(request, codeShownTo(request, approved));
  if (preview.backend) return { backend: preview.backend };
  const [backend] = backendsFor(request);
  if (!backend) throw noBackendError(request, []);

  const policy = await buildPolicy(request, gitSetupFor(request));
  const kept = protectedIn(policy.workspace, permissionsFor(policy, request), 2);
  return { ...recordOf(request, backend, whyNoSupervisor(request) === undefined), protected: kept };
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
