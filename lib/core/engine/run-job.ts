import { captureText } from "../../base/process/capture.ts";
import type { RunRecord } from "../audit/record.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { programOf } from "../config/handler.ts";
import type { AgentEvent } from "../event/event.ts";
import { withExactNumbers } from "../event/exact-json.ts";
import type { RunVerdict } from "../event/verdict.ts";
import type { HookContext } from "../plugin/api.ts";
import { invoke } from "../plugin/invoke.ts";
import type { Run } from "../policy/describe-run.ts";
import type { SandboxRequest } from "../policy/reach/request.ts";
import { isUnconfined } from "../policy/reach/request.ts";
import type { Need } from "../policy/refusals/need.ts";
import { NEEDS_TO_APPROVE } from "../policy/refusals/need.ts";
import { rememberWatching } from "../policy/watching.ts";
import type { EarlyLaunchers } from "../sandbox/head-start.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import { couldApprove } from "./dropped.ts";
import { interpret } from "./interpret.ts";
import type { Job } from "./job.ts";
import { endedOnMissingScript } from "./never-started.ts";
import { eventStamp } from "./records.ts";
import { countRefusals } from "./refused.ts";
import type { SharedProcess } from "./shared-process.ts";
import { hookContextOf, runInOneProcess } from "./start-process.ts";

export interface JobOptions {
  readonly loadBuiltin: BuiltinLoader;
  /** Called only when a hook is about to start, because listening for signals has a cost. */
  readonly signal?: () => AbortSignal;
  readonly headStart?: EarlyLaunchers;
  /** Set for a plugin that can share a process with others. */
  readonly shared?: SharedProcess;
}

export interface FinishedJob {
  readonly job: Job;
  readonly run: Run;
  readonly verdict: RunVerdict;
  readonly record: RunRecord;
}

/**
 * Runs one hook and judges how it ended.
 * @throws when the hook could not be started as its policy says.
 */
export async function runJob(job: Job, context: EventContext, options: JobOptions): Promise<FinishedJob> {
  const { hook, event } = job;
  const { handler } = hook;
  const ran = await execute(job, context, options);
  const { result, sandbox } = ran;
  const said = interpret(result, {
    event,
    handler,
    abilities: context.abilities,
    mayApprove: await mayApprove(job, context),
    lacksScript: result.exitCode === 2 && endedOnMissingScript(job, ran, context),
  });
  const verdict = {
    ...said,
    updatedInput: withExactNumbers(said.updatedInput, event.tool_input),
    updatedToolOutput: withExactNumbers(said.updatedToolOutput, event.tool_response),
  };
  const run = await withAllNeeds(ran, job, verdict, context);
  if (sandbox.supervised) await rememberWatching({ ...context, hook, event }, run, verdict.outcome);
  const record: RunRecord = {
    type: "hook.run",
    ...eventStamp(event, context),
    source: hook.scope,
    hook: hook.label,
    trust_digest: job.approval?.digest ?? null,
    sandbox,
    outcome: verdict.outcome,
    exit_code: result.exitCode,
    signal: result.signal,
    duration_ms: Math.round(result.durationMs * 10) / 10,
    stdout_sha256: result.stdout.sha256,
    stderr_sha256: result.stderr.sha256,
    stdout_bytes: result.stdout.bytes,
    stderr_bytes: result.stderr.bytes,
    ignored: verdict.ignored,
    async: handler.async === true,
    ...countRefusals(run.refusals),
  };
  return { job, run, verdict, record };
}

/** A doubtful `if` rule counts as a match, which is safe for a guard. An approval needs a certain match. */
async function mayApprove(
  { hook: { handler, approvesCalls }, event, toolNames = [] }: Job,
  { locations }: EventContext,
): Promise<boolean> {
  if (handler.if === undefined || !approvesCalls) return approvesCalls;
  const { ruleCertainlyCovers } = await import("../config/if-rule.ts");
  return ruleCertainlyCovers(handler.if, { event, toolNames }, locations);
}

async function execute(job: Job, context: EventContext, options: JobOptions): Promise<Run> {
  const { hook, event, code } = job;
  if (code && "builtin" in code && hook.runsInProcess)
    return runInProcess(() => options.loadBuiltin(code.builtin), event, hookContextOf(job, context));

  const request = { ...context, hook, event };
  const startShared = (jobs: readonly Job[], timeout: number): Promise<Run> =>
    runInOneProcess(jobs, { ...request, hook: { ...hook, handler: { ...hook.handler, timeout } } }, options);
  const isKept = hook.grants.helpers && !isUnconfined(request) && !context.isTest;
  if (isKept) return (await import("./keeper.ts")).runInKeeper(job, context, options.signal?.());
  const shared = await options.shared?.runOf(job, startShared, options.signal?.());
  return shared ?? runInOneProcess([job], request, options);
}

/** Adds what the hook lacked without any refusal, leaves out what the user has silenced, and keeps the rest for `allow`. */
async function withAllNeeds(run: Run, job: Job, { ignored }: RunVerdict, context: EventContext): Promise<Run> {
  const request = { ...context, hook: job.hook, event: job.event };
  const found = [...(run.lacks ?? []), ...(await variablesLackedBy(job, request))];
  const wouldApprove = ignored.some((name) => name === "allow" || name === "updatedInput");
  const choices = wouldApprove && couldApprove(job.hook, context) ? [NEEDS_TO_APPROVE] : [];
  if (!run.needs?.length && found.length + choices.length === 0) return run;

  const { keepNeeds, withoutSilenced } = await import("../policy/refusals/waiting.ts");
  const [needs, lacks] = [withoutSilenced(run.needs ?? [], request), withoutSilenced([...found, ...choices], request)];
  if (!context.isTest) keepNeeds([...needs, ...lacks], request);
  return { ...run, needs, lacks };
}

/** The code is read once in a session, and only if it could name a variable or a script. */
async function variablesLackedBy({ hook, code }: Job, request: SandboxRequest): Promise<Need[]> {
  const modules = code && "modules" in code ? code.modules.filter(({ path }) => !path.includes("/node_modules/")) : [];
  const sources = modules.map(({ source }) => source).filter((source) => source.includes("env"));
  const entry = JSON.stringify(programOf(hook.handler));
  const mayName = hook.handler.type === "command" ? /[$./]|env/.test(entry) : sources.length > 0;
  if (!mayName || isUnconfined(request) || (request.isTest && !request.trial)) return [];
  if (!new SessionFiles(request.sessionFolder).isFirst(`variables of ${hook.event} ${entry}`)) return [];
  return (await import("../policy/refusals/named-variables.ts")).variableNeeds(request, sources);
}

async function runInProcess(
  load: () => Promise<{ default?: unknown }>,
  event: AgentEvent,
  context: HookContext,
): Promise<Run> {
  const startedAt = performance.now();
  const { exitCode = 0, verdict, error } = await invoke(load, event, context);
  const result = {
    exitCode,
    signal: null,
    timedOut: false,
    durationMs: performance.now() - startedAt,
    stdout: captureText(""),
    stderr: captureText(error),
    returned: verdict ? captureText(verdict) : undefined,
  };
  return { result, sandbox: { backend: "in-process" }, notices: [], changedNothing: true };
}
