import { sha256 } from "../../base/system/sha256.ts";
import { appendRecords } from "../audit/append.ts";
import { stamp } from "../audit/record.ts";
import type { Source } from "../config/source.ts";
import type { Locations } from "../workspace/locations.ts";
import { ApprovedCode } from "./approved-code.ts";
import type { AssessOptions, Trust } from "./assess.ts";
import { tag } from "./folder.ts";
import { trySnapshot } from "./snapshot.ts";
import { TrustStore } from "./store.ts";

/**
 * Trusts the hooks if their current digest is on the organisation's list. With `remember`, the approval is stored and
 * logged like a person's, so that later events only compare hashes and a change leaves this version running.
 */
export function preapproval(
  source: Source,
  locations: Locations,
  { remember, session }: AssessOptions,
): Trust | undefined {
  // A miss is cached for only a minute: the digest can change to a listed one at any time, as on installing packages.
  const note = `unlisted-${tag(source.name)}`;
  const moment = sha256(JSON.stringify([source.sha256, source.preapproved, Math.floor(Date.now() / 60_000)]));
  if (session?.read(note) === moment) return undefined;
  const snapshot = trySnapshot(source, locations);
  if (!snapshot || !source.preapproved?.includes(snapshot.digest) || snapshot.unapprovable.length > 0) {
    session?.write(note, moment);
    return undefined;
  }

  const { digest, manifest, reader } = snapshot;
  const store = new TrustStore(locations);
  if (remember && store.tryApproveForOrganisation(snapshot)) {
    const { workspace, repository, stateFolder } = locations;
    const record = { type: "trust.approve", outcome: "approved", trust_digest: digest, by: "organisation" } as const;
    appendRecords(stateFolder, [{ ...record, ...stamp(workspace), repository }]);
  }
  return {
    state: "trusted",
    approval: store.approvalOf(snapshot),
    code: new ApprovedCode(manifest, locations, reader),
  };
}
