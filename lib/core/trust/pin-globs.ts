// A manifest's globs are plain patterns for files, from the workspace's root. Stored approvals depend on that meaning.

import { dirname, join, normalize } from "node:path";
import { isWithin } from "../../base/system/paths.ts";

/** Makes a test of whether `PinReader.list(pattern)` would include a path, if a file were there. */
export function globTest(pattern: string): (path: string) => boolean {
  const clean = normalised(pattern);
  const glob = new Bun.Glob(clean);
  return (path) => clean === "." || isWithin(path, clean) || glob.match(path);
}

/** Makes a test of whether `PinReader.list(pattern)` could include an entry of a folder. */
export function globFolderTest(pattern: string): (folder: string) => boolean {
  const clean = normalised(pattern);
  const anyName = new Bun.Glob(join(dirname(clean), "*"));
  return (folder) => anyName.match(join(folder, "name"));
}

export function normalised(pattern: string): string {
  return normalize(pattern).replace(/\/$/, "");
}
