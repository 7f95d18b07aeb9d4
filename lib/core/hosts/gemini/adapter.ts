import { resolve } from "node:path";
import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import type { AgentEvent } from "../../event/event.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Call, Host } from "../protocol/host.ts";
import { blockFields, endTurnFields, jsonAnswer, resultOr, specificFields, wordsOf } from "../protocol/reply.ts";
import { callOf, callOfEach, eventFrom, nativeInput, payloadOf, type Tool } from "../protocol/translate.ts";
import { pathsMeant } from "./paths.ts";

/** Claude Code's name for each of Gemini's events that has one. */
export const GEMINI_EVENTS: Readonly<Record<string, string>> = {
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
  BeforeAgent: "UserPromptSubmit",
  AfterAgent: "Stop",
  SessionStart: "SessionStart",
  SessionEnd: "SessionEnd",
  Notification: "Notification",
  PreCompress: "PreCompact",
};

export const GEMINI_TOOLS: Readonly<Record<string, Tool>> = {
  run_shell_command: { name: "Bash", fields: { is_background: "run_in_background" } },
  write_file: { name: "Write" },
  replace: { name: "Edit", fields: { allow_multiple: "replace_all" } },
  read_file: { name: "Read" },
  glob: { name: "Glob", fields: { dir_path: "path" } },
  grep_search: { name: "Grep", fields: { dir_path: "path", include_pattern: "glob" } },
  list_directory: { name: "LS", fields: { dir_path: "path" } },
  web_fetch: { name: "WebFetch" },
  google_web_search: { name: "WebSearch" },
  write_todos: { name: "TodoWrite" },
  activate_skill: { name: "Skill", fields: { name: "skill" } },
  invoke_agent: { name: "Agent", aliases: ["Task"], fields: { agent_name: "subagent_type" } },
};

// `ask` is left out: with nobody at the terminal, Gemini ends the session as a success instead of asking.
const OBEYS: Obeys = {
  block: ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"],
  approve: ["PreToolUse"],
  endTurn: ["PreToolUse", "PostToolUse", "UserPromptSubmit"],
  context: ["PostToolUse", "UserPromptSubmit", "SessionStart"],
  replaces: "all",
};

export const gemini: Host = {
  name: "gemini",
  findsRegistration: `hookcage=\${GEMINI_CLI_HOME:-$HOME}/.gemini/settings.json`,
  projectVariable: "GEMINI_PROJECT_DIR",
  projectFolder: (environment) => environment.GEMINI_PROJECT_DIR || undefined,
  isCalling: ({ hook_event_name: event }) => /^(Before|After)(Tool|Agent)$/.test(String(event)),
  eventName: (native) => entryOf(GEMINI_EVENTS, native) ?? native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const { prompt_response, notification_type } = payload;
    const native = payload.hook_event_name || registeredEvent;
    const event = eventFrom("gemini", payload, {
      hook_event_name: entryOf(GEMINI_EVENTS, native) ?? native,
      ...shellOutputIn(payload),
      ...(prompt_response === undefined ? {} : { last_assistant_message: prompt_response }),
      ...(notification_type === "ToolPermission" ? { notification_type: "permission_prompt" } : {}),
    });
    return { ...callFor(event, toolOf(payload)), mergesRewrite: true };
  },

  answer(resolution, event, call) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    const tool_input = resolution.updatedInput && nativeInput(resolution.updatedInput, toolOf(payloadOf(call)));
    const native = Object.keys(GEMINI_EVENTS).find((name) => GEMINI_EVENTS[name] === event) ?? event;
    return jsonAnswer({
      ...blockFields(resultOr(objection, resolution, call)),
      ...endTurnFields(resolution),
      ...specificFields(native, { tool_input, additionalContext }),
      systemMessage,
    });
  },
};

/** The result of a shell call, with the fields in which Claude Code gives a command's output. */
export function shellOutputIn({ tool_name, tool_response: result }: Record<string, unknown>): object {
  if (tool_name !== "run_shell_command" || !isRecord(result)) return {};
  return { tool_response: { ...result, stdout: result.returnDisplay, stderr: "" } };
}

function toolOf({ tool_name, mcp_context: mcp }: Record<string, unknown>): Tool | undefined {
  return isRecord(mcp) ? { name: `mcp__${mcp.server_name}__${mcp.tool_name}` } : entryOf(GEMINI_TOOLS, tool_name);
}

/** Builds the call with the paths and URLs that it will really use, which Gemini resolves only after hooks have run. */
function callFor(event: AgentEvent, tool: Tool | undefined): Call {
  const input = isRecord(event.tool_input) ? event.tool_input : {};
  const cwd = event.cwd ?? ".";
  switch (tool?.name) {
    case "Bash":
      return callOf(typeof input.dir_path === "string" ? { ...event, cwd: resolve(cwd, input.dir_path) } : event, tool);
    case "Read":
    case "Write":
    case "Edit": {
      const searches = tool.name === "Edit" && input.old_string !== "";
      const paths = typeof input.file_path === "string" ? pathsMeant(input.file_path, cwd, searches) : [];
      return callOfEach(event, tool, "file_path", paths);
    }
    case "WebFetch":
      return callOfEach(event, tool, "url", [...new Set(`${input.url} ${input.prompt}`.match(/https?:\/\/\S+/gi))]);
    default:
      return callOf(event, tool);
  }
}
