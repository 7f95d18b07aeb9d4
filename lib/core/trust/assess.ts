import type { Source } from "../config/sources.ts";
import type { Locations } from "../workspace/locations.ts";
import { type Changes, changedPaths, changesSince } from "./changes.ts";
import { PinReader } from "./pin-reader.ts";
import { type ApprovalEntry, type StoredApproval, TrustStore, TrustStoreError } from "./store.ts";

/** How a repository's hook file stands with the trust store. */
export type Trust =
  /** No version of it was ever approved. */
  | { readonly state: "untrusted" }
  | { readonly state: "trusted"; readonly approval: StoredApproval; readonly reader: PinReader }
  /** `approval` is the version it most likely changed from. */
  | {
      readonly state: "changed";
      readonly approval: StoredApproval;
      readonly reader: PinReader;
      readonly changes: Changes;
    }
  /** `fileIsApproved` says that an approval is named for these very bytes, so that its guards are at least known. */
  | { readonly state: "unreadable"; readonly cause: string; readonly fileIsApproved: boolean };

/** Looks for an approval that `source` and its pinned files still match. `lastDigest` is the one last in force. */
export function assessTrust(source: Source, locations: Locations, lastDigest?: string): Trust {
  const store = new TrustStore(locations);
  let entries: ApprovalEntry[] = [];
  try {
    entries = store.entries(source.name);
    return entries.length === 0 ? { state: "untrusted" } : compare(source, entries, store, locations, lastDigest);
  } catch (error) {
    if (!(error instanceof TrustStoreError)) throw error;
    const fileIsApproved = !source.error && entries.some((entry) => entry.isFor(source.sha256));
    return { state: "unreadable", cause: error.message, fileIsApproved };
  }
}

function compare(
  source: Source,
  entries: readonly ApprovalEntry[],
  store: TrustStore,
  { workspace }: Locations,
  lastDigest: string | undefined,
): Trust {
  const reader = new PinReader(workspace);
  const last = entries.filter(({ digest }) => digest === lastDigest);
  const sameFile = source.error
    ? []
    : [...new Set([...last, ...entries])].filter((entry) => entry.isFor(source.sha256));
  for (const entry of sameFile) {
    // One damaged approval must not hide a sound one. If none matches, it is read again below, and reported.
    const approval = readIfSound(store, entry);
    if (approval?.manifest.sha256 !== source.sha256) continue;
    if (changedPaths(changesSince(approval.manifest, reader)).length === 0)
      return { state: "trusted", approval, reader };
  }

  const likeliest = [sameFile.filter((entry) => last.includes(entry)), sameFile, last].find(({ length }) => length > 0);
  const approval = (likeliest ?? entries)
    .map((entry) => store.read(entry))
    .reduce((newest, other) => (other.approvedAt > newest.approvedAt ? other : newest));
  return { state: "changed", approval, reader, changes: changesSince(approval.manifest, reader) };
}

function readIfSound(store: TrustStore, entry: ApprovalEntry): StoredApproval | undefined {
  try {
    return store.read(entry);
  } catch (error) {
    if (error instanceof TrustStoreError) return undefined;
    throw error;
  }
}
