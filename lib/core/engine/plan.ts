import { HookcageError, messageOf } from "../../base/errors.ts";
import type { EventContext } from "../config/context.ts";
import { isGuard, namesCode } from "../config/handler.ts";
import type { MatchPlaces, Mismatch } from "../config/hook-match.ts";
import { mismatchByName, mismatchOf } from "../config/hook-match.ts";
import { matcherNames } from "../config/matcher.ts";
import type { EventView } from "../event/event.ts";
import { guardsToolCall } from "../event/events.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { tripwire } from "../tripwire/tripwire.ts";
import { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { whyNotAsApproved } from "../trust/servable.ts";
import type { Locations } from "../workspace/locations.ts";
import type { EventPlan, Hold, PlannedFile, PlannedHook } from "./planned.ts";
import { pluginCode } from "./plugin-code.ts";
import { takeoverHolds } from "./takeover-notices.ts";

/** Decides what becomes of each hook at one event. It runs nothing and writes nothing. */
export async function planEvent(call: Call, files: readonly PlannedFile[], context: EventContext): Promise<EventPlan> {
  const { barred } = context;
  const hooks = await matchHooks(files, call.views, context);
  if (barred || !guardsToolCall(call.event.hook_event_name)) return { call, context, files, hooks, holds: [], barred };

  const tripped = await tripwire(call, context);
  const holds = files.flatMap((file) => [...holdsOf(file, call.views, context), ...takeoverHolds(call, file, context)]);
  return { call, context, files, hooks, holds: tripped ? [{ scope: null, cause: tripped }, ...holds] : holds };
}

/** A file holds a call when its guards are unknown, or when a malformed entry was meant to see the call. */
function holdsOf(file: PlannedFile, views: readonly EventView[], { passesBrokenGuards }: EventContext): Hold[] {
  const { source, holdsAll, problems = [] } = file;
  const malformed = problems.find(
    ({ event = "", holds }) => holds && views.some((view) => !mismatchByName({ event, ...holds }, view)),
  );
  const where = malformed && `${malformed.path ?? source.path}:${malformed.line}:${malformed.column}`;
  const cause =
    malformed && !passesBrokenGuards
      ? `${where}: a guard is malformed: ${malformed.message}. Run: hookcage check`
      : holdsAll;
  return cause ? [{ scope: source.scope, cause }] : [];
}

/** Gives each hook the views that it matches. Among identical hooks, only one gets each view. */
export async function matchHooks(
  files: readonly PlannedFile[],
  views: readonly EventView[],
  context: EventContext,
): Promise<PlannedHook[]> {
  const { locations, barred } = context;
  const takenBy = new Map<string, PlannedHook>();
  const matched = files.flatMap(({ hooks }) => hooks);
  const byClaim = [...matched.entries()].sort(([, one], [, other]) => claimOf(one) - claimOf(other));
  for (const [place, assessed] of byClaim) {
    if (assessed.action === "off") continue;
    const planned: PlannedHook = barred ? { ...assessed, action: "skip", cause: barred } : assessed;
    const misses: Mismatch[] = [];
    const own: EventView[] = [];
    for (const [index, view] of views.entries()) {
      if (view.standsIn && misses.length === 0) continue;
      const miss = await testMatch(planned, view, locations);
      const run = miss ? "" : `${view.standsIn ? 0 : index} ${duplicateKey(planned)}`;
      const first = planned.action === "run" ? takenBy.get(run) : undefined;
      if (miss) misses.push(miss);
      else if (!first || !runsSameCode(first, planned, locations)) {
        own.push(view);
        if (planned.action === "run") takenBy.set(run, planned);
      }
    }
    if (own.length > 0) matched[place] = await withCode({ ...planned, views: own }, context);
    else if (misses.length < views.length) matched[place] = { ...planned, action: "duplicate" };
    else matched[place] = { ...planned, action: "none", mismatch: nearest(misses) };
  }
  return matched;
}

/**
 * Which identical hook runs: the organisation's, then a repository's `run`, which finds the project's tools, then the
 * first in file order.
 */
function claimOf({ hook: { handler, isOrganisations, inRepository } }: PlannedHook): number {
  if (isOrganisations) return 0;
  return inRepository && handler.type === "plugin" && handler.name === "run" ? 1 : 2;
}

/** Plans for a hook that should run but cannot be started: a guard holds the call, and any other hook is skipped. */
export function cannotStart(planned: PlannedHook, error: unknown): PlannedHook {
  const hasAdvice = error instanceof HookcageError && error.run !== undefined;
  const cause = hasAdvice ? error.message : `${messageOf(error)}. Run: hookcage doctor`;
  return { ...planned, action: isGuard(planned.hook) ? "hold" : "skip", cause, failed: true };
}

/**
 * Hooks with the same key are duplicates. The key includes the scope for a plugin's path, which means a different file
 * in each scope, and for `run`, which finds different programs. After a tool call `run` can stop nothing, so there it
 * is merged across scopes.
 */
export function duplicateKey({ hook }: PlannedHook): string {
  const { handler } = hook;
  const {
    id: _id,
    enabled: _enabled,
    from: _from,
    if: _rule,
    hosts: _hosts,
    statusMessage: _message,
    ...fields
  } = handler;
  const isScoped =
    handler.type === "plugin" &&
    (handler.path !== undefined || (namesCode(handler) && !hook.event.startsWith("PostTool")));
  return JSON.stringify([fields, isScoped ? hook.scope : ""]);
}

/** Identical hooks merge only if they run the same bytes: under one approval, or with nothing changed on the disk. */
function runsSameCode(one: PlannedHook, other: PlannedHook, locations: Locations): boolean {
  const runsWhatIsOnDisk = ({ hook, approval }: PlannedHook): boolean =>
    !approval || new ApprovedCheckouts(approval.code, hook, locations).changedOnDisk().length === 0;
  return one.approval?.digest === other.approval?.digest || [one, other].every(runsWhatIsOnDisk);
}

async function testMatch(
  { hook, action }: PlannedHook,
  view: EventView,
  places: MatchPlaces,
): Promise<Mismatch | undefined> {
  if (action !== "skip") return mismatchOf(hook, view, places);
  // An unapproved regular expression or rule is never evaluated: it could be written to take minutes.
  return mismatchByName(matcherNames(hook.matcher) ? hook : { ...hook, matcher: "" }, view);
}

/** The furthest test that any view reached before failing. */
function nearest(misses: readonly Mismatch[]): Mismatch {
  return (["if", "matcher", "host"] as const).find((test) => misses.includes(test)) ?? "event";
}

/** Makes sure that a hook can be started as it was approved, and collects a plugin's code. */
async function withCode(planned: PlannedHook, { locations }: EventContext): Promise<PlannedHook> {
  const { hook, approval } = planned;
  const { handler } = hook;
  if (planned.action !== "run") return planned;
  if (hook.sandbox.isUnknown && !hook.runsInProcess) {
    const cause = "your hook file, which says how to confine it, cannot be used";
    return cannotStart(planned, new HookcageError(cause, { run: "hookcage check" }));
  }
  const unservable = approval && whyNotAsApproved(hook, approval.code);
  if (unservable) return cannotStart(planned, new HookcageError(unservable, { run: "hookcage trust" }));
  if (handler.type !== "plugin") return planned;
  try {
    return { ...planned, code: await pluginCode(handler, planned, locations) };
  } catch (error) {
    const failed = cannotStart(planned, error);
    return handler.onFailure === "continue" ? { ...failed, action: "skip" } : failed;
  }
}
