import { dirname } from "node:path";
import * as v from "valibot";
import { loadBuiltin } from "../../../plugins/index.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { abbreviatePath, expandPath, isWithin } from "../../base/system/paths.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { type Diagnostic, error, warning } from "../../core/config/diagnostic.ts";
import type { PluginHandler } from "../../core/config/handler.ts";
import { SCOPES, type Scope } from "../../core/config/scopes.ts";
import type { Hook as Plugin } from "../../core/plugin/api.ts";
import { moduleGraph } from "../../core/scripts/module-graph.ts";
import type { CheckContext } from "./check-context.ts";

/** Built-ins are our own code, so unlike other plugins they can be loaded and asked what they accept. */
export async function builtinDiagnostics(handler: PluginHandler, event: string, scope: Scope): Promise<Diagnostic[]> {
  const { name = "", options } = handler;
  if (name === "notify" && SCOPES[scope].inRepository) {
    const message = `a repository's hooks cannot reach the desktop, so "notify" notifies nobody`;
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

export function pluginDiagnostics(
  spelling: string,
  { path, scope, locations: { workspace, home }, placed }: CheckContext,
): Diagnostic[] {
  const entry = realPath(expandPath(spelling, SCOPES[scope].inRepository ? workspace : dirname(path), home));
  const shown = abbreviatePath(entry, workspace, home);
  if (!lstat(entry)?.isFile()) {
    const fix = `Correct "path", which starts at ${SCOPES[scope].inRepository ? "the root of the workspace" : "this file's folder"}.`;
    return [(placed ? error : warning)("missing-script", `${shown} does not exist`, fix)];
  }
  const usable = (file: string): boolean => !SCOPES[scope].inRepository || isWithin(file, workspace);
  if (!usable(entry))
    return [
      error(
        "missing-script",
        `${shown} is outside the workspace, so it cannot be pinned`,
        "Move it into the repository.",
      ),
    ];
  const { missing } = moduleGraph(entry, (file) => (usable(file) ? Buffer.from(tryReadText(file) ?? "") : undefined));
  const fix = "Correct the import, or install the package beside the plugin. Nothing is downloaded for a plugin.";
  return [...new Set(missing)].map((name) =>
    error("missing-import", `${shown} imports ${name}, which it cannot load`, fix),
  );
}
