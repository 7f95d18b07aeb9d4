import { dirname, relative, resolve } from "node:path";
import { readShell } from "../../base/shell/commands.ts";
import type { Language } from "../../base/shell/languages.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, escapeGlob, isWithin } from "../../base/system/paths.ts";
import { importsOf } from "./module-graph.ts";
import { pythonShadows, pythonSiblings } from "./python-modules.ts";
import type { Mention } from "./script-operands.ts";
import { codeNamedBy, isSourcing } from "./script-operands.ts";

export interface Script {
  readonly path: string;
  readonly cwd: string;
  readonly language: Language;
  readonly runningAs: string;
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

const READERS: Readonly<Record<Language, (script: Script, text: string, places: Places) => Loads>> = {
  shell: shellLoads,
  python: pythonLoads,
  javascript: moduleLoads,
  other: () => ({ mentions: [] }),
};

export function loadsOf(script: Script, text: string, places: Places): Loads {
  if (text.length <= LARGEST_PARSED_SCRIPT) return READERS[script.language](script, text, places);
  return { mentions: [], others: [`whatever ${shown(script.path, places)} loads (it is too long to read)`] };
}

function pythonLoads({ path, cwd }: Script, text: string, { workspace }: Places): Loads {
  // Python looks beside a link's target, not beside the link.
  const folder = dirname(realPath(path));
  return {
    mentions: pythonSiblings(text, folder).map((word) => ({ word, cwd, language: "python" })),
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
    mentions: files.map((word) => ({ word, cwd, language: word.endsWith(".json") ? "other" : "javascript" })),
    shadows: stems.map((stem) => `${escapeGlob(relative(workspace, stem))}{${MODULE_ENDINGS.join(",")}}`),
  };
}

function shellLoads({ path, cwd, runningAs }: Script, text: string, places: Places): Loads {
  const { workspace } = places;
  const variables = { ...places.variables, 0: runningAs, BASH_SOURCE: path };
  const mentions: Mention[] = [];
  const others: string[] = [];
  for (const command of readShell(text, { cwd, root: workspace, variables }).commands) {
    for (const mention of codeNamedBy(command)) {
      const target = resolve(command.cwd, mention.word);
      if (isSourcing(command)) mentions.push({ ...mention, runningAs });
      else if (isHelperOf(path, target, workspace)) mentions.push(mention);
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
