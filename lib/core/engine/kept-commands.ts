// Under its agent a guard sees a call as it was first made. A rewrite that only adds to the line must not hide that.

import { isRecord } from "../../base/json.ts";

const BETWEEN_COMMANDS = /(&&|\|\||[;&|\n])/;
/** These leave what a command does as it is. Guards must also see any other, such as `sudo`, as it will run. */
const HARMLESS_WRAPPERS = /^((rtk( proxy)?|timeout [\d.]+[smh]?|nice|time) )+$/;
const END_OF_COMMAND = /[ \t]*(?:$|[;&|\n)}`<>#]|\d[<>])/y;

export interface KeptCommands {
  /** The rewritten input, with the line as it was. */
  readonly input: Record<string, unknown>;
  /** Whether all that the line has gained is harmless wrappers, so that judging the old one is enough. */
  readonly isOnlyWrapped: boolean;
}

/** Tells whether a rewritten shell line still has each command of the original, with no argument changed or added. */
export function keptCommands(rewritten: unknown, original: unknown): KeptCommands | undefined {
  if (!isRecord(rewritten) || !isRecord(original)) return undefined;
  const [line, oldLine] = [rewritten.command, original.command];
  if (typeof line !== "string" || typeof oldLine !== "string" || line === oldLine) return undefined;
  const isOnlyWrapped = addsOnlyHarmlessWrappers(line, oldLine);
  const input = { ...rewritten, command: oldLine };
  return isOnlyWrapped || hasEachCommand(line, oldLine) ? { input, isOnlyWrapped } : undefined;
}

function addsOnlyHarmlessWrappers(line: string, oldLine: string): boolean {
  const [parts, oldParts] = [line.split(BETWEEN_COMMANDS), oldLine.split(BETWEEN_COMMANDS)];
  const isWrapped = (part: string, index: number): boolean => {
    const [text, old = ""] = [part.trim(), oldParts[index]?.trim()];
    const added = text.slice(0, text.length - old.length);
    return text === old || (old !== "" && text.endsWith(old) && HARMLESS_WRAPPERS.test(added));
  };
  return parts.length === oldParts.length && parts.every(isWrapped);
}

function hasEachCommand(line: string, oldLine: string): boolean {
  // A line that is handed to another shell gains quotes and backslashes around its own.
  const withoutQuoting = (text: string): string => text.replace(/["'\\]/g, "");
  const text = withoutQuoting(line);
  let searched = 0;
  const isFound = (command: string): boolean => {
    for (let start = text.indexOf(command, searched); start >= 0; start = text.indexOf(command, searched)) {
      searched = start + command.length;
      END_OF_COMMAND.lastIndex = searched;
      if (!/[\w-]/.test(text[start - 1] ?? "") && END_OF_COMMAND.test(text)) return true;
    }
    return false;
  };
  const commands = withoutQuoting(oldLine).split(/[;&|\n]/);
  return commands.map((command) => command.trim()).every((command) => command === "" || isFound(command));
}
