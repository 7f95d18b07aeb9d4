// Python imports from its working folder first for `-c` and `-m`. So a repository's json.py could run inside a hook
// that never meant to run the repository's code.

import { join } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { standardModules } from "../../scripts/python-modules.ts";
import { workingFolderOf } from "../../workspace/checkouts.ts";
import type { SandboxRequest } from "./request.ts";
import { isUnconfined } from "./request.ts";

/** The variables that keep the working folder off Python's path. Imports from `scriptFolders` still work. */
export function pythonVariables(request: SandboxRequest, scriptFolders: readonly string[]): Record<string, string> {
  const { handler, needsTrustedPath } = request.hook;
  if (handler.type !== "command") return {};
  const folder = workingFolderOf(request.locations);
  const hasShadow = needsTrustedPath && !isUnconfined(request) && shadowsStandardModule(folder);
  // Parsing takes milliseconds, so skip it for a line with no `-c` or `<<`, which has no inline Python.
  if (!hasShadow && !/python.*(\s-\w*c|<<)/s.test([handler.command, ...(handler.args ?? [])].join(" "))) return {};

  const { pythonUseOf }: typeof import("../../scripts/python-use.ts") = require("../../scripts/python-use.ts");
  const { runsProjectCode, runsOtherCode, inlineImports } = pythonUseOf(handler, {
    ...request.locations,
    workspace: folder,
  });
  if (runsProjectCode) return {};
  if (hasShadow) return { PYTHONSAFEPATH: "1", PYTHONPATH: scriptFolders.join(":") };
  if (runsOtherCode || inlineImports.length === 0) return {};
  const isOwnGuard = !request.hook.inRepository && request.hook.role === "guard";
  return isOwnGuard || inlineImports.every((name) => standardModules().includes(name)) ? { PYTHONSAFEPATH: "1" } : {};
}

function shadowsStandardModule(folder: string): boolean {
  const standard = new Set(standardModules());
  const isModule = (name: string): boolean =>
    /\.(pyc?|so)$/.test(name) || lstat(join(folder, name, "__init__.py")) !== undefined;
  return listEntries(folder).some(({ name }) => standard.has(name.split(".", 1)[0] ?? "") && isModule(name));
}
