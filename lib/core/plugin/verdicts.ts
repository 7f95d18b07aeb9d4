import type { EVENTS, EventName } from "../event/events.ts";
import type { Replacement } from "./replace-output.ts";

type ToolInput = Readonly<Record<string, unknown>>;

export interface Block {
  readonly decision: "block";
  readonly reason: string;
  readonly continue?: false;
}

export interface Ask {
  readonly hookSpecificOutput: { readonly permissionDecision: "ask"; readonly permissionDecisionReason: string };
}

export interface Allow {
  readonly hookSpecificOutput: {
    readonly permissionDecision: "allow";
    readonly permissionDecisionReason?: string;
    readonly updatedInput?: ToolInput;
  };
}

export interface Rewrite {
  readonly hookSpecificOutput: { readonly updatedInput: ToolInput };
}

export interface Context {
  readonly hookSpecificOutput: { readonly additionalContext: string };
}

export interface Notice {
  readonly systemMessage: string;
}

type PermissionEvent = "PreToolUse" | "PermissionRequest";

type ContextEvent =
  | "PreToolUse"
  | "PostToolUse"
  | "PostToolUseFailure"
  | "PostToolBatch"
  | "UserPromptSubmit"
  | "UserPromptExpansion"
  | "SessionStart"
  | "Setup"
  | "SubagentStart"
  | "PostModelSwitch"
  | "PreCompact"
  | "Stop"
  | "SubagentStop";

/** What a hook may return at an event. For several events, the union of their verdicts. */
export type VerdictFor<Name extends EventName> = Name extends unknown
  ?
      | Notice
      | ((typeof EVENTS)[Name]["block"] extends "none" ? never : Block)
      | (Name extends PermissionEvent | "PreSkillShellCommand" ? Ask : never)
      | (Name extends PermissionEvent ? Allow : never)
      | (Name extends "PreToolUse" ? Rewrite : never)
      | (Name extends "PostToolUse" ? Replacement : never)
      | (Name extends ContextEvent ? Context : never)
  : never;

/**
 * Stops what the agent is about to do, and tells it why. After a tool has run the reason is feedback, and at Stop it
 * keeps the agent working. `endTurn` also ends the agent's turn.
 */
export function block(reason: string, { endTurn = false }: { readonly endTurn?: boolean } = {}): Block {
  return { decision: "block", reason, ...(endTurn ? { continue: false } : {}) };
}

/** Makes the person confirm a tool call. It is a block where the agent cannot be relied on to ask. */
export function ask(reason: string): Ask {
  return { hookSpecificOutput: { permissionDecision: "ask", permissionDecisionReason: reason } };
}

/** Gives the model up to 8 KiB of text. At Stop, that keeps Claude Code working for another turn. */
export function context(text: string): Context {
  return { hookSpecificOutput: { additionalContext: text } };
}

/** Tells the person something, and not the model. */
export function notice(text: string): Notice {
  return { systemMessage: text };
}

/**
 * Approves a tool call without a prompt, with `input` in place of its own if given. Another hook's block still wins.
 * Ignored unless the user or the organisation has given the handler `canApprove`.
 */
export function allow(reason?: string, { input }: { readonly input?: ToolInput } = {}): Allow {
  return { hookSpecificOutput: { permissionDecision: "allow", permissionDecisionReason: reason, updatedInput: input } };
}

/**
 * Replaces a tool's whole input, and leaves its approval to the agent's usual rules.
 * Ignored unless the user or the organisation has given the handler `canApprove`.
 */
export function rewrite(input: ToolInput): Rewrite {
  return { hookSpecificOutput: { updatedInput: input } };
}
