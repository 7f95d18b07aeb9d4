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
}

/** What one hook, or one hold, has to say. */
export interface Verdict {
  readonly decision: Decision;
  readonly reason?: string;
  readonly endTurn?: boolean;
  readonly context?: string;
  readonly notices?: readonly string[];
  /** Set on a block by a hook that the sandbox had refused something. */
  readonly followsRefusal?: boolean;
  /** Replaces the tool's input. */
  readonly updatedInput?: Readonly<Record<string, unknown>>;
}

export interface RunVerdict extends Verdict {
  readonly outcome: RunOutcome;
  /** The notice that tells how the hook failed, if it did. */
  readonly failure?: string;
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
