import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Resolution } from "../event/verdict.ts";
import type { Session } from "../workspace/session.ts";

/** Lets the agent stop once hooks have kept it going `stopLimit` times in a row. Some hosts have no limit of their own. */
export function limitStops(
  resolution: Resolution,
  event: AgentEvent,
  { abilities, settings: { stopLimit: limit } }: EventContext,
  session: Session,
): Resolution {
  if (abilities.block !== "resume") return resolution;
  const counter = `${event.hook_event_name} ${event.agent_id ?? ""}`;
  if (resolution.decision !== "block" || event.stop_hook_active === false) session.files.resetCount(counter);
  if (resolution.decision !== "block") return resolution;

  // With nowhere to count, only the host's flag can show that this is a repeat.
  const count = session.files.count(counter) ?? (event.stop_hook_active === true ? limit + 1 : 1);
  if (count <= limit) return resolution;
  // While the host says that this is still the same stop, hooks do not get to block it again.
  if (event.stop_hook_active !== true) session.files.resetCount(counter);
  const notice =
    `Hooks have blocked ${event.hook_event_name} ${limit} times in a row, so the agent may stop. ` +
    `Their last reason: ${resolution.reason}`;
  return { ...resolution, decision: "continue", reason: "", notices: [...resolution.notices, notice] };
}
