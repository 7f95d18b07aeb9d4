import { messageOf } from "../../base/errors.ts";
import { describePause } from "../allowed/switches.ts";
import type { EventContext } from "../config/context.ts";
import type { Source } from "../config/source.ts";
import type { Call, Host } from "../hosts/protocol/host.ts";
import type { Trust } from "../trust/assess.ts";
import { shadowedHooksNotice } from "../trust/folder.ts";
import type { Session } from "../workspace/session.ts";
import type { EventPlan, PlannedHook } from "./planned.ts";

/** The notices for the user at this event, apart from hooks' own. The session remembers which have been given. */
export function noticesFor({ call, context, files, hooks, barred }: EventPlan, session: Session, host: Host): string[] {
  if (barred) return [];
  const event = call.event.hook_event_name;
  const notices = [
    ...session.locations.notices.filter((notice) => session.firstTime(notice)),
    ...(session.isNew ? shadowedHooksNotice(session.locations) : []),
    ...session.takeLateNotices(),
  ];
  const until = files.find(({ pausedUntil }) => pausedUntil)?.pausedUntil;
  const disabled = hooks.flatMap((planned) => (planned.hook.off?.by === "you" ? (planned.cause ?? []) : []));
  // Repeat these at each SessionStart, which also fires when a session is resumed or cleared.
  const isDue = (topic: string): boolean => session.firstTime(topic) || event === "SessionStart";
  if (until && isDue(until)) notices.push(describePause(until));
  notices.push(...disabled.filter(isDue));
  for (const { source, trust, notice, holdsAll } of files) {
    const own = hooks.filter(({ hook }) => hook.file === source.path);
    // Repeat the notice while calls are held or approved hooks no longer run. Give any other notice once.
    const stopped = trust?.state === "unreadable" || (trust?.state === "changed" && host.dropsChangedHooks);
    const urgent = holdsAll || (stopped && own.some(({ mismatch }) => mismatch !== "event"));
    if (notice && (session.firstTime(notice) || urgent)) notices.push(notice);
    if (!trust || trust.state === "trusted") notices.push(...problemNotices(source, event, session, host));
    if (event === "SessionStart") notices.push(...unservedNotices(source.path, own, host));
    if (trust) notices.push(...trackVersion(source, trust, session));
  }
  if (event === "SessionStart" && !context.takeover) notices.push(...inventoryNotices(context, call, session));
  return notices;
}

/** Loads the inventory on demand, so that no other event pays for it. No file of a project's may fail the event. */
function inventoryNotices(context: EventContext, { event }: Call, session: Session): string[] {
  const { outsideNotices }: typeof import("./outside-notices.ts") = require("./outside-notices.ts");
  try {
    return outsideNotices(context, event.cwd || undefined, session.files.readOnly);
  } catch (error) {
    return [`Cannot tell which hooks run outside hookcage: ${messageOf(error)}. Run: hookcage scan`];
  }
}

function problemNotices({ path, file }: Source, event: string, session: Session, host: Host): string[] {
  const relevant = file.problems.filter(({ soundUnder }) => !soundUnder?.some((name) => name === host.name));
  if (relevant.length === 0) return [];
  const lines = (problems: typeof file.problems): string[] =>
    problems.map(
      ({ path: inPack, line, column, message, skipped }) =>
        `${inPack ?? path}:${line}:${column}: ${skipped ? "skipped: " : ""}${message}`,
    );
  const all = lines(relevant);
  const due = session.firstTime(all.join()) ? all : lines(relevant.filter((it) => it.skipped && it.event === event));
  return due.length > 5
    ? [...due.slice(0, 5), `${path} has ${due.length - 5} more problems. Run: hookcage check`]
    : due;
}

function unservedNotices(path: string, hooks: readonly PlannedHook[], host: Host): string[] {
  const events =
    host.unservedEvents?.filter((event) =>
      hooks.some(({ hook, action }) => hook.event === event && action !== "native"),
    ) ?? [];
  return events.map(
    (event) => `The ${event} hooks in ${path} do not run in a session: hookcage does not subscribe to that event.`,
  );
}

/** Tells the user of each switch between approved versions: all stay valid, so an agent could pick the weakest. */
function trackVersion(source: Source, trust: Trust, session: Session): string[] {
  const before = session.versionOf(source.name);
  if (trust.state !== "trusted" || before?.digest === trust.approval.digest) return [];
  const { digest, approvedAt } = trust.approval;
  session.rememberVersion(source.name, { sha256: source.sha256, digest });
  if (!before && !trust.hasSwitched) return [];
  const version = source.text === null ? "no hooks" : digest.slice(0, 12);
  return [`${source.name} has changed to another approved version (${version}, approved ${approvedAt.slice(0, 10)}).`];
}
