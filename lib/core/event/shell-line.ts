import { isRecord } from "../../base/json.ts";

/**
 * The shell line that a tool call runs, if any. Agents keep adding tools that run commands, and each has its own name for
 * its shell tool, so any of an agent's own tools counts if its input has a `command`.
 */
export function shellLineOf(call: { readonly tool_name?: unknown; readonly tool_input?: unknown }): string | undefined {
  const { command } = isRecord(call.tool_input) ? call.tool_input : {};
  return typeof command === "string" && !String(call.tool_name).startsWith("mcp__") ? command : undefined;
}
