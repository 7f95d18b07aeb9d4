import type { SandboxRecord } from "../audit/record.ts";
import type { BackendName } from "../config/settings.ts";
import type { ProcessSpec } from "../run/hook-process.ts";
import type { Policy } from "./policy/policy.ts";

/** What a backend enforces for one run, and the bytes that tell its process so. */
export interface Confinement extends Pick<SandboxRecord, "abi" | "gaps"> {
  readonly plan: Uint8Array;
  readonly filter: Uint8Array;
  /** Undoes what the backend could not prevent, once the hook has ended. Gives notices. */
  readonly restore?: () => string[];
}

/**
 * One way to enforce a policy. Its process is started first and waits for its confinement, so that it boots while
 * the policy is being worked out.
 */
export interface Backend {
  readonly name: Exclude<BackendName, "off">;
  /** The process that will run `argv` once it is confined. */
  process(argv: readonly string[]): ProcessSpec;
  confine(policy: Policy, argv: readonly string[], pid: number): Confinement;
  /** Whether its status channel shows that the hook was reached, in a form that the hook cannot forge. */
  reachedHook(status: string, killed: boolean): boolean;
  /** After a failed start: whether the backend is at fault, so that another may take its place. */
  isBroken(): boolean;
}
