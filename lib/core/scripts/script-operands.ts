import { basename, resolve } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { isUnresolved } from "../../base/shell/words.ts";
import { isShell } from "../../base/shell/wrappers.ts";
import { lstat } from "../../base/system/files.ts";

const INTERPRETER =
  /^(python[\d.]*|pypy\d*|node|nodejs|bun|deno|tsx|ts-node|zx|ruby|perl|php|lua|fish|pwsh|Rscript|uv|go)$/;
/** Programs that find an interpreter and pass the rest on, as in `npx tsx hook.ts`. */
const RUNNERS = new Set(["npx", "bunx", "pnpm", "yarn", "npm", "uv", "uvx", "poetry", "pipenv", "bundle", "mise"]);
/** Programs that read their program from the file after `-f`. */
const FILTERS = new Set(["jq", "awk", "gawk", "sed"]);
const SCRIPT_NAME = /\.(sh|bash|zsh|fish|py|[cm]?[jt]sx?|rb|pl|php|lua|ps1|go|R)$/;
const PRELOAD_OPTIONS = new Set(["-r", "--require", "--import", "--preload", "--loader"]);
const INLINE_OPTIONS = new Set(["-c", "-e", "-p", "--eval", "--print"]);

function isInterpreter(word: string): boolean {
  return isShell(basename(word)) || INTERPRETER.test(basename(word));
}

/** The files that `python -m a.b` and `node a/b` may mean. */
function impliedFile(word: string, previous: string, interpreter: string): string[] {
  const module = word.replaceAll(".", "/");
  if (previous === "-m") return [`${module}.py`, `${module}/__main__.py`];
  return basename(interpreter) === "node" && !word.startsWith("-") ? [`${word}.js`] : [];
}

export function isSourcing({ program }: ShellCommand): boolean {
  return program === "source" || program === ".";
}

/** The words of a command that name code: a program given by its path, and the scripts that it evaluates. */
export function codeWords(command: ShellCommand): string[] {
  const [name = ""] = command.argv;
  return [...(name.includes("/") || isUnresolved(name) ? [name] : []), ...scriptOperands(command)];
}

/** The arguments that a command evaluates as code, as opposed to data that it works on. */
export function scriptOperands(command: ShellCommand): string[] {
  const { program, argv, cwd } = command;
  if (isSourcing(command)) return argv.slice(1, 2);
  if (FILTERS.has(program)) return argv.filter((_, index) => /^(-\w*f|--(from-)?file)$/.test(argv[index - 1] ?? ""));

  const inner = RUNNERS.has(program) ? argv.findIndex((word, index) => index > 0 && isInterpreter(word)) : -1;
  const start = Math.max(inner, 0);
  if (!isInterpreter(argv[start] ?? "")) return [];
  const shell = isShell(basename(argv[start] ?? ""));

  const scripts: string[] = [];
  for (let index = start + 1; index < argv.length; index++) {
    const word = argv[index] ?? "";
    const previous = argv[index - 1] ?? "";
    const implied = impliedFile(word, previous, argv[start] ?? "").find((name) => lstat(resolve(cwd, name))?.isFile());
    if (implied) return [...scripts, implied];
    if (word === "-m") continue;
    if (previous === "-m" && !shell) return scripts;
    if (shell ? /^-[a-z]*c[a-z]*$/.test(word) : INLINE_OPTIONS.has(word)) return scripts;
    if (word.startsWith("-") || word === "run") continue;
    const entry = lstat(resolve(cwd, word));
    const isScript = entry ? !entry.isDirectory() : SCRIPT_NAME.test(word) || isUnresolved(word);
    if (isScript) scripts.push(word);
    // Any other word is an option's value, or a subcommand such as the "fmt" of "deno fmt a.ts".
    if (isScript ? !PRELOAD_OPTIONS.has(previous) : !previous.startsWith("-")) return scripts;
  }
  return [...scripts, ...command.redirects.filter(({ operator }) => operator === "<").map(({ target }) => target)];
}
