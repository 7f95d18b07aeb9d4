// The refusals that wait for `hookcage allow`. They name paths, so they stay out of the audit log.

import { recallJson } from "../../../base/json.ts";
import { tryReadText } from "../../../base/system/files.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { choicesFor, choicesInForce, ownerOf, programKey } from "../../allowed/choices.ts";
import type { Grants } from "../../config/grants.ts";
import { mergeGrants } from "../../config/grants.ts";
import type { ResolvedHook } from "../../config/resolved-hook.ts";
import { statePath } from "../../state/layout.ts";
import { tryWrite } from "../../workspace/session-files.ts";
import type { SandboxRequest } from "../reach/request.ts";
import { isUnconfined } from "../reach/request.ts";
import type { Need } from "./need.ts";

const MOST_WAITING = 50;

/** A need as it is stored, with a hash of the grants under which it arose. */
type WaitingNeed = Need & { readonly under: string };

function fileFor({ hook: { scope, handler }, locations }: SandboxRequest): string {
  return statePath(locations.stateFolder, "refusals", `${ownerOf(scope, locations)}-${programKey(handler)}.json`);
}

function hashOfGrants({ grants, workspaceAccess, sandbox }: ResolvedHook): string {
  return sha256(JSON.stringify([grants, workspaceAccess, sandbox.backend === "off"])).slice(0, 16);
}

/** Any change of a hook's grants may have lifted its refusals, so they are dropped. A separate choice waits until made. */
function stillWaiting(request: SandboxRequest): WaitingNeed[] {
  const { hook } = request;
  const isMade = ({ choice, grants = {} }: Need): boolean =>
    choice === "canApprove" ? hook.approvesCalls : isUnconfined(request) || includesGrants(hook.grants, grants);
  const stored = recallJson<WaitingNeed[]>(tryReadText(fileFor(request))) ?? [];
  return stored.filter((need) => (need.choice ? !isMade(need) : need.under === hashOfGrants(hook)));
}

export function waitingNeeds(request: SandboxRequest): Need[] {
  return withoutSilenced(
    stillWaiting(request).map(({ under: _under, ...need }) => need),
    request,
  );
}

export function forgetNeeds(granted: readonly Need[], request: SandboxRequest): void {
  save(
    stillWaiting(request).filter(({ id }) => !granted.some((need) => need.id === id)),
    request,
  );
}

/** Leaves out the refusals that the user has marked as wanted. */
export function withoutSilenced(
  needs: readonly Need[],
  { hook: { scope, handler }, locations }: SandboxRequest,
): Need[] {
  const wanted = choicesFor(handler, choicesInForce(scope, locations)).flatMap((choice) => choice.wanted);
  return needs.filter(({ id }) => !wanted.includes(id));
}

export function keepNeeds(needs: readonly Need[], request: SandboxRequest): void {
  if (needs.length === 0) return;
  const waiting = stillWaiting(request);
  const added = needs.filter(({ id }) => !waiting.some((need) => need.id === id));
  const under = hashOfGrants(request.hook);
  if (added.length > 0) save([...waiting, ...added.map((need) => ({ ...need, under }))], request);
}

function save(needs: readonly WaitingNeed[], request: SandboxRequest): void {
  // On a full disk the notice still names the refusal, and no verdict depends on keeping it.
  tryWrite(fileFor(request), JSON.stringify(needs.slice(-MOST_WAITING)));
}

/** Whether `grants` hold all of `wanted` already, as far as their spelling shows. */
export function includesGrants(grants: Grants, wanted: Grants): boolean {
  return Bun.deepEquals(mergeGrants([grants]), mergeGrants([grants, wanted]));
}
