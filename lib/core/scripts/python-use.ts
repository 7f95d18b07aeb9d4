import { resolve } from "node:path";
import { withoutComments } from "../../base/shell/comments.ts";
import { inlineCode } from "../../base/shell/inline-code.ts";
import { interpreterOf } from "../../base/shell/languages.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { CommandHandler } from "../config/handler.ts";
import { shellTextOf } from "./command-line.ts";
import { filesOfModule, standardModules, topLevelImports } from "./python-modules.ts";
import type { Places } from "./script-loads.ts";
import { readHookShell } from "./script-loads.ts";
import { codeNamedBy } from "./script-operands.ts";

/** The Python code that a command runs. */
export interface PythonUse {
  /** Whether the command runs a script or module of the workspace, whose imports should then come from there. */
  readonly runsProjectCode: boolean;
  /** Whether the command runs any script or module, as opposed to only inline code. */
  readonly runsOtherCode: boolean;
  /** The modules that the command's inline code imports, as in `python3 -c "import json"`. */
  readonly inlineImports: readonly string[];
}

export function pythonUseOf(handler: CommandHandler, places: Places): PythonUse {
  const { workspace } = places;
  const { commands } = readHookShell(shellTextOf(handler, workspace), places);
  const ofPython = commands.filter(({ argv }) => interpreterOf(argv)?.language === "python");
  const modules = ofPython.flatMap(
    ({ argv }) => (argv.includes("-m") && argv[argv.indexOf("-m") + 1]?.split(".")[0]) || [],
  );
  const scripts = commands.flatMap(codeNamedBy).filter(({ word }) => word.endsWith(".py"));
  return {
    runsProjectCode:
      scripts.some(({ word, cwd }) => isWithin(resolve(cwd, word), workspace)) ||
      modules.some((name) => !standardModules().includes(name) && filesOfModule(name, workspace).length > 0),
    runsOtherCode: modules.length + scripts.length > 0,
    inlineImports: ofPython.flatMap((command) => topLevelImports(withoutComments(inlineCode(command), "python"))),
  };
}
