import { HookcageError, messageOf } from "../../base/errors.ts";
import { dropChoices } from "../../core/allowed/choices.ts";
import { appendRecords } from "../../core/audit/append.ts";
import { stamp, type TrustRecord } from "../../core/audit/record.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { decline } from "../../core/trust/declined.ts";
import { rememberPacks } from "../../core/trust/known-packs.ts";
import type { Snapshot } from "../../core/trust/snapshot.ts";
import { TrustStore } from "../../core/trust/store.ts";
import type { Locations } from "../../core/workspace/locations.ts";

export interface TrustChange {
  readonly record: TrustRecord;
  /** Says so if the record could not be written. */
  readonly notices: readonly string[];
}

/** The repository's files that have a version to approve: those that exist, and approved ones that no longer do. */
export function reviewableSources(sources: readonly Source[], locations: Locations): Source[] {
  return sources.filter((source) => {
    if (!SCOPES[source.scope].needsApproval) return false;
    return source.text !== null || source.error || assessTrust(source, locations).state !== "untrusted";
  });
}

/** Approves exactly what was reviewed, however the files have changed since. */
export function approve(snapshot: Snapshot): TrustChange {
  const { locations } = snapshot;
  changeStore(locations, (store) => {
    store.approve(snapshot);
    rememberPacks(snapshot);
  });
  return recorded({ type: "trust.approve", outcome: "approved", trust_digest: snapshot.digest }, locations);
}

/** Ends the hold of a required file, for this version of it. `snapshot` is missing when the file cannot be reviewed. */
export function declineVersion(source: Source, snapshot: Snapshot | undefined, locations: Locations): TrustChange {
  changeStore(locations, () => decline(source, snapshot?.manifest ?? null, locations));
  return recorded({ type: "trust.decline", outcome: "declined", trust_digest: snapshot?.digest ?? null }, locations);
}

/** Drops all of a repository's approvals, and what was decided for its hooks with `allow`. */
export function revoke(locations: Locations): TrustChange & { readonly count: number } {
  const count = changeStore(locations, (store) => store.revoke());
  dropChoices("repo", locations);
  return { count, ...recorded({ type: "trust.revoke", outcome: "revoked", trust_digest: null }, locations) };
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
