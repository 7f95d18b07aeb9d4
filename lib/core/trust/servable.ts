import { HookcageError } from "../../base/errors.ts";
import { namesCode } from "../config/handler.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { ApprovedCode } from "./approved-code.ts";

/** Why a hook cannot run as it was approved, if it cannot. */
export function whyNotAsApproved(hook: Pick<ResolvedHook, "handler" | "role">, code: ApprovedCode): string | undefined {
  const { handler } = hook;
  try {
    const part = namesCode(handler) && code.changedFiles().length > 0 ? code.shownTo(hook) : undefined;
    for (const name of part?.differences().edited ?? []) if (code.pins.get(name)?.sha256) code.bytesOf(name);
    if (handler.type === "plugin" && code.manifest.isFromFirstRelease) requireImports(code.pluginCode(handler));
    return undefined;
  } catch (error) {
    if (error instanceof HookcageError) return error.message;
    throw error;
  }
}

/** An approval of 0.1.0 may lack a plugin's import. A dynamic import would otherwise fail only later, as a crash. */
function requireImports(code: PluginCode): void {
  for (const module of "modules" in code ? code.modules : []) {
    if (module.path.includes("/node_modules/") || !/\b(import|require)\s*\(/.test(module.source)) continue;
    const { unrecordedImport }: typeof import("../scripts/module-graph.ts") = require("../scripts/module-graph.ts");
    const specifier = unrecordedImport(module);
    if (specifier) throw new HookcageError(`${module.path} imports "${specifier}", which was missing at approval`);
  }
}
