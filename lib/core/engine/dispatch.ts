import type { AuditRecord } from "../audit/record.ts";
import type { Resolution } from "../event/verdict.ts";
import { NO_OPINION } from "../event/verdict.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { isIdle, nothingToDo } from "./idle.ts";
import { withLateContext } from "./late-context.ts";
import type { OpenOptions } from "./open-event.ts";
import { openEvent } from "./open-event.ts";
import type { RunPlanOptions } from "./run-plan.ts";

export interface PipelineOptions extends OpenOptions, Omit<RunPlanOptions, "record" | "firstTime" | "headStart"> {}

export interface Outcome extends Resolution {
  /** Everything this event added to the audit log, apart from async runs. */
  readonly records: readonly AuditRecord[];
}

/** The main job: finds the hooks for a call, runs those that are approved, records them and combines their verdicts. */
export async function dispatch(call: Call, options: PipelineOptions): Promise<Outcome> {
  const { session, sources, context: opened } = openEvent(call, options);
  const involved = sources.filter((source) => !isIdle(source, call, session));
  if (await nothingToDo(call, involved, session, opened)) return { ...NO_OPINION, records: [] };

  // Most events have ended by now, without loading any of this.
  const { HeadStart, followAgent, assessFile, planEvent, noticesFor, runPlan, combineResults, limitStops } =
    await import("./stages.ts");
  const headStart = new HeadStart(session.files, `${call.event.hook_event_name} ${call.event.tool_name}`);
  const context = followAgent(call, opened);
  const files = involved.map((source) => assessFile(source, session, options.host));
  const plan = await planEvent(call, files, context);
  const notices = noticesFor(plan, session, options.host);
  const results = await runPlan(plan, context, { ...options, headStart, firstTime: (it) => session.firstTime(it) });
  await headStart.finish();
  const resolution = withLateContext(combineResults(results, notices, context), call.event, context);
  if (options.host.silentEvents?.includes(call.event.hook_event_name)) session.leaveNotices(resolution.notices);
  if (session.isNew) (await import("./tidy.ts")).tidyStateFolder(context);
  return { ...limitStops(resolution, results, context, session), records: results.records };
}
