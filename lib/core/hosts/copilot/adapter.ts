import { resolve } from "node:path";
import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { patchCall } from "../protocol/patch-call.ts";
import {
  blockFields,
  jsonAnswer,
  permissionFields,
  resultOr,
  specificFields,
  withNotices,
  wordsOf,
} from "../protocol/reply.ts";
import { callOfEach, eventFrom, nativeInput, renamed, type Tool } from "../protocol/translate.ts";

/** Copilot uses Claude Code's field names or these camel-case ones, depending on how the registration spells events. */
const CAMEL_CASE_FIELDS = Object.entries({
  hookName: "hook_event_name",
  sessionId: "session_id",
  transcriptPath: "transcript_path",
  toolName: "tool_name",
  toolArgs: "tool_input",
  toolInput: "tool_input",
  toolResult: "tool_result",
});
const RENAMED_EVENTS = { userPromptSubmitted: "UserPromptSubmit", agentStop: "Stop" };

const TOOLS: readonly Tool[] = [
  { name: "Bash", aliases: ["bash"] },
  { name: "Write", aliases: ["create"], fields: { path: "file_path", file_text: "content" } },
  { name: "Edit", aliases: ["edit"], fields: { path: "file_path", old_str: "old_string", new_str: "new_string" } },
  { name: "Read", aliases: ["view"], fields: { path: "file_path" } },
  { name: "Grep", aliases: ["grep", "rg"], fields: { paths: "path" } },
  { name: "Glob", aliases: ["glob"], fields: { paths: "path" } },
  { name: "WebFetch", aliases: ["web_fetch"] },
  { name: "WebSearch", aliases: ["web_search"] },
  { name: "Skill", aliases: ["skill"] },
  { name: "Agent", aliases: ["task", "Task"], fields: { agent_type: "subagent_type" } },
];

const OBEYS: Obeys = {
  block: ["PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop", "SubagentStop"],
  ask: ["PreToolUse"],
  approve: ["PreToolUse"],
  context: ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart"],
  replaces: "all",
};

export const copilot: Host = {
  name: "copilot",
  projectVariable: "COPILOT_PROJECT_DIR",
  projectFolder: (environment) => environment.COPILOT_PROJECT_DIR || undefined,
  runsHooksOf: ["claude"],
  // A timestamp alone is not enough, since Claude Code might add that field too.
  isCalling: (payload, environment) => "timestamp" in payload && environment.COPILOT_CLI === "1",
  eventName: (native) => entryOf(RENAMED_EVENTS, native) ?? native.replace(/^[a-z]/, (first) => first.toUpperCase()),
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const fields = renamed(payload, CAMEL_CASE_FIELDS);
    const { tool_result: result, source } = fields;
    const native = fields.hook_event_name || registeredEvent;
    const tool = toolNamed(fields.tool_name);
    const output = isRecord(result) ? (result.text_result_for_llm ?? result.textResultForLlm) : undefined;
    const streams = tool?.name === "Bash" ? { stdout: output, stderr: "" } : {};
    const event = eventFrom("copilot", payload, {
      ...transcriptField(fields.session_id),
      ...fields,
      hook_event_name: typeof native === "string" ? copilot.eventName(native) : native,
      ...(isRecord(result) ? { tool_response: { ...result, ...streams } } : {}),
      ...(source === "new" ? { source: "startup" } : {}),
    });
    // With OpenAI's models, an Edit is a patch of any number of files, given as plain text.
    const isPatch = event.tool_name === "apply_patch" || (tool?.name === "Edit" && !isRecord(event.tool_input));
    if (isPatch) return patchCall(event, event.tool_input, { trimsNames: true });
    const paths = tool?.fields?.paths && isRecord(event.tool_input) ? event.tool_input.paths : undefined;
    return callOfEach(event, tool, "paths", Array.isArray(paths) ? paths : []);
  },

  answer(resolution, event, call) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    const tool = toolNamed(call?.event.tool_name);
    const updatedInput = resolution.updatedInput && nativeInput(resolution.updatedInput, tool);
    // Copilot ignores systemMessage, so put notices in a refusal's reason, or in a progress line before the answer.
    const refuses = resolution.decision === "block" || resolution.decision === "ask";
    const reason = refuses ? withNotices(resolution.reason, systemMessage) : resolution.reason;
    const progress = !refuses && systemMessage ? jsonAnswer({ type: "progress", message: systemMessage }).stdout : "";
    const permission = { ...permissionFields({ ...resolution, reason }), updatedInput };
    const result = resultOr(objection, resolution, call);
    const answer = jsonAnswer({
      ...blockFields(objection && (refuses ? reason : result)),
      modifiedResult: objection || !result ? undefined : { resultType: "success", textResultForLlm: result },
      ...(event === "PreToolUse" ? specificFields(event, permission) : {}),
      ...(event === "PermissionRequest" && refuses ? { behavior: "deny", message: reason } : {}),
      additionalContext,
    });
    return { ...answer, stdout: progress + answer.stdout };
  },
};

function toolNamed(name: unknown): Tool | undefined {
  return TOOLS.find((tool) => tool.name === name || tool.aliases?.some((alias) => alias === name));
}

/** Copilot names its transcript only at Stop, but writes it from the session's start. */
function transcriptField(session: unknown): { transcript_path?: string } {
  const { HOME, COPILOT_HOME } = process.env;
  if (!HOME || typeof session !== "string" || !/^\w[\w-]*$/.test(session)) return {};
  return { transcript_path: resolve(HOME, COPILOT_HOME || ".copilot", "session-state", session, "events.jsonl") };
}
