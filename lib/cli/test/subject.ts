import { type Grants, grantsOf, type Hook } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/sources.ts";
import type { Candidate, Warrant } from "../../core/engine/candidates.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";

/** One hook file, ready to be tested. */
export interface Subject {
  readonly source: Source;
  readonly trusted: boolean;
  readonly candidates: readonly Candidate[];
  readonly settings: Settings;
}

/** Hooks that nobody has approved run with the least there is: no grant from anyone, and never without a sandbox. */
export function subjectOf(source: Source, settings: Settings, locations: Locations): Subject {
  const { scope, path, file } = source;
  const candidatesOf = (hooks: readonly Hook[], warrant?: Warrant): Candidate[] =>
    hooks.map((hook) => ({ hook, scope, path, standing: { kind: "run", warrant } }));
  if (!SCOPES[scope].needsApproval) return { source, trusted: true, candidates: candidatesOf(file.hooks), settings };

  const trust = assessTrust(source, locations);
  if (trust.state === "trusted") {
    const warrant = { ...trust.approval, reader: trust.reader };
    return { source, trusted: true, candidates: candidatesOf(file.hooks, warrant), settings };
  }
  const hooks = file.hooks.map(
    (hook): Hook => ({ ...hook, handler: { ...hook.handler, sandbox: { workspace: "read" } } }),
  );
  return {
    source,
    trusted: false,
    candidates: candidatesOf(hooks, takeSnapshot(source, locations)),
    settings: { ...settings, grants: {}, backend: settings.backend === "off" ? "auto" : settings.backend },
  };
}

/** The grants that a hook asks for and did not get, as it is not trusted. */
export function withheldFrom({ line, column }: Hook, { trusted, source }: Subject): Grants | undefined {
  const written = source.file.hooks.find((hook) => hook.line === line && hook.column === column);
  const grants = written && !trusted ? grantsOf(written.handler) : {};
  return Object.keys(grants).length > 0 ? grants : undefined;
}
