import { isRecord } from "../../base/json.ts";

export interface Replacement {
  readonly hookSpecificOutput: { readonly updatedToolOutput: unknown };
}

/**
 * Changes what the model is told of a tool's result. `change` gets each text in the result, whose shape stays as it is
 * under every agent. Gives nothing when no text changed.
 *
 * @example
 * export default defineHook("PostToolUse", (event) => replaceOutput(event, (text) => text.replaceAll("hunter2", "***")));
 */
export function replaceOutput(
  event: { readonly tool_response: unknown },
  change: (text: string) => string,
): Replacement | undefined {
  let isChanged = false;
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (isRecord(value)) {
      const fields = Object.entries(value).map(([name, field]) => [
        name,
        containsText(name, value) ? visit(field) : field,
      ]);
      return Object.fromEntries(fields);
    }
    const changed = typeof value === "string" ? change(value) : value;
    isChanged ||= changed !== value;
    return changed;
  };
  const updatedToolOutput = visit(event.tool_response);
  return isChanged ? { hookSpecificOutput: { updatedToolOutput } } : undefined;
}

/** Whether a field may be changed: false for type tags and for an image's bytes. */
function containsText(name: string, owner: Record<string, unknown>): boolean {
  const isBytes = name === "base64" || (name === "data" && ("mimeType" in owner || "media_type" in owner));
  return !isBytes && !/^(type|mimeType|media_type|result_?[tT]ype)$/.test(name);
}
