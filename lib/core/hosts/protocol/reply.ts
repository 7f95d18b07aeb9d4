import { replacementText } from "../../event/tool-output.ts";
import type { Resolution } from "../../event/verdict.ts";
import type { Call, HostReply } from "./host.ts";

/** Past this many characters, Claude Code and Codex show the model only a short preview. */
const CONTEXT_LIMIT = 10_000;

/** What a resolution has to say, in the fields that every host's JSON is built from. */
export interface Words {
  /** The reason for a block, or the feedback on something that has already happened. */
  readonly objection: string | undefined;
  readonly additionalContext: string | undefined;
  readonly systemMessage: string | undefined;
}

export function wordsOf(resolution: Resolution): Words {
  const { decision, reason, feedback, context } = resolution;
  const notices = [...resolution.notices];
  if (context.length > CONTEXT_LIMIT) {
    notices.push(`The hooks gave ${context.length} characters of context; the model got the first ${CONTEXT_LIMIT}.`);
  }
  return {
    objection: (decision === "block" ? reason : feedback) || undefined,
    additionalContext: context.slice(0, CONTEXT_LIMIT).toWellFormed() || undefined,
    systemMessage: notices.map((notice) => `hookcage: ${notice}`).join("\n") || undefined,
  };
}

/** The replacement result, if any, then the objection. For hosts on which a block after a tool replaces its result. */
export function resultOr(
  objection: string | undefined,
  resolution: Resolution,
  call: Call | undefined,
): string | undefined {
  if (resolution.updatedToolOutput === undefined) return objection;
  const result = replacementText(resolution.updatedToolOutput, call?.event.tool_response);
  return [result.trim() === "" ? "(no output)" : result, objection].filter(Boolean).join("\n\n");
}

/** Appends the notices to the reason, for an answer that has room for only one text. */
export function withNotices(reason: string, systemMessage: string | undefined): string {
  return systemMessage ? `${reason}\n${systemMessage}` : reason;
}

export function blockFields(reason: string | undefined): object {
  return reason ? { decision: "block", reason } : {};
}

export function endTurnFields({ endTurn, reason }: Resolution): object {
  return endTurn ? { continue: false, stopReason: reason } : {};
}

export function specificFields(hookEventName: string, fields: object): object {
  return isEmpty(fields) ? {} : { hookSpecificOutput: { hookEventName, ...fields } };
}

/** The `permissionDecision` that Claude Code and Copilot take before a tool runs. */
export function permissionFields({ decision, reason }: Resolution): object {
  if (decision === "continue") return {};
  return { permissionDecision: decision === "block" ? "deny" : decision, permissionDecisionReason: reason };
}

/** Prints nothing for an empty answer: on some hosts, even `{}` or a line on standard error has a meaning. */
export function jsonAnswer(output: object): HostReply {
  return { exitCode: 0, stdout: isEmpty(output) ? "" : `${JSON.stringify(output)}\n`, stderr: "" };
}

function isEmpty(fields: object): boolean {
  return Object.values(fields).every((value) => value === undefined);
}
