import { captureText } from "../../base/process/capture.ts";
import type { RunRecord } from "../audit/record.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { optionsOf } from "../config/handler.ts";
import type { AgentEvent } from "../event/event.ts";
import { withExactNumbers } from "../event/exact-json.ts";
import type { RunVerdict } from "../event/verdict.ts";
import type { HookContext } from "../plugin/api.ts";
import { invoke } from "../plugin/invoke.ts";
import type { PluginJob } from "../plugin/process.ts";
import type { Run } from "../policy/describe-run.ts";
import type { SandboxRequest } from "../policy/reach/request.ts";
import { rememberWatching } from "../policy/watching.ts";
import type { EarlyLaunchers } from "../sandbox/head-start.ts";
import { closedCheckouts } from "../workspace/checkouts.ts";
import { checkoutOf } from "./follow-agent.ts";
import { interpret } from "./interpret.ts";
import type { Job } from "./job.ts";
import { endedOnMissingScript } from "./never-started.ts";
import { eventStamp } from "./records.ts";
import { countRefusals } from "./refused.ts";
import type { SharedProcess } from "./shared-process.ts";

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

/** An event can be 64 MiB, so all hooks share one copy of its JSON. */
const eventJson = new WeakMap<AgentEvent, Uint8Array>();

/**
 * Runs one hook and judges how it ended.
 * @throws when the hook could not be started as its policy says.
 */
export async function runJob(job: Job, context: EventContext, options: JobOptions): Promise<FinishedJob> {
  const { hook, event } = job;
  const { handler } = hook;
  const run = await execute(job, context, options);
  const { result, sandbox } = run;
  const said = interpret(result, {
    event,
    handler,
    abilities: context.abilities,
    mayApprove: await mayApprove(job, context),
    lacksScript: result.exitCode === 2 && endedOnMissingScript(job, run, context),
  });
  const verdict = {
    ...said,
    updatedInput: withExactNumbers(said.updatedInput, event.tool_input),
    updatedToolOutput: withExactNumbers(said.updatedToolOutput, event.tool_response),
  };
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
  const shared = await options.shared?.runOf(job, startShared, options.signal?.());
  const run = shared ?? (await runInOneProcess([job], request, options));
  if (!run.needs?.length) return run;
  const { keepNeeds, withoutSilenced } = await import("../policy/refusals/waiting.ts");
  const needs = withoutSilenced(run.needs, request);
  if (!context.isTest) keepNeeds(needs, request);
  return { ...run, needs };
}

function hookContextOf({ hook: { handler, scope }, event }: Job, { locations }: EventContext): HookContext {
  const options = (handler.type === "plugin" ? optionsOf(handler) : undefined) ?? {};
  const { home, checkouts } = locations;
  return { options, workspace: checkoutOf(event, locations), checkouts, home, scope };
}

/** `jobs` are one command, or one or more plugins. */
async function runInOneProcess(jobs: readonly Job[], request: SandboxRequest, options: JobOptions): Promise<Run> {
  const event = eventJson.getOrInsertComputed(request.event, () => lineOf(JSON.stringify(request.event)));
  const closed = closedCheckouts(request.locations);
  const plugins = jobs.flatMap((job): PluginJob[] =>
    job.code ? [{ code: job.code, context: { ...hookContextOf(job, request), closedCheckouts: closed } }] : [],
  );
  const plugin = plugins.length > 0 ? Buffer.from(JSON.stringify(plugins)) : undefined;
  const { runProcess } = await import("../policy/run-process.ts");
  const input = { event, plugin, approved: jobs[0]?.approval?.code, headStart: options.headStart };
  const modules = plugins.flatMap(({ code }) => ("modules" in code ? code.modules.map(({ path }) => path) : []));
  return runProcess({ ...request, modules }, input, options.signal?.());
}

/** The text and a newline, as bytes. Appending the newline to the string would copy the text once more. */
function lineOf(text: string): Buffer {
  const line = Buffer.alloc(Buffer.byteLength(text) + 1, "\n");
  line.write(text);
  return line;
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
