import { contextForScope, type EventContext } from "../config/context.ts";
import type { HookEntry } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import type { AgentEvent } from "../event/event.ts";
import type { SandboxRequest } from "../sandbox/policy/request.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { HookApproval } from "./planned.ts";

/** One hook to run on one event. */
export interface Job {
  readonly hook: HookEntry;
  readonly scope: Scope;
  readonly approval?: HookApproval;
  readonly event: AgentEvent;
  readonly toolNames?: readonly string[];
  readonly code?: PluginCode;
}

export function sandboxRequestFor(job: Job, context: EventContext): SandboxRequest {
  const { hook, scope, event } = job;
  return { ...contextForScope(scope, context), handler: hook.handler, scope, event, namesTmp: namesTmp(job) };
}

/** Whether a plugin would miss a /tmp, as far as its text shows. */
export function namesTmp({ hook, code }: Job): boolean {
  const options = hook.handler.type === "plugin" ? hook.handler.options : undefined;
  const modules = code && "modules" in code ? code.modules : [];
  return [JSON.stringify(options ?? ""), ...modules.map(({ source }) => source)].some((text) => text.includes("/tmp"));
}
