import type { Locations } from "../workspace/locations.ts";
import { isInPack, unpinnedCode } from "./hook-folders.ts";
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

/** Hashes every file among the manifest's own pins, and looks for new ones. */
export function differencesFrom(
  { pins, globs, hookFolders, tree }: Manifest,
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
  // With a tree, the packs are not searched. A new file there is judged when a hook looks for it.
  const outsidePacks = hookFolders.paths.filter((folder) => !isInPack(folder, hookFolders));
  const added = unpinnedCode(tree ? { ...hookFolders, paths: outsidePacks, packs: [] } : hookFolders, pins, locations);
  return { edited: edited.map(({ path }) => path), gained: new Map(gained), added };
}
