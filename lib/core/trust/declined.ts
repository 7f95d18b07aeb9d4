// Records that the user declined a version of required hooks. Declining ends the hold, and approves nothing.

import { join } from "node:path";
import * as v from "valibot";
import { recallJson } from "../../base/json.ts";
import { makePrivateFolder, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { Source } from "../config/source.ts";
import type { Locations } from "../workspace/locations.ts";
import { ApprovedCode } from "./approved-code.ts";
import { tag, trustFolderOf } from "./folder.ts";
import type { Manifest } from "./manifest.ts";
import { ManifestSchema } from "./manifest.ts";

function fileFor(source: Source, locations: Locations): string {
  return join(trustFolderOf(locations), `declined-${tag(source.name)}-${tag(source.sha256)}`);
}

/** With no manifest, as when packs are missing, the decline lasts until the hook file's text changes. */
export function decline(source: Source, manifest: Manifest | null, locations: Locations): void {
  makePrivateFolder(trustFolderOf(locations));
  writeAtomically(fileFor(source, locations), JSON.stringify(manifest));
}

export function isDeclined(source: Source, locations: Locations): boolean {
  const stored = recallJson(tryReadText(fileFor(source, locations)));
  if (stored === null) return true;
  const { migrateManifest }: typeof import("./migrations.ts") = require("./migrations.ts");
  const manifest = migrateManifest(stored);
  return v.is(ManifestSchema, manifest) && new ApprovedCode(manifest, locations).changesToReview().length === 0;
}
