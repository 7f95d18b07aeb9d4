import { join, resolve } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { type Interpreter, interpreterOf, type Language, languageByName } from "../../base/shell/languages.ts";
import { isUnresolved } from "../../base/shell/words.ts";
import { lstat } from "../../base/system/files.ts";
import { filesOfModule } from "./python-modules.ts";

/** Programs that read their program from the file after `-f`. */
const FILTERS = new Set(["jq", "awk", "gawk", "sed"]);
const FILE_OPTION = /^(-\w*f|--(from-)?file)$/;
const PRELOAD_OPTIONS = new Set(["-r", "--require", "--import", "--preload", "--loader"]);
/** What an interpreter runs when it is given a folder. */
const MAIN_FILES = ["__main__.py", "index.js"];
const INLINE_OPTIONS = new Set(["-c", "-e", "-p", "--eval", "--print"]);

/** A reference to a script, from a command or another script. */
export interface Mention {
  readonly word: string;
  readonly cwd: string;
  /** Set when whatever runs the script decides its language. */
  readonly language?: Language;
  /** For a file that is sourced or imported, the script that was started: the shell's `$0`, Python's `sys.argv[0]`. */
  readonly runningAs?: string;
}

export function isSourcing({ program }: ShellCommand): boolean {
  return program === "source" || program === ".";
}

/** The code that a command names: a program given by its path, and the scripts that it evaluates. */
export function codeNamedBy(command: ShellCommand): Mention[] {
  const { program, argv, cwd } = command;
  const [name = ""] = argv;
  const own = name.includes("/") || isUnresolved(name) ? [{ word: name, cwd }] : [];
  const withScripts = (words: string[], language?: Language): Mention[] => [
    ...own,
    ...words.map((word) => ({ word, cwd, language })),
  ];
  if (isSourcing(command)) return withScripts(argv.slice(1, 2), "shell");
  if (FILTERS.has(program))
    return withScripts(
      argv.filter((_, index) => FILE_OPTION.test(argv[index - 1] ?? "")),
      "other",
    );

  const interpreter = interpreterOf(argv);
  if (!interpreter) return own;
  const { language, words } = interpreter;
  const module = language === "python" ? moduleOperand(words) : undefined;
  if (module !== undefined) {
    const files = [...filesOfModule(module, cwd), ...filesOfModule(`${module}.__main__`, cwd)];
    // With -m, imports resolve from the working folder, as for a script in that folder.
    return [...own, ...files.map((word) => ({ word, cwd, language, runningAs: resolve(cwd, "-m") }))];
  }
  // uv and bun also run shell scripts, so the file decides the language.
  return withScripts(
    scriptOperands(interpreter, command),
    ["uv", "bun"].includes(interpreter.name) ? undefined : language,
  );
}

/** The module of `python -m a.b`, unless a script or `-c` comes first. */
function moduleOperand(words: readonly string[]): string | undefined {
  const index = words.findIndex((word) => word === "-m" || word === "-c" || word.includes("/") || languageByName(word));
  return words[index] === "-m" ? words[index + 1] : undefined;
}

/** The arguments that an interpreter evaluates as code, as opposed to data that it works on. */
function scriptOperands({ name, language, words }: Interpreter, { cwd, redirects }: ShellCommand): string[] {
  const shell = language === "shell";
  const scripts: string[] = [];
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1] ?? "";
    const mayLackEnding = name === "node" && !word.startsWith("-");
    if (mayLackEnding && lstat(resolve(cwd, `${word}.js`))?.isFile()) return [...scripts, `${word}.js`];
    if (shell ? /^-[a-z]*c[a-z]*$/.test(word) : INLINE_OPTIONS.has(word)) return scripts;
    if (word.startsWith("-") || word === "run") continue;
    const entry = lstat(resolve(cwd, word));
    const main = entry?.isDirectory()
      ? MAIN_FILES.map((file) => join(word, file)).find((it) => lstat(resolve(cwd, it)))
      : undefined;
    if (main && !shell && !previous.startsWith("-")) return [...scripts, main];
    const isScript = entry ? !entry.isDirectory() : languageByName(word) || isUnresolved(word);
    if (isScript) scripts.push(word);
    // Any other word is an option's value, or a subcommand such as the "fmt" of "deno fmt a.ts".
    if (isScript ? !PRELOAD_OPTIONS.has(previous) : !previous.startsWith("-")) return scripts;
  }
  return [...scripts, ...redirects.filter(({ operator }) => operator === "<").map(({ target }) => target)];
}
