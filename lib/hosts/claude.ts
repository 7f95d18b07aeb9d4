import { guardsToolCall, rulesFor } from "../event/events.ts";
import { requireEvent } from "../event/parse.ts";
import type { Resolution } from "../verdict/verdict.ts";
import type { Host } from "./host.ts";

/** Older hook files know the subagent tool as Task. */
const FORMER_NAMES = new Map([
  ["Agent", ["Task"]],
  ["Task", ["Agent"]],
]);

/** Stop is left out: context there forces another turn. */
const TAKES_CONTEXT = new Set([
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "SessionStart",
  "Setup",
  "SubagentStart",
]);

export const claude: Host = {
  name: "claude",
  projectFolder: (environment) => environment.CLAUDE_PROJECT_DIR || undefined,
  eventName: (native) => native,

  normalise(payload, registeredEvent) {
    const event = requireEvent(payload.hook_event_name ? payload : { ...payload, hook_event_name: registeredEvent });
    const toolNames = event.tool_name ? [event.tool_name, ...(FORMER_NAMES.get(event.tool_name) ?? [])] : [];
    return { event, views: [{ event, toolNames }] };
  },

  abilities: (event) => {
    const prompts = event === "PreToolUse" || event === "PermissionRequest";
    const { block } = rulesFor(event);
    return {
      block,
      ask: prompts ? "prompt" : block === "prevent" ? "block" : "ignore",
      approve: prompts,
      endTurn: true,
    };
  },

  answer(resolution, event) {
    const { decision, reason, feedback, endTurn, notices, context } = resolution;
    const specific = {
      ...permissionFields(resolution, event),
      ...(context && TAKES_CONTEXT.has(event) ? { additionalContext: context } : {}),
    };
    const objection = decision === "block" ? reason : feedback;
    const output = {
      ...(objection && event !== "PermissionRequest" ? { decision: "block", reason: objection } : {}),
      ...(endTurn ? { continue: false, stopReason: reason } : {}),
      ...(Object.keys(specific).length > 0 ? { hookSpecificOutput: { hookEventName: event, ...specific } } : {}),
      ...(notices.length > 0 ? { systemMessage: notices.map((notice) => `hookcage: ${notice}`).join("\n") } : {}),
    };
    const stdout = Object.keys(output).length > 0 ? `${JSON.stringify(output)}\n` : "";
    return { exitCode: 0, stdout, stderr: "" };
  },
};

function permissionFields({ decision, reason, updatedInput }: Resolution, event: string): object {
  if (!guardsToolCall(event)) return {};
  if (event === "PermissionRequest") {
    // Saying nothing lets the host's own prompt appear, which is what asking means here.
    if (decision === "block") return { decision: { behavior: "deny", message: reason } };
    return decision === "allow" ? { decision: { behavior: "allow", updatedInput } } : {};
  }
  const rewrite = updatedInput ? { updatedInput } : {};
  if (decision === "continue") return rewrite;
  return { permissionDecision: decision === "block" ? "deny" : decision, permissionDecisionReason: reason, ...rewrite };
}
