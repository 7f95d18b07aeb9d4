import { resolve } from "node:path";
import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import { clip } from "../../../base/text/inert.ts";
import { EVENTS } from "../../event/events.ts";
import { decisionFields } from "../claude/adapter.ts";
import { shellOutputIn } from "../gemini/adapter.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { blockFields, jsonAnswer, resultOr, specificFields, wordsOf } from "../protocol/reply.ts";
import { callOf, eventFrom, nativeInput, payloadOf, type Tool, viewsAsBash } from "../protocol/translate.ts";

/** Qwen repairs paths and unwraps its `tool_call` before hooks run. The aliases are other names that its matchers take. */
export const QWEN_TOOLS: Readonly<Record<string, Tool>> = {
  run_shell_command: { name: "Bash", aliases: ["Shell"], fields: { is_background: "run_in_background" } },
  monitor: { name: "Monitor" },
  write_file: { name: "Write", aliases: ["WriteFile"] },
  edit: { name: "Edit", aliases: ["replace"] },
  notebook_edit: { name: "NotebookEdit" },
  read_file: { name: "Read", aliases: ["ReadFile"] },
  zoom_image: { name: "Read", aliases: ["ZoomImage"] },
  glob: { name: "Glob", aliases: ["FindFiles"] },
  grep_search: { name: "Grep", aliases: ["search_file_content", "SearchFiles"] },
  list_directory: { name: "LS", aliases: ["ListFiles", "ReadFolder"] },
  web_fetch: { name: "WebFetch" },
  web_search: { name: "WebSearch" },
  todo_write: { name: "TodoWrite", aliases: ["TodoList"] },
  skill: { name: "Skill" },
  agent: { name: "Agent", aliases: ["Task", "task"] },
};

const PROMPTS = ["UserPromptSubmit", "UserPromptExpansion"];
const RESULTS = ["PostToolUse", "PostToolUseFailure"];

// PreToolUse comes after Qwen's own permission prompt, so it can approve nothing.
const OBEYS: Obeys = {
  block: ["PreToolUse", "PermissionRequest", ...RESULTS, ...PROMPTS, "Stop", "SubagentStop"],
  ask: ["PreToolUse", "PermissionRequest"],
  approve: ["PermissionRequest"],
  endTurn: PROMPTS,
  context: [...RESULTS, ...PROMPTS, "SessionStart", "PreCompact"],
  replaces: "all",
};

/** Qwen reads 1 MiB of an answer, and shows the model the original if that is cut short. JSON may need 6 bytes for 1. */
const LONGEST_RESULT = 150_000;

export const qwen: Host = {
  name: "qwen",
  findsRegistration: `hookcage=\${QWEN_HOME:-$HOME/.qwen}/settings.json`,
  silentEvents: Object.keys(EVENTS).filter((event) => event !== "Stop"),
  projectVariable: "QWEN_PROJECT_DIR",
  projectFolder: (environment) => environment.QWEN_PROJECT_DIR || undefined,
  // The path is empty if Qwen records no transcript.
  isCalling: (payload) =>
    "timestamp" in payload && "permission_mode" in payload && /^$|\/chats\/[^/]+$/.test(`${payload.transcript_path}`),
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const tool = entryOf(QWEN_TOOLS, payload.tool_name);
    const { directory } = isRecord(payload.tool_input) ? payload.tool_input : {};
    const runsElsewhere = (tool?.name === "Bash" || tool?.name === "Monitor") && typeof directory === "string";
    const event = eventFrom("qwen", payload, {
      hook_event_name: payload.hook_event_name || registeredEvent,
      ...shellOutputIn(payload),
      ...(runsElsewhere ? { cwd: resolve(String(payload.cwd ?? "."), directory) } : {}),
    });
    // Qwen also sends an empty prompt each time that it hands the model the results of tools. No hook is meant for that.
    if (event.hook_event_name === "UserPromptSubmit" && event.prompt === "" && !event.submitted_prompt)
      return { event, views: [] };
    const call = callOf(event, tool);
    const titles = titlesOf(event.tool_name ?? "");
    const views = call.views.map((view) =>
      view.standsIn ? view : { ...view, toolNames: [...view.toolNames, ...titles] },
    );
    const asBash = tool?.name === "Monitor" ? viewsAsBash(event) : [];
    return { ...call, views: [...views, ...asBash] };
  },

  answer(resolution, event, call) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    if (RESULTS.includes(event)) {
      // Qwen ignores a block here. `continue: false` ends nothing, but puts its reason in the place of the result.
      const said = [objection, additionalContext].filter(Boolean).join("\n\n") || undefined;
      if (resolution.updatedToolOutput === undefined)
        return jsonAnswer({ ...specificFields(event, { additionalContext: said }), systemMessage });
      const stopReason = clip(resultOr(said, resolution, call) ?? "", LONGEST_RESULT);
      return jsonAnswer({ continue: false, stopReason, systemMessage });
    }
    const tool = entryOf(QWEN_TOOLS, payloadOf(call).tool_name);
    const updatedInput = resolution.updatedInput && nativeInput(resolution.updatedInput, tool);
    return jsonAnswer({
      ...blockFields(objection),
      // A later hook's "allow" overwrites a denial, but not this, which also stops only the call.
      ...(objection && event === "PreToolUse" ? { continue: false, stopReason: objection } : {}),
      ...specificFields(event, { ...decisionFields({ ...resolution, updatedInput }, event), additionalContext }),
      systemMessage,
    });
  },
};

/** The other names by which Qwen's matchers select a tool, such as `SaveMemory` and `SaveMemoryTool` for `save_memory`. */
export function titlesOf(name: string): string[] {
  if (name === "" || name.startsWith("mcp__")) return [];
  const titles = entryOf(QWEN_TOOLS, name)?.aliases ?? [];
  const own = name.replace(/(?:^|_)(.)/g, (_, first: string) => first.toUpperCase());
  return [own, ...titles].flatMap((title) => [title, `${title}Tool`]);
}
