import { dirname } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { readRegularFile, realPath } from "../../base/system/files.ts";
import { expandPath } from "../../base/system/paths.ts";
import type { PluginHandler } from "../config/handler.ts";
import type { PluginCode } from "../scripts/modules.ts";
import { PINNED_BYTE_LIMIT } from "../scripts/pin-limits.ts";
import { isHookcageFile, type Locations } from "../workspace/locations.ts";
import type { PlannedHook } from "./planned.ts";

/**
 * Collects the code that a plugin's process will load.
 * @throws HookcageError when its file is missing.
 */
export async function pluginCode(
  handler: PluginHandler,
  { hook, approval }: PlannedHook,
  locations: Locations,
): Promise<PluginCode> {
  if (handler.path === undefined) return { builtin: handler.name ?? "" };
  if (approval) return approval.code.pluginCode(handler);

  const entry = realPath(expandPath(handler.path, dirname(hook.file), locations.home));
  const { moduleGraph } = await import("../scripts/module-graph.ts");
  const { modules } = moduleGraph(entry, (path) =>
    isHookcageFile(path, locations) ? undefined : readRegularFile(path, PINNED_BYTE_LIMIT)?.bytes,
  );
  if (!modules.has(entry)) throw new HookcageError(`${entry} does not exist`);
  return { entry, modules: [...modules].map(([path, module]) => ({ path, ...module })) };
}
