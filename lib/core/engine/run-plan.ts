import type { AuditRecord } from "../audit/record.ts";
import { type Builtin, builtinNamed } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { isGuard } from "../config/handler.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { EventView } from "../event/event.ts";
import type { Verdict } from "../event/verdict.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { tripwire } from "../tripwire/tripwire.ts";
import { chainReplacements } from "./chain-replacements.ts";
import { HookRunner } from "./hook-runner.ts";
import { duplicateKey, matchHooks } from "./plan.ts";
import type { EventPlan, Hold, PlannedHook } from "./planned.ts";
import type { FinishedJob, JobOptions } from "./run-job.ts";

export interface RunPlanOptions extends JobOptions {
  /** Whether the user has yet to hear of a topic. */
  readonly firstTime: (topic: string) => boolean;
  /** Seconds from the event's start until `signal` aborts by itself. */
  readonly deadlineSeconds?: number;
  /** Takes the place of appending to the audit log, and gives notices. */
  readonly record?: (record: AuditRecord) => readonly string[];
  readonly onFinished?: (finished: FinishedJob) => void;
}

/** A verdict, with the hook that gave it and the view of the call that the hook judged. */
export interface HookVerdict extends Verdict {
  readonly view?: EventView;
  readonly hook?: ResolvedHook;
}

export interface PlanResults {
  readonly call: Call;
  /** The holds' verdicts, then the hooks' in file order. */
  readonly verdicts: readonly HookVerdict[];
  readonly records: readonly AuditRecord[];
}

/** Carries out a plan: runs hooks, and records each run, skip and hold as it happens. */
export async function runPlan(plan: EventPlan, context: EventContext, options: RunPlanOptions): Promise<PlanResults> {
  const { call } = plan;
  const runner = new HookRunner(call.event, context, options);
  const first = plan.barred ? [runner.skip(null, null, plan.barred)] : [];
  const run = new PlanRun(plan, context, runner);
  await run.approvers();
  await run.otherHooks();
  await run.guardsOnBothCalls();
  const replaced = await run.replacersInTurn();
  const held = (await run.holds()).map(({ scope, cause }) => runner.hold(scope, null, cause));
  const last = await runner.startAsyncHooks();
  return { call, verdicts: [...first, ...held, ...run.verdicts, ...replaced, ...last], records: runner.records };
}

/** The steps of `runPlan`. A hook has the same index in every list here. */
class PlanRun {
  readonly #verdicts: HookVerdict[][];
  /** The call after the rewrites so far, and the hooks as matched against that call. */
  #views: readonly EventView[];
  #hooks: readonly PlannedHook[];
  #rewrite: Verdict["updatedInput"];
  /** For each hook, the inputs that it has judged or produced by a rewrite. */
  readonly #judged = new Map<string, unknown[]>();

  constructor(
    private readonly plan: EventPlan,
    private readonly context: EventContext,
    private readonly runner: HookRunner,
  ) {
    this.#verdicts = plan.hooks.map(() => []);
    this.#views = plan.call.views;
    this.#hooks = plan.hooks;
  }

