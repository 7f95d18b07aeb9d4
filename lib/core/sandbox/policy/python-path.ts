// Keeps Python from importing a workspace's json.py, or the like, into a hook that did not mean it.

import { join } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { SCOPES } from "../../config/scopes.ts";
import { filesOfModule, standardModules, topLevelImports } from "../../scripts/python-modules.ts";
import { workingFolderOf } from "../../workspace/locations.ts";
import { decidesOnCalls, needsTrustedPath, type SandboxRequest } from "./request.ts";

export const PYTHON = String.raw`\bpython[\d.]*(?:\s+-[A-Za-ln-z]+){0,5}\s+`;

/** The module or script that a command has Python run, as opposed to a word that it only mentions. */
const RUNS_PYTHON = String.raw`${PYTHON}-m\s+(\w+)|(?:^|[;&|(]\s*|\brun\s+|${PYTHON})["']?([^\s;&|]*\.py)\b`;

function commandTextOf({ handler }: SandboxRequest): string {
  return handler.type === "command" ? [handler.command, ...(handler.args ?? [])].join(" ") : "";
}

/** `python -c` looks for every module in the working folder first, which only code that wants one from there needs. */
export function runsInlinePython(request: SandboxRequest): boolean {
  const text = commandTextOf(request);
  if (!text.includes("python") || new RegExp(RUNS_PYTHON).test(text)) return false;
  if (!SCOPES[request.scope].inRepository && decidesOnCalls(request)) return true;
  const imports = topLevelImports(text.replace(/\s-c\s/g, ";"));
  return imports.length > 0 && imports.every((name) => standardModules().includes(name));
}

/**
 * `python -c` and `python -m` import from the working folder first, so a repository's `json.py` would run inside a
 * user's guard. That is switched off where there is such a file, and `scriptFolders` keep serving their scripts.
 */
export function againstPythonShadows(
  request: SandboxRequest,
  scriptFolders: readonly string[],
): Record<string, string> {
  const { scope, handler, locations } = request;
  if (SCOPES[scope].inRepository || handler.type !== "command" || !needsTrustedPath(request)) return {};
  const folder = workingFolderOf(locations);
  const standard = new Set(standardModules());
  const isShadow = (name: string): boolean =>
    standard.has(name.split(".", 1)[0] ?? "") &&
    (/\.(pyc?|so)$/.test(name) || lstat(join(folder, name, "__init__.py")) !== undefined);
  if (!listEntries(folder).some(({ name }) => isShadow(name))) return {};
  // A hook that runs the repository's own Python means to.
  const isOwn = ([, module, script]: RegExpMatchArray): boolean =>
    module === undefined
      ? !/^([~/]|\$\{?HOME)/.test(script ?? "")
      : filesOfModule(module, folder).length > 0 && !standard.has(module);
  if (commandTextOf(request).matchAll(new RegExp(RUNS_PYTHON, "g")).some(isOwn)) return {};
  return { PYTHONSAFEPATH: "1", PYTHONPATH: scriptFolders.join(":") };
}
