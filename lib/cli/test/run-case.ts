import { loadBuiltin } from "../../../plugins/index.ts";
import { HookcageError, messageOf } from "../../base/errors.ts";
import type { Environment } from "../../base/system/environment.ts";
import { appendRecords } from "../../core/audit/append.ts";
import type { AuditRecord, RunRecord } from "../../core/audit/record.ts";
import type { EventContext } from "../../core/config/context.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import type { Grants } from "../../core/config/grants.ts";
import { type Handler, labelOf } from "../../core/config/handler.ts";
import { runsUnder } from "../../core/config/hook-match.ts";
import { combineResults } from "../../core/engine/combine-results.ts";
import { describeDropped } from "../../core/engine/dropped.ts";
import { openEvent } from "../../core/engine/open-event.ts";
import { planEvent } from "../../core/engine/plan.ts";
import type { EventPlan, PlannedHook } from "../../core/engine/planned.ts";
import type { FinishedJob } from "../../core/engine/run-job.ts";
import type { RunPlanOptions } from "../../core/engine/run-plan.ts";
import { runPlan } from "../../core/engine/run-plan.ts";
import type { Resolution } from "../../core/event/verdict.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import type { Call } from "../../core/hosts/protocol/host.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { completeEvent } from "./case-event.ts";
import type { Case } from "./case-file.ts";
import type { CaseStep } from "./case-schema.ts";
import type { CaseSessions } from "./case-sessions.ts";
import { judge } from "./judge.ts";
import type { TestedFile } from "./tested-file.ts";
import { withheldFrom } from "./tested-file.ts";

export interface TestContext {
  readonly locations: Locations;
  readonly environment: Environment;
  readonly signal: AbortSignal;
  readonly sessions: CaseSessions;
  /** The context of each event, kept so that the hook files are not parsed again for every case. */
  readonly opened: Map<string, EventContext>;
  /** Called after a hook's run that may have changed the workspace. */
  readonly onChange: () => void;
}

/** The steps of one case share a session folder, and with it the hooks' state. */
type CaseContext = TestContext & { readonly sessionFolder: string };

export interface HookRun extends Pick<RunRecord, "hook" | "outcome" | "exit_code" | "sandbox" | "ignored"> {
  readonly withheld: Grants | undefined;
  /** The verdict that a plugin returned, as JSON. */
  readonly returned: string;
  readonly stdout: string;
  readonly stderr: string;
  /** What the sandbox refused, with the grant for each. */
  readonly hints: readonly string[];
  /** What the author should hear even if the case passes. */
  readonly warnings: readonly string[];
}

export interface CaseResult extends Pick<Case, "path" | "line" | "name"> {
  /** Empty when the case passed. */
  readonly failures: readonly string[];
  readonly runs: readonly HookRun[];
}

interface Rehearsal {
  readonly context: EventContext;
  readonly resolution: Resolution;
  readonly finished: readonly FinishedJob[];
  readonly records: readonly AuditRecord[];
}

/** Sends a case's events through the real matcher and sandbox, and compares each outcome with what it expects. */
export async function runCase(testCase: Case, file: TestedFile, context: TestContext): Promise<CaseResult> {
  const { path, line, name, event, expect, steps = event ? [{ event, expect }] : [], hook } = testCase;
  const hooks = file.hooks.filter(({ hook: { handler } }) => isTested(handler, hook));
  const runs: HookRun[] = [];
  return context.sessions.run(async (sessionFolder) => {
    for (const [index, step] of steps.entries()) {
      const failures = await runStep(step, { ...file, hooks }, hook, { ...context, sessionFolder }, runs);
      // Stop at the first step that fails, since later steps would fail for the same cause.
      const where = testCase.steps ? `step ${index + 1}: ` : "";
      if (failures.length > 0) return { path, line, name, failures: failures.map((failure) => where + failure), runs };
    }
    return { path, line, name, failures: [], runs };
  });
}

/** Whether a hook takes part: those that `selection` names, or else those that run by default under Claude Code. */
function isTested(handler: Handler, selection: string): boolean {
  return selection
    ? labelOf(handler).includes(selection)
    : handler.enabled !== false && runsUnder(handler, claude.name);
}

