import { entryOf } from "../../../base/entry-of.ts";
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

/** Cursor has no registration of its own: it runs the one in Claude Code's settings, which names the event. */
export const cursor: Host = {
  name: "cursor",
  guestOnly: true,
  projectVariable: "CURSOR_PROJECT_DIR",
  projectFolder: (environment) => environment.CURSOR_PROJECT_DIR || undefined,
  isCallingAsClaude: (payload) => typeof payload.cursor_version === "string",
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, { block: ["PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop"] }),

  normalise(payload, registeredEvent) {
    const { conversation_id, loop_count } = payload;
    const event = eventFrom("cursor", payload, {
      hook_event_name: registeredEvent ?? payload.hook_event_name,
      session_id: payload.session_id ?? conversation_id,
      ...(typeof loop_count === "number" ? { stop_hook_active: loop_count > 0 } : {}),
    });
    return callOf(event, entryOf(TOOLS, event.tool_name));
  },

  answer(resolution, event) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution, event, ["SessionStart", "PostToolUse"]);
    if (!objection) return jsonAnswer({ additional_context: additionalContext, user_message: systemMessage });
    if (cursor.abilities(event).block === "resume")
      return jsonAnswer({ followup_message: objection, user_message: systemMessage });
    const refusal = event === "PreToolUse" ? { permission: "deny", agent_message: objection } : { continue: false };
    const user_message = withNotices(objection, systemMessage);
    return { ...jsonAnswer({ ...refusal, user_message }), exitCode: 2, stderr: `${objection}\n` };
  },
};
