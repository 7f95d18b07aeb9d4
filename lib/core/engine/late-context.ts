import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Resolution } from "../event/verdict.ts";
import { lateContextOf } from "../workspace/mailbox.ts";

/** The events that can carry late context. At others it would force a turn, go to a subagent or steer a summary. */
const REACHES_MAIN_AGENT = /^(SessionStart|UserPromptSubmit|PreToolUse|PostTool(Use|UseFailure|Batch))$/;

/** Whether async hooks have left the model something that this event can carry. */
export function hasLateContext(event: AgentEvent, { abilities, sessionFolder, barred }: EventContext): boolean {
  const reaches = !barred && !event.agent_id && REACHES_MAIN_AGENT.test(event.hook_event_name);
  return reaches && abilities.carries.includes("additionalContext") && !lateContextOf(sessionFolder).isEmpty();
}

/** Appends async hooks' context last, so truncation cuts it first. It waits at a block or ask, which could lose it. */
export function withLateContext(resolution: Resolution, event: AgentEvent, context: EventContext): Resolution {
  if (resolution.decision === "block" || resolution.decision === "ask" || !hasLateContext(event, context))
    return resolution;
  const texts = new Set([resolution.context, ...lateContextOf(context.sessionFolder).take()]);
  return { ...resolution, context: [...texts].filter(Boolean).join("\n") };
}
