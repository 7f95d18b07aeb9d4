import type { HookFile, HookFileOrigin } from "../config/hook-file.ts";
import { NO_HOOKS } from "../config/hook-file.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import type { Locations } from "../workspace/locations.ts";
import type { SessionFiles } from "../workspace/session-files.ts";
import { ApprovedCode } from "./approved-code.ts";
import { approvalLocations } from "./folder.ts";
import { PinReader } from "./pin-reader.ts";
import { type ApprovalEntry, type StoredApproval, TrustStore, TrustStoreError } from "./store.ts";

/** The trust state of a repository's or a pack's hook file. */
export type Trust =
  /** No version of the file was ever approved. */
  | { readonly state: "untrusted" }
  | {
      readonly state: "trusted";
      readonly approval: StoredApproval;
      readonly code: ApprovedCode;
      /** Whether this checkout last ran another approved version. */
      readonly hasSwitched?: boolean;
    }
  | {
      readonly state: "changed";
      /** The version last approved in this checkout. */
      readonly approval: StoredApproval;
      readonly code: ApprovedCode;
      /** The files that differ from that version, relative to the workspace. The hook file, if changed, comes first. */
      readonly changed: readonly string[];
    }
  /** `fileIsApproved`: an approval's file name matches the hook file's hash, so at least its guards are known. */
  | { readonly state: "unreadable"; readonly cause: string; readonly fileIsApproved: boolean };

export interface AssessOptions {
  /** Records a trusted version as this checkout's last approved one. Events set this, read-only commands do not. */
  readonly remember?: boolean;
  /** Leaves the unnamed files of a large pack to be compared when a hook opens them. Events set this. */
  readonly comparesOnUse?: boolean;
  /** Caches that the digest is not on the organisation's list, which is slow to find out. */
  readonly session?: SessionFiles;
}

/** Looks for an approval that `source` and its pinned files still match, or else for the last approved version. */
export function assessTrust(source: Source, here: Locations, options: AssessOptions = {}): Trust {
  const locations = approvalLocations(source, here);
  const trust = assessStored(source, locations, options);
  const isOpen = trust.state === "untrusted" || trust.state === "changed";
  if (!isOpen || !source.preapproved?.length || source.error || source.text === null) return trust;
  const { preapproval }: typeof import("./preapproval.ts") = require("./preapproval.ts");
  return preapproval(source, locations, options) ?? trust;
}

function assessStored(source: Source, locations: Locations, { remember, comparesOnUse }: AssessOptions): Trust {
  const store = new TrustStore(locations, comparesOnUse);
  let entries: ApprovalEntry[] = [];
  try {
    // An approval made only by the organisation ends when its digest leaves the organisation's list.
    entries = store.entries(source.name).filter((it) => !it.isOrganisations || source.preapproved?.includes(it.digest));
    if (entries.length === 0) return { state: "untrusted" };
    const lastDigest = store.lastApproved(source.name, locations.workspace);
    const last = entries.find(({ digest }) => digest === lastDigest);
    const reader = new PinReader(locations.workspace, source.packs !== undefined);

    for (const entry of new Set(last ? [last, ...entries] : entries)) {
      if (source.error || !entry.isFor(source.sha256)) continue;
      // One damaged approval must not hide a sound one.
      const approval = store.readIfSound(entry);
      if (!approval || !isSameFile(approval, source)) continue;
      const code = new ApprovedCode(approval.manifest, locations, reader);
      if (code.changesToReview().length > 0) continue;
      if (remember && entry !== last) store.tryRemember(approval);
      return { state: "trusted", approval, code, hasSwitched: last !== undefined && entry !== last };
    }

    const approval = versionToRun(source, entries, store, locations);
    const code = new ApprovedCode(approval.manifest, locations, reader);
    const hookFile = source.error || !isSameFile(approval, source) ? [source.name] : [];
    return { state: "changed", approval, code, changed: [...new Set([...hookFile, ...code.changesToReview()])] };
  } catch (error) {
    if (!(error instanceof TrustStoreError)) throw error;
    const fileIsApproved = !source.error && entries.some((entry) => entry.isFor(source.sha256));
    return { state: "unreadable", cause: error.message, fileIsApproved };
  }
}

/** Compares packs as well as the hash: a migrated pack's text can differ from the disk's while the hash is the same. */
function isSameFile({ manifest, packs }: StoredApproval, source: Source): boolean {
  return manifest.sha256 === source.sha256 && Bun.deepEquals(packs, source.packs);
}

/** The version last approved in this checkout, or else in the main checkout, or else the newest approval. */
function versionToRun(
  source: Source,
  entries: readonly ApprovalEntry[],
  store: TrustStore,
  { workspace, repository }: Locations,
): StoredApproval {
  const lastIn = (checkout: string): ApprovalEntry | undefined => {
    const digest = store.lastApproved(source.name, checkout);
    return entries.find((entry) => entry.digest === digest);
  };
  const newestOf = (some: readonly ApprovalEntry[]): StoredApproval =>
    some
      .map((entry) => store.read(entry))
      .reduce((newest, other) => (other.approvedAt > newest.approvedAt ? other : newest));

  const last = lastIn(workspace) ?? lastIn(repository);
  const approval = newestOf(last ? [last] : entries);
  // If the last approval has no hooks, as after a branch without any, use the newest approval of this very file.
  const sameFile = entries.filter((entry) => !source.error && entry.isFor(source.sha256));
  const isAnother = sameFile.length > 0 && approval.manifest.sha256 !== source.sha256;
  return isAnother && approvedFile(approval, source).hooks.length === 0 ? newestOf(sameFile) : approval;
}

/** The version of a hook file that runs: the approved version if the file needs approval, else the current one. */
export function fileInForce(source: Source, locations: Locations, known?: Trust): HookFile {
  if (!SCOPES[source.scope].needsApproval) return source.file;
  const trust = known ?? assessTrust(source, locations);
  return "approval" in trust ? approvedFile(trust.approval, source) : NO_HOOKS;
}

/** The hook file as it was approved. */
export function approvedFile(
  { text, packs }: Pick<StoredApproval, "text" | "packs">,
  origin: HookFileOrigin,
): HookFile {
  const { parseHookFile }: typeof import("../config/parse-hook-file.ts") = require("../config/parse-hook-file.ts");
  const file = text === null ? NO_HOOKS : parseHookFile(text, origin);
  if (!packs) return file;
  const { withPacks }: typeof import("../config/pack.ts") = require("../config/pack.ts");
  return withPacks(file, packs, origin);
}
