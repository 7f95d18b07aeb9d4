// Tells of Claude Code's hooks that hookcage has taken over and that nothing runs, and of a takeover that failed.

import type { EventContext } from "../config/context.ts";
import type { AgentHandler } from "../config/handler.ts";
import { mismatchByName } from "../config/hook-match.ts";
import type { EventView } from "../event/event.ts";
import { guardsToolCall } from "../event/events.ts";
import { claude } from "../hosts/claude/adapter.ts";
import type { Call } from "../hosts/protocol/host.ts";
import type { Hold, PlannedFile } from "./planned.ts";

const IN_PLACE = "a skill or subagent that may have hooks of its own is active";

/** Each notice is due once in a session. */
export function takeoverNotices({ event }: Call, files: readonly PlannedFile[], context: EventContext): string[] {
  const { takeover, managed } = context;
  const name = event.hook_event_name;
  if (takeover) {
    const skipped = takeover.isInPlace ? files.flatMap((file) => notRunning(file, name, IN_PLACE)) : [];
    return [...(takeover.notices ?? []), ...skipped];
  }
  if (managed)
    return files.flatMap((file) => [...notRunning(file, undefined, "managed mode is on"), ...stoppedMods(file)]);
  return name === "SessionStart" && context.host === claude.name ? failedBridge(context) : [];
}

/** Any handler before a tool call may be a guard, so it must not be dropped quietly, or a skill could disarm it. */
export function takeoverHolds({ views }: Call, { source, trust }: PlannedFile, context: EventContext): Hold[] {
  if (!context.takeover?.isInPlace || trust?.state === "untrusted") return [];
  const decides = ({ event, fields }: AgentHandler): boolean =>
    guardsToolCall(event) && fields.onFailure !== "continue";
  // A changed file's matchers and rules are not approved, so they are never evaluated.
  const sees = (handler: AgentHandler, view: EventView): boolean =>
    trust?.state === "changed"
      ? !mismatchByName({ ...handler, matcher: "" }, view)
      : !mismatchByName(handler, view) && mayCover(handler.fields.if, view, context);
  const guard = source.file.agentHandlers?.find((each) => decides(each) && views.some((view) => sees(each, view)));
  if (!guard) return [];
  return [
    {
      scope: source.scope,
      cause: `the "${guard.fields.type}" guard in ${source.path} cannot run while ${IN_PLACE}. That ends when you restart Claude Code. If the handler only watches, give it "onFailure": "continue".`,
    },
  ];
}

/** A handler whose `if` is missing or malformed may be meant for any call. */
function mayCover(rule: unknown, view: EventView, { locations }: EventContext): boolean {
  if (typeof rule !== "string") return true;
  const { rulesIn }: typeof import("../config/rule-list.ts") = require("../config/rule-list.ts");
  const { ruleAccepts }: typeof import("../config/if-rule.ts") = require("../config/if-rule.ts");
  return rulesIn(rule).length === 0 || ruleAccepts(rule, view, locations);
}

function notRunning({ source }: PlannedFile, event: string | undefined, condition: string): string[] {
  const handlers = source.file.agentHandlers?.filter((each) => event === undefined || each.event === event) ?? [];
  return handlers.map(
    (each) => `The "${each.fields.type}" handler on ${each.event} in ${source.path} does not run while ${condition}.`,
  );
}

function stoppedMods({ source }: PlannedFile): string[] {
  return source.file.mods?.map((path) => `The mod ${path} is not loaded while managed mode is on.`) ?? [];
}

function failedBridge({ locations, environment }: EventContext): string[] {
  const { hasBridge }: typeof import("../hosts/claude/bridge-place.ts") = require("../hosts/claude/bridge-place.ts");
  const { profile }: typeof import("../hosts/claude/profile.ts") = require("../hosts/claude/profile.ts");
  if (!hasBridge(profile.folder(locations.home, environment))) return [];
  return [
    "Claude Code has not loaded the bridge, so it runs the hooks of this project and of your plugins and skills itself, " +
      "unreviewed and unconfined. Your hookcage hooks still run. To find out why, run: hookcage doctor",
  ];
}
