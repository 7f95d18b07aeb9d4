import { dirname } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import type { PlannedSandbox } from "../audit/record.ts";
import { runsInProcess } from "../config/builtins.ts";
import { backendsFor, INSTALL_ADVICE } from "./choose.ts";
import { gitView } from "./policy/git.ts";
import { planPolicy } from "./policy/plan.ts";
import { accessAt, indexRules } from "./policy/policy.ts";
import { grantsFor, isUnconfined, type SandboxRequest, workspaceAccessFor } from "./policy/request.ts";

/** A hook's reach, which is the same under every backend. `backend` is set only for one that needs none. */
export type SandboxPreview = Partial<PlannedSandbox>;

export function previewSandbox(request: SandboxRequest): SandboxPreview {
  const { handler, scope } = request;
  if (runsInProcess(handler, scope)) return { backend: "in-process" };
  if (isUnconfined(request)) return { backend: "off" };
  const { network, read, write, env } = grantsFor(request);
  return { workspace: workspaceAccessFor(request), network, read, write, env };
}

/**
 * Plans a hook's confinement as a run would, and stops short of starting it.
 * @throws HookcageError when it could not be started.
 */
export async function planSandbox(request: SandboxRequest): Promise<PlannedSandbox> {
  const preview = previewSandbox(request);
  if (preview.backend) return { backend: preview.backend };
  const [backend] = backendsFor(request);
  if (!backend) throw new HookcageError(`there is no sandbox for it on this machine. ${INSTALL_ADVICE}`);

  const policy = await planPolicy(request, gitView(request));
  const { abi, gaps } = backend;
  const rules = indexRules(policy.rules);
  const kept = policy.rules.filter(
    ({ path, kind, access }) => kind !== "absent" && access !== "write" && accessAt(rules, dirname(path)) === "write",
  );
  return { backend: backend.name, abi, ...preview, gaps, protected: kept.map(({ path }) => path) };
}
