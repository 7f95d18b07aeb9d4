import { dirname, relative, resolve } from "node:path";
import type { ShellCommand, ShellLine } from "../../base/shell/commands.ts";
import { readShell } from "../../base/shell/commands.ts";
import { inlineCode, STARTS_PROCESS } from "../../base/shell/inline-code.ts";
import type { Language } from "../../base/shell/languages.ts";
import { interpreterOf, languageByName } from "../../base/shell/languages.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, escapeGlob, isWithin } from "../../base/system/paths.ts";
import { PROJECT_VARIABLES } from "../hosts/index.ts";
import type { Locations } from "../workspace/locations.ts";
import { checkoutAround } from "../workspace/workspace.ts";
import { importsOf, resolveModule } from "./module-graph.ts";
import { pathsBesideModule } from "./module-paths.ts";
import { filesOfModule, importedModules, pythonShadows } from "./python-modules.ts";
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

/** Something that a command runs, but that static analysis does not follow. */
export interface Unfollowed {
  readonly what: string;
  readonly why: string;
  /** The absolute path, if `what` is a single file. */
  readonly path?: string;
}

/** What one script plainly loads. */
export interface Loads {
  readonly mentions: readonly Mention[];
  readonly others?: readonly Unfollowed[];
  /** Globs, relative to the workspace, for files that would be loaded in place of the script's imports. */
  readonly shadows?: readonly string[];
}

