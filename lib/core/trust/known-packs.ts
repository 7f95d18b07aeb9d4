// Which packs and hook files have been approved where, so that a review can say that the person has seen them before.

import { dirname, join, relative } from "node:path";
import { recallJson } from "../../base/json.ts";
import { lstat, tryReadText, writeAtomically } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Pack } from "../config/handler.ts";
import { approvalName, trustFolderOf } from "./folder.ts";
import type { Manifest } from "./manifest.ts";
import type { Snapshot } from "./snapshot.ts";

/** Hashes a pack's pinned files with paths relative to the pack, so that the mark is the same wherever the pack is. */
function markOf({ folder }: Pack, { pins }: Manifest): string {
  const own = pins.filter(({ path, sha256: content }) => content && (folder === "." || isWithin(path, folder)));
  const content = own.map((pin) => [relative(folder, pin.path), pin.sha256, pin.executable]);
  return `pack-${sha256(JSON.stringify(content))}`;
}

/** Marks are stored among the repository's approvals, so `revoke` removes them too. */
export function rememberPacks({ source, manifest, locations }: Snapshot): void {
  for (const pack of source.packs ?? [])
    writeAtomically(join(trustFolderOf(locations), markOf(pack, manifest)), locations.repository);
}

/** The other repositories in which a pack with exactly this content is approved. */
export function approvedElsewhere(pack: Pack, { manifest, locations }: Snapshot): string[] {
  const store = dirname(trustFolderOf(locations));
  const mark = markOf(pack, manifest);
  const places = listEntries(store).flatMap(({ name }) => tryReadText(join(store, name, mark)) ?? []);
  return places.filter((place) => place !== locations.repository).sort();
}

/** The other repositories in which a person has approved a hook file with exactly this digest. */
export function clonesThatApproved({ manifest, digest, locations }: Snapshot): string[] {
  const store = dirname(trustFolderOf(locations));
  const approval = approvalName(manifest.file, manifest.sha256, digest);
  const places = listEntries(store)
    .filter(({ name }) => !lstat(join(store, name, `organisation-${digest}`)))
    .flatMap(
      ({ name }) => recallJson<{ repository?: string }>(tryReadText(join(store, name, approval)))?.repository ?? [],
    );
  return places.filter((place) => place !== locations.repository).sort();
}
