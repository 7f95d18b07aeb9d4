import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { escapeGlob } from "../../base/system/paths.ts";
import { importedModules, standardModules, topLevelImports } from "./python-modules.ts";

/** The files in `folder` that a Python script there imports. */
export function pythonSiblings(text: string, folder: string): string[] {
  return importedModules(text)
    .map((module) => join(folder, ...module.split(".")))
    .flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")])
    .filter((path) => lstat(path));
}

/** Python looks beside a script first, so a new `json.py` there would run as part of it. These globs would list it. */
export function pythonShadows(text: string, folder: string): string[] {
  const names = [...new Set([...topLevelImports(text), ...standardModules(), "_[a-z]*"])].sort().join(",");
  return [`{${names}}.{py,pyc,so}`, `{${names}}/__init__.{py,pyc}`].map((pattern) => join(escapeGlob(folder), pattern));
}
