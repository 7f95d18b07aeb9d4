import type { Environment } from "../base/system/environment.ts";
import type { AuditRecord, NotRunRecord, RunRecord, TrustRecord } from "../core/audit/record.ts";
import type { SessionOptions } from "../core/event/session-kind.ts";
import type { Resolution } from "../core/event/verdict.ts";
import type { ListedSource, Review } from "./review.ts";

export interface HookcageOptions extends SessionOptions {
  /** Where the agent was started. The workspace is the project around it. Default: the current folder. */
  readonly cwd?: string;
  /** The agent whose events and rules apply, as for `hookcage run --host`. Default: Claude Code's events. */
  readonly host?: string;
  /** An absolute path outside the workspace. Default: this package's own, which is built on first use. */
  readonly executable?: string;
  /** hookcage's environment, of which hooks get only what they are granted. Default: this process's. */
  readonly environment?: Environment;
  /** Called with each audit record of a call, before the call settles. Async hooks' records go only to the log. */
  readonly onRecord?: (record: AuditRecord) => void;
}

export interface DispatchOptions {
  /** Aborting ends and records the running hooks. The dispatch then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface WithNotices {
  /** For the user. */
  readonly notices: readonly string[];
}

export interface Listing extends WithNotices {
  readonly workspace: string;
  readonly sources: readonly ListedSource[];
  /** When this user's pause ends. Set only during a pause. */
  readonly pausedUntil?: string;
}

export interface Reviews extends WithNotices {
  readonly workspace: string;
  /** Empty when the repository has no hooks. */
  readonly reviews: readonly Review[];
}

export interface Approval extends WithNotices {
  readonly record: TrustRecord;
}

export interface Revocation extends Approval {
  /** How many approvals were dropped. */
  readonly count: number;
}

/** The answer of `hookcage run --json`. */
export interface DispatchResult extends Resolution {
  readonly runs: readonly RunRecord[];
  readonly notRun: readonly NotRunRecord[];
}
