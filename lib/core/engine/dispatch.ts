import type { AuditRecord } from "../audit/record.ts";
import type { Resolution } from "../event/verdict.ts";
import { NO_OPINION } from "../event/verdict.ts";
import type { Call } from "../hosts/protocol/host.ts";
import type { WaitingLaunchers } from "../sandbox/waiting-launchers.ts";
import { rememberDecision, wasBlocked } from "./blocked-calls.ts";
import { isIdle, nothingToDo } from "./idle.ts";
import { withLateContext } from "./late-context.ts";
import type { OpenOptions } from "./open-event.ts";
import { openEvent } from "./open-event.ts";
import type { RunPlanOptions } from "./run-plan.ts";

export interface PipelineOptions extends OpenOptions, Omit<RunPlanOptions, "record" | "firstTime" | "headStart"> {
  /** The resident engine's launchers, which wait from one event to the next. */
  readonly launchers?: WaitingLaunchers;
}

export interface Outcome extends Resolution {
  /** Everything this event added to the audit log, apart from async runs. */
  readonly records: readonly AuditRecord[];
  /** The state folder, if the next events may go to a resident engine. */
  readonly engineIn?: string;
}

/** The main job: finds the hooks for a call, runs those that are approved, records them and combines their verdicts. */
export async function dispatch(call: Call, options: PipelineOptions): Promise<Outcome> {
  const { session, sources, context: opened } = openEvent(call, options);
  const allowsEngine = opened.settings.resident && !opened.settingsUnknown && !opened.barred;
  const engineIn = allowsEngine ? opened.locations.stateFolder : undefined;
  const involved = sources.filter((source) => !isIdle(source, call, session));
  const bypassed = wasBlocked(call.event, session.files, options.host);
  if (!bypassed && (await nothingToDo(call, involved, session, opened))) {
    rememberDecision(call.event, undefined, session.files);
    return { ...NO_OPINION, records: [], engineIn };
  }

  // Most events have ended by now, without loading any of this.
  const stages = await import("./stages.ts");
  const kind = `${call.event.hook_event_name} ${call.event.tool_name}`;
  const headStart = new stages.HeadStart(session.files, kind, options.launchers);
  const context = stages.followAgent(call, opened);
  const files = involved.map((source) => stages.assessFile(source, session, context, options.host));
  const plan = await stages.planEvent(call, files, context);
  const bypass = bypassed ? stages.reportBypass(call.event, context) : { notices: [], records: [] };
  const firstTime = (topic: string): boolean => session.firstTime(topic);
  const notices = [
    ...bypass.notices,
    ...stages.takeoverNotices(call, files, context).filter(firstTime),
    ...stages.noticesFor(plan, session, options.host),
  ];
  stages.upgradeHookState(sources, plan, context.locations);
  const results = await stages.runPlan(plan, context, { ...options, headStart, firstTime });
  await headStart.finish();
  const resolution = withLateContext(stages.combineResults(results, notices, context), call.event, context);
  rememberDecision(call.event, resolution.decision, session.files);
  if (options.host.silentEvents?.includes(call.event.hook_event_name)) session.leaveNotices(resolution.notices);
  if (session.isNew) (await import("./tidy.ts")).tidyStateFolder(context);
  const records = [...bypass.records, ...results.records];
  return { ...stages.limitStops(resolution, results, context, session), records, engineIn };
}