/** Gives the step's failures, and adds to `runs`. */
async function runStep(
  { event, expect = {} }: CaseStep,
  file: TestedFile,
  selection: string,
  context: CaseContext,
  runs: HookRun[],
): Promise<string[]> {
  try {
    // A case that names another agent, or gives an agent's own payload, is sent as it is written.
    const { host_name: name = claude.name, host: payload }: Record<string, unknown> = event;
    const host = name === claude.name && payload === undefined ? claude : plain;
    const call = host.normalise({ ...completeEvent(event, context.locations) }, undefined);
    const hooks = file.hooks
      .filter(({ hook }) => call.views.some((view) => view.event.hook_event_name === hook.event))
      .map((planned) => (host === claude ? withHandler(planned, { hosts: undefined }) : planned));
    // Otherwise a case that expects no effect would still pass with its hook removed or its event misspelt.
    if (hooks.length === 0)
      return [`${file.source.name} has no ${event.hook_event_name} hook${selection && ` "${selection}"`}`];
    const rehearsal = await rehearse(call, { ...file, hooks }, context);
    runs.push(...rehearsal.finished.map((each) => hookRunOf(each, file, rehearsal.context)));
    return judge(expect, rehearsal.resolution, rehearsal.records);
  } catch (error) {
    if (!(error instanceof HookcageError)) throw error;
    return [messageOf(error)];
  }
}

async function rehearse(
  call: Call,
  file: TestedFile,
  { locations, environment, signal, sessions, opened, sessionFolder, onChange }: CaseContext,
): Promise<Rehearsal> {
  // Skip `followAgent`, because a case must not be able to open a worktree to hooks.
  const { workspace } = locations;
  const open = { host: plain, environment, cwd: workspace, projectFolder: workspace, readOnly: true };
  const real = opened.getOrInsertComputed(call.event.hook_event_name, () => openEvent(call, open).context);
  const context = { ...real, settings: file.settings, sessionFolder, isTest: true, host: "test" } as const;
  const finished: FinishedJob[] = [];
  const options: RunPlanOptions = {
    loadBuiltin,
    signal: () => signal,
    firstTime: () => false,
    headStart: sessions,
    onFinished(job) {
      finished.push(job);
      if (!job.run.changedNothing) onChange();
    },
    record(record) {
      // Drop notices about an unwritable log: they are not the hook's, and would fail a case that expects no notice.
      appendRecords(locations.stateFolder, [withoutDraftDigest(record, file)]);
      return [];
    },
  };
  const plan = (hooks: PlannedHook[]): Promise<EventPlan> => planEvent(call, [{ ...file, hooks }], context);
  const results = await runPlan(await plan(file.hooks.filter(({ hook }) => !hook.handler.async)), context, options);
  // Async hooks are waited for, so that their failures show. As in a real run, their verdicts do not count.
  const later = await plan(file.hooks.filter(({ hook }) => hook.handler.async).map(inForeground));
  const { records } = await runPlan({ ...later, holds: [] }, context, options);
  const resolution = combineResults(results, [], context);
  return { context, resolution, finished, records: [...results.records, ...records] };
}

function inForeground(planned: PlannedHook): PlannedHook {
  return withHandler(planned, { async: false });
}

function withHandler({ hook, ...planned }: PlannedHook, fields: Pick<Handler, "async" | "hosts">): PlannedHook {
  return { ...planned, hook: { ...hook, handler: { ...hook.handler, ...fields } } };
}

/** The digest of a working copy names no approval. */
function withoutDraftDigest(record: AuditRecord, { drafts = [] }: TestedFile): AuditRecord {
  if (record.type !== "hook.run") return record;
  return drafts.some(({ approval }) => approval?.digest === record.trust_digest)
    ? { ...record, trust_digest: null }
    : record;
}

function hookRunOf({ job, run, record }: FinishedJob, file: TestedFile, context: EventContext): HookRun {
  const { hook, outcome, exit_code, sandbox, ignored } = record;
  const { result, needs = [] } = run;
  const withheld = withheldFrom(job.hook, file);
  const hints = needs.map(({ action, grants, advice }) => {
    if (!grants) return `It may not ${action}: ${advice}.`;
    const isAskedFor = Object.keys(grants).every((kind) => withheld && kind in withheld);
    return isAskedFor
      ? `It may not ${action}.`
      : `It may not ${action}. To allow it, add "sandbox": ${snippet(grants)}.`;
  });
  const unseen = [...(run.stale ?? []), ...(run.missed ?? [])];
  const warnings = ignored.flatMap((name) => describeDropped(name, job, context) ?? []);
  if (unseen.length > 0) warnings.push(`Hook ${hook} did not see the working copy of ${unseen.join(", ")}.`);
  return {
    hook,
    outcome,
    exit_code,
    sandbox,
    ignored,
    withheld,
    returned: result.returned?.text ?? "",
    stdout: result.stdout.text,
    stderr: result.stderr.text,
    hints,
    warnings,
  };
}
