import type { Grants } from "../../core/config/grants.ts";
import type { Handler, HookEntry } from "../../core/config/handler.ts";
import { grantsOf } from "../../core/config/handler.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { fileUnder, ownFile } from "../../core/engine/assess-file.ts";
import type { PlannedFile, PlannedHook } from "../../core/engine/planned.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import { ApprovedCode } from "../../core/trust/approved-code.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";

/** One hook file, ready to be tested. */
export interface TestedFile extends PlannedFile {
  readonly trusted: boolean;
  readonly settings: Settings;
}

/** Prepares a file for testing. Unapproved hooks get no grants and a read-only workspace, and are always confined. */
export function fileToTest(source: Source, settings: Settings, locations: Locations): TestedFile {
  const surroundings = { settings, locations };
  if (!SCOPES[source.scope].needsApproval) return { ...ownFile(source, surroundings), trusted: true, settings };
  const trust = assessTrust(source, locations);
  if (trust.state === "trusted") return { ...fileUnder(trust, source, surroundings, plain), trusted: true, settings };

  const least: Settings = { ...settings, grants: {}, backend: settings.backend === "off" ? "auto" : settings.backend };
  const { digest, manifest, reader } = takeSnapshot(source, locations);
  const approval = { digest, code: new ApprovedCode(manifest, locations, reader) };
  const hooks = source.file.hooks.map((entry): PlannedHook => {
    const handler: Handler = { ...entry.handler, sandbox: { workspace: "read" } };
    return {
      hook: resolveHook({ ...entry, handler }, source, { locations, settings: least }),
      action: "run",
      approval,
    };
  });
  return { source, trusted: false, hooks, settings: least };
}

/** The grants that a hook asks for and did not get, as it is not trusted. */
export function withheldFrom({ line, column }: HookEntry, { trusted, source }: TestedFile): Grants | undefined {
  const written = source.file.hooks.find((hook) => hook.line === line && hook.column === column);
  const grants = written && !trusted ? grantsOf(written.handler) : {};
  return Object.keys(grants).length > 0 ? grants : undefined;
}
