import type { Grants } from "../../core/config/grants.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { grantsOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { fileUnder, ownFile, planned } from "../../core/engine/assess-file.ts";
import type { PlannedFile } from "../../core/engine/planned.ts";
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

/** Hooks that nobody has approved run with the least there is: no grant from anyone, and never without a sandbox. */
export function fileToTest(source: Source, settings: Settings, locations: Locations): TestedFile {
  if (!SCOPES[source.scope].needsApproval) return { ...ownFile(source), trusted: true, settings };
  const trust = assessTrust(source, locations);
  if (trust.state === "trusted") return { ...fileUnder(trust, source, locations, plain), trusted: true, settings };
  const hooks = source.file.hooks.map(
    (hook): HookEntry => ({ ...hook, handler: { ...hook.handler, sandbox: { workspace: "read" } } }),
  );
  const { digest, manifest, reader } = takeSnapshot(source, locations);
  return {
    source,
    trusted: false,
    hooks: planned(source, hooks, {
      action: "run",
      approval: { digest, code: new ApprovedCode(manifest, locations, reader) },
    }),
    settings: { ...settings, grants: {}, backend: settings.backend === "off" ? "auto" : settings.backend },
  };
}

/** The grants that a hook asks for and did not get, as it is not trusted. */
export function withheldFrom({ line, column }: HookEntry, { trusted, source }: TestedFile): Grants | undefined {
  const written = source.file.hooks.find((hook) => hook.line === line && hook.column === column);
  const grants = written && !trusted ? grantsOf(written.handler) : {};
  return Object.keys(grants).length > 0 ? grants : undefined;
}
