// The decisions made with `hookcage allow` that are not written to a hook file. They are kept beside the trust store.

import { dirname } from "node:path";
import * as v from "valibot";
import { attempt, HookcageError } from "../../base/errors.ts";
import { makePrivateFolder, tryReadText, unlink, writeAtomically } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { type Grants, mergeGrants } from "../config/grants.ts";
import { grantsOf, type Handler, programOf } from "../config/handler.ts";
import { SCOPES, type Scope } from "../config/scopes.ts";
import { statePath } from "../state/layout.ts";
import type { Locations } from "../workspace/locations.ts";

export interface PersonalChoice {
  readonly hook: string;
  /** The grants that this user has added to a repository's or a pack's hook, for themselves only. */
  readonly grants: Grants;
  /** Set if this user lets the hook approve and rewrite tool calls. */
  readonly canApprove?: boolean;
  /** The ids of the refusals that the user chose to keep. They are no longer reported. */
  readonly wanted: readonly string[];
}

/** Keyed by a handler's `programKey`, or by a `packKey`. */
export type PersonalChoices = Readonly<Record<string, PersonalChoice>>;

/** Names a hook by what it runs, so that one script has one set of grants on all its events. */
export function programKey(handler: Handler): string {
  return sha256(JSON.stringify(programOf(handler))).slice(0, 32);
}

/** Names all the hooks of a pack, which share their code and their state. It outlasts an update of the pack. */
export function packKey(name: string): string {
  return sha256(JSON.stringify({ pack: name })).slice(0, 32);
}

/** What the user has decided for a handler, and for its whole pack. */
export function choicesFor(handler: Handler, choices: PersonalChoices): PersonalChoice[] {
  if (Object.keys(choices).length === 0) return [];
  const keys = [programKey(handler), ...(handler.pack ? [packKey(handler.pack.name)] : [])];
  return keys.flatMap((key) => choices[key] ?? []);
}

/** The key for the owner of a scope's hooks: the scope itself, or one repository with all its worktrees. */
export function ownerOf(scope: Scope, { repository }: Locations): string {
  return SCOPES[scope].inRepository ? sha256(repository).slice(0, 32) : scope;
}

function fileFor(scope: Scope, locations: Locations): string {
  return statePath(locations.stateFolder, "personalChoices", `${ownerOf(scope, locations)}.json`);
}

/** @throws HookcageError for a damaged file. */
export function readChoices(scope: Scope, locations: Locations): PersonalChoices {
  const path = fileFor(scope, locations);
  const text = tryReadText(path);
  if (text === undefined) return {};
  const { GrantsSchema }: typeof import("../config/schema.ts") = require("../config/schema.ts");
  const decision = v.object({
    hook: v.string(),
    grants: GrantsSchema,
    canApprove: v.optional(v.boolean()),
    wanted: v.array(v.string()),
  });
  const file = v.object({ v: v.literal(1), hooks: v.record(v.string(), decision) });
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), file), text);
  if (parsed.success) return parsed.output.hooks;
  throw new HookcageError(`${path} is damaged. Delete it, then run: hookcage allow`);
}

/** Like `readChoices`, but a damaged file counts as empty: it grants nothing, and refusals are reported again. */
export function choicesInForce(scope: Scope, locations: Locations): PersonalChoices {
  return attempt(() => readChoices(scope, locations)) ?? {};
}

export function writeChoices(scope: Scope, locations: Locations, hooks: PersonalChoices): void {
  const path = fileFor(scope, locations);
  makePrivateFolder(dirname(path));
  writeAtomically(path, `${JSON.stringify({ v: 1, hooks }, null, 2)}\n`);
}

/** Forgets all of a scope's choices, or those that `isDropped` picks. Gives whether there were any. */
export function dropChoices(
  scope: Scope,
  locations: Locations,
  isDropped: (key: string, choice: PersonalChoice) => boolean = () => true,
): boolean {
  const all = Object.entries(choicesInForce(scope, locations));
  const kept = all.filter(([key, choice]) => !isDropped(key, choice));
  if (kept.length === 0) unlink(fileFor(scope, locations));
  else writeChoices(scope, locations, Object.fromEntries(kept));
  return kept.length < all.length;
}

/** A handler with the grants that this user has added. */
export function withPersonalGrants(handler: Handler, decisions: PersonalChoices): Handler {
  const choices = choicesFor(handler, decisions);
  const added = choices.map(({ grants }) => grants).filter((grants) => Object.keys(grants).length > 0);
  return {
    ...handler,
    ...(added.length > 0 && { sandbox: mergeGrants([grantsOf(handler), ...added]) }),
    ...(choices.some(({ canApprove }) => canApprove) && { canApprove: true }),
  };
}
