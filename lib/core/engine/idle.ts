import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { mismatchByName } from "../config/hook-match.ts";
import type { Source } from "../config/sources.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { approvalName, hasNoApprovals, trustFolderOf } from "../trust/folder.ts";
import type { Session } from "../workspace/session.ts";

/**
 * Whether a hook file can be seen to have no part in a call, without a look into the trust store. That is so for most
 * events, and spares them loading the rest of the engine.
 */
export function isIdle(source: Source, { views }: Call, session: Session): boolean {
  const { file, scope, error } = source;
  if (error || file.problems.length > 0 || views.some(({ event }) => event.hook_event_name === "SessionStart"))
    return false;
  if (scope === "repo" && !isAsLastTrusted(source, session)) return false;
  return file.hooks.every((hook) => views.every((view) => mismatchByName(hook, view)));
}

/** Otherwise another version's guards may be in force, or its own matchers unapproved. */
function isAsLastTrusted({ name, sha256 }: Source, session: Session): boolean {
  const version = session.versionOf(name);
  if (!version) return sha256 === null && hasNoApprovals(session.locations);
  const approval = join(trustFolderOf(session.locations), approvalName(name, sha256, version.digest));
  return version.sha256 === sha256 && lstat(approval) !== undefined;
}
