import { dirname, join, relative } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import { lstat, writeAtomically } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import type { Decision } from "../../core/event/verdict.ts";
import { CASE_FILE_SUFFIX, type CaseFields } from "../test/case-schema.ts";

/** Writes a case file beside a hook file, and gives its path. Paths in the workspace become relative, for any clone. */
export function saveCase(
  { id, event, decision }: { readonly id: string; readonly event: AgentEvent; readonly decision: Decision },
  hookFile: string,
  workspace: string,
): string {
  const path = join(dirname(hookFile), `replay-${id}${CASE_FILE_SUFFIX}`);
  if (lstat(path)) throw new HookcageError(`${path} exists already. Remove it, then run the command again.`);
  const cwd = event.cwd ?? workspace;
  const portable = (file: unknown, from: string): unknown =>
    typeof file === "string" && isWithin(file, workspace) ? relative(from, file) || "." : file;
  const input = event.tool_input;
  const fields = {
    hook_event_name: event.hook_event_name,
    host_name: event.host_name,
    cwd: portable(cwd, workspace),
    tool_name: String(event.tool_name),
    tool_input: isRecord(input) ? { ...input, file_path: portable(input.file_path, cwd) } : input,
  };
  const cases: CaseFields[] = [{ name: `the ${event.tool_name} call ${id}`, event: fields, expect: { decision } }];
  writeAtomically(path, `${JSON.stringify({ cases }, null, 2)}\n`, { mode: 0o644 });
  return path;
}
