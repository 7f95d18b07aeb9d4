import type { ExplainedHook, ExplainedSource, Explanation } from "../../client/explanation.ts";
import type { SourceState } from "../../client/review.ts";
import type { PlannedSandbox } from "../../core/audit/record.ts";
import type { EventContext } from "../../core/config/context.ts";
import { testedValues } from "../../core/config/hook-match.ts";
import { assessFile } from "../../core/engine/assess-file.ts";
import { followAgent } from "../../core/engine/follow-agent.ts";
import type { OpenOptions } from "../../core/engine/open-event.ts";
import { openEvent } from "../../core/engine/open-event.ts";
import { cannotStart, planEvent } from "../../core/engine/plan.ts";
import type { PlannedFile, PlannedHook } from "../../core/engine/planned.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Call, Host } from "../../core/hosts/protocol/host.ts";
import { planSandbox } from "../../core/policy/preview.ts";
import { shadowedHooksNotice } from "../../core/trust/folder.ts";
import { decisionsOf } from "../output/organisation.ts";
import { stateOf } from "../trust/review.ts";
import { reasonFor, unknownEvent } from "./reasons.ts";

/** Shows the plan that `dispatch` would carry out, with every hook of every file. It runs and writes nothing. */
export async function explain(call: Call, options: OpenOptions): Promise<Explanation> {
  const { session, sources, context: opened } = openEvent(call, { ...options, readOnly: true });
  const context = followAgent(call, opened);
  const files = sources.map((source) => assessFile(source, session, context, options.host));
  const plan = await planEvent(call, files, context);

  const event = call.event.hook_event_name;
  const tested = call.views.map(testedValues).filter((values) => values !== undefined);
  const subjects = tested.length > 0 ? [...new Set(tested.flat())] : null;
  const states = files.flatMap(({ source, trust, hooks }) => hooks.map(() => stateOf(source, trust)));
  const hooks = plan.hooks.map(async (matched, index): Promise<ExplainedHook> => {
    const { planned, sandbox } = await withSandbox(matched, call, context);
    const { action, mismatch = null } = planned;
    const { scope, file: path, label, event, matcher, handler, line, column } = planned.hook;
    const hook = { event, matcher, handler, line, column };
    const facts = { label, trust: states[index] as SourceState, matched: !mismatch, mismatch };
    const isSkills = sources.some((source) => source.path === path && source.packs?.[0]?.isFrontmatter);
    const condition = isSkills && !mismatch ? " That holds only while its skill or subagent is active." : "";
    return { scope, path, ...hook, ...facts, action, reason: reasonFor(planned, subjects) + condition, sandbox };
  });
  const { locations } = context;
  return {
    workspace: locations.workspace,
    worktrees: locations.worktrees ?? [],
    host: context.host,
    event,
    subjects,
    sources: files.map(explainFile),
    hooks: await Promise.all(hooks),
    holds: plan.holds.map(({ cause }) => cause),
    notices: [...locations.notices, ...shadowedHooksNotice(locations), ...noticesAbout(event, options.host)],
  };
}

async function withSandbox(
  planned: PlannedHook,
  { event }: Call,
  context: EventContext,
): Promise<{ planned: PlannedHook; sandbox: PlannedSandbox | null }> {
  if (planned.action !== "run") return { planned, sandbox: null };
  try {
    const request = { ...context, hook: planned.hook, event };
    return { planned, sandbox: await planSandbox(request, planned.approval?.code) };
  } catch (error) {
    return { planned: cannotStart(planned, error), sandbox: null };
  }
}

function explainFile({ source, trust, notice }: PlannedFile): ExplainedSource {
  const { scope, path, file } = source;
  const decisions = decisionsOf(source);
  const problems = file.problems.map(({ line, column, message, skipped }) => ({ line, column, message, skipped }));
  return {
    scope,
    path,
    state: stateOf(source, trust),
    notice: notice ?? null,
    problems,
    ...(decisions.length > 0 && { decisions }),
  };
}

function noticesAbout(event: string, host: Host): string[] {
  if (!isKnownEvent(event)) return [unknownEvent(event)];
  const target = INSTALLABLE.find(({ name }) => name === host.name);
  if (!target || target.registration.events.some((native) => host.eventName(native) === event)) return [];
  return [`${target.title} sends hookcage no ${event} event, so these hooks never run there.`];
}
