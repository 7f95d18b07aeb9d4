// A person's "no" to a version of hooks that are required. It ends the hold, and approves nothing.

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

/** Without a manifest, as for a file whose packs are missing, it holds for as long as the file's text does. */
export function decline(source: Source, manifest: Manifest | null, locations: Locations): void {
  makePrivateFolder(trustFolderOf(locations));
  writeAtomically(fileFor(source, locations), JSON.stringify(manifest));
}

export function isDeclined(source: Source, locations: Locations): boolean {
  const stored = recallJson(tryReadText(fileFor(source, locations)));
  if (stored === null) return true;
  const { migrateManifest }: typeof import("./migrations.ts") = require("./migrations.ts");
  const manifest = migrateManifest(stored);
  return v.is(ManifestSchema, manifest) && new ApprovedCode(manifest, locations).changedFiles().length === 0;
}
