import { basename } from "node:path";
import { isShell } from "./wrappers.ts";

/** `other` is any language that we recognise but cannot analyse. */
export type Language = "shell" | "python" | "javascript" | "other";

const LANGUAGES: readonly { name: Language; interpreter: Pick<RegExp, "test">; fileName: RegExp }[] = [
  { name: "shell", interpreter: { test: isShell }, fileName: /\.(ba|z)?sh$/ },
  { name: "python", interpreter: /^(python[\d.]*|pypy\d*|uv)$/, fileName: /\.py$/ },
  { name: "javascript", interpreter: /^(node|nodejs|bun|deno|tsx|ts-node|zx)$/, fileName: /\.[cm]?[jt]sx?$/ },
  {
    name: "other",
    interpreter: /^(ruby|perl|php|lua|fish|pwsh|Rscript|go)$/,
    fileName: /\.(rb|pl|php|lua|fish|ps1|R|go|jq|awk|sed)$/,
  },
];

/** Programs that find an interpreter and pass it their remaining arguments, as in `npx tsx hook.ts`. */
const RUNNERS = new Set(["npx", "bunx", "pnpm", "yarn", "npm", "uv", "uvx", "poetry", "pipenv", "bundle", "mise"]);

export interface Interpreter {
  readonly name: string;
  readonly language: Language;
  /** The interpreter's arguments. */
  readonly words: readonly string[];
}

/** The interpreter that a command starts, by itself or through a runner. */
export function interpreterOf(argv: readonly string[]): Interpreter | undefined {
  const isRunner = RUNNERS.has(basename(argv[0] ?? ""));
  const inner = isRunner ? argv.findIndex((word, index) => index > 0 && languageRunBy(word)) : -1;
  const [path = "", ...words] = argv.slice(Math.max(inner, 0));
  const language = languageRunBy(path);
  return language && { name: basename(path), language, words };
}

/** The language that a program runs, if it is an interpreter. */
export function languageRunBy(program: string): Language | undefined {
  return LANGUAGES.find(({ interpreter }) => interpreter.test(basename(program)))?.name;
}

export function languageByName(path: string): Language | undefined {
  return LANGUAGES.find(({ fileName }) => fileName.test(path))?.name;
}

/** The language of a file that is run by its path, judged by its `#!` line, then its name. The default is shell. */
export function languageOfFile(path: string, text: string): Language {
  const shebang = /^\ufeff?#!(.*)/.exec(text)?.[1];
  const named = shebang?.split(/\s+/).map(languageRunBy).find(Boolean);
  return named ?? languageByName(path) ?? (shebang ? "other" : "shell");
}
