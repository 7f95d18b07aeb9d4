import type { Ruleset } from "../../../base/system/restrict.ts";
import type { HookProcess } from "../../launch/hook-process.ts";
import type { LauncherSpec } from "../../launch/start-launcher.ts";
import type { Cage, LeftToKernel } from "./cage.ts";
import type { Abi } from "./landlock-abi.ts";
import type { PathRule, Policy } from "./policy.ts";

export interface Launch {
  readonly cage: Cage;
  readonly isPlugin: boolean;
  readonly launcher: Omit<LauncherSpec, "mounts">;
  readonly startLauncher: (spec: LauncherSpec) => HookProcess;
  /** Gives the rules that the kernel itself enforces for a policy. They never allow more than the policy does. */
  readonly kernelRules: (policy: Policy) => PathRule[];
}

export interface Started {
  /** The launcher, which waits for its instructions. */
  readonly child: HookProcess;
  readonly policy: Policy;
  readonly ruleset?: Ruleset;
  /** Whether a real path is newer than the kernel's rules, so that the kernel may refuse a granted read. */
  readonly lacksRule?: (real: string) => boolean;
  /** Unset if the supervisor is to see every call. */
  readonly leftToKernel?: LeftToKernel;
  /** Whether a hook run by root keeps CAP_DAC_OVERRIDE under this backend. */
  readonly overridesModes: boolean;
}

/** One way to have the kernel confine a hook. */
export interface Backend {
  readonly name: "landlock" | "bwrap";
  /** Set for Landlock. */
  readonly abi?: Abi;
  /** Whether the hook is in a mount namespace of its own. */
  readonly hasOwnMounts: boolean;
  start(launch: Launch): Started;
  /** After a failed start: whether the backend itself is at fault, so that the next backend should be tried. */
  isBroken(): boolean;
}
