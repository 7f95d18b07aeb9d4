import { dirname, relative, resolve } from "node:path";
import type { ShellLine } from "../../base/shell/commands.ts";
import { readShell } from "../../base/shell/commands.ts";
import type { Language } from "../../base/shell/languages.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, escapeGlob, isWithin } from "../../base/system/paths.ts";
import { PROJECT_VARIABLES } from "../hosts/index.ts";
import type { Locations } from "../workspace/locations.ts";
import { importsOf } from "./module-graph.ts";
import { pythonShadows, pythonSiblings } from "./python-modules.ts";
import type { Mention } from "./script-operands.ts";
import { codeNamedBy, isSourcing } from "./script-operands.ts";

export interface Script {
  readonly path: string;
  readonly text: string;
  readonly cwd: string;
  readonly language: Language;
  readonly runningAs: string;
}

export type Places = Pick<Locations, "workspace" | "home">;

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

const READERS: Readonly<Record<Language, (script: Script, places: Places) => Loads>> = {
  shell: shellLoads,
  python: pythonLoads,
  javascript: moduleLoads,
  other: () => ({ mentions: [] }),
};

export function loadsOf(script: Script, places: Places): Loads {
  if (script.text.length <= LARGEST_PARSED_SCRIPT) return READERS[script.language](script, places);
  return { mentions: [], others: [`whatever ${shown(script.path, places)} loads (it is too long to read)`] };
}

function pythonLoads({ path, cwd, text }: Script, { workspace }: Places): Loads {
  // Python looks beside a link's target, not beside the link.
  const folder = dirname(realPath(path));
  return {
    mentions: pythonSiblings(text, folder).map((word) => ({ word, cwd, language: "python" })),
    shadows: isWithin(folder, workspace) ? pythonShadows(text, relative(workspace, folder)) : [],
  };
}

function moduleLoads({ path, cwd, text }: Script, { workspace }: Places): Loads {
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

/** Reads shell text with the variables that a hook has. `script` is the file that holds it, if there is one. */
export function readHookShell(text: string, { workspace, home }: Places, script?: Script): ShellLine {
  const project = Object.fromEntries(PROJECT_VARIABLES.map((name) => [name, workspace]));
  const variables = { ...project, HOME: home, ...(script && { 0: script.runningAs, BASH_SOURCE: script.path }) };
  return readShell(text, { cwd: script?.cwd ?? workspace, root: workspace, variables });
}

function shellLoads(script: Script, places: Places): Loads {
  const { path, text, runningAs } = script;
  const { workspace } = places;
  const mentions: Mention[] = [];
  const others: string[] = [];
  for (const command of readHookShell(text, places, script).commands) {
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
