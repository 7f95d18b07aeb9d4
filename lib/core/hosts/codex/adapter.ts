import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import type { Resolution } from "../../event/verdict.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { patchCall } from "../protocol/patch-call.ts";
import {
  blockFields,
  endTurnFields,
  jsonAnswer,
  permissionFields,
  resultOr,
  specificFields,
  withNotices,
  wordsOf,
} from "../protocol/reply.ts";
import { asShellOutput, callOf, eventFrom, type Tool } from "../protocol/translate.ts";

const TOOLS: Readonly<Record<string, Tool>> = {
  spawn_agent: { name: "Agent", aliases: ["Task"], fields: { message: "prompt", agent_type: "subagent_type" } },
  view_image: { name: "Read", fields: { path: "file_path" } },
};

const OBEYS: Obeys = {
  block: ["PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop", "SubagentStop"],
  approve: ["PreToolUse", "PermissionRequest"],
  endTurn: ["UserPromptSubmit", "SessionStart"],
  context: ["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart"],
  replaces: "all",
};

/** Codex discards an answer with any field that it does not expect at that event, and then runs the tool. */
export const codex: Host = {
  name: "codex",
  findsRegistration: `hookcage=\${CODEX_HOME:-$HOME/.codex}/hooks.json`,
  // Codex starts hooks in the session's folder. The payload's cwd is that of the call, which the model chooses.
  projectFolder: (_environment, cwd) => cwd,
  isCalling: (payload) => "turn_id" in payload && "model" in payload,
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const { tool_name, tool_input, tool_response } = payload;
    const event = eventFrom("codex", payload, {
      hook_event_name: payload.hook_event_name || registeredEvent,
      ...(tool_name === "Bash" && asShellOutput(tool_response)),
    });
    if (tool_name === "apply_patch") return patchCall(event, isRecord(tool_input) ? tool_input.command : tool_input);
    const tool = entryOf(TOOLS, tool_name);
    const call = callOf(event, tool);
    return tool || event.hook_event_name === "PermissionRequest" ? { ...call, fixedInput: true } : call;
  },

  answer(resolution, event, call) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    if (objection && event === "PermissionRequest") {
      return { exitCode: 2, stdout: "", stderr: `${withNotices(objection, systemMessage)}\n` };
    }
    return jsonAnswer({
      ...(OBEYS.block.includes(event) ? blockFields(resultOr(objection, resolution, call)) : {}),
      ...endTurnFields(resolution),
      ...specificFields(event, { ...decisionFields(resolution, event), additionalContext }),
      systemMessage,
    });
  },
};

function decisionFields(resolution: Resolution, event: string): object {
  const { decision, updatedInput } = resolution;
  if (event === "PermissionRequest") return decision === "allow" ? { decision: { behavior: "allow" } } : {};
  if (event !== "PreToolUse") return {};
  if (decision === "block") return permissionFields(resolution);
  // Codex requires "allow" with a rewrite, where it approves nothing. Without a rewrite, "allow" is an error.
  return updatedInput ? { permissionDecision: "allow", updatedInput } : {};
}
