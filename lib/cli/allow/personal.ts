import { mkdirSync } from "node:fs";
import type { PersonalChoice } from "../../core/allowed/choices.ts";
import { packKey, programKey, readChoices, writeChoices } from "../../core/allowed/choices.ts";
import { mergeGrants } from "../../core/config/grants.ts";
import { labelOf } from "../../core/config/handler.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { plainGrantsOf } from "../../core/policy/refusals/need.ts";
import type { OpenWorkspace } from "../common/workspace.ts";

/** Stores what this user has decided for a hook that needs approval. The hooks of a pack share their plain grants. */
export function grantPersonally(needs: readonly Need[], request: SandboxRequest): void {
  const separate = needs.filter(({ choice }) => choice);
  const plain = plainGrantsOf(needs);
  if (plain.length > 0) decide(request, "pack", { grants: mergeGrants(plain) });
  if (separate.length === 0) return;
  const grants = mergeGrants(separate.flatMap((need) => need.grants ?? []));
  decide(request, "hook", { grants, canApprove: separate.some(({ choice }) => choice === "canApprove") });
}

export function silenceNeeds(needs: readonly Need[], request: SandboxRequest): void {
  decide(request, "pack", { wanted: needs.map(({ id }) => id) });
}

/** `extent` matters only for a pack's hook. */
function decide(request: SandboxRequest, extent: "hook" | "pack", added: Partial<PersonalChoice>): void {
  const {
    hook: { scope, handler },
    locations,
  } = request;
  const pack = extent === "pack" ? handler.pack : undefined;
  const key = pack ? packKey(pack.name) : programKey(handler);
  const choices = readChoices(scope, locations);
  const before = choices[key];
  const choice: PersonalChoice = {
    hook: pack ? `${pack.name}: every hook` : labelOf(handler),
    grants: mergeGrants([before?.grants ?? {}, added.grants ?? {}]),
    canApprove: before?.canApprove || added.canApprove || undefined,
    wanted: [...(before?.wanted ?? []), ...(added.wanted ?? [])],
  };
  writeChoices(scope, locations, { ...choices, [key]: choice });
}

/** Forgets the user's decisions for hooks with `part` in their label, and gives the number of those hooks. */
export function resetDecisions(part: string, { locations, sources }: OpenWorkspace): number {
  const named = sources.flatMap(({ file }) => file.hooks).filter(({ handler }) => labelOf(handler).includes(part));
  const packs = new Set(named.flatMap(({ handler }) => (handler.pack ? packKey(handler.pack.name) : [])));
  let count = 0;
  for (const scope of new Set(sources.map((source) => source.scope))) {
    const decisions = Object.entries(readChoices(scope, locations));
    const kept = decisions.filter(([key, { hook }]) => !hook.includes(part) && !packs.has(key));
    if (kept.length < decisions.length) writeChoices(scope, locations, Object.fromEntries(kept));
    count += decisions.length - kept.length;
  }
  return count;
}

/** Makes the empty folders that come with some grants. */
export function createFoldersFor(needs: readonly Need[]): void {
  for (const { creates } of needs) if (creates) mkdirSync(creates, { recursive: true });
}
