import { SCOPES } from "../config/scopes.ts";
import { CARRIED_FIELDS } from "../event/carried-fields.ts";
import type { Abilities } from "../event/verdict.ts";
import type { Job } from "./job.ts";

/** Tells the user of something in a hook's answer that did not reach the agent, unless it would have had no effect. */
export function describeDropped(name: string, { hook, event }: Job, abilities: Abilities): string | undefined {
  const { handler } = hook;
  const label = `Hook ${hook.label}`;
  const untaken = `This agent takes none at this ${event.hook_event_name} event.`;
  if (name === "ask" || (name === "allow" && abilities.ask !== "prompt")) return undefined;
  if (name === "additionalContext") return `${label} gave context that did not reach the model. ${untaken}`;
  if (name === "defer") return `${label} deferred a call. hookcage cannot, so it leaves the call to you.`;

  const isReplacement = name === "updatedToolOutput" || name === "updatedMCPToolOutput";
  const asked = isReplacement ? "replacement of a result" : name === "allow" ? "approval" : `"${name}"`;
  const start = `${label}: its ${asked} was ignored${isReplacement ? ", so the model got the original" : ""}`;
  if (handler.async) return `${start}. An async hook comes too late for that.`;
  if ((name === "allow" || name === "updatedInput") && abilities.approve) {
    if (hook.approvesCalls) return `${start}. It failed, or its rule may not cover the whole call.`;
    const who = SCOPES[hook.scope].mayApproveCalls ? "To let it, add" : "Only a hook in your own file can, with";
    return `${start}. ${who} "canApprove": true.`;
  }
  if (abilities.carries.includes(name)) return `${start}. It does not have the shape that the agent takes.`;
  const isKnown = isReplacement || name === "updatedInput" || name in CARRIED_FIELDS;
  return `${start}. ${isKnown ? untaken : "hookcage never passes it on, so keep this hook in the agent's settings."}`;
}
