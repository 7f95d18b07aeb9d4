import { entryOf } from "../../base/entry-of.ts";
import { isRecord } from "../../base/json.ts";
import { expandPath } from "../../base/system/paths.ts";
import type { AnyEvent } from "./event-types.ts";

export type FileAccess = "read" | "write";

const FILE_TOOLS: Readonly<Record<string, readonly [field: string, access: FileAccess]>> = {
  Read: ["file_path", "read"],
  Grep: ["path", "read"],
  Write: ["file_path", "write"],
  Edit: ["file_path", "write"],
  MultiEdit: ["file_path", "write"],
  NotebookEdit: ["notebook_path", "write"],
};

/**
 * The absolute paths that an event's file tools read or write, or only those with the given `access`.
 * Links are not followed, Grep's path may be a folder, and what a shell command or an MCP tool touches is not known.
 *
 * @example
 * if (touchedFiles(event, "write").some((path) => path.endsWith(".lock"))) return block("Use the package manager");
 */
export function touchedFiles(event: AnyEvent, access?: FileAccess): string[] {
  const calls: unknown[] = "tool_calls" in event && Array.isArray(event.tool_calls) ? event.tool_calls : [event];
  const paths = calls.filter(isRecord).flatMap(({ tool_name: name, tool_input: input }) => {
    const tool = entryOf(FILE_TOOLS, name);
    const path = tool && (access ?? tool[1]) === tool[1] && isRecord(input) ? input[tool[0]] : undefined;
    return typeof path === "string" && path !== "" ? [expandPath(path, event.cwd ?? ".", process.env.HOME ?? "~")] : [];
  });
  return [...new Set(paths)];
}
