// Which calls a malformed entry would have guarded, had it been written well.

import { isRecord } from "../../base/json.ts";
import { itemsOf, type Node, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { guardsToolCall } from "../event/events.ts";
import { asMeant } from "./as-meant.ts";
import type { Problem } from "./hook-file.ts";
import { matcherFault, matcherNames, matchesEverything } from "./matcher.ts";
import { isHostOnly } from "./parse-handler.ts";
import { CommandHandlerSchema } from "./schema.ts";

/** People start a key with one of these marks to make it a comment, or to switch it off. */
export const COMMENTED_OUT = /^[_$#/]/;

/** Whether a key is a comment or a description, and so is ignored. */
export function isComment(key: string): boolean {
  return COMMENTED_OUT.test(key) || /^(description|comments?|notes?)$/.test(key);
}

/** The calls to hold while `entry` cannot run. It may be a handler, a group, a list of either, or any stray value. */
export function holdFor(event: string | undefined, entry: Node, matcher = ""): Problem["holds"] {
  const matchers = event !== undefined && guardsToolCall(event) ? [...new Set(guardedIn(entry, matcher))] : [];
  const [first, second] = matchers;
  if (first === undefined) return undefined;
  if (second === undefined) return { matcher: first };
  const areNames = matchers.every((each) => !matchesEverything(each) && matcherNames(each));
  return { matcher: areNames ? matchers.join("|") : "" };
}

/** The matcher of each guard in `entry`. */
function guardedIn(entry: Node, outer: string): string[] {
  if (entry.type === "null") return [];
  if (entry.type === "array") return itemsOf(entry).flatMap((item) => guardedIn(item, outer));
  if (entry.type !== "object") return /^(\/\/|#)/.test(String(entry.value)) ? [] : [outer];

  const properties = propertiesOf(entry);
  const named = (wanted: string): Node[] => properties.flatMap(({ name, value }) => (name === wanted ? value : []));
  const matcher = usableMatcher(named("matcher"), outer);
  if (named("hooks").length > 0) return named("hooks").flatMap((list) => guardedIn(list, matcher));
  const isBlank = properties.every(({ name }) => name === "matcher" || isComment(name));
  return isBlank || isNoGuard(asMeant(CommandHandlerSchema, valueAt(entry))) ? [] : [matcher];
}

/** An entry's matcher, or else `outer`. An invalid or repeated matcher could have meant any call, so it matches all. */
function usableMatcher([node, repeated]: readonly Node[], outer: string): string {
  if (!node) return outer;
  return !repeated && node.type === "string" && !matcherFault(node.value) ? node.value : "";
}

function isNoGuard(handler: unknown): boolean {
  return (
    isRecord(handler) &&
    (handler.onFailure === "continue" || handler.async === true || handler.enabled === false || isHostOnly(handler))
  );
}
