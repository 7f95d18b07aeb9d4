import { guardsToolCall } from "../event/events.ts";
import type { Call } from "../hosts/host.ts";
import { combine } from "../verdict/combine.ts";
import type { Resolution, Verdict } from "../verdict/verdict.ts";
import type { Candidate } from "./candidates.ts";
import type { Gathered } from "./gather.ts";
import type { JobContext } from "./job.ts";
import { Round, type RoundOptions } from "./round.ts";
import { type Match, select } from "./select.ts";

/** Runs the gathered hooks that match a call, and combines what they say. */
export async function decide(
  call: Call,
  { candidates, holds, notices }: Gathered,
  context: JobContext,
  options: RoundOptions,
): Promise<Resolution> {
  const round = new Round(call.event, context, options);
  const verdicts = new Map<Candidate, Verdict[]>(candidates.map((candidate) => [candidate, []]));
  const settle = async (matches: readonly Match[]): Promise<Verdict[]> => {
    const settled = await round.settle(matches);
    for (const [index, { candidate }] of matches.entries())
      verdicts.get(candidate)?.push(...settled.slice(index, index + 1));
    return settled;
  };

  // Hooks that may rewrite go first and one at a time, so that every guard sees the input that will really be used.
  let { views } = call;
  const rewritable = views.length === 1 && !call.fixedInput;
  const approved = new Set<unknown>();
  const seen = new Set<string>();
  for (const approver of candidates.filter(isApprover)) {
    const matches = await select([approver], views, context.locations, seen);
    const settled = await settle(matches);
    for (const [index, { view }] of matches.entries()) {
      if (settled[index]?.decision === "allow") approved.add(views.indexOf(view));
    }
    const [view] = views;
    const rewritten = settled[0]?.updatedInput;
    if (view && rewritten && rewritable) views = [{ ...view, event: { ...view.event, tool_input: rewritten } }];
  }
  await settle(
    await select(
      candidates.filter((candidate) => !isApprover(candidate)),
      views,
      context.locations,
    ),
  );

  const held = guardsToolCall(call.event.hook_event_name)
    ? holds.map(({ scope, cause }) => round.hold(scope, null, cause))
    : [];
  const all = [
    { decision: "continue", notices } as const,
    ...held,
    ...[...verdicts.values()].flat(),
    ...(await round.release()),
  ];
  const resolution = combine(all, context.abilities);
  if (rewritable) return resolution;
  // One file of a patch cannot be rewritten alone, and approving it says nothing of the others.
  const { updatedInput, ...rest } = resolution;
  const partial = rest.decision === "allow" && (approved.size < views.length || updatedInput !== undefined);
  return {
    ...rest,
    ...(partial ? { decision: "continue", reason: "" } : {}),
    notices: updatedInput ? [...rest.notices, "A hook's rewrite was ignored: this call takes none."] : rest.notices,
  };
}

function isApprover({ scope, hook: { handler } }: Candidate): boolean {
  return scope === "user" && handler.canApprove === true && !handler.async;
}
