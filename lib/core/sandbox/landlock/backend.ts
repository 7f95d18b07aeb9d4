import { kernelAbiVersion } from "../../../base/system/restrict.ts";
import type { Backend } from "../cage/backend.ts";
import type { BackendChoice } from "../cage/cage.ts";
import type { Abi } from "../cage/landlock-abi.ts";
import { abiFor } from "../cage/landlock-abi.ts";
import { isScratch } from "../cage/policy.ts";
import { withPrivateTmp } from "../cage/private-tmp.ts";
import { rulesetFor } from "./ruleset.ts";
import { SplitFolders } from "./split-folders.ts";

/** The ABI in use: the kernel's, unless the user has capped it. */
export function usableAbi({
  landlockAbi = Number.POSITIVE_INFINITY,
}: Pick<BackendChoice, "landlockAbi">): Abi | undefined {
  return abiFor(Math.min(kernelAbiVersion(), landlockAbi));
}

export function landlockBackend(abi: Abi): Backend {
  return {
    name: "landlock",
    hasOwnMounts: false,
    abi,

    start({ cage, isPlugin, launcher, startLauncher, kernelRules }) {
      // Landlock has no mounts, so only a supervisor can provide /tmp, and no mount points in it need keeping.
      const policy = cage.isSupervised ? withPrivateTmp(cage, () => false) : cage.policy;
      const rules = kernelRules(policy).filter(({ path, kind }) => kind !== "absent" || !isScratch(path, policy));
      const child = startLauncher(launcher);
      const { list, lacksRule } = new SplitFolders();
      try {
        const ruleset = rulesetFor({ ...policy, rules }, abi, child.pid, list);
        // Opens stay with the supervisor, since no rule can give each new process its own part of /proc.
        const leftToKernel = cage.mayGoUnwatched && !isPlugin ? "looks" : undefined;
        return { child, policy, ruleset, lacksRule, leftToKernel, overridesModes: cage.overridesModes };
      } catch (error) {
        void child.discard();
        throw error;
      }
    },

    isBroken: () => true,
  };
}
