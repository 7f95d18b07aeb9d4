import { captureText } from "../../base/process/capture.ts";
import { timeoutOf } from "../config/handler.ts";
import type { TimedInvocation } from "../plugin/process.ts";
import type { Run } from "../policy/describe-run.ts";
import { isSelfContained } from "../scripts/self-contained.ts";
import type { Job } from "./job.ts";

/** The shared process's timeout. Its plugins take milliseconds, and a stuck one must not use up the others' time. */
const LONGEST_SECONDS = 1;
/** A plugin with less time than this does not share a process, since running it again could take too long. */
const LEAST_TIME_SECONDS = 10;

/**
 * One process for the self-contained plugins of one hook file that have the same grants. A result is used only if the
 * plugin returned normally. Otherwise the plugin runs again in its own process, which is safe as it has no side
 * effects.
 */
export class SharedProcess {
  #run: Promise<Run> | undefined;
  #invocations: readonly TimedInvocation[] | undefined;

  constructor(private readonly jobs: readonly Job[]) {}

  /** One job's result, or `undefined` if the job must run again alone. The first job to ask calls `start`. */
  async runOf(
    job: Job,
    start: (jobs: readonly Job[], timeout: number) => Promise<Run>,
    signal: AbortSignal | undefined,
  ): Promise<Run | undefined> {
    this.#run ??= start(this.jobs, LONGEST_SECONDS);
    const run = await this.#run.catch(() => undefined);
    // Once hookcage has been told to stop, there is no second try.
    const isCutShort = run?.result.timedOut && signal?.aborted;
    if (!run || !(isCutShort || wasUneventful(run))) return undefined;
    this.#invocations ??= invocationsIn(run.result.returned?.json ?? "");
    const own = this.#invocations[this.jobs.indexOf(job)];
    if (!own || own.error) return isCutShort ? { ...run, result: { ...run.result, returned: undefined } } : undefined;

    const othersMs = this.#invocations.reduce((sum, other) => sum + (other === own ? 0 : other.durationMs), 0);
    const ending = {
      exitCode: own.exitCode ?? 0,
      signal: null,
      timedOut: false,
      returned: own.verdict ? captureText(own.verdict) : undefined,
      durationMs: isCutShort ? own.durationMs : run.result.durationMs - othersMs,
    };
    return { ...run, result: { ...run.result, ...ending } };
  }
}

/** The shared process of each job that has one. `secondsLeft` is the time left for the event. */
export function shareProcesses(jobs: readonly Job[], secondsLeft: number): Map<Job, SharedProcess> {
  const unhurried = jobs.filter(({ hook }) => Math.min(timeoutOf(hook.handler), secondsLeft) >= LEAST_TIME_SECONDS);
  const byView = [...Map.groupBy(unhurried, ({ event }) => event).values()];
  const groups = byView.flatMap((some) => [...Map.groupBy(some, likenessOf).values()]).filter((it) => it.length > 1);
  const shared = new Map<Job, SharedProcess>();
  for (const alike of groups) {
    const members = alike.filter(({ code }) => code && "modules" in code && isSelfContained(code.modules));
    const process = new SharedProcess(members);
    if (members.length > 1) for (const job of members) shared.set(job, process);
  }
  return shared;
}

/** Parses one invocation per line. Text after the last newline was cut short, and is dropped. */
function invocationsIn(text: string): TimedInvocation[] {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Plugins may share a process only if this key is equal: their hook file, approval, grants and pins. */
function likenessOf(job: Job): string {
  const { folderName, handler } = job.hook;
  return JSON.stringify([folderName, job.approval?.digest, handler.sandbox, handler.pin]);
}

/** Whether a shared run had no output, refusal or crash. None of those can be traced to a single plugin. */
function wasUneventful({ result, refusals = [], onceNotices = [], missed = [] }: Run): boolean {
  const { exitCode, stdout, stderr } = result;
  const traces = stdout.bytes + stderr.bytes + refusals.length + onceNotices.length + missed.length;
  return exitCode === 0 && traces === 0;
}
