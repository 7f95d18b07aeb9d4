import type { EventContext } from "../config/context.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import { SCOPES } from "../config/scopes.ts";
import { CARRIED_FIELDS } from "../event/carried-fields.ts";
import type { Job } from "./job.ts";

/** Tells the user of something in a hook's answer that did not reach the agent, unless it would have had no effect. */
export function describeDropped(name: string, { hook, event }: Job, context: EventContext): string | undefined {
  const { abilities } = context;
  const { handler } = hook;
  const label = `Hook ${hook.label}`;
  const untaken = `This agent takes none at this ${event.hook_event_name} event.`;
  if (name === "ask" || (name === "allow" && !(abilities.approve && abilities.ask === "prompt"))) return undefined;
  if (name === "additionalContext") return `${label} gave context that did not reach the model. ${untaken}`;
  if (name === "defer") return `${label} deferred a call. hookcage cannot, so it leaves the call to you.`;

  const isReplacement = name === "updatedToolOutput" || name === "updatedMCPToolOutput";
  const asked = isReplacement ? "replacement of a result" : name === "allow" ? "approval" : `"${name}"`;
  const start = `${label}: its ${asked} was ignored${isReplacement ? ", so the model got the original" : ""}`;
  if (handler.async) return `${start}. An async hook comes too late for that.`;
  if ((name === "allow" || name === "updatedInput") && abilities.approve) {
    if (hook.approvesCalls) return `${start}. It failed, or its rule may not cover the whole call.`;
    if (!couldApprove(hook, context)) return `${start}. Your organisation lets no hook do that.`;
    const how = SCOPES[hook.scope].mayApproveCalls
      ? 'add "canApprove": true.'
      : "run: hookcage allow --also canApprove";
    return `${start}. To let it, ${how}`;
  }
  if (abilities.carries.includes(name)) return `${start}. It does not have the shape that the agent takes.`;
  const isKnown = isReplacement || name === "updatedInput" || name in CARRIED_FIELDS;
  return `${start}. ${isKnown ? untaken : "hookcage never passes it on, so keep this hook in the agent's settings."}`;
}

/** Whether the user could let a hook approve and rewrite calls at this event. */
export function couldApprove(hook: ResolvedHook, { abilities, settings }: EventContext): boolean {
  const isForbidden = settings.forbidsApproving && !hook.isOrganisations;
  return abilities.approve && !hook.approvesCalls && !hook.handler.async && !isForbidden;
}
