import { dirname, isAbsolute } from "node:path";
import { attempt, messageOf } from "../../base/errors.ts";
import { languageByName } from "../../base/shell/languages.ts";
import { loaderFor, type PluginModule, SUPPLIED_MODULES } from "./modules.ts";
import { declaresOptional, packageFileOf } from "./packages.ts";
import { PINNED_FILE_LIMIT, tooManyPins } from "./pin-limits.ts";

export interface Imports {
  /** Each specifier with the real path it leads to. Built-in modules and `SUPPLIED_MODULES` are left out. */
  readonly resolved: [specifier: string, path: string][];
  readonly missing: string[];
  /** Set when the imports could not be read at all. */
  readonly syntaxError?: string;
}

export interface ModuleGraph {
  /** By real path. */
  readonly modules: ReadonlyMap<string, { readonly source: string; readonly imports: Imports["resolved"] }>;
  /** Imports that do not resolve, or whose file `read` did not give. */
  readonly missing: readonly string[];
  /** Like `missing`, for the imports that a package can do without. */
  readonly optional: readonly string[];
  /** Each starts with the file's path. */
  readonly syntaxErrors: readonly string[];
}

/** Why a plugin cannot be loaded. */
export interface PluginFault {
  readonly code: "missing-script" | "missing-import" | "syntax";
  readonly cause: string;
  /** A sentence without its full stop. */
  readonly fix: string;
}

/** Lists a module's imports. Scanning only parses: it runs no code and no macro. */
export function importsOf(path: string, source: string): Imports {
  const imports: Imports = { resolved: [], missing: [] };
  const loader = loaderFor(path);
  const transpiler = new Bun.Transpiler({
    loader: loader === "tsx" || loader === "jsx" || loader === "js" ? loader : "ts",
  });
  let specifiers: string[];
  try {
    specifiers = transpiler.scanImports(source.replace(/^\ufeff?#!.*/, "")).map((found) => found.path);
  } catch (error) {
    const line = (error as Partial<BuildMessage>).position?.line;
    return { ...imports, syntaxError: `${path}${line ? `:${line}` : ""}: ${messageOf(error)}` };
  }
  for (const specifier of new Set(specifiers)) {
    if (SUPPLIED_MODULES.includes(specifier) || /^(bun$|bun:|node:)/.test(specifier)) continue;
    const target = resolveModule(specifier, dirname(path));
    if (target === undefined) imports.missing.push(specifier);
    else if (isAbsolute(target)) imports.resolved.push([specifier, target]);
  }
  return imports;
}

export function resolveModule(specifier: string, folder: string): string | undefined {
  return attempt(() => Bun.resolveSync(specifier, folder));
}

/** Collects a plugin and all it imports, starting from its real path. */
export function moduleGraph(entry: string, read: (path: string) => Buffer | undefined): ModuleGraph {
  const modules = new Map<string, { source: string; imports: Imports["resolved"] }>();
  const [missing, optional] = [new Set<string>(), new Set<string>()];
  const syntaxErrors: string[] = [];
  const sources = new Map([[entry, read(entry)?.toString()]]);
  for (const [path, source] of sources) {
    if (sources.size > PINNED_FILE_LIMIT) throw tooManyPins(entry);
    if (source === undefined) continue;
    const found: Imports =
      languageByName(path) === "javascript" ? importsOf(path, source) : { resolved: [], missing: [] };
    if (found.syntaxError) syntaxErrors.push(found.syntaxError);
    const noteMissing = (specifier: string, name: string): void => {
      (isOptional(specifier, path, source, read) ? optional : missing).add(name);
    };
    for (const specifier of found.missing) noteMissing(specifier, specifier);
    const imports: Imports["resolved"] = [];
    for (const [specifier, target] of found.resolved) {
      if (!sources.has(target)) sources.set(target, read(target)?.toString());
      if (sources.get(target) === undefined) noteMissing(specifier, target);
      else imports.push([specifier, target]);
    }
    modules.set(path, { source, imports });
  }
  return { modules, missing: modules.has(entry) ? [...missing] : [entry], optional: [...optional], syntaxErrors };
}

/** `inWorkspace` is whether the graph was read from the workspace alone. */
export function pluginFaults({ modules, missing, syntaxErrors }: ModuleGraph, inWorkspace: boolean): PluginFault[] {
  if (modules.size === 0) {
    const cause = `it is not a file${inWorkspace ? " of the workspace" : ""}`;
    return [{ code: "missing-script", cause, fix: "Create it or remove its hook" }];
  }
  const absent = inWorkspace ? "is not in the workspace" : "cannot be found";
  return [
    ...missing.map(
      (name): PluginFault => ({
        code: "missing-import",
        cause: `it imports ${name}, which ${absent}`,
        fix: "Install or create that",
      }),
    ),
    ...syntaxErrors.map(
      (error): PluginFault => ({ code: "syntax", cause: `its imports cannot be read (${error})`, fix: "Fix that" }),
    ),
  ];
}

/** The first import that a module needs but its recorded `imports` lack. */
export function unrecordedImport({ path, source, imports }: PluginModule): string | undefined {
  const { resolved, missing } = importsOf(path, source);
  return [...resolved.map(([specifier]) => specifier), ...missing].find(
    (specifier) => !imports.some(([recorded]) => recorded === specifier) && !isOnlyTried(specifier, source),
  );
}

/** Only a package's imports can be optional: a guard that ran without its own modules would allow everything. */
function isOptional(
  specifier: string,
  importer: string,
  source: string,
  read: (path: string) => Buffer | undefined,
): boolean {
  const packageFile = packageFileOf(importer);
  if (!packageFile) return false;
  return isOnlyTried(specifier, source) || declaresOptional(read(packageFile)?.toString() ?? "", specifier);
}

/** Whether every import of `specifier` stands in a `try` block. Braces in strings and comments are counted too. */
function isOnlyTried(specifier: string, source: string): boolean {
  const imported = `\\b(?:from|import|require)[\\s(]*["'\`]${RegExp.escape(specifier)}["'\`]`;
  const open: boolean[] = [];
  for (const [token] of source.matchAll(new RegExp(`\\btry\\s*\\{|[{}]|${imported}`, "g"))) {
    if (token === "}") open.pop();
    else if (token.endsWith("{")) open.push(token !== "{");
    else if (!open.includes(true)) return false;
  }
  return true;
}
