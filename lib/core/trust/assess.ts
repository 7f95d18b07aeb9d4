import type { Source } from "../config/sources.ts";
import type { Locations } from "../workspace/locations.ts";
import { ApprovedCode } from "./approved-code.ts";
import { PinReader } from "./pin-reader.ts";
import { type ApprovalEntry, type StoredApproval, TrustStore, TrustStoreError } from "./store.ts";

/** How a repository's hook file stands with the trust store. */
export type Trust =
  /** No version of it was ever approved. */
  | { readonly state: "untrusted" }
  | { readonly state: "trusted"; readonly approval: StoredApproval; readonly code: ApprovedCode }
  | {
      readonly state: "changed";
      /** The version last approved in this checkout. */
      readonly approval: StoredApproval;
      readonly code: ApprovedCode;
      /** The files that differ from it, relative to the workspace. The hook file comes first, if it is one. */
      readonly changed: readonly string[];
    }
  /** `fileIsApproved` says that an approval is named for these very bytes, so that its guards are at least known. */
  | { readonly state: "unreadable"; readonly cause: string; readonly fileIsApproved: boolean };

export interface AssessOptions {
  /** Records a trusted version as this checkout's last approved one. An event sets this; a mere look does not. */
  readonly remember?: boolean;
}

/** Looks for an approval that `source` and its pinned files still match, or else for the last approved version. */
export function assessTrust(source: Source, locations: Locations, { remember }: AssessOptions = {}): Trust {
  const store = new TrustStore(locations);
  let entries: ApprovalEntry[] = [];
  try {
    entries = store.entries(source.name);
    if (entries.length === 0) return { state: "untrusted" };
    const lastDigest = store.lastApproved(source.name, locations.workspace);
    const last = entries.find(({ digest }) => digest === lastDigest);
    const reader = new PinReader(locations.workspace);

    for (const entry of new Set(last ? [last, ...entries] : entries)) {
      if (source.error || !entry.isFor(source.sha256)) continue;
      // One damaged approval must not hide a sound one.
      const approval = store.readIfSound(entry);
      if (approval?.manifest.sha256 !== source.sha256) continue;
      const code = new ApprovedCode(approval.manifest, locations, reader);
      if (code.changedFiles().length > 0) continue;
      if (remember && entry !== last) store.tryRemember(approval);
      return { state: "trusted", approval, code };
    }

    const approval = last ? store.read(last) : approvalForNewCheckout(source, entries, store, locations);
    const code = new ApprovedCode(approval.manifest, locations, reader);
    const hookFile = source.error || source.sha256 !== approval.manifest.sha256 ? [source.name] : [];
    return { state: "changed", approval, code, changed: [...new Set([...hookFile, ...code.changedFiles()])] };
  } catch (error) {
    if (!(error instanceof TrustStoreError)) throw error;
    const fileIsApproved = !source.error && entries.some((entry) => entry.isFor(source.sha256));
    return { state: "unreadable", cause: error.message, fileIsApproved };
  }
}

/** A checkout where nothing was trusted yet takes its main checkout's version, or else the newest. */
function approvalForNewCheckout(
  { name }: Source,
  entries: readonly ApprovalEntry[],
  store: TrustStore,
  { repository }: Locations,
): StoredApproval {
  const mainDigest = store.lastApproved(name, repository);
  const main = entries.find(({ digest }) => digest === mainDigest);
  return (main ? [main] : entries)
    .map((entry) => store.read(entry))
    .reduce((newest, other) => (other.approvedAt > newest.approvedAt ? other : newest));
}
