import type { Locations } from "../workspace/locations.ts";
import { unpinnedCode } from "./hook-folders.ts";
import type { Manifest } from "./manifest.ts";
import type { PinReader } from "./pin-reader.ts";

/** How the workspace differs from an approval. Paths are relative to the workspace. */
export interface Differences {
  /** Pinned files that are not as approved. */
  readonly edited: readonly string[];
  /** For each glob, the new files that match it. */
  readonly gained: ReadonlyMap<string, readonly string[]>;
  /** New code in hook folders. */
  readonly added: readonly string[];
}

/** Hashes every pinned file, and looks for new ones. */
export function differencesFrom(
  { pins, globs, hookFolders }: Manifest,
  reader: PinReader,
  locations: Locations,
): Differences {
  const edited = pins.filter((approved) => {
    const now = reader.tryRead(approved.path)?.pin;
    return now?.sha256 !== approved.sha256 || now.executable !== approved.executable || now.target !== approved.target;
  });
  const gained = globs.map(({ pattern, files }): [string, string[]] => {
    const approved = new Set(files);
    return [pattern, reader.tryList(pattern)?.filter((path) => !approved.has(path)) ?? [pattern]];
  });
  const added = unpinnedCode(hookFolders, pins, locations);
  return { edited: edited.map(({ path }) => path), gained: new Map(gained), added };
}
