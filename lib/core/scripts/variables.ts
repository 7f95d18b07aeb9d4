import { forEachChild, parse, type SyntaxNode } from "unbash";
import { perPiece } from "./per-piece.ts";

const SET_BY_THE_SHELL =
  /^(BASH.*|PWD|OLDPWD|RANDOM|SRANDOM|SECONDS|EPOCH\w+|LINENO|IFS|E?UID|PPID|OSTYPE|MACHTYPE|HOST(NAME|TYPE)|PIPESTATUS|FUNCNAME|OPT(ARG|IND)|REPLY|MAPFILE|SHELL|SHLVL)$/;
const ASSIGNMENT =
  /\b([A-Z]\w*)(?:\[[^\]\n]{0,80}\])?\+?=|\b(?:for|read|mapfile|readarray|local|declare|printf +-v)\b([^;|&<\n]*)/g;

export interface VariableUse {
  readonly name: string;
  /** Whether the code expects that the variable may be unset, as in `${NAME:-x}`. Always true outside shell. */
  readonly optional: boolean;
}

/** The variables that a piece of code reads, and those that it sets. */
export const variablesIn = perPiece(({ shell, foreign }) => {
  const uses = [...shell.flatMap(shellVariables), ...foreign.flatMap(sourceVariables)];
  return {
    uses: [...new Map(uses.map((use) => [`${use.name} ${use.optional}`, use])).values()],
    assigned: [...new Set(shell.flatMap(assignedVariables))],
  };
});

/** The environment variables that shell text expands. By convention, their names are in capitals. */
function shellVariables(text: string): VariableUse[] {
  const uses: VariableUse[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "SimpleExpansion") uses.push({ name: node.text.slice(1), optional: false });
    if (node.type === "ParameterExpansion") {
      const { parameter, operation } = node;
      const hasDefault = operation?.type === "Default" && !operation.operator.endsWith("?");
      uses.push({ name: parameter, optional: hasDefault });
    }
    forEachChild(node, visit);
  };
  try {
    visit(parse(text));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return uses.filter(({ name }) => /^[A-Z][A-Z\d_]+$/.test(name) && !SET_BY_THE_SHELL.test(name));
}

/** The variables that shell text assigns. `KEY="${KEY:-}"` does not count, since it keeps the inherited value. */
function assignedVariables(text: string): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(({ 0: whole, 1: name, 2: list = "", index }) => {
    if (name === undefined) return list.match(/(?<![${\w])[A-Z]\w*/g) ?? [];
    const value = text.slice(index + whole.length, index + whole.length + name.length + 4);
    return /^"?\$\{?(\w+)/.exec(value)?.[1] === name ? [] : name;
  });
}

/** The variables that Python, JavaScript or Ruby source takes from the environment. */
function sourceVariables(text: string): VariableUse[] {
  const reads =
    /\b(?:(?:environ|env|ENV)(?:\.(?:get|fetch)\(|\[)|getenv\()\s*["']([A-Z]\w+)["']|\b(?:process|Bun)\.env\.([A-Z]\w+)/g;
  return [...text.matchAll(reads)].map(([, quoted, dotted]) => ({ name: quoted ?? dotted ?? "", optional: true }));
}

/** For a variable that people wrongly expect an agent to set, the event's field that has the value. */
export function fieldMistakenFor(name: string): string | undefined {
  if (/^(CLAUDE_(TOOL_(INPUT_)?)?|TOOL_INPUT_)(FILE(_PATHS?|S)?|PATH)$|^FILE_PATHS?$/.test(name)) {
    return ".tool_input.file_path";
  }
  if (/^(CLAUDE_(TOOL_(INPUT_)?)?|TOOL_INPUT_)COMMAND$/.test(name)) return ".tool_input.command";
  if (/^(CLAUDE_)?TOOL_NAME$/.test(name)) return ".tool_name";
  if (/^(CLAUDE_)?TOOL_(OUTPUT|RESULT|RESPONSE)$/.test(name)) return ".tool_response";
  if (/^(CLAUDE_)?TOOL_(INPUT|ARGS|PARAMS)(_\w+)?$/.test(name)) return ".tool_input";
  if (/^CLAUDE_(USER_)?PROMPT$/.test(name)) return ".prompt";
  return { CLAUDE_SESSION_ID: ".session_id", CLAUDE_NOTIFICATION: ".message" }[name];
}
