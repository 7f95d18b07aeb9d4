import { messageOf } from "../../base/errors.ts";
import { secondsIntoEvent } from "../../base/per-event.ts";
import { wasTerminated } from "../../base/process/termination.ts";
import { clip } from "../../base/text/inert.ts";
import { appendRecords } from "../audit/append.ts";
import type { AuditRecord } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import { isGuard } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import type { AgentEvent, EventView } from "../event/event.ts";
import type { Verdict } from "../event/verdict.ts";
import { lateContextOf } from "../workspace/mailbox.ts";
import type { Job } from "./job.ts";
import { neverStarted } from "./never-started.ts";
import { cannotStart } from "./plan.ts";
import type { PlannedHook } from "./planned.ts";
import { inParallel } from "./pool.ts";
import { notRunRecord } from "./records.ts";
import { describeNeeds, describeOldCode, describeStaleFile, describeUnapproved, noticesForRun } from "./refused.ts";
import type { FinishedJob } from "./run-job.ts";
import { runJob } from "./run-job.ts";
import type { RunPlanOptions } from "./run-plan.ts";
import type { SharedProcess } from "./shared-process.ts";

/** One hook, on one view of a call. */
export interface PlannedRun {
  readonly planned: PlannedHook;
  readonly view: EventView;
}

function jobOf({ hook, approval, code }: PlannedHook, view: EventView): Job {
  return { hook, approval, ...view, code };
}

/** Does what the plan says for each hook, and keeps the records of one event. */
export class HookRunner {
  readonly records: AuditRecord[] = [];
  readonly #skipCauses = new Set<string>();
  readonly #asyncJobs: Job[] = [];

  constructor(
    private readonly event: AgentEvent,
    private readonly context: EventContext,
    private readonly options: RunPlanOptions,
  ) {}

  /** Gives a verdict for each turn, in order. */
  async carryOutAll(turns: readonly PlannedRun[]): Promise<Verdict[]> {
    const work = turns.map(({ planned, view }) => ({ planned, job: jobOf(planned, view) }));
    const plugins = work.filter(({ planned, job }) => planned.action === "run" && job.code && !job.hook.handler.async);
    const shared = plugins.length > 1 ? await this.#share(plugins.map(({ job }) => job)) : undefined;
    return inParallel(work, ({ planned, job }) => this.#carryOut(planned, job, shared?.get(job)));
  }

  async #share(plugins: readonly Job[]): Promise<Map<Job, SharedProcess>> {
    const { deadlineSeconds = Number.POSITIVE_INFINITY } = this.options;
    const { shareProcesses } = await import("./shared-process.ts");
    return shareProcesses(plugins, deadlineSeconds - secondsIntoEvent());
  }

  carryOut(planned: PlannedHook, view: EventView): Promise<Verdict> {
    return this.#carryOut(planned, jobOf(planned, view));
  }

