import { combine } from "../event/combine.ts";
import type { EventView } from "../event/event.ts";
import { guardsToolCall } from "../event/events.ts";
import type { Resolution, Verdict } from "../event/verdict.ts";
import type { Call } from "../hosts/protocol/host.ts";
import type { Candidate } from "./candidates.ts";
import type { Gathered } from "./gather.ts";
import type { JobContext } from "./job.ts";
import { Round, type RoundOptions, type Settled } from "./round.ts";
import { select } from "./select.ts";

/** Runs the gathered hooks that match a call, and combines what they say. */
export async function decide(
  call: Call,
  { candidates, holds, notices }: Gathered,
  context: JobContext,
  options: RoundOptions,
): Promise<Resolution> {
  const round = new Round(call.event, context, options);
  const rewritable = call.views.length === 1 && !call.fixedInput;
  const settled: Settled[] = [];
  const seen = new Set<string>();
  let { views } = call;

  // Hooks that may rewrite go first and one at a time, so that every guard sees the input that will really be used.
  for (const approver of candidates.filter(isApprover)) {
    const results = await round.settle(await select([approver], views, context.locations, seen));
    settled.push(...results);
    const input = rewritable ? results[0]?.verdict.updatedInput : undefined;
    if (input) views = views.map((view) => ({ ...view, event: { ...view.event, tool_input: input } }));
  }
  const others = candidates.filter((candidate) => !isApprover(candidate));
  settled.push(...(await round.settle(await select(others, views, context.locations))));

  const held = guardsToolCall(call.event.hook_event_name) ? holds : [];
  const verdicts: Verdict[] = [
    { decision: "continue", notices },
    ...held.map(({ scope, cause }) => round.hold(scope, null, cause)),
    ...inFileOrder(settled, candidates).map(({ verdict }) => verdict),
    ...(await round.release()),
  ];
  const resolution = combine(verdicts, context.abilities);
  return rewritable ? resolution : withoutRewrite(resolution, settled, views);
}

function isApprover({ scope, hook: { handler } }: Candidate): boolean {
  return scope === "user" && handler.canApprove === true && !handler.async;
}

function inFileOrder(settled: Settled[], candidates: readonly Candidate[]): Settled[] {
  const places = new Map(candidates.map((candidate, index) => [candidate, index]));
  return settled.sort((a, b) => (places.get(a.candidate) ?? 0) - (places.get(b.candidate) ?? 0));
}

/** One file of a patch cannot be rewritten alone, and approving it says nothing of the others. */
function withoutRewrite(
  { updatedInput, ...resolution }: Resolution,
  settled: readonly Settled[],
  views: readonly EventView[],
): Resolution {
  const approved = new Set(settled.filter(({ verdict }) => verdict.decision === "allow").map(({ view }) => view));
  const partial = resolution.decision === "allow" && (approved.size < views.length || updatedInput !== undefined);
  const ignored = updatedInput ? ["A hook's rewrite was ignored: this call takes none."] : [];
  return {
    ...resolution,
    ...(partial ? { decision: "continue", reason: "" } : {}),
    notices: [...resolution.notices, ...ignored],
  };
}
