import { isRecord } from "../../base/json.ts";
import type { AgentEvent } from "./event.ts";

/** Where Gemini and Copilot keep what the model is told. */
const MODEL_TEXT_FIELDS = ["llmContent", "text_result_for_llm", "textResultForLlm"];

/**
 * Fits a hook's replacement to the shape of the tool's result, or gives `undefined` if it does not fit.
 * Claude Code ignores a replacement of any other shape, and sends the model the original.
 */
export function fitToResult(replacement: unknown, { tool_name: tool, tool_response: original }: AgentEvent): unknown {
  if (!isRecord(original) || tool?.startsWith("mcp__")) return replacement;
  if (tool !== "Bash" || typeof original.stdout !== "string") return isRecord(replacement) ? replacement : undefined;
  const streams = typeof replacement === "string" ? { stdout: replacement } : replacement;
  if (!isRecord(streams) || typeof streams.stdout !== "string") return undefined;
  return { stderr: "", ...("interrupted" in original ? { interrupted: original.interrupted } : {}), ...streams };
}

/** A replacement as plain text, for a host that accepts only text in place of a result. */
export function replacementText(replacement: unknown, original: unknown): string {
  if (!isRecord(replacement)) return textOf(replacement);
  const before = isRecord(original) ? original : {};
  const own = MODEL_TEXT_FIELDS.find((name) => name in replacement);
  // A hook written for Claude Code changes `stdout`, and passes the host's own field along as it was.
  const changedOwn = own !== undefined && !Bun.deepEquals(replacement[own], before[own]);
  if (!changedOwn && typeof replacement.stdout === "string") return textOf([replacement.stdout, replacement.stderr]);
  return textOf(own ? replacement[own] : (replacement.content ?? replacement));
}

/** If a hook changed only one of `stdout` and the host's text field, copies the change to both for the next hook. */
export function withOneText(replacement: unknown, before: unknown): unknown {
  if (!isRecord(replacement) || typeof replacement.stdout !== "string") return replacement;
  const own = MODEL_TEXT_FIELDS.find((name) => name in replacement);
  const isChanged = (name: string): boolean => !isRecord(before) || !Bun.deepEquals(replacement[name], before[name]);
  if (own === undefined || (isChanged(own) && isChanged("stdout"))) return replacement;
  const text = replacementText(replacement, before);
  return { ...replacement, [own]: text, ...(isChanged(own) ? { stdout: text, stderr: "" } : {}) };
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join("\n");
  if (isRecord(value) && typeof value.text === "string") return value.text;
  return typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");
}
