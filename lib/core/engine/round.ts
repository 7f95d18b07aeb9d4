import { messageOf } from "../../base/errors.ts";
import { wasTerminated } from "../../base/process/termination.ts";
import type { AuditRecord } from "../audit/record.ts";
import { isGuard, labelOf } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Verdict } from "../event/verdict.ts";
import type { Candidate } from "./candidates.ts";
import { type Job, type JobContext, notRunRecord } from "./job.ts";
import { pluginCode } from "./plugin-code.ts";
import { inParallel } from "./pool.ts";
import { type FinishedJob, runJob } from "./run-job.ts";
import type { Match } from "./select.ts";

export interface RoundOptions {
  /** Takes records as they arise, so that one is not lost with a later crash. Gives notices. */
  readonly record: (records: readonly AuditRecord[]) => readonly string[];
  /** Whether the user has yet to hear of a topic. */
  readonly isNews: (topic: string) => boolean;
  /** Asked for only when a hook is about to start, because listening for signals has a cost. */
  readonly signal?: () => AbortSignal;
  readonly onFinished?: (finished: FinishedJob) => void;
}

export interface Settled extends Match {
  readonly verdict: Verdict;
}

/** Carries out the matched hooks of one event: runs them, or records why not. */
export class Round {
  readonly #skipped = new Set<string>();
  readonly #async: Job[] = [];

  constructor(
    private readonly event: AgentEvent,
    private readonly context: JobContext,
    private readonly options: RoundOptions,
  ) {}

  settle(matches: readonly Match[]): Promise<Settled[]> {
    return inParallel(matches, async (match) => ({ ...match, verdict: await this.#settle(match) }));
  }

  /** Makes the person decide on a tool call that a guard should have seen. */
  hold(scope: Scope | null, hook: string | null, cause: string): Verdict {
    const notices = this.options.record([
      notRunRecord("held", { source: scope, hook, cause }, this.event, this.context),
    ]);
    const reason = `Held by hookcage: ${hook ? `the guard ${hook} cannot run: ` : ""}${cause}`;
    return { decision: this.context.abilities.ask === "prompt" ? "ask" : "block", reason, notices };
  }

  /** Starts the async hooks that `settle` put by. */
  async release(): Promise<Verdict[]> {
    if (this.#async.length === 0) return [];
    try {
      const { startSupervisor } = await import("./async-hooks.ts");
      startSupervisor({ jobs: this.#async, context: this.context });
      return [];
    } catch (error) {
      const cause = `Async hooks did not run: ${messageOf(error)}.`;
      return [{ decision: "continue", notices: [cause, ...this.#skip(null, null, cause)] }];
    }
  }

  async #settle({ candidate, view }: Match): Promise<Verdict> {
    const { hook, scope, standing } = candidate;
    const label = labelOf(hook.handler);
    if (standing.kind === "hold") return this.hold(scope, label, standing.cause);
    if (standing.kind === "skip") return { decision: "continue", notices: this.#skip(scope, label, standing.cause) };
    try {
      const { handler } = hook;
      const code = handler.type === "plugin" ? await pluginCode(handler, candidate, this.context.locations) : undefined;
      const job = { hook, scope, trustDigest: standing.warrant?.digest ?? null, event: view.event, code };
      if (!handler.async) return await this.#run(job);
      this.#async.push(job);
      return { decision: "continue" };
    } catch (error) {
      return this.#cannotRun(candidate, `${messageOf(error)}. Run: hookcage doctor`);
    }
  }

  #cannotRun({ hook, scope }: Candidate, why: string): Verdict {
    const label = labelOf(hook.handler);
    const blocks =
      hook.handler.onFailure === "block" && !hook.handler.async && this.context.abilities.block !== "resume";
    if (isGuard(hook)) return { ...this.hold(scope, label, why), ...(blocks ? { decision: "block" } : {}) };
    const cause = `Hook ${label} did not run: ${why}`;
    const notices = this.#skip(scope, label, cause);
    return blocks
      ? { decision: "block", reason: cause, notices }
      : { decision: "continue", notices: [cause, ...notices] };
  }

  async #run(job: Job): Promise<Verdict> {
    const { record, isNews, onFinished } = this.options;
    const finished = await runJob(job, this.context, this.options.signal);
    onFinished?.(finished);
    const { run, verdict } = finished;
    // A hook that shrugs off a refusal may be a guard that checks nothing, so that is said too, but only once.
    const hints = run.hints.filter((hint) => run.result.exitCode !== 0 || isNews(hint));
    const notices = [...(verdict.notices ?? []), ...hints, ...run.notices, ...record([finished.record])];
    // Otherwise anyone who can signal hookcage could wave a call past its guards.
    const cutShort = run.result.timedOut && wasTerminated(this.options.signal?.());
    if (!cutShort || !isGuard(job.hook) || verdict.decision === "block") return { ...verdict, notices };
    return { ...this.hold(job.scope, finished.record.hook, "hookcage was told to stop. Try the call again."), notices };
  }

  /** One record for each cause, so that an untrusted file with a thousand hooks cannot flood the log. */
  #skip(scope: Scope | null, hook: string | null, cause: string): readonly string[] {
    if (this.#skipped.has(cause)) return [];
    this.#skipped.add(cause);
    return this.options.record([notRunRecord("skipped", { source: scope, hook, cause }, this.event, this.context)]);
  }
}
