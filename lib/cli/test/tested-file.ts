import { dirname, join, relative } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { isWithin } from "../../base/system/paths.ts";
import { programKey } from "../../core/allowed/choices.ts";
import { resolveHooks } from "../../core/allowed/resolve-hooks.ts";
import type { Grants } from "../../core/config/grants.ts";
import type { Handler, HookEntry } from "../../core/config/handler.ts";
import { entryKey, grantsOf } from "../../core/config/handler.ts";
import type { ResolvedHook } from "../../core/config/resolved-hook.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { REPOSITORY_FILE } from "../../core/config/sources.ts";
import { fileUnder, ownFile } from "../../core/engine/assess-file.ts";
import type { PlannedFile, PlannedHook } from "../../core/engine/planned.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import { ApprovedCode } from "../../core/trust/approved-code.ts";
import { approvedFile, assessTrust } from "../../core/trust/assess.ts";
import { type Manifest, type Pin, pinsOf } from "../../core/trust/manifest.ts";
import { partShownTo } from "../../core/trust/shown-part.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import { isHookcageFile, type Locations } from "../../core/workspace/locations.ts";

/** A hook that runs from its working copy, which nobody has approved. */
interface Draft extends PlannedHook {
  /** The grants that it asks for and does not get. */
  readonly withheld: Grants;
}

/** One hook file, ready to be tested. */
export interface TestedFile extends PlannedFile {
  readonly trusted: boolean;
  readonly settings: Settings;
  readonly drafts?: readonly Draft[];
}

/**
 * Prepares a file for testing. A hook that is as it was approved runs as it does for an agent. Any other runs from its
 * working copy, always confined: with no grants and a read-only workspace, or `withGrants` as approved for it.
 * With `allDrafts`, every hook of a changed file runs from its working copy.
 */
export function fileToTest(
  source: Source,
  settings: Settings,
  locations: Locations,
  { withGrants = false, allDrafts = false } = {},
): TestedFile {
  const surroundings = { settings, locations };
  if (!SCOPES[source.scope].needsApproval) return { ...ownFile(source, surroundings), trusted: true, settings };
  const trust = assessTrust(source, locations);
  if (trust.state === "trusted") return { ...fileUnder(trust, source, surroundings, plain), trusted: true, settings };

  const now = takeSnapshot(source, locations);
  const hidden = now.manifest.pins.find(
    ({ path }) => !mayImport(join(now.locations.workspace, path), now.locations.workspace, locations),
  );
  if (hidden)
    throw new HookcageError(`A hook loads or pins ${hidden.path}, which only an approved one may`, {
      run: "hookcage trust",
    });
  const working = { digest: now.digest, code: new ApprovedCode(now.manifest, now.locations, now.reader) };
  const approved = trust.state === "changed" ? approvedFile(trust.approval, source).hooks : [];
  const confined = { locations, settings: alwaysConfined(settings) };
  const hooks = source.file.hooks.map((entry): PlannedHook | Draft => {
    const same = approved.find((each) => entryKey(each) === entryKey(entry));
    if (same && trust.state === "changed" && !withGrants && !allDrafts) {
      const [hook] = resolveHooks([entry], source, surroundings) as [ResolvedHook];
      if (Bun.deepEquals(ownPins(hook, trust.approval.manifest), ownPins(hook, now.manifest)))
        return { hook, action: "run", approval: { digest: trust.approval.digest, code: trust.code } };
    }
    const lender = withGrants ? (same ?? approved.find((each) => isSameHook(each, entry))) : undefined;
    const [hook = withoutGrants(entry, source, settings, locations)] = lender
      ? resolveHooks([{ ...entry, handler: { ...entry.handler, sandbox: lender.handler.sandbox } }], source, confined)
      : [];
    return { hook, action: "run", approval: working, withheld: grantsBeyond(entry.handler, lender?.handler) };
  });
  return { source, trusted: false, hooks, settings, drafts: hooks.filter((each) => "withheld" in each) };
}

/** Imports are read outside the sandbox, so unapproved code gets none from where the sandbox hides something. */
export function mayImport(path: string, top: string, locations: Locations): boolean {
  const open = isWithin(locations.home, top) ? join(top, dirname(REPOSITORY_FILE)) : top;
  return isWithin(path, open) && !relative(open, path).split("/").includes(".git") && !isHookcageFile(path, locations);
}

/** Resolves unapproved code. Its private folders are apart, so it cannot plant code for a hook that has grants. */
export function withoutGrants(
  entry: HookEntry,
  source: Source,
  settings: Settings,
  locations: Locations,
): ResolvedHook {
  const handler: Handler = { ...entry.handler, sandbox: { workspace: "read" } };
  const least = { ...alwaysConfined(settings), grants: {} };
  const hook = resolveHook({ ...entry, handler }, source, { locations, settings: least });
  return { ...hook, folderName: `${hook.folderName}-draft` };
}

/** The grants that a hook asks for and did not get, as they are not approved. */
export function withheldFrom({ line, column, handler }: HookEntry, { drafts }: TestedFile): Grants | undefined {
  const { withheld = {} } =
    drafts?.find(
      ({ hook }) => hook.line === line && hook.column === column && programKey(hook.handler) === programKey(handler),
    ) ?? {};
  return Object.keys(withheld).length > 0 ? withheld : undefined;
}

function alwaysConfined(settings: Settings): Settings {
  return { ...settings, backend: settings.backend === "off" ? "auto" : settings.backend };
}

function isSameHook(one: HookEntry, other: HookEntry): boolean {
  return one.event === other.event && programKey(one.handler) === programKey(other.handler);
}

/** The files that a hook names or loads, without the project's code that a check takes from the disk. */
function ownPins(hook: ResolvedHook, manifest: Manifest): Pin[] {
  const own = new Set(pinsOf(hook.handler, manifest).files);
  return partShownTo(hook, manifest).pins.filter(({ path }) => own.has(path));
}

function grantsBeyond(asked: Handler, approved: Handler | undefined): Grants {
  const given: Record<string, unknown> = { ...(approved && grantsOf(approved)) };
  return Object.fromEntries(
    Object.entries(grantsOf(asked)).filter(([kind, value]) => !Bun.deepEquals(value, given[kind])),
  );
}
