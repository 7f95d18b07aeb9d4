import { isWithin } from "../../base/system/paths.ts";
import type { Handler } from "../config/handler.ts";
import { isInHookFolder } from "./hook-folders.ts";
import { type Manifest, pinsOf } from "./manifest.ts";

/**
 * The part of an approval that one hook is shown: what it names and loads, and the hook folders with what they load.
 * Another hook's modules may be the very sources that it is to test, or the packages that it is to install. A guard
 * gets the others' scripts too. Gives `manifest` itself if that is all of it.
 */
export function partShownTo(handler: Handler, isGuard: boolean, manifest: Manifest): Manifest {
  const { files, globs } = pinsOf(handler, manifest);
  const text = JSON.stringify(handler);
  // A folder such as src/hooks holds the project's own code too, so it counts only for a hook that reaches into it.
  const isShown = (folder: string): boolean =>
    isGuard ||
    !/(^|\/)(src|app|components)\//.test(folder) ||
    text.includes(folder) ||
    files.some((path) => isWithin(path, folder));
  const hookFolders = manifest.hookFolders && {
    ...manifest.hookFolders,
    paths: manifest.hookFolders.paths.filter(isShown),
  };
  const [own, claimed] = [new Set(files), new Set(manifest.handlers.flatMap((entry) => entry.files))];
  const isInFolders = (path: string, folders: Manifest["hookFolders"]): boolean =>
    folders !== undefined && isInHookFolder(path, folders);
  const isAnothers = (path: string): boolean => claimed.has(path) || isInFolders(path, manifest.hookFolders);
  const pins = manifest.pins.filter(
    ({ path, executable }) =>
      (isGuard && (executable || path.endsWith(".sh"))) ||
      own.has(path) ||
      isInFolders(path, hookFolders) ||
      !isAnothers(path),
  );
  const listed = manifest.globs.filter(({ pattern }) => globs.includes(pattern));
  const isWhole = pins.length === manifest.pins.length && listed.length === manifest.globs.length;
  return isWhole ? manifest : { ...manifest, pins, globs: listed, hookFolders };
}
