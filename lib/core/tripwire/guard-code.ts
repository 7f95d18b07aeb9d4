import { dirname } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { expandPath, isWithin } from "../../base/system/paths.ts";
import type { CommandHandler, Handler } from "../config/handler.ts";
import { commandsRunBy, shellTextOf } from "../scripts/command-line.ts";
import { moduleGraph } from "../scripts/module-graph.ts";
import { findScripts } from "../scripts/named-scripts.ts";
import { readHookShell } from "../scripts/script-loads.ts";
import type { Locations } from "../workspace/locations.ts";

/** A package counts as its whole folder, which keeps the list short. */
const INSTALLED_PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^./][^/]*/;

export interface Guard {
  readonly hookFile: string;
  readonly handler: Handler;
}

/** The files that one guard runs and plainly loads, by the paths it uses and by their real ones. One that is named but absent is included. */
export function codeOf(guard: Guard, locations: Locations, PATH: string | undefined): string[] {
  return namedCode(guard, locations, PATH)
    .filter((path) => !lstat(realPath(path))?.isDirectory())
    .flatMap((path) => [path, realPath(path)])
    .map((path) => INSTALLED_PACKAGE.exec(path)?.[0] ?? path);
}

function namedCode({ hookFile, handler }: Guard, locations: Locations, PATH: string | undefined): string[] {
  if (handler.type === "plugin" && handler.path !== undefined) {
    return modulesOf(expandPath(handler.path, dirname(hookFile), locations.home));
  }
  const { workspace, home } = locations;
  const search = { workspace, home, wanted: (path: string) => !path.startsWith("/dev/"), read: tryReadText };
  return (handler.type === "command" ? [handler] : commandsRunBy(handler))
    .flatMap((command) => [command, ...programsInHome(command, locations, PATH)])
    .flatMap((command) => [...findScripts(command, search).scripts]);
}

function modulesOf(entry: string): string[] {
  const read = (path: string): Buffer => Buffer.from(tryReadText(path) ?? "");
  try {
    return [entry, ...moduleGraph(realPath(entry), read).modules.keys()];
  } catch (error) {
    // A plugin with too many files cannot run at all, and the engine says so.
    if (error instanceof HookcageError) return [entry];
    throw error;
  }
}

/** A guard may be a script that is called by its name alone, as from ~/.local/bin. */
function programsInHome(handler: CommandHandler, locations: Locations, PATH = ""): CommandHandler[] {
  const { home, workspace } = locations;
  return readHookShell(shellTextOf(handler, workspace), locations).commands.flatMap(({ argv: [name = "/"] }) => {
    const path = /[/\0]/.test(name) ? null : Bun.which(name, { PATH });
    return path && isWithin(path, home) && !isWithin(path, workspace)
      ? { type: "command", command: path, args: [] }
      : [];
  });
}
