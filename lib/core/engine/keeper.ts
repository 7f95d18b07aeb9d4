// A hook with the `helpers` grant runs under a keeper: a copy of hookcage that stays behind to supervise whatever the
// hook leaves running. The kernel ends those helpers when the keeper ends, and the keeper ends with the agent.

import { HookcageError, messageOf } from "../../base/errors.ts";
import { recallJson } from "../../base/json.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { openProcess, spareWhileRunning } from "../../base/system/descendants.ts";
import { waitFor } from "../../base/system/descriptor.ts";
import { POLLIN } from "../../base/system/kernel.ts";
import { inert } from "../../base/text/inert.ts";
import type { EventContext } from "../config/context.ts";
import { parseExactJson } from "../event/exact-json.ts";
import { CHANNELS, readChannel, writeChannel } from "../launch/channels.ts";
import { INTERNAL } from "../launch/internal.ts";
import { askToEnd } from "../launch/stop-hook.ts";
import type { Run } from "../policy/describe-run.ts";
import { judgeRefusals } from "../policy/describe-run.ts";
import type { SandboxRequest } from "../policy/reach/request.ts";
import { listenersFolderFor } from "../policy/reach/request.ts";
import { keepNeeds, withoutSilenced } from "../policy/refusals/waiting.ts";
import { agentBehind } from "../resident/address.ts";
import type { ConfinedRun, Helpers } from "../sandbox/run-in-cage.ts";
import { markHelpers } from "../sandbox/supervisor/helper-marks.ts";
import { lateNoticesOf } from "../workspace/mailbox.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import type { Job, SentJob } from "./job.ts";
import { receivedJob } from "./job.ts";
import { describeNeeds, topicOf } from "./refused.ts";
import { runInOneProcess } from "./start-process.ts";

const LOOK_EVERY_MS = 250;

interface Assignment<Task> {
  readonly job: Task;
  readonly context: EventContext;
}

type Report = { readonly run: Run } | { readonly failure: string; readonly advice?: string };

/**
 * Runs a hook under a new keeper, and gives the result as soon as the hook itself has ended.
 * @throws HookcageError when the hook could not be started as its policy says.
 */
export async function runInKeeper(job: Job, context: EventContext, signal: AbortSignal | undefined): Promise<Run> {
  if (signal?.aborted) throw new HookcageError("hookcage ran out of time or was told to stop before its turn");
  const assignment = { job, context: { ...context, agent: context.agent ?? agentBehind(process.ppid) } };
  const keeper = Bun.spawn([process.execPath, INTERNAL.keeper], {
    cwd: "/",
    env: {},
    stdio: [Buffer.from(JSON.stringify(assignment satisfies Assignment<Job>)), "pipe", "ignore"],
    detached: true,
  });
  spareWhileRunning(keeper);

  const stop = (): void => keeper.kill("SIGTERM");
  signal?.addEventListener("abort", stop);
  const report = recallJson<Report>(await keeper.stdout.text());
  signal?.removeEventListener("abort", stop);
  keeper.unref();
  if (report && "run" in report) return report.run;
  throw Object.assign(new HookcageError(report?.failure ?? "the process that supervised it has ended"), {
    run: report?.advice,
  });
}

/** The keeper's main function. */
export async function runAndKeepHelpers(): Promise<void> {
  const signal = abortOnTermination();
  const { job: sent, context } = parseExactJson(readChannel(CHANNELS.stdin).toString()) as Assignment<SentJob>;
  const job = receivedJob(sent);
  const request = { ...context, hook: job.hook, event: job.event };
  const agentsEnd = openProcess(context.agent ?? 0);
  using _mark = markHelpers(listenersFolderFor(request));
  let kept: [ConfinedRun, Helpers] | undefined;

  const report = await runInOneProcess([job], request, { signal: () => signal, keep: (...left) => (kept = left) }).then(
    (run): Report => ({ run }),
    (error): Report => ({ failure: messageOf(error), advice: error instanceof HookcageError ? error.run : undefined }),
  );
  writeChannel(CHANNELS.stdout, JSON.stringify(report));
  if (!kept) return;

  const [run, helpers] = kept;
  const isWanted = (): boolean => !signal.aborted && agentsEnd >= 0 && waitFor([agentsEnd], POLLIN, 0) === undefined;
  for (let told = run.refusals.length; helpers.areRunning() && isWanted(); ) {
    await Bun.sleep(LOOK_EVERY_MS);
    const refusals = helpers.refusals();
    if (refusals.length !== told) await tellRefusals({ ...run, refusals }, request);
    told = refusals.length;
  }
  await askToEnd(process.pid, "keeper", undefined);
  await helpers.end();
}

/** Leaves a notice for the workspace's next event. */
async function tellRefusals(run: ConfinedRun, request: SandboxRequest): Promise<void> {
  const needs = withoutSilenced((await judgeRefusals(run, request)).needs ?? [], request);
  keepNeeds(needs, request);
  const untold = needs.filter((need) => new SessionFiles(request.sessionFolder).isFirst(topicOf(need, request.hook)));
  if (untold.length > 0) lateNoticesOf(request.locations).leave([inert(describeNeeds(request.hook, untold))]);
}
