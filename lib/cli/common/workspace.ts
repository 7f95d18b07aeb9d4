import { contextForScope, fromUserFiles, makeEventContext } from "../../core/config/context.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import { NO_HOOKS } from "../../core/config/hook-file.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { isManaged } from "../../core/hosts/claude/drop-in.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { approvedFile, assessTrust } from "../../core/trust/assess.ts";
import { sourcesInForce } from "../../core/trust/sources-in-force.ts";
import { type Locations, locationsFor } from "../../core/workspace/locations.ts";
import { printNotice } from "../output/page.ts";

export interface OpenWorkspace {
  readonly locations: Locations;
  readonly sources: readonly Source[];
}

/** Finds the workspace that a person's command works on: the one around the current folder. */
export function locateHere(): Locations {
  const locations = locationsFor(process.cwd(), process.env);
  for (const notice of locations.notices) printNotice(notice);
  return locations;
}

export function openWorkspace(): OpenWorkspace {
  const locations = locateHere();
  return { locations, sources: sourcesInForce(locations, { managed: isManaged() }) };
}

/** A hook's request for a sandbox outside any agent session, for showing or trying what it would get. */
export function requestFor(
  { event, handler }: Pick<HookEntry, "event" | "handler">,
  scope: Scope,
  { locations, sources }: OpenWorkspace,
): SandboxRequest {
  const context = makeEventContext(event, {
    locations,
    environment: process.env,
    ...fromUserFiles(sources),
  });
  return { ...contextForScope(scope, context), handler, scope, event: { hook_event_name: event } };
}

/** The version of a hook file that runs, which for one that needs approval is the approved one. */
export function fileInForce(source: Source, locations: Locations): HookFile {
  if (!SCOPES[source.scope].needsApproval) return source.file;
  const trust = assessTrust(source, locations);
  return "approval" in trust ? approvedFile(trust.approval, source) : NO_HOOKS;
}
