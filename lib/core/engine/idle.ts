import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import type { EventContext } from "../config/context.ts";
import { mismatchByName } from "../config/hook-match.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import { guardsToolCall } from "../event/events.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { tripwire } from "../tripwire/tripwire.ts";
import { approvalLocations, approvalName, hasNoApprovals, trustFolderOf } from "../trust/folder.ts";
import type { Session } from "../workspace/session.ts";
import { hasLateContext } from "./late-context.ts";

/** Whether a call needs no hook, no hold, no record and no notice. `involved` are the files that are not idle. */
export async function nothingToDo(
  call: Call,
  involved: readonly Source[],
  session: Session,
  context: EventContext,
): Promise<boolean> {
  if (
    involved.length > 0 ||
    context.barred ||
    context.takeover?.isInPlace ||
    session.hasNotices() ||
    hasLateContext(call.event, context)
  )
    return false;
  return !(await tripwire(call, context));
}

/** Whether a hook file is irrelevant to a call, as far as can be told without reading an approval or hashing a file. */
export function isIdle(source: Source, { views }: Call, session: Session): boolean {
  const { file, scope, error } = source;
  const startsSession = views.some(({ event }) => event.hook_event_name === "SessionStart");
  if (error || file.problems.length > 0 || startsSession) return false;
  if (file.agentHandlers?.some(({ event }) => event === views[0]?.event.hook_event_name)) return false;
  // A file with required hooks is never idle before a tool call: a change to any of its scripts holds every call.
  if (file.declared.required && views.some(({ event }) => guardsToolCall(event.hook_event_name))) return false;
  // If the file has changed, another version's hooks are in force, and the unapproved matchers must not be evaluated.
  if (SCOPES[scope].needsApproval && !isAsLastTrusted(source, session)) return false;
  return file.hooks.every((hook) => views.every((view) => mismatchByName(hook, view)));
}

function isAsLastTrusted(source: Source, session: Session): boolean {
  const { name, sha256 } = source;
  const place = approvalLocations(source, session.locations);
  const version = session.versionOf(name);
  if (!version) return sha256 === null && hasNoApprovals(place);
  const approval = join(trustFolderOf(place), approvalName(name, sha256, version.digest));
  return version.sha256 === sha256 && lstat(approval) !== undefined;
}
