import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { flushDiskOf, makePrivateFolder, readRegularFile, writeAtomically } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { PACK_BYTE_LIMIT } from "../scripts/pin-limits.ts";
import type { Locations } from "../workspace/locations.ts";
import { trustFolderOf } from "./folder.ts";

function pathOfCopy(hash: string, locations: Locations): string {
  return join(trustFolderOf(locations), "files", hash);
}

/** The store's copy of a pinned file, or `undefined` if the copy is missing, unreadable or has the wrong hash. */
export function readCopy(hash: string, locations: Locations): Buffer | undefined {
  const bytes = attempt(() => readRegularFile(pathOfCopy(hash, locations), PACK_BYTE_LIMIT)?.bytes);
  return bytes && sha256(bytes) === hash ? bytes : undefined;
}

/** Above this many, one flush of the whole disk is quicker than one for each copy. */
const MOST_FLUSHED_SINGLY = 50;

/** Stores contents under their hashes, and returns once they are on the disk. */
export function keepCopies(contents: ReadonlyMap<string, Buffer>, locations: Locations): void {
  const missing = [...contents].filter(([hash]) => !readCopy(hash, locations));
  const durable = missing.length <= MOST_FLUSHED_SINGLY;
  const folder = pathOfCopy("", locations);
  if (missing.length > 0) makePrivateFolder(folder);
  for (const [hash, bytes] of missing) writeAtomically(join(folder, hash), bytes, { durable });
  if (!durable) flushDiskOf(folder);
}
