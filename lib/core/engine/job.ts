import type { EventStamp, NotRunRecord } from "../audit/record.ts";
import { stamp } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import type { Hook } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import type { AgentEvent } from "../event/event.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { HookApproval } from "./planned.ts";

/** One hook to run on one event. */
export interface Job {
  readonly hook: Hook;
  readonly scope: Scope;
  readonly approval?: HookApproval;
  readonly event: AgentEvent;
  readonly toolNames?: readonly string[];
  readonly code?: PluginCode;
}

/** Ids come from outside and could be of any length. */
function id(value: string | null | undefined): string | null {
  return value?.slice(0, 256) ?? null;
}

export function eventStamp(event: AgentEvent, { host, locations }: EventContext): EventStamp {
  return {
    ...stamp(locations.workspace),
    session_id: id(event.session_id),
    host,
    event: event.hook_event_name.slice(0, 256),
    tool_name: id(event.tool_name),
    tool_use_id: id(event.tool_use_id),
  };
}

/** The record of hooks that were skipped, or of a call that was held. */
export function notRunRecord(
  outcome: NotRunRecord["outcome"],
  { source, hook, cause }: Pick<NotRunRecord, "source" | "hook" | "cause">,
  event: AgentEvent,
  context: EventContext,
): NotRunRecord {
  const type = outcome === "held" ? "hook.hold" : "hook.skip";
  return { type, ...eventStamp(event, context), source, hook, outcome, cause };
}

/** Whether a plugin would miss a /tmp, as far as its text shows. */
export function namesTmp({ hook, code }: Pick<Job, "hook" | "code">): boolean {
  const options = hook.handler.type === "plugin" ? hook.handler.options : undefined;
  const modules = code && "modules" in code ? code.modules : [];
  return [JSON.stringify(options ?? ""), ...modules.map(({ source }) => source)].some((text) => text.includes("/tmp"));
}
