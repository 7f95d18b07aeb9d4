import { entryOf } from "../../../base/entry-of.ts";
import { fieldsCarriedAt } from "../../event/carried-fields.ts";
import type { AgentEvent } from "../../event/event.ts";
import { rulesFor } from "../../event/events.ts";
import type { Resolution } from "../../event/verdict.ts";
import { carriedAt } from "../protocol/abilities.ts";
import type { Call, Host } from "../protocol/host.ts";
import {
  blockFields,
  endTurnFields,
  jsonAnswer,
  permissionFields,
  specificFields,
  wordsOf,
} from "../protocol/reply.ts";
import { callOf, eventFrom } from "../protocol/translate.ts";

/** The names by which older hook files know a tool. */
const FORMER_NAMES: Readonly<Record<string, readonly string[]>> = {
  Agent: ["Task"],
  Task: ["Agent"],
  TaskStop: ["KillShell", "KillBash"],
  ListAgents: ["ListPeers"],
  SendUserMessage: ["Brief"],
  SetGoal: ["ProposeGoal"],
  ListMcpResourcesTool: ["ListMcpResources"],
  ReadMcpResourceTool: ["ReadMcpResource"],
  ReadMcpResourceDirTool: ["ReadMcpResourceDir"],
};

/** A call as Claude Code shows it to its own hooks. */
export function claudeCall(event: AgentEvent): Call {
  const aliases = entryOf(FORMER_NAMES, event.tool_name);
  return callOf(event, event.tool_name && aliases ? { name: event.tool_name, aliases } : undefined);
}

const TAKES_CONTEXT = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "PostModelSwitch",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "SessionStart",
  "Setup",
  "SubagentStart",
  "PreCompact",
  "Stop",
  "SubagentStop",
];

/** At these events, exit 2 is the one form of block that Claude Code promises to obey. */
const BLOCKS_BY_EXIT_CODE = [
  "ConfigChange",
  "Elicitation",
  "ElicitationResult",
  "PostToolBatch",
  "PreCompact",
  "PreModelSwitch",
  "TaskCompleted",
  "TaskCreated",
  "TeammateIdle",
  "WorktreeCreate",
];

export const claude: Host = {
  name: "claude",
  // Copilot CLI runs a project's hooks for Claude Code too.
  findsRegistration: `hookcage=\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json; [ "$COPILOT_CLI" != 1 ] || hookcage=\${COPILOT_HOME:-$HOME/.copilot}/hooks/hookcage.json`,
  quotesCommand: true,
  silentEvents: ["InstructionsLoaded", "Notification", "PreCompact", "SessionEnd"],
  projectVariable: "CLAUDE_PROJECT_DIR",
  // Worktree hooks replace Claude Code's own action, FileChanged's matcher is its watch list, and MessageDisplay fires
  // for every line.
  unservedEvents: ["WorktreeCreate", "WorktreeRemove", "FileChanged", "MessageDisplay"],
  projectFolder: (environment) => environment.CLAUDE_PROJECT_DIR || undefined,
  eventName: (native) => native,

  normalise(payload, registeredEvent) {
    const event = eventFrom("claude", payload, { hook_event_name: payload.hook_event_name || registeredEvent });
    const call = claudeCall(event);
    if (event.hook_event_name !== "PreSkillShellCommand") return call;
    // A skill's inline command fires no PreToolUse, and would otherwise pass every guard on Bash.
    return { event, views: [...call.views, ...callOf({ ...event, hook_event_name: "PreToolUse" }).views] };
  },

  abilities(event) {
    const prompts = event === "PreToolUse" || event === "PermissionRequest";
    const { block } = rulesFor(event);
    return {
      block,
      ask: prompts ? "prompt" : block === "prevent" ? "block" : "ignore",
      approve: prompts,
      endTurn: true,
      carries: [...carriedAt(event, { context: TAKES_CONTEXT, replaces: "all" }), ...fieldsCarriedAt(event)],
    };
  },

  answer(resolution, event) {
    const { decision, reason, updatedToolOutput, fields: { terminalSequence, ...fields } = {} } = resolution;
    // At PermissionRequest, asking means giving no decision. That leaves no field for the reason, so use a notice.
    const asked = decision === "ask" && event === "PermissionRequest" ? [reason] : [];
    const notices = [...resolution.notices, ...asked];
    const { objection, additionalContext, systemMessage } = wordsOf({ ...resolution, notices });
    // At PreCompact, context is plain text, which Claude Code adds to the instructions for the summary.
    const isText = event === "PreCompact";
    if (isText && additionalContext && !objection) return { exitCode: 0, stdout: `${additionalContext}\n`, stderr: "" };
    const carried = { ...fields, updatedToolOutput, additionalContext: isText ? undefined : additionalContext };
    const answer = jsonAnswer({
      ...(event === "PermissionRequest" ? {} : blockFields(objection)),
      ...endTurnFields(resolution),
      ...specificFields(event, { ...decisionFields(resolution, event), ...carried }),
      systemMessage,
      terminalSequence,
    });
    const byExitCode = decision === "block" && BLOCKS_BY_EXIT_CODE.includes(event);
    return byExitCode ? { ...answer, exitCode: 2, stderr: `${reason}\n` } : answer;
  },
};

export function decisionFields(resolution: Resolution, event: string): object {
  const { decision, reason, endTurn, updatedInput } = resolution;
  switch (event) {
    case "PreToolUse":
    case "PreSkillShellCommand":
    case "PreModelSwitch":
      return { ...permissionFields(resolution), updatedInput };
    case "PermissionRequest":
      if (decision === "allow") return { decision: { behavior: "allow", updatedInput } };
      return decision === "block" ? { decision: { behavior: "deny", message: reason, interrupt: endTurn } } : {};
    case "Elicitation":
    case "ElicitationResult":
      return decision === "block" ? { action: "decline" } : {};
    default:
      return {};
  }
}
