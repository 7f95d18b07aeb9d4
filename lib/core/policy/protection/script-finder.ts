import { dirname, join, resolve } from "node:path";
import { readShell, type ShellCommand } from "../../../base/shell/commands.ts";
import { languageOfFile } from "../../../base/shell/languages.ts";
import { isUnresolved } from "../../../base/shell/words.ts";
import { lstat, realPath } from "../../../base/system/files.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import type { OwnHook } from "../../config/context.ts";
import { entryPointsOf } from "../../scripts/own-hook-code.ts";
import { loadsOf } from "../../scripts/script-loads.ts";
import { codeNamedBy, isSourcing, type Mention } from "../../scripts/script-operands.ts";
import { ANY_WORKSPACE, type Locations } from "../../workspace/locations.ts";
import { checkoutTop } from "../../workspace/workspace.ts";
import { IN_PACKAGES } from "./names.ts";
import { readText } from "./read-text.ts";
import { FOLDER_VARIABLES } from "./settings-commands.ts";

/** Takes what a `ScriptFinder` finds. */
export interface ScriptSink {
  script(path: string): void;
  /** A glob, relative to the workspace, for files that would be loaded in place of what a script imports. */
  shadow(glob: string): void;
}

const LARGEST_SCRIPT = 1 << 20;

/** The word after any of these is run, as in `direnv exec . ./a` or `dotenv -- ./a`. A linter's argument is not. */
const HANDS_OVER = new Set(["--", "run", "exec", "npx", "bunx"]);

/**
 * Follows commands to the scripts that they name and to everything those scripts run or load, without running any.
 * Unlike `findScripts`, it also follows into the project's own code, which an approval leaves out.
 */
export class ScriptFinder {
  readonly #seen = new Set<string>();

  constructor(
    private readonly locations: Locations,
    private readonly sink: ScriptSink,
  ) {}

  ownHook(hook: OwnHook, PATH: string | undefined): void {
    for (const mention of entryPointsOf(hook, this.locations, PATH)) this.file(mention, ANY_WORKSPACE);
  }

  /** Finds the scripts that a command names and all that they load. `project` is what `$CLAUDE_PROJECT_DIR` holds. */
  command(text: string, cwd: string, project: string, variables: Record<string, string> = {}): void {
    for (const mention of this.#mentionsIn(text, cwd, project, variables)) this.file(mention, project);
  }

  /** Finds only the scripts that a command names. What a task or server loads is project source, and stays writable. */
  namedBy(text: string, cwd: string, project: string): void {
    for (const mention of this.#mentionsIn(text, cwd, project, {})) this.#protect(mention);
  }

  #mentionsIn(text: string, cwd: string, project: string, variables: Record<string, string>): Mention[] {
    const folders = Object.fromEntries(FOLDER_VARIABLES.map((name) => [name, project]));
    const options = { cwd, variables: { ...folders, HOME: this.locations.home, ...variables } };
    // The repository's root has two candidates: commands often fall back on the project if git finds no repository.
    const roots = [...new Set([project, checkoutTop(project)])];
    return roots
      .flatMap((root) => readShell(text, { ...options, root }).commands)
      .flatMap((command) => {
        const runningAs = isSourcing(command) ? variables[0] : undefined;
        return [...codeNamedBy(command), ...handedOver(command), ...loadedByDirenv(command)].map((mention) => ({
          ...mention,
          runningAs,
        }));
      });
  }

  /** Protects a script and gives its path, unless the path is computed or is a folder. */
  #protect({ word, cwd }: Mention): string | undefined {
    const path = resolve(cwd, word);
    if (isUnresolved(path.replace(this.locations.workspace, "")) || path.includes("\0")) return undefined;
    if (lstat(realPath(path))?.isDirectory()) return undefined;
    this.sink.script(path);
    return path;
  }

  file(mention: Mention, project: string): void {
    const { word, cwd, language, runningAs } = mention;
    const { workspace } = this.locations;
    const key = JSON.stringify([resolve(cwd, word), cwd, project]);
    const path = this.#seen.has(key) ? undefined : this.#protect(mention);
    this.#seen.add(key);
    if (path === undefined) return;

    const real = realPath(path);
    const isOwn = isWithin(real, workspace) ? !IN_PACKAGES.test(real.slice(workspace.length)) : !IN_PACKAGES.test(real);
    const text = isOwn && (lstat(real)?.size ?? 0) <= LARGEST_SCRIPT ? readText(real, LARGEST_SCRIPT) : "";
    if (text === "" || text.includes("\0")) return;
    const script = { path: real, cwd, runningAs: runningAs ?? path, language: language ?? languageOfFile(path, text) };
    if (script.language === "shell") {
      this.command(text, cwd, project, { 0: script.runningAs, BASH_SOURCE: path });
      return;
    }
    // Python can load bytecode from __pycache__ without checking the source.
    if (script.language === "python") this.sink.script(join(dirname(real), "__pycache__"));
    const { mentions, shadows = [] } = loadsOf({ ...script, text }, this.locations);
    for (const glob of shadows) this.sink.shadow(glob);
    for (const mention of mentions) this.file(mention, project);
  }
}

function handedOver({ argv, cwd }: ShellCommand): Mention[] {
  const isExecutable = (word: string): boolean =>
    !word.includes("\0") && ((lstat(realPath(resolve(cwd, word)))?.mode ?? 0) & 0o100) !== 0;
  return argv
    .filter((word, index) => HANDS_OVER.has(argv[index - 1] ?? "") && word.includes("/") && isExecutable(word))
    .map((word) => ({ word, cwd }));
}

/** The files that the functions of direnv-stdlib(1) load. */
function loadedByDirenv({ program, argv: [, operand], cwd }: ShellCommand): Mention[] {
  const data = (word: string): Mention => ({ word, cwd, language: "other" });
  const script = (path: string): Mention => ({ word: path, cwd: dirname(path), language: "shell" });
  const inFolder = (name: string): string => {
    const path = resolve(cwd, operand?.replaceAll("\0", "") ?? ".");
    return lstat(realPath(path))?.isDirectory() ? join(path, name) : path;
  };
  switch (program.replace(/_if_exists$/, "")) {
    case "source_env":
      return [script(inFolder(".envrc"))];
    case "source_up":
      return [...ancestry(dirname(cwd))].map((folder) => script(join(folder, operand ?? ".envrc")));
    case "dotenv":
      return operand?.startsWith("-") ? [] : [data(inFolder(".env"))];
    case "use":
      if (operand === "flake") return ["flake.nix", "flake.lock"].map(data);
      return operand === "nix" ? ["shell.nix", "default.nix"].map(data) : [];
    default:
      return [];
  }
}
