import { captureText } from "../../base/process/capture.ts";
import { timeoutOf } from "../config/handler.ts";
import { parseObject } from "../event/exact-json.ts";
import type { Invocation } from "../plugin/invoke.ts";
import type { Run } from "../sandbox/run-process.ts";
import { isSelfContained } from "../scripts/self-contained.ts";
import { type Job, namesTmp } from "./job.ts";

/** Such plugins take milliseconds. One that is stuck must not use up the others' time. */
const LONGEST_SECONDS = 1;

/**
 * One process for self-contained plugins of one file that have the same grants. It counts only for a plugin that simply
 * returned. After anything else, the plugin gets a process of its own, which cannot tell that it is the second.
 */
export class SharedProcess {
  #run: Promise<Run> | undefined;
  #invocations: readonly Invocation[] | undefined;

  constructor(private readonly jobs: readonly Job[]) {}

  /** What a process of its own would have given, if that is known. `start` is called for the first job that asks. */
  async runOf(job: Job, start: (jobs: readonly Job[], seconds: number) => Promise<Run>): Promise<Run | undefined> {
    this.#run ??= start(this.jobs, Math.min(LONGEST_SECONDS, timeoutOf(job.hook.handler)));
    const run = await this.#run.catch(() => undefined);
    if (!run || !wasUneventful(run)) return undefined;
    this.#invocations ??= parseObject(run.result.returned?.json ?? "")?.invocations as Invocation[] | undefined;
    const invocation = this.#invocations?.[this.jobs.indexOf(job)];
    if (!invocation || invocation.error) return undefined;
    const { exitCode = 0, verdict } = invocation;
    return { ...run, result: { ...run.result, exitCode, returned: verdict ? captureText(verdict) : undefined } };
  }
}

/** The shared process of each job that has one. */
export function shareProcesses(jobs: readonly Job[]): Map<Job, SharedProcess> {
  const byView = [...Map.groupBy(jobs, ({ event }) => event).values()];
  const groups = byView.flatMap((some) => [...Map.groupBy(some, likenessOf).values()]).filter((it) => it.length > 1);
  const shared = new Map<Job, SharedProcess>();
  for (const alike of groups) {
    const members = alike.filter(({ code }) => code && "modules" in code && isSelfContained(code.modules));
    const process = new SharedProcess(members);
    if (members.length > 1) for (const job of members) shared.set(job, process);
  }
  return shared;
}

/** All that decides a plugin's sandbox. */
function likenessOf(job: Job): string {
  const { sandbox, pack, pin, timeout } = job.hook.handler;
  return JSON.stringify([job.scope, job.approval?.digest, pack, sandbox, pin, timeout, namesTmp(job)]);
}

/** Output, refusals and a crash could be any plugin's. */
function wasUneventful({ result, refusals = [], remarks = [], missed = [] }: Run): boolean {
  const { exitCode, stdout, stderr } = result;
  const traces = stdout.bytes + stderr.bytes + refusals.length + remarks.length + missed.length;
  return exitCode === 0 && traces === 0;
}
