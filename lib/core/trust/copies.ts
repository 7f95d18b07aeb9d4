import { dirname, join } from "node:path";
import { makePrivateFolder, readRegularFile, writeAtomically } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { PINNED_BYTE_LIMIT } from "../scripts/pin-limits.ts";
import type { Locations } from "../workspace/locations.ts";
import { trustFolderOf } from "./folder.ts";

function pathOfCopy(hash: string, locations: Locations): string {
  return join(trustFolderOf(locations), "files", hash);
}

/** The store's copy of a pinned file, or `undefined` if the copy is missing, unreadable or has the wrong hash. */
export function readCopy(hash: string, locations: Locations): Buffer | undefined {
  try {
    const bytes = readRegularFile(pathOfCopy(hash, locations), PINNED_BYTE_LIMIT)?.bytes;
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  } catch {
    return undefined;
  }
}

export function keepCopy(hash: string, bytes: Buffer, locations: Locations): void {
  if (readCopy(hash, locations)) return;
  const path = pathOfCopy(hash, locations);
  makePrivateFolder(dirname(path));
  writeAtomically(path, bytes);
}
