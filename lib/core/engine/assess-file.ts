import { join } from "node:path";
import { quote } from "../../base/shell/quote.ts";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { resolveHooks } from "../allowed/resolve-hooks.ts";
import { pausedUntil, readSwitches } from "../allowed/switches.ts";
import type { EventContext } from "../config/context.ts";
import type { HookEntry } from "../config/handler.ts";
import { entryKey, isGuard } from "../config/handler.ts";
import type { HookSurroundings } from "../config/resolved-hook.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import type { Host } from "../hosts/protocol/host.ts";
import { packageFileOf } from "../scripts/packages.ts";
import type { Trust } from "../trust/assess.ts";
import { approvedFile, assessTrust } from "../trust/assess.ts";
import { isDeclined } from "../trust/declined.ts";
import { leftInMainCheckout } from "../trust/left-in-main-checkout.ts";
import { workUnderTest } from "../trust/shown-part.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Session } from "../workspace/session.ts";
import type { PlannedFile, PlannedHook } from "./planned.ts";

/** The most changed files that a message names. `hookcage list` names the rest. */
const MOST_NAMED = 10;

/** Decides by trust and the user's switches which of a file's hooks may run. */
export function assessFile(source: Source, session: Session, context: EventContext, host: Host): PlannedFile {
  const { locations, files } = session;
  if (source.runByAgent) {
    const cause = "The agent ran it itself, unconfined. To confine it, run: hookcage import";
    const hooks = ownFile(source, context).hooks.map((each) => ({ ...each, action: "native" as const, cause }));
    return { source, hooks };
  }
  const trust = SCOPES[source.scope].needsApproval
    ? assessTrust(source, locations, {
        remember: !files.readOnly,
        session: files,
        comparesOnUse: !host.dropsChangedHooks,
      })
    : undefined;
  const file = trust ? fileUnder(trust, source, context, host) : ownFile(source, context);
  const until = SCOPES[source.scope].overrulesUser ? undefined : pausedUntil(readSwitches(locations));
  const hooks = file.hooks.map((each) => switchedOff(each, until));
  // A pause also ends the file's holds and notices.
  return until ? { source, trust, hooks, pausedUntil: until } : { ...file, hooks };
}

/** A hook that is off, disabled or paused neither runs nor holds a call. */
function switchedOff(each: PlannedHook, until: string | undefined): PlannedHook {
  const { off } = each.hook;
  if (!off) return until ? { ...each, action: "skip", cause: `You have paused your hooks until ${until}.` } : each;
  const undo = `To switch it on, run: hookcage enable ${quote(off.name)}`;
  if (off.by === "its entry") return { ...each, action: "off", cause: `It has "enabled": false. ${undo}` };
  return { ...each, action: "skip", cause: `You have disabled ${off.name}. ${undo}` };
}

/** Plans the hooks of a file that needs approval. */
export function fileUnder(trust: Trust, source: Source, surroundings: HookSurroundings, host: Host): PlannedFile {
  const file = {
    ...hooksUnder(trust, source, surroundings, host),
    ...holdIfRequired(trust, source, surroundings.locations),
  };
  const { hooks, problems } = file;
  const awaitsReview = host.dropsChangedHooks || !onlyWorkHasChanged(trust, hooks);
  return awaitsReview ? { source, trust, ...file } : { source, trust, hooks, problems };
}

/** Whether the only changes are to code that checks read from the disk. Every hook then runs as before. */
function onlyWorkHasChanged(trust: Trust, hooks: readonly PlannedHook[]): boolean {
  if (trust.state !== "changed") return false;
  return new Set(trust.changed).isSubsetOf(
    workUnderTest(
      hooks.map(({ hook }) => hook),
      trust.approval.manifest,
    ),
  );
}

/** Plans the hooks of a file that needs no approval. */
export function ownFile(source: Source, surroundings: HookSurroundings): PlannedFile {
  const { file, error, scope } = source;
  if (!error) {
    const hooks = resolveHooks(file.hooks, source, surroundings).map((hook) => ({ hook, action: "run" as const }));
    return { source, hooks, problems: file.problems };
  }
  const cause = SCOPES[scope].overrulesUser
    ? `Your organisation's hook file cannot be used: ${error.message}. Ask whoever manages this machine to run: hookcage check`
    : `Your hook file cannot be used: ${error.message}. Fix it, then run: hookcage check`;
  return { source, hooks: [], holdsAll: cause, notice: cause };
}

