import { dirname, isAbsolute } from "node:path";
import { languageByName } from "../../base/shell/languages.ts";
import { loaderFor, SUPPLIED_MODULES } from "./modules.ts";
import { PINNED_FILE_LIMIT, tooManyPins } from "./pin-limits.ts";

export interface Imports {
  /** Each specifier with the real path it leads to. Bun's own modules and ours are left out. */
  readonly resolved: [specifier: string, path: string][];
  readonly missing: string[];
}

export interface ModuleGraph {
  /** By real path. */
  readonly modules: ReadonlyMap<string, { readonly source: string; readonly imports: Imports["resolved"] }>;
  /** Imports that lead nowhere, or to a file that `read` would not give. */
  readonly missing: readonly string[];
}

/** Lists a module's imports. Scanning parses and does no more: it runs no code and no macro. */
export function importsOf(path: string, source: string): Imports {
  const imports: Imports = { resolved: [], missing: [] };
  for (const specifier of new Set(scan(path, source))) {
    if (SUPPLIED_MODULES.includes(specifier) || /^(bun$|bun:|node:)/.test(specifier)) continue;
    try {
      const target = Bun.resolveSync(specifier, dirname(path));
      if (isAbsolute(target)) imports.resolved.push([specifier, target]);
    } catch {
      imports.missing.push(specifier);
    }
  }
  return imports;
}

function scan(path: string, source: string): string[] {
  const loader = loaderFor(path);
  const transpiler = new Bun.Transpiler({ loader: loader === "tsx" || loader === "jsx" ? loader : "ts" });
  try {
    return transpiler.scanImports(source.replace(/^#!.*/, "")).map((found) => found.path);
  } catch {
    // The plugin's own process will report the syntax error, with its file and line.
    return [];
  }
}

/** Collects a plugin and all it imports, starting from its real path. */
export function moduleGraph(entry: string, read: (path: string) => Buffer | undefined): ModuleGraph {
  const modules = new Map<string, { source: string; imports: Imports["resolved"] }>();
  const missing: string[] = [];
  const paths = new Set([entry]);
  for (const path of paths) {
    if (paths.size > PINNED_FILE_LIMIT) throw tooManyPins(entry);
    const source = read(path)?.toString();
    if (source === undefined) {
      missing.push(path);
      continue;
    }
    const imports = languageByName(path) === "javascript" ? importsOf(path, source) : { resolved: [], missing: [] };
    modules.set(path, { source, imports: imports.resolved });
    missing.push(...imports.missing);
    for (const [, target] of imports.resolved) paths.add(target);
  }
  for (const module of modules.values()) module.imports = module.imports.filter(([, target]) => modules.has(target));
  return { modules, missing };
}
