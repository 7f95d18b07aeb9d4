import type { EventContext } from "../config/context.ts";
import { DEFAULT_SETTINGS } from "../config/settings.ts";
import type { Resolution } from "../event/verdict.ts";
import type { Session } from "../workspace/session.ts";
import type { PlanResults } from "./run-plan.ts";

/** Lets the agent stop once hooks have kept it going `stopLimit` times in a row. Some hosts have no such limit. */
export function limitStops(
  resolution: Resolution,
  { call: { event }, verdicts }: PlanResults,
  { abilities, settings }: EventContext,
  session: Session,
): Resolution {
  if (abilities.block !== "resume") return resolution;
  const counter = `${event.hook_event_name} ${event.agent_id ?? ""}`;
  // Context at a stop forces another turn, as a block does.
  const keepsGoing = resolution.decision === "block" || resolution.context !== "";
  if (!keepsGoing || event.stop_hook_active === false) session.files.resetCount(counter);
  if (!keepsGoing) return resolution;

  // Blocks caused by a sandbox refusal get a limit of 1: the agent cannot fix a refusal, and would only loop.
  const objections = verdicts.filter(({ decision, context }) => decision === "block" || decision === "ask" || context);
  const isOrganisations = objections.some(({ hook }) => hook?.isOrganisations);
  const { stopLimit } = isOrganisations ? DEFAULT_SETTINGS : settings;
  const limit = objections.every(({ followsRefusal }) => followsRefusal) ? Math.min(stopLimit, 1) : stopLimit;
  // If the count cannot be stored, only the host's `stop_hook_active` shows that this is a repeat.
  const count = session.files.count(counter) ?? (event.stop_hook_active === true ? limit + 1 : 1);
  if (count <= limit) return resolution;
  // Keep the count while the host says that this is the same stop, so that hooks cannot block it again.
  if (event.stop_hook_active !== true) session.files.resetCount(counter);
  const notice =
    `Hooks have blocked ${event.hook_event_name} ${limit === 1 ? "once" : `${limit} times in a row`}, so the agent may stop. ` +
    `Their last reason: ${resolution.reason || resolution.context}`;
  return { ...resolution, decision: "continue", reason: "", context: "", notices: [...resolution.notices, notice] };
}
