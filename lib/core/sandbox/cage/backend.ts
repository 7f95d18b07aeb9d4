import type { Ruleset } from "../../../base/system/restrict.ts";
import type { HookProcess } from "../../launch/hook-process.ts";
import type { LauncherSpec } from "../../launch/start-launcher.ts";
import type { Cage } from "./cage.ts";
import type { Abi } from "./landlock-abi.ts";
import type { PathRule, Policy } from "./policy.ts";

export interface Launch {
  readonly cage: Cage;
  readonly isPlugin: boolean;
  readonly launcher: Omit<LauncherSpec, "mounts">;
  readonly startLauncher: (spec: LauncherSpec) => HookProcess;
  /** The rules that the kernel itself is to enforce for a policy. They never give more than the policy does. */
  readonly kernelRules: (policy: Policy) => PathRule[];
}

export interface Started {
  /** The launcher, which waits for its instructions. */
  readonly child: HookProcess;
  readonly policy: Policy;
  readonly ruleset?: Ruleset;
  /** Whether the kernel may not let the hook read a real path, only because that is newer than its rules. */
  readonly lacksRule?: (real: string) => boolean;
  /** Whether root could keep that right. */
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
  /** After a failed start: whether the backend is at fault, so that another may take its place. */
  isBroken(): boolean;
}
