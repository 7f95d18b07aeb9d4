import type { Hook } from "../config/handler.ts";
import { type MatchPlaces, mismatchByName, mismatchOf } from "../config/hook-match.ts";
import { matcherNames } from "../config/matcher.ts";
import type { EventView } from "../event/event.ts";
import type { Candidate } from "./candidates.ts";

export interface Match {
  readonly candidate: Candidate;
  readonly view: EventView;
}

/** Pairs each candidate with the views it matches, in file order. Identical hooks are kept once. */
export async function select(
  candidates: readonly Candidate[],
  views: readonly EventView[],
  places: MatchPlaces,
  seen = new Set<string>(),
): Promise<Match[]> {
  const matches: Match[] = [];
  for (const candidate of candidates) {
    const { hook, standing } = candidate;
    for (const [index, view] of views.entries()) {
      const matched = standing.kind === "skip" ? mightMatch(hook, view) : !(await mismatchOf(hook, view, places));
      const key = matched ? `${index} ${standing.kind} ${identityOf(candidate)}` : undefined;
      if (key && seen.size < seen.add(key).size) matches.push({ candidate, view });
    }
  }
  return matches;
}

/** An unapproved regular expression is never evaluated: it could be written to take minutes. */
function mightMatch(hook: Hook, view: EventView): boolean {
  return matcherNames(hook.matcher) === undefined || !mismatchByName(hook, view);
}

/** What makes two hooks the same run. A plugin's path means another file in each scope. */
function identityOf({ hook: { handler }, scope }: Candidate): string {
  const { if: _rule, statusMessage: _message, ...fields } = handler;
  return JSON.stringify([fields, handler.type === "plugin" && handler.path !== undefined ? scope : ""]);
}
