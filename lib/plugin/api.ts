import type { AgentEvent } from "../event/event.ts";

/** What a plugin is given besides the event. */
export interface HookContext {
  /** The handler's `options`, or `{}`. */
  readonly options: unknown;
  /** The absolute path of the workspace. */
  readonly workspace: string;
  readonly home: string;
  /** Which hook file named the plugin. */
  readonly scope: "user" | "repo";
}

/** A returned object counts as a command's JSON output. Nothing means carry on. */
export type Hook = (event: AgentEvent, context: HookContext) => unknown;

export function defineHook(name: string, handler: Hook): Hook {
  return (event, context) => {
    if (event.hook_event_name !== name) {
      throw new Error(`This plugin handles ${name}, but its hook file lists it under ${event.hook_event_name}`);
    }
    return handler(event, context);
  };
}

export function block(reason: string): object {
  return { decision: "block", reason };
}

export function ask(reason: string): object {
  return { hookSpecificOutput: { permissionDecision: "ask", permissionDecisionReason: reason } };
}

export function context(text: string): object {
  return { hookSpecificOutput: { additionalContext: text } };
}
