import { entryOf } from "../../../base/entry-of.ts";
import { rulesFor } from "../../event/events.ts";
import type { Resolution } from "../../event/verdict.ts";
import type { Host } from "../protocol/host.ts";
import {
  blockFields,
  endTurnFields,
  jsonAnswer,
  permissionFields,
  specificFields,
  wordsOf,
} from "../protocol/reply.ts";
import { callOf, eventFrom, type Tool } from "../protocol/translate.ts";

/** Older hook files know the subagent tool as Task. */
export const CLAUDE_TOOLS: Readonly<Record<string, Tool>> = {
  Agent: { name: "Agent", aliases: ["Task"] },
  Task: { name: "Task", aliases: ["Agent"] },
};

/** Stop is left out: context there forces another turn. */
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
  silentEvents: ["InstructionsLoaded", "Notification", "PreCompact", "SessionEnd"],
  projectVariable: "CLAUDE_PROJECT_DIR",
  // The first two replace what Claude Code would do, a matcher is FileChanged's watch list, and the last fires per line.
  unservedEvents: ["WorktreeCreate", "WorktreeRemove", "FileChanged", "MessageDisplay"],
  projectFolder: (environment) => environment.CLAUDE_PROJECT_DIR || undefined,
  eventName: (native) => native,

  normalise(payload, registeredEvent) {
    const event = eventFrom("claude", payload, { hook_event_name: payload.hook_event_name || registeredEvent });
    const call = callOf(event, entryOf(CLAUDE_TOOLS, event.tool_name));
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
    };
  },

  answer(resolution, event) {
    const { decision, reason } = resolution;
    // At PermissionRequest the way to ask is to say nothing, which leaves no place for the reason.
    const asked = decision === "ask" && event === "PermissionRequest" ? [reason] : [];
    const notices = [...resolution.notices, ...asked];
    const { objection, additionalContext, systemMessage } = wordsOf({ ...resolution, notices }, event, TAKES_CONTEXT);
    const answer = jsonAnswer({
      ...(event === "PermissionRequest" ? {} : blockFields(objection)),
      ...endTurnFields(resolution),
      ...specificFields(event, { ...decisionFields(resolution, event), additionalContext }),
      systemMessage,
    });
    const byExitCode = decision === "block" && BLOCKS_BY_EXIT_CODE.includes(event);
    return byExitCode ? { ...answer, exitCode: 2, stderr: `${reason}\n` } : answer;
  },
};

function decisionFields(resolution: Resolution, event: string): object {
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
