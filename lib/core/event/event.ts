/** An event in Claude Code's shape. Fields we do not know are kept. */
export interface AgentEvent {
  readonly hook_event_name: string;
  readonly session_id?: string | null;
  readonly cwd?: string | null;
  readonly tool_name?: string | null;
  readonly tool_input?: unknown;
  readonly tool_use_id?: string | null;
  readonly [field: string]: unknown;
}

/** An event as one run of a hook sees it. A patch that touches three files has three views. */
export interface EventView {
  readonly event: AgentEvent;
  /** Every name the tool answers to in a matcher: its host's and Claude Code's. */
  readonly toolNames: readonly string[];
  /** Set if this view shows the call as another tool's (Monitor as Bash), for hooks that miss the first view. */
  readonly standsIn?: true;
}
