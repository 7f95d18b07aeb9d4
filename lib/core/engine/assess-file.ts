import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { choicesInForce, withPersonalGrants } from "../allowed/choices.ts";
import { readSwitches } from "../allowed/switches.ts";
import type { HookEntry } from "../config/handler.ts";
import { entryKey, isGuard } from "../config/handler.ts";
import { roleOf } from "../config/role.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import type { Host } from "../hosts/protocol/host.ts";
import type { Trust } from "../trust/assess.ts";
import { approvedFile, assessTrust } from "../trust/assess.ts";
import { isDeclined } from "../trust/declined.ts";
import { leftInMainCheckout } from "../trust/left-in-main-checkout.ts";
import { workUnderTest } from "../trust/shown-part.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Session } from "../workspace/session.ts";
import type { PlannedFile, PlannedHook } from "./planned.ts";
import { switchOff } from "./switch-off.ts";

/** `hookcage list` names the rest. */
const MOST_NAMED = 10;

/** Decides by trust and the user's switches which of a file's hooks may run. */
export function assessFile(source: Source, session: Session, host: Host): PlannedFile {
  const { locations } = session;
  const file = SCOPES[source.scope].needsApproval ? reviewedFile(source, session, host) : ownFile(source);
  return switchOff(file, readSwitches(locations), locations);
}

function reviewedFile(source: Source, session: Session, host: Host): PlannedFile {
  const trust = assessTrust(source, session.locations, { remember: !session.files.readOnly, session: session.files });
  return fileUnder(trust, source, session.locations, host);
}

/** A file that needs approval, with the grants that this user has added to its hooks. */
export function fileUnder(trust: Trust, source: Source, locations: Locations, host: Host): PlannedFile {
  const file = { ...hooksUnder(trust, source, locations, host), ...holdIfRequired(trust, source, locations) };
  const decisions = "approval" in trust ? choicesInForce(source.scope, locations) : {};
  const hooks = file.hooks.map((it) =>
    it.approval ? { ...it, hook: { ...it.hook, handler: withPersonalGrants(it.hook.handler, decisions) } } : it,
  );
  const awaitsReview = host.dropsChangedHooks || !onlyWorkHasChanged(trust, hooks);
  return awaitsReview ? { source, trust, ...file, hooks } : { source, trust, hooks, problems: file.problems };
}

/** Whether all that has changed is code which checks take from the disk. Every hook then runs as it did before. */
function onlyWorkHasChanged(trust: Trust, hooks: readonly PlannedHook[]): boolean {
  if (trust.state !== "changed") return false;
  const roles = hooks.map(({ hook }) => [hook.handler, roleOf(hook)] as const);
  return new Set(trust.changed).isSubsetOf(workUnderTest(roles, trust.approval.manifest));
}

/** A file that needs no approval. */
export function ownFile(source: Source): PlannedFile {
  if (!source.error)
    return { source, hooks: planned(source, source.file.hooks, { action: "run" }), problems: source.file.problems };
  const cause = SCOPES[source.scope].overrulesUser
    ? `Your organisation's hook file cannot be used: ${source.error.message}. Ask whoever manages this machine to run: hookcage check`
    : `Your hook file cannot be used: ${source.error.message}. Fix it, then run: hookcage check`;
  return { source, hooks: [], holdsAll: cause, notice: cause };
}

export function planned(
  { scope, path }: Source,
  hooks: readonly HookEntry[],
  fields: Pick<PlannedHook, "action" | "approval" | "cause">,
): PlannedHook[] {
  return hooks.map((hook) => ({ hook, scope, path, ...fields }));
}

function hooksUnder(trust: Trust, source: Source, locations: Locations, host: Host): Omit<PlannedFile, "source"> {
  const { path, error, file } = source;
  const withheld = (hook: HookEntry, cause: string): PlannedHook[] =>
    planned(source, [hook], { action: isGuard(hook) ? "hold" : "skip", cause });

  switch (trust.state) {
    case "trusted": {
      const approval = { digest: trust.approval.digest, code: trust.code };
      return { hooks: planned(source, file.hooks, { action: "run", approval }), problems: file.problems };
    }
    case "untrusted": {
      if (error)
        return {
          hooks: [],
          notice: `Skipped ${source.root ? "a pack's" : "the repository's"} hooks: ${error.message}. Run: hookcage check`,
        };
      const cause = `The hooks in ${path} are not trusted, so they are skipped. To review them, run: hookcage trust`;
      const notice = file.hooks.length > 0 ? cause : undefined;
      return { hooks: planned(source, file.hooks, { action: "skip", cause }), notice };
    }
    case "unreadable": {
      const cause = `The trust store cannot be read: ${trust.cause}. Once you can open it, run: hookcage revoke, then: hookcage trust`;
      const holdsAll = trust.fileIsApproved ? undefined : cause;
      return { hooks: file.hooks.flatMap((hook) => withheld(hook, cause)), holdsAll, notice: cause };
    }
    case "changed": {
      const { approval, code, changed } = trust;
      const effect = host.dropsChangedHooks ? "" : ", so the approved version keeps running";
      const left = leftInMainCheckout(source.name, locations);
      const cause = left
        ? `${left}${effect}. For one of this worktree's own, copy it here with its scripts and data.`
        : `${describeChange(source, changed)} since the hooks were approved${effect}. To review the change, run: hookcage trust`;
      const { hooks: approved, problems } = approvedFile(approval, source);
      const kept = host.dropsChangedHooks
        ? approved.flatMap((hook) => withheld(hook, cause))
        : planned(source, approved, { action: "run", approval: { digest: approval.digest, code } });
      const known = new Set(approved.map(entryKey));
      const added = file.hooks.filter((hook) => !known.has(entryKey(hook)));
      return { hooks: [...kept, ...planned(source, added, { action: "skip", cause })], problems, notice: cause };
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

/** Packs that are not installed, as in a new worktree, leave nothing to review. Their approved version runs. */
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
  if (source.text === null) return `${source.name} has been removed`;
  if (source.root) return `The pack ${source.name} has changed`;
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return `${paths.slice(0, MOST_NAMED).join(", ")}${more} ${paths.length === 1 ? "has" : "have"} changed`;
}
