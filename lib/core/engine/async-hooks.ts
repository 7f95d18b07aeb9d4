import { messageOf } from "../../base/errors.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { spare } from "../../base/system/descendants.ts";
import { inert } from "../../base/text/inert.ts";
import { appendRecords } from "../audit/append.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { labelOf } from "../config/handler.ts";
import { parseExactJson } from "../event/exact-json.ts";
import { CHANNELS, readChannel } from "../launch/channels.ts";
import { INTERNAL } from "../launch/internal.ts";
import { leaveNotices } from "../workspace/late-notices.ts";
import { type Job, notRunRecord } from "./job.ts";
import { inParallel } from "./pool.ts";
import { runJob } from "./run-job.ts";

interface Assignment {
  readonly jobs: readonly Job[];
  readonly context: EventContext;
}

/** Hands async hooks to a copy of hookcage that outlives this one and holds none of the host's pipes. */
export function startWorker(assignment: Assignment): void {
  const worker = Bun.spawn([process.execPath, INTERNAL.asyncHooks], {
    cwd: "/",
    env: {},
    stdio: [Buffer.from(JSON.stringify(assignment)), "ignore", "ignore"],
    detached: true,
  });
  spare(worker.pid);
  worker.unref();
}

/** The worker's main function. Its hooks are confined, timed and recorded like any others, but cannot block. */
export async function runAsyncHooks(loadBuiltin: BuiltinLoader): Promise<void> {
  const { jobs, context } = parseExactJson(readChannel(CHANNELS.stdin).toString()) as Assignment;
  const { stateFolder } = context.locations;
  // Built-ins that run in process read it. It is set only now, when Bun's own variables can no longer act.
  Object.assign(process.env, context.environment);
  const signal = abortOnTermination();
  const notices = await inParallel(jobs, async (job) => {
    const label = labelOf(job.hook.handler);
    try {
      const { run, verdict, record } = await runJob(job, context, { loadBuiltin, signal: () => signal });
      const objection = verdict.reason ? [`Async hook ${label} cannot block, but said: ${verdict.reason}`] : [];
      return [
        ...appendRecords(stateFolder, [record]),
        ...(verdict.notices ?? []),
        ...objection,
        ...run.notices,
        ...run.hints,
      ];
    } catch (error) {
      const cause = `Hook ${label} did not run: ${messageOf(error)}.`;
      const skip = notRunRecord("skipped", { source: job.scope, hook: label, cause }, job.event, context);
      return [...appendRecords(stateFolder, [skip]), cause];
    }
  });
  leaveNotices(context.locations, notices.flat().map(inert));
}
