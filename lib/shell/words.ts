import { basename, dirname, resolve } from "node:path";
import type { Command, CommandNode, ParsedScript, Word, WordPart } from "unbash";

/** What is known of a shell at one point in a script. */
export interface ShellState {
  cwd: string;
  readonly variables: Map<string, string>;
  /** What `git rev-parse --show-toplevel` would print. */
  readonly root: string | undefined;
}

/** Longer values count as unknown, so that `A=$A$A` repeated cannot fill memory. */
const LONGEST_VALUE = 4096;

export function assign(state: ShellState, name: string, value: string): void {
  if (value.length > LONGEST_VALUE) state.variables.delete(name);
  else state.variables.set(name, value);
}

/** A word without its quotes, and with every expansion we can work out filled in. The others stay as written. */
export function expandWord(word: Word, state: ShellState): string {
  const value = word.parts ? expandParts(word.parts, state) : word.value;
  const home = state.variables.get("HOME");
  return home !== undefined && /^~(\/|$)/.test(word.text) ? home + value.slice(1) : value;
}

/** Whether an expanded word still holds something only a running shell would know. */
export function isUnresolved(word: string): boolean {
  return /[$`]/.test(word);
}

function expandParts(parts: readonly WordPart[], state: ShellState): string {
  return parts.map((part) => expandPart(part, state) ?? part.text).join("");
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
      return lookUp(part.text.slice(1), state);
    case "ParameterExpansion": {
      const { operation } = part;
      const value = part.prefix ? undefined : lookUp(part.parameter, state);
      if (!operation) return value;
      if (operation.type === "Remove" && operation.operator === "%" && operation.operand.text === "/*") {
        return value && dirname(value);
      }
      if (operation.type !== "Default" || operation.operator.endsWith("+")) return undefined;
      return value ?? (operation.operator.endsWith("?") ? undefined : expandWord(operation.operand, state));
    }
    case "CommandExpansion":
      return part.script && printedPath(part.script, { ...state });
    default:
      return undefined;
  }
}

function lookUp(name: string, state: ShellState): string | undefined {
  return name === "PWD" ? state.cwd : state.variables.get(name);
}

/** Works out the few substitutions that scripts use to find themselves, such as `$(cd "$(dirname "$0")" && pwd)`. */
function printedPath(script: ParsedScript, state: ShellState): string | undefined {
  for (const command of script.commands.flatMap(({ command }) => chain(command))) {
    if (command.type !== "Command" || !command.name) return undefined;
    const words = expandArguments(command, state);
    const operand = words.findLast((word) => !word.startsWith("-")) ?? ".";
    if (isUnresolved(operand)) return undefined;
    switch (basename(command.name.value)) {
      case "cd":
        state.cwd = resolve(state.cwd, operand);
        continue;
      case "pwd":
        return state.cwd;
      case "dirname":
        return dirname(operand);
      case "realpath":
      case "readlink":
        return resolve(state.cwd, operand);
      case "git":
        return words.includes("--show-toplevel") ? state.root : undefined;
      default:
        return undefined;
    }
  }
  return undefined;
}

function chain(node: ParsedScript["commands"][number]["command"]): CommandNode[] {
  return node.type === "AndOr" || node.type === "Pipeline" ? node.commands.flatMap(chain) : [node];
}

export function expandArguments(command: Command, state: ShellState): string[] {
  return command.args.map((word) =>
    word.type === "Word" ? expandWord(word, state) : `${word.name}=${expandAssigned(word.value, state)}`,
  );
}

export function expandAssigned(value: Word | { readonly type: "ArrayValue" }, state: ShellState): string {
  return value.type === "Word" ? expandWord(value, state) : "$@";
}
