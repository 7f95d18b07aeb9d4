import type { PlannedSandbox } from "../core/audit/record.ts";
import type { HookEntry } from "../core/config/handler.ts";
import type { Scope } from "../core/config/scopes.ts";
import type { Action } from "../core/event/action.ts";
import type { SourceState } from "./review.ts";

export interface ExplainedHook extends HookEntry {
  readonly scope: Scope;
  /** The hook file that defines the hook. */
  readonly path: string;
  readonly label: string;
  /** The state of the hook file. */
  readonly trust: SourceState;
  /** Whether the hook matches the event. An unapproved pattern or `if` rule is not evaluated, and counts as a match. */
  readonly matched: boolean;
  /** The test that the hook failed, if it does not match. */
  readonly mismatch: "event" | "host" | "matcher" | "if" | null;
  readonly action: Action;
  /** The reason for `action`, in words. */
  readonly reason: string;
  /** `null` unless the hook would run. */
  readonly sandbox: PlannedSandbox | null;
}

export interface ExplainedSource {
  readonly scope: Scope;
  readonly path: string;
  readonly state: SourceState;
  /** A problem with the file as a whole. */
  readonly notice: string | null;
  /** For the organisation's file, its settings other than hooks. */
  readonly decisions?: readonly string[];
  /** Entries that are malformed. Those marked `skipped` never run. */
  readonly problems: readonly {
    readonly line: number;
    readonly column: number;
    readonly message: string;
    readonly skipped: boolean;
  }[];
}

/** What `run` would do with one event. Its texts come from hook files: make them safe before display. */
export interface Explanation {
  readonly workspace: string;
  /** The worktrees that the event is about. Hooks get the same access to them as to the workspace. */
  readonly worktrees: readonly string[];
  readonly host: string | null;
  readonly event: string;
  /** The values that matchers are tested against. `null` for an event that ignores matchers. */
  readonly subjects: readonly string[] | null;
  readonly sources: readonly ExplainedSource[];
  /** Every hook of every file, in the order that results combine. */
  readonly hooks: readonly ExplainedHook[];
  /** Why the tool call would be held whatever its hooks say. */
  readonly holds: readonly string[];
  readonly notices: readonly string[];
}
