import type { BlockEffect } from "./events.ts";

export type Decision = "continue" | "block" | "ask" | "allow";

/** What an answer can achieve at one event on one host. */
export interface Abilities {
  readonly block: BlockEffect;
  /** What becomes of a hook's `ask`. A hold blocks unless this is `prompt`. */
  readonly ask: "prompt" | "block" | "ignore";
  /** Whether a `canApprove` hook's approval and rewrite can be honoured. */
  readonly approve: boolean;
  readonly endTurn: boolean;
  /** The other fields of a hook's JSON that reach the agent, such as `additionalContext`. */
  readonly carries: readonly string[];
}

/** What one hook, or one hold, has to say. */
export interface Verdict {
  readonly decision: Decision;
  readonly reason?: string;
  readonly endTurn?: boolean;
  readonly context?: string;
  readonly notices?: readonly string[];
  /** Set when the hook blocked after the sandbox had refused it something. */
  readonly followsRefusal?: boolean;
  /** Tells how the hook failed, if it did. */
  readonly failure?: string;
  /** Replaces the tool's input. */
  readonly updatedInput?: Readonly<Record<string, unknown>>;
  /** Replaces what the model is told of the tool's result. */
  readonly updatedToolOutput?: unknown;
  /** Fields that grant nothing, and go to the agent as they are. */
  readonly fields?: Readonly<Record<string, unknown>>;
}

export interface RunVerdict extends Verdict {
  readonly outcome: RunOutcome;
  /** The hook's `systemMessage`, which is also in `notices`. */
  readonly message?: string;
  readonly ignored: readonly string[];
}

/** All verdicts on one event, combined and fitted to what the host can do. */
export interface Resolution {
  readonly decision: Decision;
  /** Never empty for a block or an ask. */
  readonly reason: string;
  readonly endTurn: boolean;
  /** For the model: why hooks objected to something that had already happened. */
  readonly feedback: string;
  readonly context: string;
  /** For the user. */
  readonly notices: readonly string[];
  readonly updatedInput?: Readonly<Record<string, unknown>>;
  /** What the model is to be told in place of the tool's result. */
  readonly updatedToolOutput?: unknown;
  /** Fields such as `sessionTitle`, which hooks gave and which grant nothing. */
  readonly fields?: Readonly<Record<string, unknown>>;
}

export const NO_OPINION: Resolution = {
  decision: "continue",
  reason: "",
  endTurn: false,
  feedback: "",
  context: "",
  notices: [],
};

export type RunOutcome = "continue" | "block" | "ask" | "allow" | "error" | "timeout";
