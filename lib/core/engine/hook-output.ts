import { isRecord } from "../../base/json.ts";
import { CARRIED_FIELDS } from "../event/carried-fields.ts";
import { parseObject } from "../event/exact-json.ts";

type Fields = Readonly<Record<string, unknown>>;

/** What a hook's JSON output asks for, in any of Claude Code's spellings. */
export interface HookOutput {
  readonly block: boolean;
  readonly ask: boolean;
  readonly endTurn: boolean;
  readonly reason: string | undefined;
  readonly context: string | undefined;
  readonly message: string | undefined;
  readonly allow: boolean;
  readonly updatedInput: Fields | undefined;
  readonly updatedToolOutput: unknown;
  readonly updatedMCPToolOutput: unknown;
  /** The `CARRIED_FIELDS` that the hook gave. */
  readonly fields: Fields;
  /** The fields and decisions that the hook gave and hookcage never passes on. */
  readonly unsupported: readonly string[];
  /** A decision that is none of the known ones, such as a misspelt "deny". */
  readonly unknownDecision: string | undefined;
}

/** The first three would speak for the user. The rest are specific to one agent, and not part of the hook format. */
export const UNSUPPORTED_FIELDS = [
  ...["updatedPermissions", "classifierContext", "initialUserMessage"],
  ...["tailToolCallRequest", "clearContext", "modifiedArgs", "modifiedResult"],
];
const BLOCKS = ["block", "deny", "decline", "cancel"];
const APPROVALS = ["allow", "approve"];
const UNSUPPORTED_DECISIONS = ["defer", "accept"];
const DECISIONS = [...BLOCKS, ...APPROVALS, ...UNSUPPORTED_DECISIONS, "ask", "continue"];

/** Reads field by field instead of validating the whole, so that one invalid field cannot cancel a block. */
export function readHookOutput(output: Fields): HookOutput {
  const specific = isRecord(output.hookSpecificOutput) ? output.hookSpecificOutput : {};
  const permission = isRecord(specific.decision) ? specific.decision : {};
  const levels = [specific, permission, output];
  const decisions = [
    specific.permissionDecision,
    specific.action,
    permission.behavior,
    output.decision,
    output.permissionDecision,
  ].flatMap((value) => (typeof value === "string" && value !== "" ? [value.toLowerCase()] : []));
  const field = (name: string): unknown => specific[name] ?? permission[name] ?? output[name] ?? undefined;
  const endTurn = output.continue === false || permission.interrupt === true;

  return {
    block: endTurn || decisions.some((decision) => BLOCKS.includes(decision)),
    // A deferred call must not run unreviewed, and asking is the closest thing that every host has.
    ask: decisions.includes("ask") || decisions.includes("defer"),
    endTurn,
    reason: firstText(
      specific.permissionDecisionReason,
      permission.message,
      output.reason,
      output.permissionDecisionReason,
      output.stopReason,
    ),
    context: firstText(specific.additionalContext, output.additionalContext),
    message: firstText(output.systemMessage),
    allow: decisions.some((decision) => APPROVALS.includes(decision)),
    updatedInput: levels.map((level) => level.updatedInput).find(isRecord),
    updatedToolOutput: field("updatedToolOutput"),
    updatedMCPToolOutput: field("updatedMCPToolOutput"),
    fields: Object.fromEntries(
      Object.keys(CARRIED_FIELDS).flatMap((name) => (field(name) === undefined ? [] : [[name, field(name)]])),
    ),
    unsupported: [
      ...decisions.filter((decision) => UNSUPPORTED_DECISIONS.includes(decision)),
      ...UNSUPPORTED_FIELDS.filter(field),
      ...(specific.tool_input ? ["tool_input"] : []),
    ],
    unknownDecision: decisions.find((decision) => !DECISIONS.includes(decision)),
  };
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value.trim() !== "");
}

/**
 * Finds a block or an ask in output that is not a single JSON object, such as JSON among lines of logging. Hosts let
 * such a call run, which is never what the hook's author meant.
 */
export function findBuriedObjection(stdout: string): HookOutput | undefined {
  if (!stdout.includes("{")) return undefined;
  // An object is on one line, or ends at the first brace in the first column.
  const objects = stdout.match(/^\{.*\}\s*?$|^\{\s*?$(?:\r?\n[ \t].*)*\r?\n\}/gm) ?? [];
  const outputs = objects.map((text) => readHookOutput(parseObject(text) ?? {}));
  const objection = outputs.find(({ block }) => block) ?? outputs.find(({ ask }) => ask);
  return objection && { ...objection, allow: false, updatedInput: undefined };
}
