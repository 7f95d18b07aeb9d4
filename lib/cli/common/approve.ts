import { HookcageError, messageOf } from "../../base/errors.ts";
import { dropChoices, programKey } from "../../core/allowed/choices.ts";
import { appendRecords } from "../../core/audit/append.ts";
import { stamp, type TrustRecord } from "../../core/audit/record.ts";
import { PACK_REPOSITORY } from "../../core/config/hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { approvedFile, assessTrust } from "../../core/trust/assess.ts";
import { decline } from "../../core/trust/declined.ts";
import { rememberPacks } from "../../core/trust/known-packs.ts";
import type { Snapshot } from "../../core/trust/snapshot.ts";
import { TrustStore } from "../../core/trust/store.ts";
import type { Locations } from "../../core/workspace/locations.ts";

export interface TrustChange {
  readonly record: TrustRecord;
  /** Reports a failure to write the record. */
  readonly notices: readonly string[];
}

/** The repository's files that have a version to approve: those that exist, and approved ones that no longer do. */
export function reviewableSources(sources: readonly Source[], locations: Locations): Source[] {
  return sources.filter((source) => {
    if (!SCOPES[source.scope].needsApproval) return false;
    return source.text !== null || source.error || assessTrust(source, locations).state !== "untrusted";
  });
}

/** Approves exactly what was reviewed, even if the files have changed since. */
export function approve(snapshot: Snapshot): TrustChange {
  const { locations } = snapshot;
  changeStore(locations, (store) => {
    store.approve(snapshot);
    rememberPacks(snapshot);
  });
  return recorded({ type: "trust.approve", outcome: "approved", trust_digest: snapshot.digest }, locations);
}

/** Declines this version of a required file, so it holds no calls. `snapshot` is missing if it cannot be reviewed. */
export function declineVersion(source: Source, snapshot: Snapshot | undefined, locations: Locations): TrustChange {
  changeStore(locations, () => decline(source, snapshot?.manifest ?? null, locations));
  return recorded({ type: "trust.decline", outcome: "declined", trust_digest: snapshot?.digest ?? null }, locations);
}

/** Drops all of a repository's or a pack's approvals, and what was decided for its hooks with `allow`. */
export function revoke(locations: Locations): TrustChange & { readonly count: number; readonly hadChoices: boolean } {
  const hadChoices = locations.repository.startsWith(PACK_REPOSITORY)
    ? dropPackChoices(locations)
    : dropChoices("repo", locations);
  const count = changeStore(locations, (store) => store.revoke());
  return {
    count,
    hadChoices,
    ...recorded({ type: "trust.revoke", outcome: "revoked", trust_digest: null }, locations),
  };
}

/** The choices for all packs are in one file, so this pack's are found by the hooks of its approved versions. */
function dropPackChoices(locations: Locations): boolean {
  const name = locations.repository.slice(PACK_REPOSITORY.length);
  const origin = { scope: "pack", path: name, root: locations } as const;
  const approvals = changeStore(locations, (store) => store.entries(name).flatMap((it) => store.readIfSound(it) ?? []));
  const own = new Set(
    approvals.flatMap((it) => approvedFile(it, origin).hooks).map(({ handler }) => programKey(handler)),
  );
  return dropChoices("pack", locations, (key, { hook }) => own.has(key) || hook.startsWith(`${name}: `));
}

function changeStore<T>(locations: Locations, change: (store: TrustStore) => T): T {
  const store = new TrustStore(locations);
  try {
    return change(store);
  } catch (error) {
    throw new HookcageError(`Cannot change the trust store ${store.folder}: ${messageOf(error)}. Run: hookcage doctor`);
  }
}

function recorded(fields: Pick<TrustRecord, "type" | "outcome" | "trust_digest">, locations: Locations): TrustChange {
  const record = { ...fields, ...stamp(locations.workspace), repository: locations.repository };
  return { record, notices: appendRecords(locations.stateFolder, [record]) };
}
