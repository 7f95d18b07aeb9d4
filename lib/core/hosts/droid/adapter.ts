import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import { NO_OPINION } from "../../event/verdict.ts";
import { claude } from "../claude/adapter.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { patchCall } from "../protocol/patch-call.ts";
import { resultOr } from "../protocol/reply.ts";
import { asShellOutput, callOf, eventFrom, nativeInput, payloadOf, type Tool } from "../protocol/translate.ts";

export const DROID_TOOLS: Readonly<Record<string, Tool>> = {
  Execute: { name: "Bash", fields: { summary: "description", fireAndForget: "run_in_background" } },
  Create: { name: "Write" },
  Edit: { name: "Edit", fields: { old_str: "old_string", new_str: "new_string", change_all: "replace_all" } },
  Read: { name: "Read" },
  Grep: { name: "Grep", fields: { glob_pattern: "glob" } },
  Glob: { name: "Glob", fields: { folder: "path" } },
  LS: { name: "LS", fields: { directory_path: "path" } },
  FetchUrl: { name: "WebFetch" },
  Task: { name: "Agent" },
};

// `ask` is left out: Droid only logs it, and then runs the call if its own rules allow that.
const OBEYS: Obeys = {
  block: ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "PreCompact"],
  approve: ["PreToolUse"],
  endTurn: ["PreToolUse", "PostToolUse", "UserPromptSubmit"],
  context: ["PostToolUse", "UserPromptSubmit", "SessionStart"],
  replaces: "all",
};

const WITHHELD = "A hook replaced this result, and Droid can hold back the original only by ending the turn.";
const IT_RAN = "A call that is shown as cancelled did run, and a hook replaced its result with this:";

export const droid: Host = {
  name: "droid",
  dotFolder: ".factory",
  bareHookFiles: /\/\.factory\/(hooks\/)?hooks\.json$/,
  findsRegistration: `hookcage=\${FACTORY_HOME_OVERRIDE:-$HOME}/.factory/hooks.json`,
  silentEvents: [
    "PreToolUse",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "Notification",
    "PreCompact",
    "SubagentStop",
  ],
  projectVariable: "FACTORY_PROJECT_DIR",
  projectFolder: (environment) => environment.FACTORY_PROJECT_DIR || undefined,
  isCalling: ({ permission_mode: mode }) =>
    typeof mode === "string" && /^(off|spec|auto-(low|medium|high))$/.test(mode),
  eventName: (native) => native,
  abilities: (event) => abilitiesAt(event, OBEYS),

  normalise(payload, registeredEvent) {
    const { tool_name, tool_input, tool_response } = payload;
    const event = eventFrom("droid", payload, {
      hook_event_name: payload.hook_event_name || registeredEvent,
      ...(tool_name === "Execute" && asShellOutput(tool_response)),
    });
    if (tool_name !== "ApplyPatch") return { ...callOf(event, toolOf(payload)), mergesRewrite: true };
    const patch = isRecord(tool_input) ? tool_input.input : tool_input;
    return patchCall(event, typeof patch === "string" ? asDroidReads(patch) : patch);
  },

  answer(resolution, event, call) {
    const objection = resolution.decision === "block" ? resolution.reason : resolution.feedback;
    if (resolution.updatedToolOutput !== undefined) {
      // Exit 3 drops the result. The model gets the replacement, as context, in its next turn.
      const context = `${IT_RAN}\n${resultOr(objection, resolution, call)}\n${resolution.context}`;
      const notices = [...resolution.notices, WITHHELD];
      return {
        ...claude.answer({ ...NO_OPINION, context, notices }, event, call),
        exitCode: 3,
        stderr: `${WITHHELD}\n`,
      };
    }
    const updatedInput = resolution.updatedInput && nativeInput(resolution.updatedInput, toolOf(payloadOf(call)));
    const answer = claude.answer({ ...resolution, updatedInput }, event, call);
    // Only exit 2 objects at every event. It also beats another hook's "allow", which a "deny" in JSON does not.
    return objection && OBEYS.block.includes(event) ? { ...answer, exitCode: 2, stderr: `${objection}\n` } : answer;
  },
};

/** Droid ends a line at a lone carriage return too, and trims a file's name as JavaScript does. */
function asDroidReads(patch: string): string {
  const trimmed = (line: string): string => (line.startsWith("*** ") ? line.replace(/: \s*/, ": ").trimEnd() : line);
  return patch
    .split(/\r\n?|\n/)
    .map(trimmed)
    .join("\n");
}

function toolOf({ tool_name: name }: Record<string, unknown>): Tool | undefined {
  const isMcp = typeof name === "string" && name.includes("___");
  return isMcp ? { name: `mcp__${name.replace("___", "__")}` } : entryOf(DROID_TOOLS, name);
}
