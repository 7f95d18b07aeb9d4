import { fromUserFiles, makeEventContext } from "../../core/config/context.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import type { FileOfHook } from "../../core/config/resolved-hook.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import type { Scope } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { sourcesInForce } from "../../core/trust/sources-in-force.ts";
import { type Locations, locationsFor } from "../../core/workspace/locations.ts";
import { printNotice } from "../output/page.ts";
import { takenFromClaude } from "./agent-hooks.ts";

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
  return { locations, sources: sourcesInForce(locations, takenFromClaude(locations)) };
}

/** Builds a hook's sandbox request outside any agent session, to show or try the sandbox that the hook would get. */
export function requestFor(
  entry: Pick<HookEntry, "event" | "handler">,
  file: FileOfHook,
  { locations, sources }: OpenWorkspace,
): SandboxRequest {
  const context = makeEventContext(entry.event, { locations, environment: process.env, ...fromUserFiles(sources) });
  const hook = resolveHook({ matcher: "", line: 1, column: 1, ...entry }, file, context);
  return { ...context, hook, event: { hook_event_name: entry.event } };
}

/** Stands for the main hook file of a scope, for a hook that is in no file yet. */
export function mainFileOf(scope: Scope): FileOfHook {
  return { scope, path: "", name: "" };
}