function hooksUnder(
  trust: Trust,
  source: Source,
  surroundings: HookSurroundings,
  host: Host,
): Omit<PlannedFile, "source"> {
  const { path, error, file } = source;
  const planned = (entries: readonly HookEntry[], fields: Omit<PlannedHook, "hook">): PlannedHook[] =>
    resolveHooks(entries, source, surroundings).map((hook) => ({ hook, ...fields }));
  const withheld = (entries: readonly HookEntry[], cause: string): PlannedHook[] =>
    planned(entries, { action: "skip", cause }).map((each) =>
      isGuard(each.hook) ? { ...each, action: "hold" } : each,
    );

  switch (trust.state) {
    case "trusted": {
      const approval = { digest: trust.approval.digest, code: trust.code };
      return { hooks: planned(file.hooks, { action: "run", approval }), problems: file.problems };
    }
    case "untrusted": {
      const whose = source.root ? "a pack's" : "the repository's";
      if (error) return { hooks: [], notice: `Skipped ${whose} hooks: ${error.message}. Run: hookcage check` };
      const cause = `The hooks ${source.takenOver && source.root ? `of ${source.name}` : `in ${path}`} are not trusted, so they are skipped. To review them, run: hookcage trust`;
      return {
        hooks: planned(file.hooks, { action: "skip", cause }),
        notice: file.hooks.length > 0 || file.agentHandlers?.length ? cause : undefined,
      };
    }
    case "unreadable": {
      const cause = `The trust store cannot be read: ${trust.cause}. Once you can open it, run: hookcage revoke, then: hookcage trust`;
      return { hooks: withheld(file.hooks, cause), holdsAll: trust.fileIsApproved ? undefined : cause, notice: cause };
    }
    case "changed": {
      const { approval, code, changed } = trust;
      const effect = host.dropsChangedHooks ? "" : ", so the approved version keeps running";
      const left = leftInMainCheckout(source.name, surroundings.locations);
      const cause = left
        ? `${left}${effect}. For one of this worktree's own, copy it here with its scripts and data.`
        : `${describeChange(source, changed)} since the hooks were approved${effect}. To review the change, run: hookcage trust`;
      const { hooks: approved, problems } = approvedFile(approval, source);
      const kept = host.dropsChangedHooks
        ? withheld(approved, cause)
        : planned(approved, { action: "run", approval: { digest: approval.digest, code } });
      const known = new Set(approved.map(entryKey));
      const added = file.hooks.filter((hook) => !known.has(entryKey(hook)));
      return { hooks: [...kept, ...planned(added, { action: "skip", cause })], problems, notice: cause };
    }
  }
}

function holdIfRequired(trust: Trust, source: Source, locations: Locations): Pick<PlannedFile, "holdsAll" | "notice"> {
  const awaitsReview =
    trust.state === "untrusted" || (trust.state === "changed" && !onlyLacksPacks(trust, source, locations));
  if (!source.file.declared.required || !awaitsReview || isDeclined(source, locations)) return {};
  const state = trust.state === "changed" ? ` (${describeChange(source, trust.changed)} since you did)` : "";
  const cause = source.error
    ? `This repository requires you to review its hooks, but ${source.error.message}. Mend that in a terminal of your own, then run: hookcage trust. To go on without them, run: hookcage trust --decline`
    : `This repository requires you to review its hooks${state}. To approve or decline them, run: hookcage trust`;
  return { holdsAll: cause, notice: cause };
}

/** Whether the only change is that packs are not installed, as in a new worktree. That leaves nothing to review. */
function onlyLacksPacks(
  { approval, changed }: Extract<Trust, { state: "changed" }>,
  source: Source,
  { workspace }: Locations,
): boolean {
  const missing = approval.packs?.filter(({ folder }) => !lstat(join(workspace, folder))) ?? [];
  if (missing.length === 0 || source.text !== approval.text) return false;
  return changed.every((path) => path === source.name || missing.some(({ folder }) => isWithin(path, folder)));
}

function describeChange(source: Source, paths: readonly string[]): string {
  if (source.error) return `${source.error.message}. The file has changed`;
  if (source.text === null && lstat(source.path)) return `The hooks in ${source.name} have been removed`;
  if (source.text === null) return `${source.name} has been removed`;
  if (source.root) return `The pack ${source.name} has changed`;
  const names = [...new Set(paths.map(packageOrFile))];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return `${names.slice(0, MOST_NAMED).join(", ")}${more} ${names.length === 1 ? "has" : "have"} changed`;
}

/** An update changes many files of a package, so they all go by the package's folder. */
function packageOrFile(path: string): string {
  return packageFileOf(`/${path}`)?.slice(1, -"/package.json".length) ?? path;
}
