/** What a hook's block does at an event. */
export type BlockEffect =
  /** Stops what the agent was about to do. */
  | "prevent"
  /** Keeps the agent working when it meant to stop. */
  | "resume"
  /** Comes too late to stop anything; the model is told the reason. */
  | "feedback"
  /** Nothing; the user is told the reason. */
  | "none";

export interface EventRules {
  /** The event field that a matcher tests. Without one, matchers are ignored. */
  readonly matcherField?: string;
  readonly block: BlockEffect;
  /** Whether a hook's plain stdout is context for the model. */
  readonly stdoutIsContext?: true;
}

/** Claude Code's events, which are the events every hook sees on every host. */
export const EVENTS = {
  PreToolUse: { matcherField: "tool_name", block: "prevent" },
  PermissionRequest: { matcherField: "tool_name", block: "prevent" },
  PermissionDenied: { matcherField: "tool_name", block: "none" },
  PreSkillShellCommand: { matcherField: "tool_name", block: "prevent" },
  PostToolUse: { matcherField: "tool_name", block: "feedback" },
  PostToolUseFailure: { matcherField: "tool_name", block: "feedback" },
  PostToolBatch: { block: "prevent" },
  UserPromptSubmit: { block: "prevent", stdoutIsContext: true },
  UserPromptExpansion: { matcherField: "command_name", block: "prevent", stdoutIsContext: true },
  Stop: { block: "resume" },
  SubagentStop: { matcherField: "agent_type", block: "resume" },
  TeammateIdle: { block: "resume" },
  TaskCreated: { block: "prevent" },
  TaskCompleted: { block: "prevent" },
  PreCompact: { matcherField: "trigger", block: "prevent", stdoutIsContext: true },
  PostCompact: { matcherField: "trigger", block: "none" },
  PreModelSwitch: { matcherField: "to_model", block: "prevent" },
  PostModelSwitch: { matcherField: "to_model", block: "none", stdoutIsContext: true },
  Elicitation: { matcherField: "mcp_server_name", block: "prevent" },
  ElicitationResult: { matcherField: "mcp_server_name", block: "prevent" },
  ConfigChange: { matcherField: "source", block: "prevent" },
  WorktreeCreate: { block: "prevent" },
  WorktreeRemove: { block: "none" },
  SessionStart: { matcherField: "source", block: "none", stdoutIsContext: true },
  SessionEnd: { matcherField: "reason", block: "none" },
  Setup: { matcherField: "trigger", block: "none" },
  SubagentStart: { matcherField: "agent_type", block: "none" },
  Notification: { matcherField: "notification_type", block: "none" },
  StopFailure: { matcherField: "error", block: "none" },
  Interrupt: { matcherField: "source", block: "none" },
  InstructionsLoaded: { matcherField: "load_reason", block: "none" },
  DirectoryAdded: { matcherField: "source", block: "none" },
  FileChanged: { matcherField: "file_path", block: "none" },
  CwdChanged: { block: "none" },
  MessageDisplay: { block: "none" },
} as const satisfies Record<string, EventRules>;

export type EventName = keyof typeof EVENTS;

export function isKnownEvent(name: string): name is EventName {
  return Object.hasOwn(EVENTS, name);
}

/** An event we do not know still runs its hooks, and cannot block. */
export function rulesFor(name: string): EventRules {
  return isKnownEvent(name) ? EVENTS[name] : { block: "none" };
}

/** Whether the event comes before a tool runs, so that its hooks are guards unless they are async. */
export function guardsToolCall(name: string): boolean {
  return name === "PreToolUse" || name === "PreSkillShellCommand" || name === "PermissionRequest";
}
