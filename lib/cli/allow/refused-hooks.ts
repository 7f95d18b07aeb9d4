import { programKey, readChoices, withPersonalGrants } from "../../core/allowed/choices.ts";
import type { ResolvedHook } from "../../core/config/resolved-hook.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { waitingNeeds } from "../../core/policy/refusals/waiting.ts";
import { fileInForce } from "../../core/trust/assess.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";

/** A program and what it was refused. The same program may be a hook on several events. */
export interface RefusedHook {
  readonly source: Source;
  readonly events: readonly string[];
  readonly request: SandboxRequest;
  readonly needs: readonly Need[];
}

/** The refused hooks that have `part` in their label. */
export function findRefused(workspace: OpenWorkspace, part = ""): RefusedHook[] {
  return workspace.sources.flatMap((source) => {
    // Only root can add grants to the organisation's hooks.
    if (SCOPES[source.scope].overrulesUser) return [];
    if (source.error && !SCOPES[source.scope].needsApproval) throw source.error;
    const decisions = readChoices(source.scope, workspace.locations);
    const programs = Map.groupBy(fileInForce(source, workspace.locations).hooks, ({ handler }) => programKey(handler));
    // The hooks of a pack share their plain grants, so each is shown once.
    const shownFor = new Set<string>();
    return [...programs.values()].flatMap((hooks) => {
      const requests = hooks.map(({ event, handler }) =>
        requestFor({ event, handler: withPersonalGrants(handler, decisions) }, source, workspace),
      );
      const [request] = requests;
      if (!request?.hook.label.includes(part)) return [];
      const needs = requests.flatMap(waitingNeeds).filter((need) => isFirstOf(need, request.hook, shownFor));
      return needs.length > 0 ? { source, events: [...new Set(hooks.map(({ event }) => event))], request, needs } : [];
    });
  });
}

/** Whether a need is new among `seen`, to which it is then added. */
export function isFirstOf({ id, choice }: Need, { handler }: ResolvedHook, seen: Set<string>): boolean {
  const key = `${handler.pack && !choice ? handler.pack.name : programKey(handler)} ${id}`;
  return !seen.has(key) && Boolean(seen.add(key));
}

/** Whether a grant is stored for this user alone, not in a hook file. Always so for a pack, which is not edited. */
export function isGrantedPersonally({ source, request }: RefusedHook, shared: boolean): boolean {
  return request.hook.handler.pack !== undefined || (SCOPES[source.scope].inRepository && !shared);
}
