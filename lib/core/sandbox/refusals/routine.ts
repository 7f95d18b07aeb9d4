// Routine probes: paths that shells and tools try by themselves, and work without. A hook's own accesses never count.

import { basename, dirname } from "node:path";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import type { Policy } from "../cage/policy.ts";

/** Programs that open only what they are told to. */
const PLAIN_PROGRAM =
  /^((ba|da|k|z)?sh|busybox|coreutils|[gm]?awk|[ef]?grep|cat|chmod|cmp|cp|cut|diff|du|find|head|install|ln|ls|mkdir|mktemp|mv|readlink|rm|rmdir|sed|sha\d+sum|sort|stat|tac|tail|tee|test|touch|tr|truncate|uniq|wc|\[)$/;
const SHELL = /^(ba|da|k|z)?sh$|^fish$/;
const SHELL_START_UP =
  /^\.(bash_(profile|login|logout)|bashrc|profile|z(shenv|shrc|profile|login)|inputrc|terminfo|config\/fish|local\/share\/fish)(\/|$)/;

const SYSTEM = /^\/(sys|run|etc|snap|var\/(run|cache|lib\/(sss|dbus|snapd|dpkg)))(\/|$)/;
/** The C library looks here, in any program, for a user who is not in /etc/passwd. */
const USER_DATABASE = /^\/run(\/(systemd|nscd|userdb)(\/|$)|$)/;

/** Looked for in every folder above the one at hand. */
const SEARCHED_UPWARDS =
  /^(\.(git|hg|jj|svn|gitignore|ignore|rgignore|editorconfig|browserslistrc|cargo|config|venv|npmrc|yarnrc(\.yml)?|pnp\.\w+|tool-versions|\w+-version|nvmrc|(eslint|prettier|babel|stylelint)\w*(\.\w+)?|flake8|isort\.cfg|ruff\.toml|mise(\.\w+)*|clippy\.toml|rustfmt\.toml|shellcheckrc)|node_modules|package(-lock)?\.json|[tj]sconfig\.json|[\w-]+\.config\.\w+|bunfig\.toml|deno\.jsonc?|pnpm-workspace\.yaml|(yarn|uv|bun)\.lock|(pyproject|ruff|uv|mise|Cargo|rust-toolchain)\.toml|(setup\.cfg|tox\.ini|pytest\.ini|mypy\.ini|conftest\.py|__init__\.py)|go\.(mod|work)|Gemfile)$/;

/** Tools with settings, caches or downloads in the home folder. A hook gets copies of those, or has its own. */
const TOOLS = `bun|cargo|corepack|deno|fnm|git|go|go-build|mise|mypy|node|node-gyp|npm|nvm|pip|pipx|pnpm|pyenv|pypoetry|rbenv|ruff|rustup|typescript|uv|virtualenv|volta|yarn|asdf|black|fontconfig|configstore|Microsoft`;
export const OF_TOOLS = new RegExp(
  String.raw`^(\.|\.(cache|config|local\/(share|state))\/)(${TOOLS})(\/|$)|^go(\/|$)|^\.local\/lib(\/|$)|^\.(cache|config|local(\/(share|state))?)$|` +
    String.raw`^\.(git(config|attributes|ignore\w*)|curlrc|config\/curlrc|wgetrc|wget-hsts|netrc|jq|node_(modules|libraries|repl_history)|bunfig\.toml|pydistutils\.cfg|python_history|gem(rc)?|bundle|terminfo|inputrc)(\/|$)`,
);

/** An interpreter also runs the hook's own code, so only files of that language's tools are routine for it. */
const OWN_TOOLS: readonly (readonly [program: RegExp, files: RegExp])[] = [
  [/^python/, /py|pip|virtualenv|black|\buv\b|^\.local\/lib|terminfo|inputrc|fontconfig/],
  [/^(node|deno|bun)$/, /node|npm|yarn|bun|deno|corepack|typescript|configstore|nvm|fnm|volta|terminfo|gitconfig/],
  [/^(ruby|perl)/, /gem|bundle|rbenv/],
];

export interface Probe {
  readonly kind: "read" | "write";
  readonly path: string;
  readonly program: string;
  /** The program's command line. */
  readonly argv: () => readonly string[];
}

export function isPlainProgram(program: string): boolean {
  return PLAIN_PROGRAM.test(program);
}

export function isRoutine(
  { kind, path, program, argv }: Probe,
  { home, checkouts, listable, scratch }: Policy,
): boolean {
  const inHome = isWithin(path, home) ? path.slice(home.length + 1) : "";
  if (SHELL.test(program) && SHELL_START_UP.test(inHome) && startsUp(program, argv())) return true;
  if (kind === "read" && USER_DATABASE.test(path)) return true;
  if (isPlainProgram(program)) return false;
  const ofTool = OF_TOOLS.exec(inHome)?.[0];
  const isOwnTool = ofTool !== undefined && (OWN_TOOLS.find(([name]) => name.test(program))?.[1].test(ofTool) ?? true);
  if (isOwnTool && !checkouts.some((top) => isWithin(path, top) && !isWithin(home, top))) return true;
  if (kind === "write")
    return /\/__pycache__(\/|$)/.test(path) || (program === "git" && onlyRefreshesIndex(path, argv()));

  const isAbove = (folder: string): boolean =>
    [...checkouts, ...listable, ...scratch].some((start) => isWithin(start, folder));
  return (
    SYSTEM.test(path) || ancestry(path).some((step) => SEARCHED_UPWARDS.test(basename(step)) && isAbove(dirname(step)))
  );
}

/** Whether a shell reads start-up files by itself. bash and sh do so only as login or interactive shells. */
function startsUp(program: string, argv: readonly string[]): boolean {
  return (
    /^(zsh|fish)$/.test(program) || (!argv.includes("--norc") && argv.some((word) => /^-\w*[li]|^--login/.test(word)))
  );
}

function onlyRefreshesIndex(path: string, argv: readonly string[]): boolean {
  return basename(path) === "index.lock" && argv.some((word) => /^(diff|describe|status)$/.test(word));
}
