import type { BackendName } from "../../config/settings.ts";
import type { LauncherSpec } from "../../launch/start-launcher.ts";
import type { Abi } from "./landlock-abi.ts";
import type { PathRule, Policy } from "./policy.ts";
import type { SandboxRequest } from "./request.ts";

export interface Launch {
  readonly request: SandboxRequest;
  readonly isSupervised: boolean;
  readonly launcher: Pick<LauncherSpec, "argv" | "environment" | "dropsCapabilities">;
  readonly policy: Policy;
  /** The rules that the kernel itself is to enforce for a policy. They never give more than the policy does. */
  readonly kernelRules: (policy: Policy) => PathRule[];
}

export interface Prepared {
  /** With what the backend adds, such as a private /tmp. */
  readonly policy: Policy;
  readonly launcher: Omit<LauncherSpec, "channels">;
}

/** One way to have the kernel confine a hook. */
export interface Backend {
  readonly name: Exclude<BackendName, "off">;
  /** Set for Landlock. */
  readonly abi?: Abi;
  /** Says how to start the launcher, and starts nothing. */
  prepare(launch: Launch): Prepared;
  /** After a failed start: whether the backend is at fault, so that another may take its place. */
  isBroken(): boolean;
}
