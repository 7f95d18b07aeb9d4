import { messageOf } from "../../base/errors.ts";
import { STREAM_LIMIT } from "../../base/process/result.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { spareWhileRunning } from "../../base/system/descendants.ts";
import { clip, inert } from "../../base/text/inert.ts";
import { appendRecords } from "../audit/append.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { parseExactJson } from "../event/exact-json.ts";
import { CHANNELS, readChannel } from "../launch/channels.ts";
import { INTERNAL } from "../launch/internal.ts";
import { agentBehind } from "../resident/address.ts";
import { lateContextOf, lateNoticesOf } from "../workspace/mailbox.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import type { Job, SentJob } from "./job.ts";
import { receivedJob } from "./job.ts";
import { inParallel } from "./pool.ts";
import { notRunRecord } from "./records.ts";
import { describeOldCode, noticesForRun } from "./refused.ts";
import { runJob } from "./run-job.ts";

interface Assignment<Task> {
  readonly jobs: readonly Task[];
  readonly context: EventContext;
}

/** Hands async hooks to a copy of hookcage that outlives this one and holds none of the host's pipes. */
export function startWorker({ jobs, context }: Assignment<Job>): void {
  const assignment = { jobs, context: { ...context, agent: agentBehind(process.ppid) } };
  const worker = Bun.spawn([process.execPath, INTERNAL.asyncHooks], {
    cwd: "/",
    env: {},
    stdio: [Buffer.from(JSON.stringify(assignment)), "ignore", "ignore"],
    detached: true,
  });
  spareWhileRunning(worker);
  worker.unref();
}

/** The worker's main function. Its hooks are confined, timed and recorded like any others, but cannot block. */
export async function runAsyncHooks(loadBuiltin: BuiltinLoader): Promise<void> {
  const { jobs, context } = parseExactJson(readChannel(CHANNELS.stdin).toString()) as Assignment<SentJob>;
  const { stateFolder } = context.locations;
  // In-process built-ins read process.env. It is set only now, so that Bun's start-up variables have no effect.
  Object.assign(process.env, context.environment);
  const signal = abortOnTermination();
  const notices = await inParallel(jobs, async (sent) => {
    const job = receivedJob(sent);
    const label = job.hook.label;
    try {
      const finished = await runJob(job, context, { loadBuiltin, signal: () => signal });
      const { run, verdict, record } = finished;
      const objection = verdict.reason ? [`Async hook ${label} cannot block, but said: ${verdict.reason}`] : [];
      // As with Claude Code's own async hooks, the model gets the context, the message and the reason.
      const texts = [verdict.context, verdict.message, verdict.reason && `Hook ${label}: ${verdict.reason}`];
      const firstTime = (topic: string): boolean => new SessionFiles(context.sessionFolder).isFirst(topic);
      const note = describeOldCode(run, label);
      if (note && firstTime(`for the model: ${note}`)) texts.push(`[hookcage] ${note}`);
      lateContextOf(context.sessionFolder).leave(
        texts.flatMap((text) => (text ? clip(inert(text), STREAM_LIMIT) : [])),
      );
      return [
        ...appendRecords(stateFolder, [record]),
        ...(verdict.notices ?? []),
        ...objection,
        ...run.notices,
        ...noticesForRun(finished, context, firstTime),
      ];
    } catch (error) {
      const cause = `Hook ${label} did not run: ${messageOf(error)}.`;
      const skip = notRunRecord("skipped", { source: job.hook.scope, hook: label, cause }, job.event, context);
      return [...appendRecords(stateFolder, [skip]), cause];
    }
  });
  lateNoticesOf(context.locations).leave(notices.flat().map(inert));
}
