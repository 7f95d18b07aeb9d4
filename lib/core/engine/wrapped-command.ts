import { isRecord } from "../../base/json.ts";

const BETWEEN_COMMANDS = /(&&|\|\||[;&|\n])/;

/**
 * If a rewrite only puts words such as `rtk` or `timeout 60` before the commands of a line, its input with the line as
 * it was. A guard that does not know those words would otherwise miss the commands behind them.
 */
export function withoutWrappers(rewritten: unknown, original: unknown): Record<string, unknown> | undefined {
  if (!isRecord(rewritten) || !isRecord(original)) return undefined;
  const [line, oldLine] = [rewritten.command, original.command];
  if (typeof line !== "string" || typeof oldLine !== "string" || line === oldLine) return undefined;
  const [parts, oldParts] = [line.split(BETWEEN_COMMANDS), oldLine.split(BETWEEN_COMMANDS)];
  const isWrapped = (part: string, index: number): boolean => {
    const [text, old = ""] = [part.trim(), oldParts[index]?.trim()];
    const added = text.slice(0, text.length - old.length);
    return text === old || (old !== "" && text.endsWith(old) && /^[\w./=:@%+, -]+ $/.test(added));
  };
  return parts.length === oldParts.length && parts.every(isWrapped) ? { ...rewritten, command: oldLine } : undefined;
}
