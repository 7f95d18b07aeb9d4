import { isAbsolute, join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Pack } from "../config/handler.ts";
import { NO_HOOKS } from "../config/hook-file.ts";
import { withPacks } from "../config/pack.ts";
import { commandsRunBy } from "./command-line.ts";
import { findScripts } from "./named-scripts.ts";

const ELSEWHERE = "/nonexistent/pack";

/**
 * The scripts of the pack in `folder` that its hooks would still look for in the project, as with `sh check`. The
 * commands are read as if the pack were elsewhere, and the project had the same files.
 */
export function missedScriptsOf(pack: Pack, folder: string, home: string): string[] {
  if (pack.isPlugin) return [];
  const root = { workspace: ELSEWHERE, repository: ELSEWHERE };
  const { hooks } = withPacks(NO_HOOKS, [{ ...pack, folder: "." }], { path: ELSEWHERE, scope: "pack", root });
  const commands = hooks.flatMap(({ handler }) => (handler.type === "command" ? handler : commandsRunBy(handler)));
  const search = { workspace: folder, home, wanted: () => true, read: () => undefined, mayRun: () => false };
  const missed = commands
    .flatMap((command) => findScripts(command, search).mentions)
    .filter(({ word, cwd }) => cwd === folder && !isAbsolute(word) && isWithin(join(folder, word), folder))
    .filter(({ word }) => lstat(join(folder, word))?.isFile());
  return [...new Set(missed.map(({ word }) => word))];
}
