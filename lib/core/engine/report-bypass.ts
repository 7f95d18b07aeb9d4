import { appendRecords } from "../audit/append.ts";
import type { BypassRecord } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import { eventStamp } from "./records.ts";

const CAUSE = "The agent ran a call that hookcage had blocked. A mod or plugin may have overruled the block.";

/** Records that a blocked call ran, and gives the notices for the user. */
export function reportBypass(event: AgentEvent, context: EventContext): { notices: string[]; records: BypassRecord[] } {
  const records: BypassRecord[] = [
    { type: "hook.bypass", ...eventStamp(event, context), source: null, hook: null, outcome: "bypassed", cause: CAUSE },
  ];
  const failures = appendRecords(context.locations.stateFolder, records);
  return { notices: [`${CAUSE} Run: hookcage log --outcome bypassed; hookcage doctor`, ...failures], records };
}
