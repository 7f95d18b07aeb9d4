import { closest, didYouMean } from "../../base/text/suggest.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import type { Mismatch } from "../../core/config/hook-match.ts";
import { matcherNames, matchesEverything } from "../../core/config/matcher.ts";
import type { PlannedHook } from "../../core/engine/planned.ts";
import { EVENTS, isKnownEvent } from "../../core/event/events.ts";

type Subjects = readonly string[] | null;

export function reasonFor({ hook, action, mismatch, cause = "", failed }: PlannedHook, subjects: Subjects): string {
  if (mismatch) return whyNotMatched(hook, mismatch, subjects);
  if (action === "duplicate") return "An identical hook runs already.";
  if (action === "run") return whyMatched(hook, subjects);
  return failed ? `It cannot run: ${cause}.` : cause;
}

function whyMatched({ event, matcher, handler }: HookEntry, subjects: Subjects): string {
  const rule = handler.if === undefined ? "" : ` Its rule ${handler.if} covers the call.`;
  if (matchesEverything(matcher)) return `It is for every ${event} event.${rule}`;
  if (!subjects) return `${event} ignores matchers, so "${matcher}" has no effect.${rule}`;
  return `Its matcher "${matcher}" accepts the event.${rule}`;
}

function whyNotMatched({ event, matcher, handler }: HookEntry, mismatch: Mismatch, subjects: Subjects): string {
  switch (mismatch) {
    case "event":
      return isKnownEvent(event) ? `It is for ${event}.` : `It is for another event. ${unknownEvent(event)}`;
    case "host":
      return `Its "hosts" are ${handler.hosts?.join(", ")}, which leaves out this agent.`;
    case "if":
      return `Its matcher accepts the event, but its rule ${handler.if} does not cover the call.`;
    case "matcher": {
      const values = (subjects ?? []).filter((subject) => subject !== "");
      const tested = values.map((value) => `"${value}"`).join(" or ") || "an event without a value to test";
      return `Its matcher "${matcher}" does not accept ${tested}.${matcherAdvice(matcher, values)}`;
    }
  }
}

export function unknownEvent(name: string): string {
  return `"${name}" is not a known event.${didYouMean(name, Object.keys(EVENTS))}`;
}

function matcherAdvice(matcher: string, subjects: readonly string[]): string {
  if (subjects.some((subject) => matcher.startsWith(`${subject}(`))) return ' A rule on the input belongs in "if".';
  const meant = matcherNames(matcher)
    ?.map((name) => closest(name, subjects))
    .find(Boolean);
  return meant ? ` Names are exact: did you mean "${meant}"?` : "";
}
