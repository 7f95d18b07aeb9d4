import { keyOf, readDecisions, withDecision } from "../../core/allowed/decisions.ts";
import { waitingNeeds } from "../../core/allowed/waiting.ts";
import type { Hook } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/sources.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import type { Need } from "../../core/sandbox/refusals/refusal.ts";
import { approvedFile, assessTrust } from "../../core/trust/assess.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";

/** One program, which may be a hook on several events, with what it was refused. */
export interface RefusedHook {
  readonly source: Source;
  readonly events: readonly string[];
  readonly request: SandboxRequest;
  readonly needs: readonly Need[];
}

export function findRefused(workspace: OpenWorkspace): RefusedHook[] {
  return workspace.sources.flatMap((source) => {
    if (source.error && !SCOPES[source.scope].needsApproval) throw source.error;
    const decisions = readDecisions(source.scope, workspace.locations);
    const programs = Map.groupBy(hooksInForce(source, workspace), ({ handler }) => keyOf(handler));
    return [...programs.values()].flatMap((hooks) => {
      const requests = hooks.map(({ event, handler }) =>
        requestFor({ event, handler: withDecision(handler, decisions) }, source.scope, workspace),
      );
      const needs = [...new Map(requests.flatMap(waitingNeeds).map((need) => [need.id, need])).values()];
      const [request] = requests;
      return request && needs.length > 0
        ? { source, events: [...new Set(hooks.map(({ event }) => event))], request, needs }
        : [];
    });
  });
}

function hooksInForce(source: Source, { locations }: OpenWorkspace): readonly Hook[] {
  if (!SCOPES[source.scope].needsApproval) return source.file.hooks;
  const trust = assessTrust(source, locations);
  return "approval" in trust ? approvedFile(trust.approval, source).hooks : [];
}
