import { entryOf } from "../../../base/entry-of.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import {
  blockFields,
  endTurnFields,
  jsonAnswer,
  permissionFields,
  specificFields,
  wordsOf,
} from "../protocol/reply.ts";
import { asShellOutput, eventFrom, nativeInput, payloadOf, renamed } from "../protocol/translate.ts";
import { callOfTool, VSCODE_TOOLS } from "./tools.ts";

/** VS Code's documentation spells these two fields in camel case, but its code uses Claude Code's spelling. */
const CAMEL_CASE_FIELDS = Object.entries({ hookEventName: "hook_event_name", sessionId: "session_id" });

const OBEYS: Obeys = {
  block: ["PreToolUse", "PostToolUse", "Stop", "SubagentStop", "UserPromptSubmit"],
  ask: ["PreToolUse"],
  approve: ["PreToolUse"],
  endTurn: ["PreToolUse", "PostToolUse", "UserPromptSubmit"],
  context: ["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart"],
};

/** VS Code's own agent has no registration: it runs those of Copilot CLI and Claude Code. */
export const vscode: Host = {
  name: "vscode",
  guestOnly: true,
  runsHooksOf: ["claude", "copilot"],
  isCalling({ timestamp, hookEventName, transcript_path: transcript, tool_name: tool, tool_use_id: id }) {
    const isOwnTool = id !== undefined && entryOf(VSCODE_TOOLS, tool) !== undefined;
    return (
      timestamp !== undefined && (isOwnTool || hookEventName !== undefined || /copilot-chat\//i.test(`${transcript}`))
    );
  },
  projectFolder: () => undefined,
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const fields = renamed(payload, CAMEL_CASE_FIELDS);
    const { tool_name: tool, tool_response: result, source } = fields;
    const event = eventFrom("vscode", payload, {
      ...fields,
      hook_event_name: fields.hook_event_name || registeredEvent,
      ...(entryOf(VSCODE_TOOLS, tool)?.name === "Bash" && asShellOutput(result)),
      ...(source === "new" ? { source: "startup" } : {}),
    });
    return callOfTool(event);
  },

  answer(resolution, event, call) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    const tool = entryOf(VSCODE_TOOLS, payloadOf(call).tool_name);
    const updatedInput = resolution.updatedInput && nativeInput(resolution.updatedInput, tool);
    const permission = event === "PreToolUse" ? { ...permissionFields(resolution), updatedInput } : {};
    // The one documented way to stop a prompt is to end the turn.
    const endTurn = resolution.endTurn || (event === "UserPromptSubmit" && objection !== undefined);
    return jsonAnswer({
      ...blockFields(objection),
      ...endTurnFields({ ...resolution, endTurn }),
      ...specificFields(event, {
        ...permission,
        ...(event === "Stop" ? blockFields(objection) : {}),
        additionalContext,
      }),
      systemMessage,
    });
  },
};
