import type { Scope } from "../config/scopes.ts";
import type { Source } from "../config/sources.ts";
import type { Call, Host } from "../hosts/protocol/host.ts";
import { assessTrust, type Trust } from "../trust/assess.ts";
import type { Session } from "../workspace/session.ts";
import { type Candidate, contributionOf } from "./candidates.ts";
import { isIdle } from "./idle.ts";

/** A reason to hold a tool call that belongs to no single hook. */
export interface Hold {
  readonly scope: Scope | null;
  readonly cause: string;
}

export interface Gathered {
  readonly candidates: readonly Candidate[];
  readonly holds: readonly Hold[];
  readonly notices: readonly string[];
}

/** Collects the hooks of every file for one event, each with its standing, and what the user should be told. */
export function gather(sources: readonly Source[], call: Call, host: Host, session: Session): Gathered {
  const event = call.event.hook_event_name;
  const candidates: Candidate[] = [];
  const holds: Hold[] = [];
  const notices = [
    ...session.locations.notices.filter((notice) => session.firstTime(notice)),
    ...session.takeLateNotices(),
  ];

  for (const source of sources) {
    if (isIdle(source, call, session)) continue;
    const lastDigest = session.versionOf(source.name)?.digest;
    const trust = source.scope === "repo" ? assessTrust(source, session.locations, lastDigest) : undefined;
    const { candidates: all, holdsAll, notice } = contributionOf(source, trust, host.dropsChangedHooks);
    const own = all.filter(({ hook }) => call.views.some((view) => view.event.hook_event_name === hook.event));
    candidates.push(...own);
    if (holdsAll) holds.push({ scope: source.scope, cause: holdsAll });

    // Hooks that used to run and now do not are worth repeating. A repository that was never trusted is not.
    const urgent = trust?.state !== "untrusted" && (own.length > 0 || holdsAll !== undefined);
    if (notice && (session.firstTime(notice) || urgent)) notices.push(notice);
    if (!trust || trust.state === "trusted") notices.push(...problemNotices(source, event, session));
    if (event === "SessionStart") notices.push(...unservedNotices(source.path, all, host));
    if (trust) notices.push(...trackVersion(source, trust, session));
  }
  return { candidates, holds, notices };
}

function problemNotices({ path, file }: Source, event: string, session: Session): string[] {
  if (file.problems.length === 0) return [];
  const lines = (problems: typeof file.problems): string[] =>
    problems.map(
      ({ line, column, message, skipped }) => `${path}:${line}:${column}: ${skipped ? "skipped: " : ""}${message}`,
    );
  const all = lines(file.problems);
  const due = session.firstTime(all.join())
    ? all
    : lines(file.problems.filter((it) => it.skipped && it.event === event));
  return due.length > 5
    ? [...due.slice(0, 5), `${path} has ${due.length - 5} more problems. Run: hookcage check`]
    : due;
}

function unservedNotices(path: string, candidates: readonly Candidate[], host: Host): string[] {
  const events = host.unservedEvents?.filter((event) => candidates.some(({ hook }) => hook.event === event)) ?? [];
  return events.map((event) => `The ${event} hooks in ${path} do not run: hookcage does not subscribe to that event.`);
}

/** Every approved version is valid, so an agent could pick the weakest. The user at least gets to know. */
function trackVersion(source: Source, trust: Trust, session: Session): string[] {
  const before = session.versionOf(source.name);
  if (trust.state !== "trusted" || before?.digest === trust.approval.digest) return [];
  const { digest, approvedAt } = trust.approval;
  session.rememberVersion(source.name, { sha256: source.sha256, digest });
  if (!before) return [];
  const version = source.text === null ? "no hooks" : digest.slice(0, 12);
  return [`${source.name} has changed to another approved version (${version}, approved ${approvedAt.slice(0, 10)}).`];
}
