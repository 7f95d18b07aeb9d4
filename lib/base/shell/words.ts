import { dirname } from "node:path";
import type { Assignment, ParameterExpansionPart, Word, WordPart } from "unbash";
import type { ShellState } from "./state.ts";

/** Whether an expanded word still has an expansion that only a running shell could resolve. */
export function isUnresolved(word: string): boolean {
  return /[$`]/.test(word);
}

/** Unquotes a word and fills in its known expansions. Unknown expansions stay as written. */
export function expandWord(word: Word, state: ShellState): string {
  return withHome(word.parts ? expandParts(word.parts, state) : state.spend(word.value), word, state);
}

/** The arguments that a word becomes: several for `{a,b}`, and zero or more for an unquoted variable. */
export function expandFields(word: Word, state: ShellState): string[] {
  const { parts = [] } = word;
  const hasBraces = parts.some(({ type }) => type === "BraceExpansion");
  const isBare = parts.length === 1 && !hasBraces && parts[0]?.type.endsWith("Expansion");
  let fields = hasBraces ? expandBraces(word, parts, state) : [expandWord(word, state)];
  if (isBare) fields = fields.flatMap((value) => split(value, state));
  if (isBare || hasBraces || parts.some(({ type }) => type === "Glob")) {
    for (const field of fields) if (/[*?[]/.test(field)) state.line.globs.add(field);
  }
  return fields;
}

/** The value that an assignment leaves in its variable. An array's is unknown. */
export function assignedValue({ name, value, append, index }: Assignment, state: ShellState): string | undefined {
  const before = append ? state.get(name) : "";
  return value.type !== "Word" || index || before === undefined ? undefined : before + expandWord(value, state);
}

export function expandParts(parts: readonly WordPart[], state: ShellState): string {
  return parts.map((part) => state.spend(expandPart(part, state) ?? part.text)).join("");
}

function withHome(value: string, { text }: Word, state: ShellState): string {
  const home = /^[~{]/.test(text) && /^~(\/|$)/.test(value) ? state.get("HOME") : undefined;
  return home === undefined ? value : state.spend(home) + value.slice(1);
}

function split(value: string, state: ShellState): string[] {
  const isWhole = isUnresolved(value) || state.line.spacedPaths.some((path) => value.startsWith(path));
  return isWhole ? [value] : (value.match(/\S+/g) ?? []);
}

/** Expands lists such as `.env{,.local}`. Ranges, and lists with anything nested in them, stay as written. */
function expandBraces(word: Word, parts: readonly WordPart[], state: ShellState): string[] {
  let fields = [""];
  for (const part of parts) {
    const text = expandParts([part], state);
    const isList = part.type === "BraceExpansion" && /^\{[^{}"'\\]*\}$/.test(text) && text.includes(",");
    const choices = isList ? text.slice(1, -1).split(",") : [text];
    fields = fields.flatMap((field) => choices.map((choice) => state.spend(field + choice)));
  }
  return fields.filter((field) => field !== "").map((field) => withHome(field, word, state));
}

function expandPart(part: WordPart, state: ShellState): string | undefined {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(part.parts, state);
    case "SimpleExpansion":
      return state.get(part.text.slice(1));
    case "ParameterExpansion":
      return expandParameter(part, state);
    case "CommandExpansion":
      return state.line.printed.get(part)?.trimEnd();
    default:
      return undefined;
  }
}

function expandParameter(part: ParameterExpansionPart, state: ShellState): string | undefined {
  const { operation } = part;
  const value = part.prefix ? undefined : state.get(part.parameter);
  if (!operation) return value;
  if (operation.type === "Remove" && operation.operator === "%") {
    if (operation.operand.text === "/") return value?.replace(/\/$/, "");
    if (operation.operand.text === "/*") return value?.includes("/") ? dirname(value) : value;
  }
  if (operation.type !== "Default" || operation.operator.endsWith("+")) return undefined;
  const isSet = operation.operator.startsWith(":") ? Boolean(value) : value !== undefined;
  if (isSet) return value;
  return operation.operator.endsWith("?") ? undefined : expandWord(operation.operand, state);
}
