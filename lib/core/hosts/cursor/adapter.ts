import { entryOf } from "../../../base/entry-of.ts";
import { parseObject } from "../../event/exact-json.ts";
import type { Obeys } from "../protocol/abilities.ts";
import { abilitiesAt } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { jsonAnswer, withNotices, wordsOf } from "../protocol/reply.ts";
import { callOf, eventFrom, type Tool } from "../protocol/translate.ts";

const TOOLS: Readonly<Record<string, Tool>> = {
  Shell: { name: "Bash" },
  Read: { name: "Read", fields: { path: "file_path" } },
  Write: { name: "Write", aliases: ["Edit"], fields: { path: "file_path" } },
  Delete: { name: "Edit", aliases: ["Write"], fields: { path: "file_path" } },
  Task: { name: "Agent" },
};

const OBEYS: Obeys = {
  block: ["PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop"],
  context: ["SessionStart", "PostToolUse"],
  replaces: "mcp",
};

/** At these events Cursor blocks on an answer without `permission`, and "allow" approves. So we print nothing. */
const ASKS_PERMISSION = ["PreToolUse", "SubagentStart"];

/** Cursor has no registration of its own: it runs the one in Claude Code's settings, which names the event. */
export const cursor: Host = {
  name: "cursor",
  guestOnly: true,
  runsHooksOf: ["claude"],
  silentEvents: ASKS_PERMISSION,
  projectVariable: "CURSOR_PROJECT_DIR",
  projectFolder: (environment) => environment.CURSOR_PROJECT_DIR || undefined,
  isCalling: (payload) => typeof payload.cursor_version === "string",
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const { conversation_id, loop_count, tool_output: output } = payload;
    const event = eventFrom("cursor", payload, {
      hook_event_name: registeredEvent ?? payload.hook_event_name,
      session_id: payload.session_id ?? conversation_id,
      ...(typeof loop_count === "number" ? { stop_hook_active: loop_count > 0 } : {}),
      ...(typeof output === "string" ? { tool_response: parseObject(output) ?? output } : {}),
    });
    const mcp = event.tool_name?.startsWith("MCP:")
      ? { name: event.tool_name.replace("MCP", "mcp").replaceAll(":", "__") }
      : undefined;
    return callOf(event, mcp ?? entryOf(TOOLS, event.tool_name));
  },

  answer(resolution, event) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    if (!objection && ASKS_PERMISSION.includes(event)) return jsonAnswer({});
    if (!objection) {
      return jsonAnswer({
        continue: event === "UserPromptSubmit" && systemMessage ? true : undefined,
        additional_context: additionalContext,
        updated_mcp_tool_output: resolution.updatedToolOutput,
        user_message: systemMessage,
      });
    }
    if (cursor.abilities(event).block === "resume")
      return jsonAnswer({ followup_message: objection, user_message: systemMessage });
    const refusal = event === "PreToolUse" ? { permission: "deny", agent_message: objection } : { continue: false };
    const user_message = event === "PreToolUse" ? objection : withNotices(objection, systemMessage);
    return { ...jsonAnswer({ ...refusal, user_message }), exitCode: 2, stderr: `${objection}\n` };
  },
};
