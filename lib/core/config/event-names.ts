import { closest } from "../../base/text/suggest.ts";
import { EVENTS } from "../event/events.ts";
import { AGENTS } from "../hosts/index.ts";
import type { HookFormat } from "../hosts/protocol/format.ts";
import { type Diagnostic, error, quoted, warning } from "./diagnostic.ts";

/** The event that `name` stands for: itself, the translation of another agent's name, or the closest spelling. */
export function eventMeantBy(name: string, events: readonly string[] = Object.keys(EVENTS)): string | undefined {
  if (events.includes(name)) return name;
  const isTranslation = (event: string): boolean =>
    AGENTS.some(({ host }) => host.eventName(name) === event || host.eventName(event) === name);
  return events.find(isTranslation) ?? closest(name, events);
}

/** Checks an event's name against an agent's `format`, or else ours. A name that may just be new gets a warning. */
export function eventDiagnostic(name: string, format?: HookFormat): Diagnostic | undefined {
  const { events = Object.keys(EVENTS), title = "hookcage's", flat = false } = format ?? {};
  const meant = eventMeantBy(name, events);
  if (meant === name) return undefined;
  const message = `${quoted(name)} is not an event of ${title}`;
  if (meant) return error("unknown-event", message, `Did you mean "${meant}"?`);
  const fix = `Use an event such as ${events[0]}, and narrow it with "matcher".`;
  // Agents gain events, so a name spelt like the others may simply be newer than we are.
  const isPlausible = /^[A-Za-z]+$/.test(name) && /^[A-Z]/.test(name) !== flat;
  if (isPlausible) return warning("unknown-event", `${message}, unless it is a new one`, fix);
  return error("unknown-event", message, fix);
}
