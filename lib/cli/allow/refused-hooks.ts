import { programKey, readChoices, withPersonalGrants } from "../../core/allowed/choices.ts";
import { waitingNeeds } from "../../core/allowed/waiting.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import type { Need } from "../../core/sandbox/refusals/refusal.ts";
import { fileInForce, type OpenWorkspace, requestFor } from "../common/workspace.ts";

/** One program, which may be a hook on several events, with what it was refused. */
export interface RefusedHook {
  readonly source: Source;
  readonly events: readonly string[];
  readonly request: SandboxRequest;
  readonly needs: readonly Need[];
}

export function findRefused(workspace: OpenWorkspace): RefusedHook[] {
  return workspace.sources.flatMap((source) => {
    // Only root can give the organisation's hooks more.
    if (SCOPES[source.scope].overrulesUser) return [];
    if (source.error && !SCOPES[source.scope].needsApproval) throw source.error;
    const decisions = readChoices(source.scope, workspace.locations);
    const programs = Map.groupBy(fileInForce(source, workspace.locations).hooks, ({ handler }) => programKey(handler));
    return [...programs.values()].flatMap((hooks) => {
      const requests = hooks.map(({ event, handler }) =>
        requestFor({ event, handler: withPersonalGrants(handler, decisions) }, source.scope, workspace),
      );
      const needs = [...new Map(requests.flatMap(waitingNeeds).map((need) => [need.id, need])).values()];
      const [request] = requests;
      return request && needs.length > 0
        ? { source, events: [...new Set(hooks.map(({ event }) => event))], request, needs }
        : [];
    });
  });
}

/** Whether a grant goes to this user alone, and not into a hook file. A pack's files are not theirs to edit. */
export function isGrantedPersonally({ source, request }: RefusedHook, shared: boolean): boolean {
  return request.handler.pack !== undefined || (SCOPES[source.scope].inRepository && !shared);
}
