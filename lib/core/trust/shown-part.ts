import { isWithin } from "../../base/system/paths.ts";
import type { Handler } from "../config/handler.ts";
import type { Role } from "../config/role.ts";
import { isInHookFolder } from "./hook-folders.ts";
import { type Manifest, pinsOf } from "./manifest.ts";

/**
 * The part of an approval that one hook is shown: what it names and loads, and the hook folders with what they load.
 * Another hook's modules may be the very sources that it is to test, or the packages that it is to install. A guard
 * gets the others' scripts too, and a check nothing that is only loaded from the rest of the project. Gives `manifest`
 * itself if that is all of it.
 */
export function partShownTo(handler: Handler, role: Role, manifest: Manifest): Manifest {
  const { files, globs, imported } = pinsOf(handler, manifest);
  const underTest = role === "check" ? imported : undefined;
  const text = JSON.stringify(handler);
  // A folder such as src/hooks holds the project's own code too, so it counts only for a hook that reaches into it.
  const isShown = (folder: string): boolean =>
    role === "guard" ||
    !/(^|\/)(src|app|components)\//.test(folder) ||
    text.includes(folder) ||
    files.some((path) => isWithin(path, folder));
  const hookFolders = manifest.hookFolders && {
    ...manifest.hookFolders,
    paths: manifest.hookFolders.paths.filter(isShown),
  };
  const own = new Set(files).difference(new Set(underTest?.files));
  const claimed = new Set(manifest.handlers.flatMap((entry) => entry.files));
  const isInFolders = (path: string, folders: Manifest["hookFolders"]): boolean =>
    folders !== undefined && isInHookFolder(path, folders);
  const isLoadedByHookFolders = (path: string): boolean =>
    (manifest.sourced?.includes(path) || !claimed.has(path)) && !isInFolders(path, manifest.hookFolders);
  const pins = manifest.pins.filter(
    ({ path, executable }) =>
      (role === "guard" && (executable || path.endsWith(".sh"))) ||
      own.has(path) ||
      isInFolders(path, hookFolders) ||
      (role !== "check" && isLoadedByHookFolders(path)),
  );
  const listed = manifest.globs.filter(({ pattern }) => globs.includes(pattern) && !underTest?.globs.includes(pattern));
  const isWhole = pins.length === manifest.pins.length && listed.length === manifest.globs.length;
  return isWhole ? manifest : { ...manifest, pins, globs: listed, hookFolders };
}

/** The pinned files that only checks import. Every hook reads them from the disk, so a change there awaits no review. */
export function workUnderTest(hooks: readonly (readonly [Handler, Role])[], manifest: Manifest): Set<string> {
  const [underTest, shown] = [new Set<string>(), new Set<string>()];
  for (const [handler, role] of hooks) {
    const { files, imported } = pinsOf(handler, manifest);
    const fromDisk = new Set(role === "check" ? imported?.files : []);
    for (const path of files) (fromDisk.has(path) ? underTest : shown).add(path);
    if (role !== "check") for (const path of manifest.sourced ?? []) shown.add(path);
  }
  return underTest.difference(shown);
}
