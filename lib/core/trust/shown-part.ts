import type { ResolvedHook } from "../config/resolved-hook.ts";
import { isInHookFolder } from "./hook-folders.ts";
import type { Manifest } from "./manifest.ts";
import { pinsOf } from "./manifest.ts";

/**
 * The part of an approval that one hook sees as approved: its own pinned files, and the hook folders. Other hooks'
 * files come from the disk, since they may be the code that this hook tests. A check also takes from the disk whatever
 * it, or a hook folder's script, loads from the rest of the project.
 */
export function partShownTo({ handler, role }: Pick<ResolvedHook, "handler" | "role">, manifest: Manifest): Manifest {
  const { files, globs, imported } = pinsOf(handler, manifest);
  const fromDisk = role === "check" ? imported : undefined;
  const shown = new Set(role === "check" ? files : [...files, ...manifest.sourced]).difference(
    new Set(fromDisk?.files),
  );
  return {
    ...manifest,
    pins: manifest.pins.filter(({ path }) => shown.has(path) || isInHookFolder(path, manifest.hookFolders)),
    globs: manifest.globs.filter(({ pattern }) => globs.includes(pattern) && !fromDisk?.globs.includes(pattern)),
  };
}

/** The pinned files that only checks import. Every hook reads them from the disk, so changing them needs no review. */
export function workUnderTest(hooks: readonly ResolvedHook[], manifest: Manifest): Set<string> {
  const imported = hooks.flatMap(({ handler }) => pinsOf(handler, manifest).imported?.files ?? []);
  const shown = hooks.flatMap((hook) => partShownTo(hook, manifest).pins.map(({ path }) => path));
  return new Set(imported).difference(new Set(shown));
}
