import type { SandboxRecord } from "../../audit/record.ts";
import type { BackendName } from "../../config/settings.ts";
import type { Channel, HookProcess } from "../../launch/hook-process.ts";
import type { Policy } from "./policy.ts";

export interface Launch {
  readonly argv: readonly string[];
  /** The hook's own channels. The backend adds its three. */
  readonly channels: readonly Channel[];
  /** Works out the policy. A backend that is slow to boot can start its process first. */
  readonly policy: () => Promise<Policy>;
}

export interface Started {
  readonly child: HookProcess;
  readonly policy: Policy;
  /** Undoes what the backend could not prevent, once the hook has ended. Gives notices. */
  readonly restore?: () => string[];
}

/** One way to enforce a policy. */
export interface Backend extends Pick<SandboxRecord, "abi" | "gaps"> {
  readonly name: Exclude<BackendName, "off">;
  start(launch: Launch): Promise<Started>;
  /** Whether its status channel shows that the hook was reached, in a form that the hook cannot forge. */
  reachedHook(status: string, killed: boolean): boolean;
  /** After a failed start: whether the backend is at fault, so that another may take its place. */
  isBroken(): boolean;
}

export const BACKEND_CHANNELS: readonly Channel[] = ["status", "plan", "filter"];
