import { dirname, relative, resolve } from "node:path";
import { readShell } from "../../base/shell/commands.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, escapeGlob, isWithin } from "../../base/system/paths.ts";
import { importsOf, isScriptModule } from "./module-graph.ts";
import { pythonShadows, pythonSiblings } from "./python-imports.ts";
import { codeWords, isSourcing } from "./script-operands.ts";

/** A script as something names it. */
export interface Mention {
  readonly word: string;
  readonly cwd: string;
  /** For a sourced file, the script whose `$0` it sees. */
  readonly runningAs?: string;
}

export interface Script extends Required<Omit<Mention, "word">> {
  readonly path: string;
}

export interface Places {
  readonly workspace: string;
  readonly home: string;
  readonly variables: Readonly<Record<string, string>>;
}

/** What one script plainly loads. */
export interface Loads {
  readonly mentions: readonly Mention[];
  /** What it runs besides, each with why that is not followed. */
  readonly others?: readonly string[];
  /** Globs, relative to the workspace, for files that would be loaded in place of what it imports. */
  readonly shadows?: readonly string[];
}

const MODULE_ENDINGS = ["", ".js", ".cjs", ".mjs", ".json", ".ts", ".tsx"];
const LARGEST_PARSED_SCRIPT = 128 << 10;

export function loadsOf(script: Script, bytes: Buffer, places: Places): Loads {
  const { path } = script;
  // Packages are too large to follow, and programs are not text.
  if (bytes.includes(0) || path.includes("/node_modules/")) return { mentions: [] };
  if (bytes.length > LARGEST_PARSED_SCRIPT) {
    return { mentions: [], others: [`whatever ${shown(path, places)} loads (it is too long to read)`] };
  }
  const text = bytes.toString();
  const shebang = /^#!.*/.exec(text)?.[0];
  if (shebang ? /python|\buv\b/.test(shebang) : path.endsWith(".py")) return pythonLoads(script, text, places);
  if (shebang ? /node|bun|deno|tsx/.test(shebang) : isScriptModule(path)) return moduleLoads(script, text, places);
  const isShell = shebang ? /sh\b/.test(shebang) : !/\.(rb|pl|php|lua|ps1|go|R|jq|awk|sed)$/.test(path);
  return isShell ? shellLoads(script, text, places) : { mentions: [] };
}

function pythonLoads({ path, cwd }: Script, text: string, { workspace }: Places): Loads {
  // Python looks beside a link's target, not beside the link.
  const folder = dirname(realPath(path));
  return {
    mentions: pythonSiblings(text, folder).map((word) => ({ word, cwd })),
    shadows: isWithin(folder, workspace) ? pythonShadows(text, relative(workspace, folder)) : [],
  };
}

function moduleLoads({ path, cwd }: Script, text: string, { workspace }: Places): Loads {
  const imports = importsOf(path, text).resolved.filter(([specifier]) => specifier.startsWith("."));
  // Node and Bun try the endings in different orders, so any of them may be the one that runs.
  const stems = imports.flatMap(([specifier, target]) => {
    const stem = resolve(dirname(path), specifier);
    return stem !== target && isWithin(stem, workspace) ? stem : [];
  });
  const rivals = stems.flatMap((stem) => MODULE_ENDINGS.map((ending) => stem + ending));
  const files = [...imports.map(([, target]) => target), ...rivals.filter((rival) => lstat(rival)?.isFile())];
  return {
    mentions: files.map((word) => ({ word, cwd })),
    shadows: stems.map((stem) => `${escapeGlob(relative(workspace, stem))}{${MODULE_ENDINGS.join(",")}}`),
  };
}

function shellLoads({ path, cwd, runningAs }: Script, text: string, places: Places): Loads {
  const { workspace } = places;
  const variables = { ...places.variables, 0: runningAs, BASH_SOURCE: path };
  const mentions: Mention[] = [];
  const others: string[] = [];
  for (const command of readShell(text, { cwd, root: workspace, variables }).commands) {
    for (const word of codeWords(command)) {
      const target = resolve(command.cwd, word);
      if (isSourcing(command)) mentions.push({ word, cwd: command.cwd, runningAs });
      else if (isHelperOf(path, target, workspace)) mentions.push({ word, cwd: command.cwd });
      else if (isWithin(target, workspace)) {
        others.push(`${shown(target, places)} (run by ${shown(path, places)}; list it under "pin")`);
      }
    }
  }
  return { mentions, others };
}

/** A script also runs the project's own code and tests, which change all day. Only helpers beside it are its own. */
function isHelperOf(script: string, candidate: string, workspace: string): boolean {
  const folder = dirname(script);
  return folder === workspace ? dirname(candidate) === folder : isWithin(candidate, folder);
}

function shown(path: string, { workspace, home }: Places): string {
  return abbreviatePath(path, workspace, home);
}
