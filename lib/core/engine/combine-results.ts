import type { EventContext } from "../config/context.ts";
import { combine } from "../event/combine.ts";
import type { Resolution } from "../event/verdict.ts";
import type { PlanResults } from "./run-plan.ts";
import { partsOf, takesRewrite } from "./run-plan.ts";

/** Combines all verdicts into the event's answer. `notices` are hookcage's own, and come first. */
export function combineResults(
  { call, verdicts }: PlanResults,
  notices: readonly string[],
  { abilities }: EventContext,
): Resolution {
  const combined = combine([{ decision: "continue", notices }, ...verdicts], abilities);
  if (takesRewrite(call)) return combined;

  // Drop an approval that covers only some files of a patch, or a rewritten input that will not be used.
  const { updatedInput, ...resolution } = combined;
  const approved = new Set(verdicts.filter(({ decision }) => decision === "allow").map(({ view }) => view));
  const partial =
    resolution.decision === "allow" && (approved.size < partsOf(call.views) || updatedInput !== undefined);
  const ignored = updatedInput ? ["A hook's rewrite was ignored: this call takes none."] : [];
  return {
    ...resolution,
    ...(partial ? { decision: "continue", reason: "" } : {}),
    notices: [...resolution.notices, ...ignored],
  };
}
