import { dirname } from "node:path";
import * as v from "valibot";
import { loadBuiltin } from "../../../plugins/index.ts";
import { lstat, readRegularFile, realPath } from "../../base/system/files.ts";
import { abbreviatePath, expandPath, isWithin } from "../../base/system/paths.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { builtinNamed } from "../../core/config/builtins.ts";
import { type Diagnostic, error, warning } from "../../core/config/diagnostic.ts";
import type { PluginHandler } from "../../core/config/handler.ts";
import { SCOPES, type Scope } from "../../core/config/scopes.ts";
import type { Hook as Plugin } from "../../core/plugin/api.ts";
import { moduleGraph, pluginFaults } from "../../core/scripts/module-graph.ts";
import { PINNED_BYTE_LIMIT } from "../../core/scripts/pin-limits.ts";
import { isHookcageFile } from "../../core/workspace/locations.ts";
import type { CheckContext } from "./check-context.ts";

/** Built-ins are hookcage's own code, so unlike other plugins they are safe to load for their events and schema. */
export async function builtinDiagnostics(handler: PluginHandler, event: string, scope: Scope): Promise<Diagnostic[]> {
  const { name = "", options } = handler;
  if (name === "notify" && !builtinNamed(name)?.inProcessFor.includes(scope)) {
    const message = `the hooks of ${SCOPES[scope].file} cannot reach the desktop, so "notify" notifies nobody`;
    return [warning("user-only", message, "Move it to your own hook file.")];
  }
  const { events = "*", schema = v.unknown() } = (await loadBuiltin(name)).default as Plugin;
  if (events !== "*" && !events.some((handled) => handled === event)) {
    const fix = `Move it to one of: ${events.join(", ")}.`;
    return [error("wrong-event", `the built-in "${name}" does not handle ${event}`, fix)];
  }
  const fix = `Correct the options. Until then "${name}" cannot do its job.`;
  const { issues = [] } = v.safeParse(schema, options ?? {});
  return issues.map((issue) => error("invalid-options", describeIssue(issue, ["options"]), fix));
}

export function pluginDiagnostics(spelling: string, { path, scope, locations, placed }: CheckContext): Diagnostic[] {
  const { inRepository } = SCOPES[scope];
  const { workspace, home } = locations;
  const entry = realPath(expandPath(spelling, inRepository ? workspace : dirname(path), home));
  const graph = moduleGraph(entry, (file) => {
    const isUsable = !isHookcageFile(file, locations) && (!inRepository || isWithin(file, workspace));
    const status = isUsable ? lstat(file) : undefined;
    return status?.isFile() && status.size <= PINNED_BYTE_LIMIT
      ? readRegularFile(file, PINNED_BYTE_LIMIT)?.bytes
      : undefined;
  });
  return pluginFaults(graph, inRepository).map(({ code, cause, fix }) => {
    const message = `${abbreviatePath(entry, workspace, home)} cannot be loaded: ${cause}`;
    if (code !== "missing-script") return error(code, message, `${fix}.`);
    const start = inRepository ? "the root of the workspace" : "this file's folder";
    return (placed ? error : warning)(code, message, `Correct "path", which starts at ${start}.`);
  });
}
