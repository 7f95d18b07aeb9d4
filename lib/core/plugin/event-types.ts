import type { EventName } from "../event/events.ts";
import type { ToolCall } from "./tool-types.ts";

/** A string type that suggests the known values in an editor, but accepts others. */
type Known<Values extends string> = Values | (string & Record<never, never>);

/** What every event has. Fields that only some agents send are optional. */
export interface CommonFields {
  readonly session_id: string;
  /** The agent's current folder, which need not be the workspace. */
  readonly cwd: string;
  readonly transcript_path?: string | null;
  readonly permission_mode?: Known<"default" | "plan" | "acceptEdits" | "dontAsk" | "bypassPermissions">;
  readonly prompt_id?: string;
  readonly model?: string;
  /** Set inside a subagent. */
  readonly agent_id?: string;
  readonly agent_type?: string;
  /** The agent that sent the event. Absent for `hookcage run` without `--host`. */
  readonly host_name?: Known<
    "claude" | "codex" | "gemini" | "copilot" | "qwen" | "droid" | "opencode" | "pi" | "cursor" | "vscode" | "salaam"
  >;
  /** The event as that agent sent it, with its own names for events, tools and fields. */
  readonly host?: Readonly<Record<string, unknown>>;
}

type ToolUse = ToolCall & {
  readonly tool_use_id?: string;
  /** The agent's input, if a hook rewrote `tool_input`. A guard may also run on the original, without this field. */
  readonly original_tool_input?: Readonly<Record<string, unknown>>;
  /** The real tool, if a guard sees the command of another tool as a `Bash` call. */
  readonly original_tool_name?: string;
  readonly mcp_server?: { readonly name: string; readonly source?: string };
};

interface Stopping {
  /** Whether a hook has already kept the agent going in this turn. */
  readonly stop_hook_active: boolean;
  readonly last_assistant_message?: string | null;
}

interface Task {
  readonly task_id: string;
  readonly task_subject: string;
  readonly task_description?: string;
}

interface ModelSwitch {
  readonly from_model: string;
  readonly to_model: string;
  readonly source: string;
}

/** What each event adds to the common fields. */
export interface EventFields {
  PreToolUse: ToolUse;
  PermissionRequest: ToolUse & { readonly permission_suggestions?: readonly unknown[] };
  PermissionDenied: ToolUse & { readonly reason?: string };
  PreSkillShellCommand: ToolUse & { readonly command_name: string; readonly invoked_by?: string };
  /** The shape of `tool_response` differs from one agent to the next. */
  PostToolUse: ToolUse & { readonly tool_response: unknown; readonly duration_ms?: number };
  PostToolUseFailure: ToolUse & { readonly error: string; readonly is_interrupt?: boolean };
  PostToolBatch: { readonly tool_calls: readonly (ToolUse & { readonly tool_response: unknown })[] };
  UserPromptSubmit: { readonly prompt: string };
  UserPromptExpansion: { readonly prompt: string; readonly command_name: string; readonly command_args: string };
  Stop: Stopping;
  SubagentStop: Stopping & { readonly agent_transcript_path?: string | null };
  TeammateIdle: { readonly teammate_name?: string };
  TaskCreated: Task;
  TaskCompleted: Task;
  PreCompact: { readonly trigger: Known<"manual" | "auto">; readonly custom_instructions?: string | null };
  PostCompact: { readonly trigger: Known<"manual" | "auto">; readonly compact_summary?: string };
  PreModelSwitch: ModelSwitch;
  PostModelSwitch: ModelSwitch;
  Elicitation: { readonly mcp_server_name: string; readonly message: string; readonly requested_schema?: unknown };
  ElicitationResult: { readonly mcp_server_name: string; readonly action: Known<"accept" | "decline" | "cancel"> };
  ConfigChange: { readonly source: string; readonly file_path?: string };
  WorktreeCreate: { readonly name: string };
  WorktreeRemove: { readonly worktree_path?: string };
  SessionStart: { readonly source: Known<"startup" | "resume" | "clear" | "compact"> };
  SessionEnd: { readonly reason: string };
  Setup: { readonly trigger: Known<"init" | "maintenance"> };
  SubagentStart: { readonly agent_id: string; readonly agent_type: string };
  Notification: {
    readonly notification_type: Known<"permission_prompt" | "idle_prompt" | "elicitation_response">;
    readonly message: string;
    readonly title?: string;
  };
  StopFailure: { readonly error: string; readonly last_assistant_message?: string | null };
  Interrupt: { readonly source?: string; readonly reason?: string };
  InstructionsLoaded: { readonly file_path: string; readonly memory_type: string; readonly load_reason: string };
  DirectoryAdded: { readonly source?: string };
  FileChanged: { readonly file_path: string; readonly event: Known<"add" | "change" | "unlink"> };
  CwdChanged: { readonly old_cwd: string; readonly new_cwd: string };
  MessageDisplay: { readonly message_id: string; readonly delta: string; readonly final: boolean };
}

/** An event in Claude Code's shape, whichever agent sent it. Testing `hook_event_name` narrows it. */
export type HookEvent<Name extends EventName = EventName> = {
  [Each in Name]: { readonly hook_event_name: Each } & CommonFields & EventFields[Each];
}[Name];

/** The event fields that the helpers read. Every event has this type. */
export interface AnyEvent {
  readonly hook_event_name: string;
  readonly cwd?: string | null;
  readonly tool_name?: string | null;
  readonly tool_input?: unknown;
}
