import { withoutRootCapabilities } from "../../../base/system/capabilities.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { kernelAbiVersion } from "../../../base/system/restrict.ts";
import { ARCHITECTURE } from "../../../base/system/syscall.ts";
import type { Settings } from "../../config/settings.ts";
import { HookProcess, type ProcessSpec } from "../../launch/hook-process.ts";
import { INTERNAL } from "../../launch/internal.ts";
import { BACKEND_CHANNELS, type Backend } from "../policy/backend.ts";
import { confinedEnvironment } from "../policy/environment.ts";
import { isWritable } from "../policy/policy.ts";
import { grantsFor, type SandboxRequest, workspaceAccessFor } from "../policy/request.ts";
import { compileFilter } from "../seccomp/bpf.ts";
import { commonRefusals } from "../seccomp/common.ts";
import { type Abi, abiFor } from "./abi.ts";
import type { LaunchPlan } from "./launcher.ts";
import { planRuleset } from "./plan.ts";
import { landlockGaps, landlockRefusals, type MetadataAccess } from "./refusals.ts";

/** The ABI in use: the kernel's, unless the user has capped it. */
export function usableAbi({ landlockAbi = Number.POSITIVE_INFINITY }: Settings): Abi | undefined {
  return abiFor(Math.min(kernelAbiVersion(), landlockAbi));
}

function metadataAccessFor(request: SandboxRequest): MetadataAccess {
  if (isWritable(workspaceAccessFor(request))) return "any";
  return request.handler.type === "command" ? "touch" : "none";
}

export function landlockBackend(request: SandboxRequest, abi: Abi): Backend {
  const metadata = metadataAccessFor(request);
  const isPlugin = request.handler.type === "plugin";
  // The launcher starts unconfined, so it must not see granted variables: one of them could be LD_PRELOAD.
  const mayStay = isPlugin && abi.allThreads && grantsFor(request).env.length === 0;
  return {
    name: "landlock",
    abi: abi.version,
    gaps: landlockGaps(abi, metadata),
    async start({ argv, channels, policy: planPolicy }) {
      const launcher: ProcessSpec = {
        argv: [process.execPath, INTERNAL.confine],
        cwd: "/",
        environment: mayStay ? confinedEnvironment(request) : {},
        around: mayStay ? withoutRootCapabilities : undefined,
      };
      // It boots while we plan, and runs nothing until it has the plan.
      const child = new HookProcess(launcher, [...channels, ...BACKEND_CHANNELS]);
      try {
        const policy = await planPolicy();
        const { workspace: cwd, environment, network } = policy;
        const ruleset = planRuleset(policy, abi, child.pid, listEntries);
        const plan: LaunchPlan = { ruleset, cwd, argv, environment, isPlugin, mayStay };
        const refusals = [...commonRefusals(network), ...landlockRefusals(abi, metadata, child.pid)];
        child.send("plan", Buffer.from(JSON.stringify(plan)));
        child.send("filter", compileFilter(refusals, ARCHITECTURE));
        return { child, policy };
      } catch (error) {
        await child.finish(0);
        throw error;
      }
    },
    reachedHook: (status) => status === "confined",
    isBroken: () => true,
  };
}
