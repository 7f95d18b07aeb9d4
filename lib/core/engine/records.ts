import { type EventStamp, type NotRunRecord, stamp } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";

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

/** The record of hooks that were skipped or that the agent ran, or of a call that was held. */
export function notRunRecord(
  outcome: NotRunRecord["outcome"],
  { source, hook, cause }: Pick<NotRunRecord, "source" | "hook" | "cause">,
  event: AgentEvent,
  context: EventContext,
): NotRunRecord {
  const type = ({ held: "hook.hold", skipped: "hook.skip", native: "hook.native" } as const)[outcome];
  return { type, ...eventStamp(event, context), source, hook, outcome, cause };
}
