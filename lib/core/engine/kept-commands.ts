// Under its agent a guard sees a call as it was first made. A rewrite that leaves a command in the line must not hide it.

import { isRecord } from "../../base/json.ts";

const BETWEEN_COMMANDS = /(&&|\|\||[;|\n]|(?<![<>])&)/;
/** These leave what a command does as it is. Guards must also see any other, such as `sudo`, as it will run. */
const HARMLESS_WRAPPERS = /^((rtk( proxy)?|timeout [\d.]+[smh]?|nice|time) )*$/;
const END_OF_COMMAND = /^[ \t\r]*([;&|\n<>]|\d[<>])/;

/**
 * What a rewrite left of a shell line:
 * - `wrapped`: all of it, behind harmless wrappers;
 * - `surrounded`: all of it inside a longer line, or one of its commands behind other words;
 * - `changed`: neither, or the call has no line.
 */
export type Kept = "wrapped" | "surrounded" | "changed";

export function keptCommands(rewritten: unknown, original: unknown): Kept {
  const [line, oldLine] = [rewritten, original].map((input) => (isRecord(input) ? input.command : undefined));
  if (typeof line !== "string" || typeof oldLine !== "string" || line === oldLine) return "changed";
  const added = wordsBeforeEachCommand(line, oldLine);
  if (added?.every((words) => words !== undefined && HARMLESS_WRAPPERS.test(words))) return "wrapped";
  return added?.some(Boolean) || containsWholeLine(line, oldLine) ? "surrounded" : "changed";
}

/** `undefined` for a command that differs in another way, and as a whole if their number differs. */
function wordsBeforeEachCommand(line: string, oldLine: string): (string | undefined)[] | undefined {
  const [parts, oldParts] = [line.trim().split(BETWEEN_COMMANDS), oldLine.trim().split(BETWEEN_COMMANDS)];
  if (parts.length !== oldParts.length) return undefined;
  return parts.map((part, index) => {
    const [text, old = ""] = [part.trim(), oldParts[index]?.trim()];
    if (text === old) return "";
    // A wrapper would take a leading option for its own, and run what follows.
    return /^[^-]/.test(old) && text.endsWith(` ${old}`) ? text.slice(0, -old.length) : undefined;
  });
}

function containsWholeLine(line: string, oldLine: string): boolean {
  // A line that is handed to another shell gains quotes and backslashes around its own.
  const [text = "", old = ""] = [line, oldLine].map((each) => each.replace(/["'\\]/g, "").trim());
  const start = text.indexOf(old);
  const rest = text.slice(start + old.length);
  // With nothing before it, further arguments make it another command, as `--dry-run` does.
  if (start === 0) return END_OF_COMMAND.test(rest);
  return start > 0 && /[\s;&|({]/.test(text[start - 1] ?? "") && !/^[\w-]/.test(rest);
}