const MODULE_ENDINGS = ["", ".js", ".cjs", ".mjs", ".json", ".ts", ".tsx"];
const PYTHON_COMPUTED_LOAD =
  /\bsys\.path\b|\b(import_module|__import__|spec_from_file_location|run_path|run_module)\b|(?<![\w.])exec\(/;
/** A `require` or `import` of anything but one plain string, with the rest of its line. */
const MODULE_COMPUTED_LOAD = /(?<![\w.])(?:require|import)\s*\((?!\s*(["'`])[^"'`$]*\1\s*[,)]).{0,300}/g;
const OTHER_LOAD = /\b(require(_relative|_once)?|load(file)?|dofile|source|include(_once)?|import|use)\b/;
const QUOTED_SCRIPT = /(?<=["'` ])[\w./-]{1,200}\.(?:sh|bash|py|[cm]?[jt]s|rb|pl)(?=["'` ])/g;
/** A confined hook always has these variables, so `${TMPDIR:-/tmp}` is not /tmp. Their values are not known yet. */
const SCRATCH_VARIABLES = { TMPDIR: "$TMPDIR", XDG_CACHE_HOME: "$XDG_CACHE_HOME", XDG_STATE_HOME: "$XDG_STATE_HOME" };
const PIN_IT = 'list it under "pin"';
const LARGEST_PARSED_SCRIPT = 128 << 10;

const READERS: Readonly<Record<Language, (script: Script, places: Places) => Loads>> = {
  shell: shellLoads,
  python: pythonLoads,
  javascript: moduleLoads,
  other: otherLoads,
};

export function loadsOf(script: Script, places: Places): Loads {
  if (script.text.length <= LARGEST_PARSED_SCRIPT) return READERS[script.language](script, places);
  return { mentions: [], others: [notFollowed(script, "it is too long to read", places)] };
}

function notFollowed({ path }: Script, cause: string, places: Places): Unfollowed {
  return { what: `whatever else ${shown(path, places)} loads`, why: `${cause}; ${PIN_IT}` };
}

function otherLoads(script: Script, places: Places): Loads {
  const loads = !script.path.endsWith(".json") && OTHER_LOAD.test(script.text);
  return { mentions: [], others: loads ? [notFollowed(script, "its language is not followed", places)] : [] };
}

/** The workspace scripts that a script names in quotes, if it appears to start processes. */
function startedScripts({ path, text, cwd }: Script, places: Places): Unfollowed[] {
  const words = STARTS_PROCESS.test(text) ? (text.match(QUOTED_SCRIPT) ?? []) : [];
  return words
    .map((word) => resolve(cwd, word))
    .filter((target) => target !== path && isWithin(target, places.workspace) && lstat(target)?.isFile())
    .map((target) => runBy(target, path, places));
}

function runBy(target: string, script: string, places: Places): Unfollowed {
  return { what: shown(target, places), why: `run by ${shown(script, places)}; ${PIN_IT}`, path: target };
}

/** What the program text in a shell line loads, as in `python3 -c "import rules"` or a here-document. */
export function inlineLoads(commands: readonly ShellCommand[], text: string, places: Places): Loads {
  const found = commands.flatMap((command) => {
    const [code, language, { cwd }] = [inlineCode(command).trim(), interpreterOf(command.argv)?.language, command];
    const isScriptsInput = codeNamedBy(command).some(({ word }) => word !== command.argv[0]);
    if (code === "" || isScriptsInput || (language !== "python" && language !== "javascript")) return [];
    const path = resolve(cwd, "inline code");
    return loadsOf({ path, text: code, cwd, language, runningAs: path }, places);
  });
  const searchPath = /\b(PYTHONPATH|NODE_PATH|PERL5LIB|RUBYLIB)=/.exec(text)?.[1];
  return {
    mentions: found.flatMap(({ mentions }) => mentions),
    others: [
      ...found.flatMap(({ others = [] }) => others),
      ...(searchPath ? [{ what: `whatever is imported through ${searchPath}`, why: PIN_IT }] : []),
    ],
  };
}

function pythonLoads(script: Script, places: Places): Loads {
  const { path, cwd, text, runningAs } = script;
  const { workspace } = places;
  // Python looks beside a link's target, not beside the link.
  const [folder, root] = [dirname(realPath(path)), dirname(realPath(runningAs))];
  const files = importedModules(text).flatMap((module) =>
    [folder, ...(module.startsWith(".") ? [] : [root])].flatMap((start) => filesOfModule(module, start)),
  );
  return {
    mentions: files.map((word) => ({ word, cwd, language: "python", runningAs })),
    others: [
      ...(PYTHON_COMPUTED_LOAD.test(text) ? [notFollowed(script, "it computes an import", places)] : []),
      ...startedScripts(script, places),
    ],
    shadows: isWithin(folder, workspace) ? pythonShadows(text, relative(workspace, folder)) : [],
  };
}

function moduleLoads(script: Script, places: Places): Loads {
  const { path, cwd, text } = script;
  const { workspace } = places;
  const folder = dirname(realPath(path));
  const { resolved, missing, syntaxError } = importsOf(realPath(path), text);
  const computed = (text.match(MODULE_COMPUTED_LOAD) ?? []).map((line) => pathsBesideModule(line, folder));
  const helpers = pathsBesideModule(text, folder).filter((it) => languageByName(it) && isHelperOf(path, it, workspace));
  const isRelative = (specifier: string): boolean => specifier.startsWith(".");

  const loads = [
    ...resolved.flatMap(([specifier, target]) =>
      isRelative(specifier) ? { stem: resolve(folder, specifier), target } : [],
    ),
    ...[...missing.filter(isRelative), ...computed.flat()].map((specifier) => ({
      stem: resolve(folder, specifier),
      target: resolveModule(specifier, folder),
    })),
  ];
  // Node and Bun try the endings in different orders, so any of them may be the one that runs.
  const stems = loads.flatMap(({ stem, target }) =>
    stem !== target && stem !== workspace && isWithin(stem, workspace) ? stem : [],
  );
  const rivals = stems.flatMap((stem) => MODULE_ENDINGS.map((ending) => stem + ending));
  const files = [...loads.flatMap(({ target }) => target ?? []), ...rivals.filter((rival) => lstat(rival)?.isFile())];
  const packages = [...resolved.map(([specifier]) => specifier), ...missing].filter((it) => !isRelative(it));
  return {
    mentions: [
      ...files.map((word): Mention => ({ word, cwd, language: word.endsWith(".json") ? "other" : "javascript" })),
      ...helpers.map((word) => ({ word, cwd })),
    ],
    others: [
      ...packages.map((name) => ({ what: name, why: `a package that ${shown(path, places)} imports` })),
      ...startedScripts(script, places).filter((started) => !helpers.some((helper) => helper === started.path)),
      ...(syntaxError ? [notFollowed(script, "it could not be parsed", places)] : []),
      ...(computed.some(({ length }) => length === 0) ? [notFollowed(script, "it computes an import", places)] : []),
    ],
    shadows: stems.map((stem) => `${escapeGlob(relative(workspace, stem))}{${MODULE_ENDINGS.join(",")}}`),
  };
}

/** Reads shell text with the variables that a hook has. `script` is the file that holds it, if there is one. */
export function readHookShell(text: string, { workspace, home }: Places, script?: Script): ShellLine {
  const project = Object.fromEntries(PROJECT_VARIABLES.map((name) => [name, workspace]));
  const own = script && { 0: script.runningAs, BASH_SOURCE: script.path };
  const variables = { ...project, ...SCRATCH_VARIABLES, HOME: home, ...own };
  return readShell(text, {
    cwd: script?.cwd ?? workspace,
    root: checkoutAround(workspace, home) ?? workspace,
    variables,
  });
}

function shellLoads(script: Script, places: Places): Loads {
  const { path, text, runningAs } = script;
  const { workspace } = places;
  const mentions: Mention[] = [];
  const others: Unfollowed[] = [];
  const { commands, complete } = readHookShell(text, places, script);
  if (!complete) others.push(notFollowed(script, "it could not be parsed", places));
  for (const command of commands) {
    for (const mention of codeNamedBy(command)) {
      const target = resolve(command.cwd, mention.word);
      if (isSourcing(command)) mentions.push({ ...mention, runningAs });
      else if (isHelperOf(path, target, workspace)) mentions.push(mention);
      else if (isWithin(target, workspace)) others.push(runBy(target, path, places));
    }
  }
  const inline = inlineLoads(commands, text, places);
  return { mentions: [...mentions, ...inline.mentions], others: [...others, ...(inline.others ?? [])] };
}

/** Whether `candidate` is a helper beside `script`. Anything else it runs is project code, which changes all day. */
function isHelperOf(script: string, candidate: string, workspace: string): boolean {
  const folder = dirname(script);
  return folder === workspace ? dirname(candidate) === folder : isWithin(candidate, folder);
}

function shown(path: string, { workspace, home }: Places): string {
  return abbreviatePath(path, workspace, home);
}
