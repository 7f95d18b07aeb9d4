import { lstat, makePrivateFolder } from "../../base/system/files.ts";
import { folderNameOf } from "../config/resolved-hook.ts";
import type { Source } from "../config/source.ts";
import { lastingFolderOf } from "../state/layout.ts";
import type { Locations } from "../workspace/locations.ts";
import type { EventPlan } from "./planned.ts";

/** Brings what hooks stored under an earlier release up to date, before the first hook runs in a workspace. */
export function upgradeHookState(
  sources: readonly Source[],
  { hooks }: EventPlan,
  { stateFolder, workspace }: Locations,
): void {
  const done = lastingFolderOf(stateFolder, workspace, "divided");
  if (lstat(done)) return;
  // The plan has the approved version of a file that is broken or gone, and the sources have the files that are idle.
  const heirs = [
    ...hooks.map(({ hook: { scope, folderName, handler } }) => ({ scope, folderName, pack: handler.pack?.name })),
    ...sources.flatMap((source) =>
      source.file.hooks.map(({ handler }) => ({
        scope: source.scope,
        folderName: folderNameOf(handler, source),
        pack: handler.pack?.name,
      })),
    ),
  ];
  try {
    if (heirs.some(({ scope, folderName }) => scope !== folderName)) {
      const { divideFormerState }: typeof import("../state/former-state.ts") = require("../state/former-state.ts");
      divideFormerState(stateFolder, workspace, heirs);
    }
    makePrivateFolder(done);
  } catch {
    // On a full disk, the former state stays where it is, and the next event tries again.
  }
}
