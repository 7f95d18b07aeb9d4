import { isRecord } from "../../base/json.ts";

const BETWEEN_COMMANDS = /(&&|\|\||[;&|\n])/;
/** These leave what a command does as it is. Guards must see any other, such as `sudo`, as it will run. */
const WRAPPERS = /^((rtk( proxy)?|timeout [\d.]+[smh]?|nice|time) )+$/;

/**
 * If a rewrite only puts such wrappers before the commands of a line, its input with the line as
 * it was. A guard that does not know one would otherwise miss the commands behind them.
 */
export function withoutWrappers(rewritten: unknown, original: unknown): Record<string, unknown> | undefined {
  if (!isRecord(rewritten) || !isRecord(original)) return undefined;
  const [line, oldLine] = [rewritten.command, original.command];
  if (typeof line !== "string" || typeof oldLine !== "string" || line === oldLine) return undefined;
  const [parts, oldParts] = [line.split(BETWEEN_COMMANDS), oldLine.split(BETWEEN_COMMANDS)];
  const isWrapped = (part: string, index: number): boolean => {
    const [text, old = ""] = [part.trim(), oldParts[index]?.trim()];
    const added = text.slice(0, text.length - old.length);
    return text === old || (old !== "" && text.endsWith(old) && WRAPPERS.test(added));
  };
  return parts.length === oldParts.length && parts.every(isWrapped) ? { ...rewritten, command: oldLine } : undefined;
}
