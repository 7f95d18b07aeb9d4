import { kernelAbiVersion } from "../../../base/system/restrict.ts";
import type { Settings } from "../../config/settings.ts";
import type { Backend } from "../policy/backend.ts";
import type { Abi } from "../policy/landlock-abi.ts";
import { abiFor } from "../policy/landlock-abi.ts";
import { rulesetFor } from "./ruleset.ts";
import { SplitFolders } from "./split-folders.ts";

/** The ABI in use: the kernel's, unless the user has capped it. */
export function usableAbi({ landlockAbi = Number.POSITIVE_INFINITY }: Settings): Abi | undefined {
  return abiFor(Math.min(kernelAbiVersion(), landlockAbi));
}

export function landlockBackend(abi: Abi): Backend {
  return {
    name: "landlock",
    hasOwnMounts: false,
    abi,

    async start(launch) {
      // It boots while we plan, and runs nothing until it has its instructions.
      const child = launch.startLauncher(launch.launcher);
      try {
        const policy = await launch.policy();
        const { list, lacksRule } = new SplitFolders();
        const ruleset = rulesetFor({ ...policy, rules: launch.kernelRules(policy) }, abi, child.pid, list);
        return { child, policy, ruleset, lacksRule, overridesModes: launch.overridesModes };
      } catch (error) {
        await child.discard();
        throw error;
      }
    },

    isBroken: () => true,
  };
}
