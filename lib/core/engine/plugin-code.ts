import { dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { readRegularFile, realPath } from "../../base/system/files.ts";
import { expandPath } from "../../base/system/paths.ts";
import type { PluginHandler } from "../config/handler.ts";
import type { PluginCode } from "../scripts/modules.ts";
import { PINNED_BYTE_LIMIT } from "../scripts/pin-limits.ts";
import { pinsOf } from "../trust/manifest.ts";
import { isPrivate, type Locations } from "../workspace/locations.ts";
import type { HookApproval, PlannedHook } from "./planned.ts";

/**
 * Collects the code that a plugin's process will load.
 * @throws HookcageError when its file is missing.
 */
export async function pluginCode(
  handler: PluginHandler,
  { path: hookFile, approval }: PlannedHook,
  locations: Locations,
): Promise<PluginCode> {
  if (handler.path === undefined) return { builtin: handler.name ?? "" };
  if (approval) return approvedCode(handler, handler.path, approval);

  const entry = realPath(expandPath(handler.path, dirname(hookFile), locations.home));
  const { moduleGraph } = await import("../scripts/module-graph.ts");
  const { modules } = moduleGraph(entry, (path) =>
    isPrivate(path, locations) ? undefined : readRegularFile(path, PINNED_BYTE_LIMIT)?.bytes,
  );
  if (!modules.has(entry)) throw new HookcageError(`${entry} does not exist`);
  return { entry, modules: [...modules].map(([path, module]) => ({ path, ...module })) };
}

/** The reader gives the very bytes that were just compared with the approval. */
function approvedCode(handler: PluginHandler, spelling: string, { manifest, reader }: HookApproval): PluginCode {
  const absolute = (path: string): string => join(reader.workspace, path);
  const own = new Set(pinsOf(handler, manifest).files);
  const modules = manifest.modules
    .filter(({ path }) => own.has(path))
    .map(({ path, imports }) => ({
      path: absolute(path),
      source: reader.read(path).bytes?.toString() ?? "",
      imports: imports.map(([specifier, target]) => [specifier, absolute(target)] as const),
    }));
  const named = resolve(reader.workspace, spelling);
  const target = manifest.pins.find(({ path }) => absolute(path) === named)?.target;
  const entry = target ? absolute(target) : named;
  if (!modules.some(({ path }) => path === entry)) {
    throw new HookcageError(`${named} was not a file of the workspace when the hooks were approved`);
  }
  return { entry, modules };
}
