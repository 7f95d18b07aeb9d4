import type { EventContext } from "../config/context.ts";
import type { Problem } from "../config/hook-file.ts";
import type { Mismatch } from "../config/hook-match.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { Scope } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import type { Action } from "../event/action.ts";
import type { EventView } from "../event/event.ts";
import type { Call } from "../hosts/protocol/host.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import type { Trust } from "../trust/assess.ts";

/** The approval under which a hook runs, with the bytes that were compared with it. */
export interface HookApproval {
  readonly digest: string;
  readonly code: ApprovedCode;
}

export interface PlannedHook {
  readonly hook: ResolvedHook;
  readonly action: Action;
  readonly approval?: HookApproval;
  /** Why the hook is skipped or holds the call. */
  readonly cause?: string;
  /** Set when the hook cannot be started, which counts as the hook's failure. */
  readonly failed?: true;
  readonly mismatch?: Mismatch;
  /** The views of the call that the hook matches. It runs once for each. */
  readonly views?: readonly EventView[];
  readonly code?: PluginCode;
}

/** A hook file, with the action that trust allows each of its hooks if the hook matches. */
export interface PlannedFile {
  readonly source: Source;
  readonly trust?: Trust;
  readonly hooks: readonly PlannedHook[];
  /** The faulty entries of the version that is in force. */
  readonly problems?: readonly Problem[];
  /** Set when the file's guards are unknown, or are required and not reviewed, so that every tool call is held. */
  readonly holdsAll?: string;
  /** What the user should hear about the file's state. */
  readonly notice?: string;
  /** Set while the user has paused the file's hooks, which also ends its holds. */
  readonly pausedUntil?: string;
}

/** A reason to hold a tool call that belongs to no single hook. The tripwire's has no scope. */
export interface Hold {
  readonly scope: Scope | null;
  readonly cause: string;
}

/** Which hooks run, are skipped or hold a call, and why. `run` and `test` carry it out, and `explain` shows it. */
export interface EventPlan {
  readonly call: Call;
  readonly context: EventContext;
  readonly files: readonly PlannedFile[];
  /** Every hook of every file, in the order that results combine. */
  readonly hooks: readonly PlannedHook[];
  readonly holds: readonly Hold[];
  /** Why no hook may run in this kind of session, if none may. */
  readonly barred?: string;
}
