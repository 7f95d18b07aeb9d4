import { contextFor, fromUserFiles } from "../../core/config/context.ts";
import type { Hook } from "../../core/config/handler.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { loadSources, type Source } from "../../core/config/sources.ts";
import { isManaged } from "../../core/hosts/claude/drop-in.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { type Locations, locate } from "../../core/workspace/locations.ts";
import { printNotice } from "../output/page.ts";

export interface OpenWorkspace {
  readonly locations: Locations;
  readonly sources: readonly Source[];
}

/** Finds the workspace that a person's command works on: the one around the current folder. */
export function locateHere(): Locations {
  const locations = locate(process.cwd(), process.env);
  for (const notice of locations.notices) printNotice(notice);
  return locations;
}

export function openWorkspace(): OpenWorkspace {
  const locations = locateHere();
  return { locations, sources: loadSources(locations, { managed: isManaged() }) };
}

/** A hook's request for a sandbox outside any agent session, for showing or trying what it would get. */
export function requestFor(
  { event, handler }: Pick<Hook, "event" | "handler">,
  scope: Scope,
  { locations, sources }: OpenWorkspace,
): SandboxRequest {
  const context = contextFor(event, {
    locations,
    environment: process.env,
    ...fromUserFiles(sources),
  });
  return { ...context, handler, scope, event: { hook_event_name: event } };
}