  get verdicts(): HookVerdict[] {
    const rewrite: Verdict[] = this.#rewrite ? [{ decision: "continue", updatedInput: this.#rewrite }] : [];
    return [...this.#verdicts.flat(), ...rewrite];
  }

  /** Hooks that may rewrite go first and one at a time, so that every guard sees the input that will really be used. */
  async approvers(): Promise<void> {
    const rewriters = new Set<string>();
    for (const index of organisationLast(this.#hooks)) {
      const approver = this.#hooks[index] as PlannedHook;
      if (!approver.hook.approvesCalls || rewriters.has(duplicateKey(approver))) continue;
      await this.#carryOut(this.#hooks, (planned) => planned === approver);
      const updatedInput = this.#verdicts[index]?.[0]?.updatedInput;
      if (!takesRewrite(this.plan.call) || !updatedInput) continue;
      rewriters.add(duplicateKey(approver));
      await this.#applyRewrite(updatedInput, index);
      this.#noteJudged(approver, this.#views);
    }
  }

  otherHooks(): Promise<void> {
    return this.#carryOut(this.#hooks, ({ hook }) => !hook.approvesCalls);
  }

  /** Every guard judges the original call, and the final call if that differs. Here a guard can only object. */
  async guardsOnBothCalls(): Promise<void> {
    if (this.#views === this.plan.call.views) return;
    for (const hooks of [this.plan.hooks, this.#hooks]) {
      const isDue = (planned: PlannedHook, index: number): boolean =>
        isGuard(planned.hook) &&
        !this.#hasJudged(planned) &&
        !this.#verdicts[index]?.some(({ decision }) => decision === "block");
      await this.#carryOut(hooks, isDue, (verdict) => withoutApproval({ ...verdict, updatedInput: undefined }));
    }
  }

  #hasJudged(planned: PlannedHook): boolean {
    const inputs = this.#judged.get(duplicateKey(planned)) ?? [];
    return (planned.views ?? []).every(({ event }) => inputs.some((input) => Bun.deepEquals(input, event.tool_input)));
  }

  #noteJudged(planned: PlannedHook, views: readonly EventView[]): void {
    this.#judged
      .getOrInsertComputed(duplicateKey(planned), () => [])
      .push(...views.map(({ event }) => event.tool_input));
  }

  async replacersInTurn(): Promise<Verdict[]> {
    const replacers = organisationLast(this.#hooks).flatMap((index) => {
      const planned = this.#hooks[index] as PlannedHook;
      const masksSecrets = builtinOf(planned)?.masksSecrets === true;
      const runAgain = (view: EventView): Promise<Verdict> => this.runner.carryOut(planned, view);
      return (this.#verdicts[index] ?? []).flatMap(({ view, updatedToolOutput: replacement }) =>
        view && (replacement !== undefined || masksSecrets) ? { view, replacement, masksSecrets, runAgain } : [],
      );
    });
    return replacers.length > 1 ? chainReplacements(replacers) : [];
  }

  /** The plan's holds, plus the tripwire's hold on the rewritten call. */
  async holds(): Promise<readonly Hold[]> {
    const { call, holds } = this.plan;
    const views = this.#views;
    const cause = views === call.views ? undefined : await tripwire({ ...call, views }, this.context);
    return cause && !holds.some((hold) => hold.cause === cause) ? [...holds, { scope: null, cause }] : holds;
  }

  async #applyRewrite(updatedInput: NonNullable<Verdict["updatedInput"]>, rewriter: number): Promise<void> {
    const { call, files } = this.plan;
    const before = this.#views[0]?.event.tool_input as object | undefined;
    const tool_input = call.mergesRewrite ? { ...before, ...updatedInput } : updatedInput;
    this.#rewrite = call.mergesRewrite ? { ...this.#rewrite, ...updatedInput } : updatedInput;
    if (Bun.deepEquals(tool_input, before)) return;
    // Earlier approvals were for another input, so drop them, unless the rewrite only adds a field such as a timeout.
    const onlyAdds = onlyAddsFields(tool_input, before);
    for (const [index, given] of this.#verdicts.entries()) {
      if (index !== rewriter && !onlyAdds) this.#verdicts[index] = given.map(withoutApproval);
    }
    const original_tool_input = call.views[0]?.event.tool_input;
    this.#views = Bun.deepEquals(tool_input, original_tool_input)
      ? call.views
      : call.views.map((view) => ({ ...view, event: { ...view.event, tool_input, original_tool_input } }));
    this.#hooks = await matchHooks(files, this.#views, this.context);
  }

  async #carryOut(
    hooks: readonly PlannedHook[],
    isDue: (planned: PlannedHook, index: number) => boolean,
    limit = (verdict: Verdict): Verdict => verdict,
  ): Promise<void> {
    const turns = hooks.flatMap((planned, index) =>
      isDue(planned, index) ? (planned.views ?? []).map((view) => ({ planned, index, view })) : [],
    );
    const given = await this.runner.carryOutAll(turns);
    for (const [turn, { planned, index, view }] of turns.entries()) {
      const verdict = limit(forWholeCall(given[turn] as Verdict, view, this.plan.call));
      this.#verdicts[index]?.push({ ...verdict, view, hook: planned.hook });
      if (planned.action === "run" || planned.action === "hold") this.#noteJudged(planned, [view]);
    }
  }
}

function builtinOf({ hook: { handler } }: PlannedHook): Builtin | undefined {
  return handler.type === "plugin" ? builtinNamed(handler.name) : undefined;
}

/** One file of a patch cannot be rewritten alone, and some hosts take no rewrite of some tools. */
export function takesRewrite({ views, fixedInput }: Call): boolean {
  return partsOf(views) === 1 && !fixedInput;
}

/** How many parts a call has, such as the files of a patch. Each part needs its own approval. */
export function partsOf(views: readonly EventView[]): number {
  return views.filter(({ standsIn }) => !standsIn).length;
}

/** A hook that saw a stand-in view saw only part of the input. So it rewrites only `command`, and cannot approve. */
function forWholeCall(verdict: Verdict, { standsIn }: EventView, { event }: Call): Verdict {
  if (!standsIn) return verdict;
  const updatedInput = verdict.updatedInput && {
    ...(event.tool_input as object),
    command: verdict.updatedInput.command,
  };
  return withoutApproval({ ...verdict, updatedInput });
}

function onlyAddsFields(input: object, earlier: object | undefined): boolean {
  return Bun.deepEquals({ ...input, ...earlier }, input);
}

function withoutApproval(verdict: HookVerdict): HookVerdict {
  return verdict.decision === "allow" ? { ...verdict, decision: "continue", reason: "" } : verdict;
}

/** The order in which to take changes to a call or its result: the organisation's come after all others. */
function organisationLast(hooks: readonly PlannedHook[]): number[] {
  const isLast = (index: number): number => Number(hooks[index]?.hook.isOrganisations);
  return [...hooks.keys()].sort((one, other) => isLast(one) - isLast(other));
}
