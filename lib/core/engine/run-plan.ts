import type { AuditRecord } from "../audit/record.ts";
import { builtinNamed } from "../config/builtins.ts";
import type { EventContext } from "../config/context.ts";
import { approvesCalls } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import { SCOPES } from "../config/scopes.ts";
import type { EventView } from "../event/event.ts";
import type { Verdict } from "../event/verdict.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { chainReplacements } from "./chain-replacements.ts";
import { HookRunner } from "./hook-runner.ts";
import { duplicateKey, matchHooks } from "./plan.ts";
import type { EventPlan, PlannedHook } from "./planned.ts";
import type { FinishedJob, JobOptions } from "./run-job.ts";

export interface RunPlanOptions extends JobOptions {
  /** Whether the user has yet to hear of a topic. */
  readonly firstTime: (topic: string) => boolean;
  /** How long after our start `signal` aborts by itself. */
  readonly deadlineSeconds?: number;
  /** Takes the place of appending to the audit log, and gives notices. */
  readonly record?: (record: AuditRecord) => readonly string[];
  readonly onFinished?: (finished: FinishedJob) => void;
}

/** A verdict, with the view of the call that a hook gave it on. */
export interface HookVerdict extends Verdict {
  readonly view?: EventView;
  readonly scope?: Scope;
}

export interface PlanResults {
  readonly call: Call;
  /** In file order, after those of the holds. */
  readonly verdicts: readonly HookVerdict[];
  readonly records: readonly AuditRecord[];
}

/** Carries out a plan: runs hooks, and records each run, skip and hold as it happens. */
export async function runPlan(plan: EventPlan, context: EventContext, options: RunPlanOptions): Promise<PlanResults> {
  const { call, files } = plan;
  const runner = new HookRunner(call.event, context, options);
  const verdicts: HookVerdict[][] = plan.hooks.map(() => []);
  const first = plan.barred ? [runner.skip(null, null, plan.barred)] : [];
  const mayAllowCalls = ({ hook, scope }: PlannedHook): boolean => approvesCalls(hook.handler, scope);
  const carryOut = async (hooks: readonly PlannedHook[], wanted: (planned: PlannedHook) => boolean): Promise<void> => {
    const turns = hooks.flatMap((planned, index) =>
      wanted(planned) ? (planned.views ?? []).map((view) => ({ planned, index, view })) : [],
    );
    const given = await runner.carryOutAll(turns);
    for (const [turn, { planned, index, view }] of turns.entries())
      verdicts[index]?.push({ ...forWholeCall(given[turn] as Verdict, view, call), view, scope: planned.scope });
  };

  // Hooks that may rewrite go first and one at a time, so that every guard sees the input that will really be used.
  let { hooks } = plan;
  const rewriters = new Set<string>();
  let rewrite: Verdict[] = [];
  for (const index of organisationLast(hooks)) {
    const approver = hooks[index];
    if (!approver || !mayAllowCalls(approver) || rewriters.has(duplicateKey(approver))) continue;
    await carryOut(hooks, (planned) => planned === approver);
    const [verdict] = verdicts[index] ?? [];
    if (!takesRewrite(call) || !verdict?.updatedInput) continue;
    rewriters.add(duplicateKey(approver));
    const { updatedInput: tool_input } = verdict;
    rewrite = [{ decision: "continue", updatedInput: tool_input }];
    const views = call.views.map((view) => ({ ...view, event: { ...view.event, tool_input } }));
    hooks = await matchHooks(files, views, context);
  }
  await carryOut(hooks, (planned) => !mayAllowCalls(planned));
  const replacers = organisationLast(hooks).flatMap((index) => {
    const planned = hooks[index] as PlannedHook;
    const { handler } = planned.hook;
    const masksSecrets = handler.type === "plugin" && builtinNamed(handler.name)?.masksSecrets === true;
    const runAgain = (view: EventView): Promise<Verdict> => runner.carryOut(planned, view);
    return (verdicts[index] ?? []).flatMap(({ view, updatedToolOutput: replacement }) =>
      view && (replacement !== undefined || masksSecrets) ? { view, replacement, masksSecrets, runAgain } : [],
    );
  });
  if (replacers.length > 1) verdicts.push(await chainReplacements(replacers));

  const held = plan.holds.map(({ scope, cause }) => runner.hold(scope, null, cause));
  const last = await runner.startAsyncHooks();
  return { call, verdicts: [...first, ...held, ...verdicts.flat(), ...rewrite, ...last], records: runner.records };
}

/** One file of a patch cannot be rewritten alone, and some hosts take no rewrite of some tools. */
export function takesRewrite({ views, fixedInput }: Call): boolean {
  return partsOf(views) === 1 && !fixedInput;
}

/** How many things a call does, each of which needs its own approval. */
export function partsOf(views: readonly EventView[]): number {
  return views.filter(({ standsIn }) => !standsIn).length;
}

/** A hook that saw a stand-in did not see all of the input. Its rewrite keeps the rest, and it approves nothing. */
function forWholeCall(verdict: Verdict, { standsIn }: EventView, { event }: Call): Verdict {
  if (!standsIn) return verdict;
  const updatedInput = verdict.updatedInput && {
    ...(event.tool_input as object),
    command: verdict.updatedInput.command,
  };
  return { ...verdict, updatedInput, ...(verdict.decision === "allow" ? { decision: "continue", reason: "" } : {}) };
}

/** The order in which to take changes to a call or its result: the organisation's come after all others. */
function organisationLast(hooks: readonly PlannedHook[]): number[] {
  const isLast = (index: number): number => Number(SCOPES[(hooks[index] as PlannedHook).scope].overrulesUser);
  return [...hooks.keys()].sort((one, other) => isLast(one) - isLast(other));
}
