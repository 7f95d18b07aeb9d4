import { appendRecords } from "../audit/append.ts";
import type { AuditRecord } from "../audit/record.ts";
import { combine } from "../event/combine.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { decide } from "./decide.ts";
import type { DispatchOptions, Outcome, Scene } from "./dispatch.ts";
import { gather, type Hold } from "./gather.ts";
import { notRunRecord } from "./job.ts";
import { limitStops } from "./stop-limit.ts";

/** Runs and records the hooks of a call that may have some. `tripped` is the tripwire's cause, if it has one. */
export async function engage(
  call: Call,
  { session, sources, context }: Scene,
  { host, signal, onFinished }: DispatchOptions,
  tripped: string | undefined,
): Promise<Outcome> {
  const records: AuditRecord[] = [];
  const gathered = gather(sources, call, host, session);
  const holds: readonly Hold[] = tripped ? [{ scope: null, cause: tripped }, ...gathered.holds] : gathered.holds;
  const resolution = await decide(call, { ...gathered, holds }, context, {
    signal,
    onFinished,
    isNews: (topic) => session.firstTime(topic),
    record(added) {
      records.push(...added);
      return appendRecords(context.locations.stateFolder, added);
    },
  });
  if (context.abilities.block !== "resume") return { ...resolution, records };
  return { ...limitStops(resolution, call.event, context.settings.stopLimit, session), records };
}

/** Records that a session of this kind runs no hooks. */
export function abstain({ event }: Call, { context }: Scene, cause: string): Outcome {
  const records = [notRunRecord("skipped", { source: null, hook: null, cause }, event, context)];
  const notices = appendRecords(context.locations.stateFolder, records);
  return { ...combine([{ decision: "continue", notices }], context.abilities), records };
}