  async #carryOut(planned: PlannedHook, job: Job, shared?: SharedProcess): Promise<Verdict> {
    if (planned.action === "native") return this.#noteNative(planned);
    if (planned.action !== "run") return this.#notRun(planned);
    if (!job.hook.handler.async)
      return this.#run(job, shared).catch((error) => ({
        ...this.#notRun(cannotStart(planned, error)),
        failure: messageOf(error),
      }));
    this.#asyncJobs.push(job);
    return { decision: "continue" };
  }

  /** Holds a tool call: asks the user, or blocks if the host cannot ask. `detail` stays out of the audit log. */
  hold(scope: Scope | null, hook: string | null, cause: string, detail = ""): Verdict {
    const notices = this.#record(notRunRecord("held", { source: scope, hook, cause }, this.event, this.context));
    const reason = `Held by hookcage: ${hook ? `the guard ${hook} cannot run: ` : ""}${cause}${detail}`;
    return { decision: this.context.abilities.ask === "prompt" ? "ask" : "block", reason, notices };
  }

  /** Writes one record for each cause, so that an untrusted file with a thousand hooks cannot flood the log. */
  skip(scope: Scope | null, hook: string | null, cause: string): Verdict {
    if (this.#skipCauses.has(cause)) return { decision: "continue" };
    this.#skipCauses.add(cause);
    const notices = this.#record(notRunRecord("skipped", { source: scope, hook, cause }, this.event, this.context));
    return { decision: "continue", notices };
  }

  async startAsyncHooks(): Promise<Verdict[]> {
    if (this.#asyncJobs.length === 0) return [];
    try {
      (await import("./async-hooks.ts")).startWorker({ jobs: this.#asyncJobs, context: this.context });
      return [];
    } catch (error) {
      const cause = `Async hooks did not run: ${messageOf(error)}.`;
      return [{ decision: "continue", notices: [cause] }, this.skip(null, null, cause)];
    }
  }

  #noteNative({ hook: { scope, label }, cause = "" }: PlannedHook): Verdict {
    const record = notRunRecord("native", { source: scope, hook: label, cause }, this.event, this.context);
    return { decision: "continue", notices: this.#record(record) };
  }

  #notRun({ hook: { handler, scope, label }, action, cause = "", failed }: PlannedHook): Verdict {
    if (!failed) return action === "hold" ? this.hold(scope, label, cause) : this.skip(scope, label, cause);

    const blocks = handler.onFailure === "block" && !handler.async && this.context.abilities.block !== "resume";
    if (action === "hold") return { ...this.hold(scope, label, cause), ...(blocks ? { decision: "block" } : {}) };
    const reason = `Hook ${label} did not run: ${cause}`;
    const { notices = [] } = this.skip(scope, label, reason);
    return blocks ? { decision: "block", reason, notices } : { decision: "continue", notices: [reason, ...notices] };
  }

  async #run(job: Job, shared: SharedProcess | undefined): Promise<Verdict> {
    const { firstTime, onFinished, signal } = this.options;
    const finished = await runJob(job, this.context, { ...this.options, shared });
    onFinished?.(finished);
    const { run, verdict, record } = finished;
    const notices = [
      ...(verdict.notices ?? []),
      ...noticesForRun(finished, this.context, firstTime),
      ...run.notices,
      ...this.#record(record),
    ];
    const refused = run.needs?.length ? describeNeeds(job.hook, run.needs) : undefined;
    // A block always counts. But the model and the user are told if a refusal or old code may have caused it.
    if (verdict.decision === "block") {
      const withheld = refused ?? describeUnapproved(run, this.context.locations);
      const old = describeOldCode(run, record.hook) ?? describeStaleFile(run, verdict.reason ?? "");
      const doubts = [old, withheld].filter(Boolean).join(" ");
      if (!doubts) return { ...verdict, notices };
      const reason = `${verdict.reason}\n\n[hookcage] ${doubts}`;
      // Only a refusal lowers the stop limit. If unapproved code did, the agent could escape a Stop hook by editing it.
      return { ...verdict, notices, reason, ...(refused ? { followsRefusal: true } : {}) };
    }
    const isTerminated = run.result.timedOut && wasTerminated(signal?.());
    const [cause, detail] = (isGuard(job.hook) && this.#whyGuardFailed(finished, refused, isTerminated)) || [];
    // The hold's reason already reports the failure, so drop the notice that repeats it.
    return cause
      ? {
          ...this.hold(job.hook.scope, record.hook, cause, detail),
          notices: notices.filter((it) => it !== verdict.failure),
        }
      : { ...verdict, notices, context: this.#withOldCodeNote(finished) };
  }

  /** Adds a note to the context if the hook ran on old code, so that the model does not rely on its passing. */
  #withOldCodeNote({ run, record, verdict: { context } }: FinishedJob): string | undefined {
    const note = describeOldCode(run, record.hook);
    if (!note || !this.options.firstTime(`for the model: ${note}`)) return context;
    if (this.context.abilities.carries.includes("additionalContext"))
      return [context, `[hookcage] ${note}`].filter(Boolean).join("\n");
    lateContextOf(this.context.sessionFolder).leave([`[hookcage] ${note}`]);
    return context;
  }

  /** Why a guard's lack of objection cannot be trusted, if it cannot. The call is then held. */
  #whyGuardFailed(
    { job, run, verdict }: FinishedJob,
    refused: string | undefined,
    isTerminated: boolean,
  ): [cause: string, detail?: string] | undefined {
    if (isTerminated) return ["hookcage was told to stop. Try the call again."];
    if (job.hook.handler.onFailure === "continue" || this.context.passesBrokenGuards) return undefined;
    const { result } = run;
    // A shell goes on after a write that failed, and `grep … <<< "$input"` then finds nothing.
    if (run.lackedRoom)
      return ["it had no room for its files.", ` Free some space in ${this.context.locations.stateFolder}.`];
    const withheld = refused ?? describeUnapproved(run, this.context.locations);
    if (withheld && verdict.failure) return ["it failed after a refusal.", ` ${withheld}`];
    if (result.timedOut || !neverStarted(job, run, this.context)) return undefined;
    return [
      "it did not start",
      `: ${clip(result.stderr.text.trim(), 2000) || `exit code ${result.exitCode}`}. Run: hookcage check`,
    ];
  }

  /** Writes a record at once, so that a later crash cannot lose it. Gives any notices about writing it. */
  #record(record: AuditRecord): readonly string[] {
    this.records.push(record);
    return this.options.record?.(record) ?? appendRecords(this.context.locations.stateFolder, [record]);
  }
}
