import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { AgentEvent } from "../event/event.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { HookApproval } from "./planned.ts";

/** One hook to run on one event. */
export interface Job {
  readonly hook: ResolvedHook;
  readonly approval?: HookApproval;
  readonly event: AgentEvent;
  readonly toolNames?: readonly string[];
  readonly code?: PluginCode;
}
