import { listEntries } from "../../../base/system/list-entries.ts";
import { kernelAbiVersion } from "../../../base/system/restrict.ts";
import type { Settings } from "../../config/settings.ts";
import type { Backend } from "../policy/backend.ts";
import type { Abi } from "../policy/landlock-abi.ts";
import { abiFor } from "../policy/landlock-abi.ts";
import { planRuleset } from "./plan.ts";

/** The ABI in use: the kernel's, unless the user has capped it. */
export function usableAbi({ landlockAbi = Number.POSITIVE_INFINITY }: Settings): Abi | undefined {
  return abiFor(Math.min(kernelAbiVersion(), landlockAbi));
}

export function landlockBackend(abi: Abi): Backend {
  return {
    name: "landlock",
    abi,

    prepare({ launcher, policy, kernelRules }) {
      const ruleset = planRuleset({ ...policy, rules: kernelRules(policy) }, abi, listEntries);
      return { policy, launcher: { ...launcher, ruleset } };
    },

    isBroken: () => true,
  };
}
