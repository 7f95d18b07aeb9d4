import type { Source } from "../config/sources.ts";
import type { Call } from "../hosts/host.ts";
import { mismatchByName } from "../match/hook-match.ts";
import type { Session } from "../session/session.ts";
import { hasNoApprovals } from "../trust/folder.ts";

/**
 * Whether a hook file can be seen to have no part in a call, without a look into the trust store. That is so for most
 * events, and spares them loading the rest of the engine.
 */
export function isIdle(source: Source, { views }: Call, session: Session): boolean {
  const { file, scope, name, sha256, error } = source;
  if (error || file.problems.length > 0 || views.some(({ event }) => event.hook_event_name === "SessionStart"))
    return false;
  if (scope === "repo") {
    // Unless this session last saw these very bytes trusted, other guards may be in force, or its matchers unapproved.
    const version = session.versionOf(name);
    const known = version ? version.sha256 === sha256 : sha256 === null && hasNoApprovals(session.locations);
    if (!known) return false;
  }
  return file.hooks.every((hook) => views.every((view) => mismatchByName(hook, view)));
}
