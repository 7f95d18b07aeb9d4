// Under its agent a guard sees a call as it was first made. A rewrite that leaves a command in the line must not hide it.

import { isRecord } from "../../base/json.ts";

const BETWEEN_COMMANDS = /(&&|\|\||[;&|\n])/;
/** These leave what a command does as it is. Guards must also see any other, such as `sudo`, as it will run. */
const HARMLESS_WRAPPERS = /^((rtk( proxy)?|timeout [\d.]+[smh]?|nice|time) )+$/;
const START_OF_COMMAND = /(?<=(?:^|[;&|\n])[ \t]{0,64})/y;
const END_OF_COMMAND = /[ \t\r]*(?:$|[;&|\n)}`<>#]|\d[<>])/y;
/** Searching for more would take too long, so a line with more counts as surrounded. */
const MOST_COMMANDS = 200;

/**
 * What a rewrite left of a shell line:
 * - `wrapped`: all of it, behind harmless wrappers;
 * - `surrounded`: all of it among other commands, or a command of it behind other words;
 * - `changed`: neither, or the call has no line.
 */
export type Kept = "wrapped" | "surrounded" | "changed";

export function keptCommands(rewritten: unknown, original: unknown): Kept {
  const [line, oldLine] = [rewritten, original].map((input) => (isRecord(input) ? input.command : undefined));
  if (typeof line !== "string" || typeof oldLine !== "string" || line === oldLine) return "changed";
  if (addsOnlyHarmlessWrappers(line, oldLine)) return "wrapped";
  return surroundsCommands(line, oldLine) ? "surrounded" : "changed";
}

function addsOnlyHarmlessWrappers(line: string, oldLine: string): boolean {
  const [parts, oldParts] = [line.split(BETWEEN_COMMANDS), oldLine.split(BETWEEN_COMMANDS)];
  const isWrapped = (part: string, index: number): boolean => {
    const [text, old = ""] = [part.trim(), oldParts[index]?.trim()];
    const added = text.slice(0, text.length - old.length);
    // A wrapper would take a leading option for its own, and run what follows.
    return text === old || (/^[^-]/.test(old) && text.endsWith(old) && HARMLESS_WRAPPERS.test(added));
  };
  return parts.length === oldParts.length && parts.every(isWrapped);
}

function surroundsCommands(line: string, oldLine: string): boolean {
  // A line that is handed to another shell gains quotes and backslashes around its own.
  const [text = "", oldText = ""] = [line, oldLine].map((each) => each.replace(/["'\\]/g, ""));
  const commands = oldText.split(/[;&|\n]/).flatMap((command) => command.trim() || []);
  if (commands.length > MOST_COMMANDS) return true;
  const places = commands.map((command) => placeOf(command, text));
  return places.includes("behind other words") || !places.includes("gone");
}

function placeOf(command: string, text: string): "by itself" | "behind other words" | "gone" {
  const matchesAt = (pattern: RegExp, index: number): boolean => {
    pattern.lastIndex = index;
    return pattern.test(text);
  };
  let place: "by itself" | "gone" = "gone";
  for (let start = text.indexOf(command); start >= 0; start = text.indexOf(command, start + command.length)) {
    const end = start + command.length;
    if (/[\w-]/.test((text[start - 1] ?? "") + (text[end] ?? ""))) continue;
    if (!matchesAt(START_OF_COMMAND, start)) return "behind other words";
    if (matchesAt(END_OF_COMMAND, end)) place = "by itself";
  }
  return place;
}
