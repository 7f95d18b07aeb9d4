// The refusals that wait for `hookcage allow`. They name paths, so they stay out of the audit log.

import { dirname } from "node:path";
import { recallJson } from "../../../base/json.ts";
import { makePrivateFolder, tryReadText, unlink, writeAtomically } from "../../../base/system/files.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { choicesInForce, ownerOf, programKey } from "../../allowed/choices.ts";
import { statePath } from "../../state/layout.ts";
import type { SandboxRequest } from "../reach/request.ts";
import type { Need } from "./need.ts";

const MOST_WAITING = 50;

/** The file's name depends on the hook's grants, so refusals from before a change of grants are not offered. */
function fileFor(request: SandboxRequest): string {
  const { locations } = request;
  const { scope, handler, grants } = request.hook;
  const name = sha256(JSON.stringify([programKey(handler), grants])).slice(0, 32);
  return statePath(locations.stateFolder, "refusals", `${ownerOf(scope, locations)}-${name}.json`);
}

export function waitingNeeds(request: SandboxRequest): Need[] {
  return withoutSilenced(recallJson<Need[]>(tryReadText(fileFor(request))) ?? [], request);
}

export function forgetNeeds(request: SandboxRequest): void {
  unlink(fileFor(request));
}

/** Leaves out the refusals that the user has marked as wanted. */
export function withoutSilenced(
  needs: readonly Need[],
  { hook: { scope, handler }, locations }: SandboxRequest,
): Need[] {
  const wanted = choicesInForce(scope, locations)[programKey(handler)]?.wanted ?? [];
  return needs.filter(({ id }) => !wanted.includes(id));
}

export function keepNeeds(needs: readonly Need[], request: SandboxRequest): void {
  if (needs.length === 0) return;
  const waiting = waitingNeeds(request);
  const added = needs.filter(({ id }) => !waiting.some((need) => need.id === id));
  if (added.length === 0) return;
  try {
    const path = fileFor(request);
    makePrivateFolder(dirname(path));
    writeAtomically(path, JSON.stringify([...waiting, ...added].slice(-MOST_WAITING)), { durable: false });
  } catch {
    // On a full disk the notice still names the refusal, and no verdict depends on keeping it.
  }
}
