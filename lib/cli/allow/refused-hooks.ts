import { programKey, readChoices, withPersonalGrants } from "../../core/allowed/choices.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { waitingNeeds } from "../../core/policy/refusals/waiting.ts";
import { fileInForce, type OpenWorkspace, requestFor } from "../common/workspace.ts";

/** A program and what it was refused. The same program may be a hook on several events. */
export interface RefusedHook {
  readonly source: Source;
  readonly events: readonly string[];
  readonly request: SandboxRequest;
  readonly needs: readonly Need[];
}

export function findRefused(workspace: OpenWorkspace): RefusedHook[] {
  return workspace.sources.flatMap((source) => {
    // Only root can add grants to the organisation's hooks.
    if (SCOPES[source.scope].overrulesUser) return [];
    if (source.error && !SCOPES[source.scope].needsApproval) throw source.error;
    const decisions = readChoices(source.scope, workspace.locations);
    const programs = Map.groupBy(fileInForce(source, workspace.locations).hooks, ({ handler }) => programKey(handler));
    return [...programs.values()].flatMap((hooks) => {
      const requests = hooks.map(({ event, handler }) =>
        requestFor({ event, handler: withPersonalGrants(handler, decisions) }, source, workspace),
      );
      const needs = [...new Map(requests.flatMap(waitingNeeds).map((need) => [need.id, need])).values()];
      const [request] = requests;
      return request && needs.length > 0
        ? { source, events: [...new Set(hooks.map(({ event }) => event))], request, needs }
        : [];
    });
  });
}

/** Whether a grant is stored for this user alone, not in a hook file. Always so for a pack, which is not edited. */
export function isGrantedPersonally({ source, request }: RefusedHook, shared: boolean): boolean {
  return request.hook.handler.pack !== undefined || (SCOPES[source.scope].inRepository && !shared);
}
