import { basename, resolve } from "node:path";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { assign, expandArguments, expandAssigned, expandWord, type ShellState } from "./words.ts";
import { evaluatedText, wrappedCommand } from "./wrappers.ts";

/** One simple command that a shell line would run. */
export interface ShellCommand {
  /** The program's name without its folder: `rm` for `/bin/rm`. Empty for a lone redirection. */
  readonly program: string;
  /** The program as written, then its arguments, unquoted. An expansion whose value is unknown stays as written. */
  readonly argv: readonly string[];
  /** The folder it would run in, following earlier `cd` commands. */
  readonly cwd: string;
  readonly redirects: readonly { readonly operator: string; readonly target: string }[];
  /** Its standard input, when that is a here-document, a here-string or piped from `echo`, `printf` or `cat`. */
  readonly input: string | undefined;
}

export interface ShellOptions {
  /** The folder the line starts in. */
  readonly cwd?: string;
  /** The top of the repository, for `$(git rev-parse --show-toplevel)`. */
  readonly root?: string;
  /** Variables whose values are known. `HOME` also expands `~`. */
  readonly variables?: Readonly<Record<string, string>>;
}

export interface ShellLine {
  readonly commands: readonly ShellCommand[];
  /** False when the line has a syntax error or nests too deeply, so that some commands may be missing. */
  readonly complete: boolean;
}

interface Reading {
  readonly commands: ShellCommand[];
  complete: boolean;
}

const DEEPEST_NESTING = 16;

/**
 * Lists the commands in a shell line without running anything: those in lists, pipelines, functions and
 * substitutions, and those behind wrappers. `sudo rm x` gives both `sudo rm x` and `rm x`.
 */
export function readShell(line: string, { cwd = "/", root, variables = {} }: ShellOptions = {}): ShellLine {
  const reading: Reading = { commands: [], complete: true };
  try {
    readText(line, { cwd, root, variables: new Map(Object.entries(variables)) }, reading, 0);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reading.complete = false;
  }
  return reading;
}

function readText(text: string, outer: ShellState, reading: Reading, depth: number): void {
  const visit = (node: SyntaxNode, state: ShellState, piped?: string): string | undefined => {
    const visitChildren = (inner: ShellState): void => forEachChild(node, (child) => void visit(child, inner));
    switch (node.type) {
      case "Script":
        if (node.errors?.length) reading.complete = false;
        visitChildren(state);
        return undefined;
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
        visitChildren({ ...state });
        return undefined;
      case "Pipeline":
        return node.commands.reduce<string | undefined>((input, stage) => visit(stage, state, input), piped);
      case "Redirected":
        visitChildren(state);
        reading.commands.push(describe([], node.redirects, state, undefined));
        return undefined;
      case "Command":
        visitChildren(state);
        return readCommand(node, state, piped, reading, depth);
      default:
        visitChildren(state);
        return undefined;
    }
  };
  visit(parse(text), outer);
}

/** Records a command and applies it to `state`. Gives what it prints, when that is plain to see. */
function readCommand(
  node: Command,
  state: ShellState,
  piped: string | undefined,
  reading: Reading,
  depth: number,
): string | undefined {
  const argv = node.name ? [...expandName(node, state), ...expandArguments(node, state)] : [];
  for (const item of node.name ? node.args : node.prefix) {
    if (item.type === "Assignment") assign(state, item.name, expandAssigned(item.value, state));
  }
  const command = describe(argv, node.redirects, state, piped);
  if (argv.length > 0 || command.redirects.length > 0) follow(command, state, reading, depth);

  const operands = argv.slice(1).filter((word) => !word.startsWith("-"));
  if (command.program === "cd" || command.program === "pushd") {
    state.cwd = resolve(state.cwd, operands[0] ?? state.variables.get("HOME") ?? "$HOME").slice(0, 4096);
  }
  if (command.program === "echo" || command.program === "printf") return operands.join(" ");
  return command.program === "cat" ? command.input : undefined;
}

/** The shell splits a bare variable into words, so `$RUN x` may name a program and its options. */
function expandName({ name }: Command, state: ShellState): string[] {
  if (!name) return [];
  const value = expandWord(name, state);
  return /^\$\{?\w+\}?$/.test(name.text) ? value.trim().split(/\s+/) : [value];
}

function follow(command: ShellCommand, state: ShellState, reading: Reading, depth: number): void {
  reading.commands.push(command);
  const text = evaluatedText(command.argv, command.input);
  const argv = text === undefined ? wrappedCommand(command.argv) : undefined;
  if (text === undefined && argv === undefined) return;
  if (depth === DEEPEST_NESTING) reading.complete = false;
  else if (argv) follow({ ...command, program: basename(argv[0] ?? ""), argv }, state, reading, depth + 1);
  else readText(text ?? "", { ...state }, reading, depth + 1);
}

function describe(
  argv: readonly string[],
  redirections: readonly Redirection[],
  state: ShellState,
  piped: string | undefined,
): ShellCommand {
  const redirects: { operator: string; target: string }[] = [];
  let input = piped;
  for (const redirection of redirections) {
    if (redirection.type === "HereDoc") input = redirection.body.text;
    else if (!redirection.target) continue;
    else if (redirection.type === "HereString") input = expandWord(redirection.target, state);
    else redirects.push({ operator: redirection.operator, target: expandWord(redirection.target, state) });
  }
  return { program: basename(argv[0] ?? ""), argv, cwd: state.cwd, redirects, input };
}
