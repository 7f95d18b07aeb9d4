import type { PlannedSandbox } from "../core/audit/record.ts";
import type { HookEntry } from "../core/config/handler.ts";
import type { Scope } from "../core/config/scopes.ts";
import type { Action } from "../core/event/action.ts";
import type { SourceState } from "./review.ts";

export interface ExplainedHook extends HookEntry {
  readonly scope: Scope;
  /** The hook file it came from. */
  readonly path: string;
  readonly label: string;
  /** The state of that file. */
  readonly trust: SourceState;
  /** Whether it is for this event. An unapproved pattern or `if` rule is not evaluated, and counts as matching. */
  readonly matched: boolean;
  /** The test that it failed. */
  readonly mismatch: "event" | "host" | "matcher" | "if" | null;
  readonly action: Action;
  /** Why, in words. */
  readonly reason: string;
  /** `null` unless it would run. */
  readonly sandbox: PlannedSandbox | null;
}

export interface ExplainedSource {
  readonly scope: Scope;
  readonly path: string;
  readonly state: SourceState;
  /** What is the matter with the file as a whole. */
  readonly notice: string | null;
  /** For the organisation's file, what it decides besides its hooks. */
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
  /** Those that the event is about, which hooks reach as they reach the workspace. */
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
