import { basename } from "node:path";
import type { EventView } from "../event/event.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Handler, HookEntry } from "./handler.ts";
import { matcherAccepts } from "./matcher.ts";

export type MatchPlaces = Pick<Locations, "workspace" | "home" | "checkouts" | "worktrees">;

/** The test that a hook failed. */
export type Mismatch = "event" | "host" | "matcher" | "if";

/** The values that matchers are tested against, or `undefined` for an event that ignores matchers. */
export function testedValues({ event, toolNames }: EventView): readonly string[] | undefined {
  const name = event.hook_event_name;
  if (!isKnownEvent(name)) return toolNames.length > 0 ? toolNames : undefined;
  const field = rulesFor(name).matcherField;
  if (field === undefined) return undefined;
  if (field === "tool_name") return toolNames;
  const value = typeof event[field] === "string" ? event[field] : "";
  return [field === "file_path" ? basename(value) : value];
}

/** Tests everything but the `if` rule, which depends on the tool's input and costs more. */
export function mismatchByName(hook: Pick<HookEntry, "event" | "matcher">, view: EventView): Mismatch | undefined {
  if (hook.event !== view.event.hook_event_name) return "event";
  const values = testedValues(view);
  return values && !matcherAccepts(hook.matcher, values) ? "matcher" : undefined;
}

/** Whether a handler's `hosts` allow this agent. Always true when no agent is named, as in a test case. */
export function runsUnder({ hosts }: Handler, host: unknown): boolean {
  if (!hosts || typeof host !== "string") return true;
  return hosts[0]?.startsWith("!") ? !hosts.includes(`!${host}`) : hosts.includes(host);
}

/** Why `hook` does not run for `view`, or `undefined` when it does. */
export async function mismatchOf(hook: HookEntry, view: EventView, places: MatchPlaces): Promise<Mismatch | undefined> {
  const mismatch = mismatchByName(hook, view);
  if (mismatch !== "event" && !runsUnder(hook.handler, view.event.host_name)) return "host";
  if (mismatch || hook.handler.if === undefined) return mismatch;
  const { ruleAccepts } = await import("./if-rule.ts");
  return ruleAccepts(hook.handler.if, view, places) ? undefined : "if";
}
