import type { Scope } from "../config/scopes.ts";
import type { RunOutcome } from "../event/verdict.ts";

const AUDIT_FORMAT_VERSION = 1;

/** The confinement that was really in force for one run. */
export interface SandboxRecord {
  /** `in-process` is a built-in plugin that only decides; `none` means that nothing was started. */
  readonly backend: "landlock" | "bwrap" | "off" | "in-process" | "none";
  /** The Landlock ABI that was used. */
  readonly abi?: number;
  readonly workspace?: "none" | "read" | "write" | "full";
  /** True only if the whole network was open. */
  readonly network?: boolean;
  /** The hosts that were open, if the grant listed hosts. */
  readonly hosts?: readonly string[];
  readonly git?: "write";
  /** The grants beyond the defaults. Variables are recorded by name only. */
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  readonly env?: readonly string[];
  readonly sockets?: readonly string[];
  readonly helpers?: true;
  /** What the backend could not enforce. Always written empty, but older records may have entries. */
  readonly gaps?: readonly string[];
  /** False where no supervisor could run, so that the hook got less than its policy allows. */
  readonly supervised?: boolean;
  /** False where reads were left to the kernel, so that a refused read may not have been counted. */
  readonly watched?: false;
}

interface Stamp {
  readonly v: typeof AUDIT_FORMAT_VERSION;
  /** ISO 8601, in UTC. */
  readonly time: string;
  readonly workspace: string;
  /** `user` and `machine` are added at logging time, if the organisation also sends records to the system log. */
  readonly user?: string;
  readonly machine?: string;
}

export interface EventStamp extends Stamp {
  readonly session_id: string | null;
  readonly host: string | null;
  readonly event: string;
  readonly tool_name: string | null;
  readonly tool_use_id: string | null;
}

export interface RunRecord extends EventStamp {
  readonly type: "hook.run";
  readonly source: Scope;
  readonly hook: string;
  readonly trust_digest: string | null;
  readonly sandbox: SandboxRecord;
  readonly outcome: RunOutcome;
  readonly exit_code: number | null;
  readonly signal: string | null;
  readonly duration_ms: number;
  readonly stdout_sha256: string;
  readonly stderr_sha256: string;
  readonly stdout_bytes: number;
  readonly stderr_bytes: number;
  /** The parts of the hook's answer that had no effect. */
  readonly ignored: readonly string[];
  readonly async: boolean;
  /** How many reads, writes, connections and other calls were refused, if any. Paths could hold users' text. */
  readonly refused?: {
    readonly read: number;
    readonly write: number;
    readonly network: number;
    readonly calls?: number;
  };
}

/**
 * Hooks that did not run (`hook.skip`), a tool call held because a guard could not (`hook.hold`), or one of the user's
 * hooks that the agent ran itself (`hook.native`).
 */
export interface NotRunRecord extends EventStamp {
  readonly type: "hook.skip" | "hook.hold" | "hook.native";
  readonly source: Scope | null;
  readonly hook: string | null;
  readonly outcome: "skipped" | "held" | "native";
  readonly cause: string;
}

/** A tool call that the agent reported as done, although hookcage had blocked it. */
export interface BypassRecord extends EventStamp {
  readonly type: "hook.bypass";
  readonly source: null;
  readonly hook: null;
  readonly outcome: "bypassed";
  readonly cause: string;
}

export interface TrustRecord extends Stamp {
  readonly type: "trust.approve" | "trust.revoke" | "trust.decline";
  readonly outcome: "approved" | "revoked" | "declined";
  /** Set when the digest was on the organisation's list, and no person was asked. */
  readonly by?: "organisation";
  readonly repository: string;
  readonly trust_digest: string | null;
}

/** A person's own `disable`, `enable`, `pause` or `resume`. */
export interface SwitchRecord extends Stamp {
  readonly type: "switch";
  readonly outcome: "disabled" | "enabled" | "paused" | "resumed";
  readonly source: Scope | null;
  readonly hook: string | null;
  /** When a pause ends. */
  readonly until?: string;
}

/** One line of the audit log. No record holds a prompt, a tool's input or a hook's output. */
export type AuditRecord = RunRecord | NotRunRecord | BypassRecord | TrustRecord | SwitchRecord;

export function stamp(workspace: string): Stamp {
  return { v: AUDIT_FORMAT_VERSION, time: new Date().toISOString(), workspace };
}

/** The confinement a hook would get. `backend` is the first that would be tried. */
export interface PlannedSandbox extends SandboxRecord {
  /** The existing paths that stay unchanged although the folder around them is writable. */
  readonly protected?: readonly string[];
}
