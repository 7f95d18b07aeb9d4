import { basename } from "node:path";
import { type Command, type For, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import type { ShellCommand } from "./commands.ts";
import { applyCommand } from "./effects.ts";
import { runnerCommands } from "./runners.ts";
import type { ShellState } from "./state.ts";
import { assignedValue, expandFields, expandParts, expandWord } from "./words.ts";
import { DEEPEST_WRAPPING, evaluation, innerCommands } from "./wrappers.ts";

/** Caps here-documents and substitutions: parse time is quadratic in the former, and steep in the latter's nesting. */
const MOST_OPENINGS = 10_000;
/** How much text may be re-read to unroll `for` loops. Past this limit, a loop's variable is unknown. */
const LOOP_ALLOWANCE = 32 << 10;
const LONG_FOLDER = 256;
/** Written as an unknown variable, because the line does not tell where a remote command starts. */
const REMOTE_FOLDER = "/$REMOTE/$PWD";

/** What a piece of a line prints, or `undefined` when only running it would tell. */
type Output = string | undefined;

/** Walks a syntax tree in the order a shell would run it, collecting its commands. */
export class Reader {
  readonly commands: ShellCommand[] = [];
  complete = true;
  #depth = 0;
  #openings = 0;
  #loopAllowance = LOOP_ALLOWANCE;

  constructor(private readonly followsRunners: boolean) {}

  read(text: string, state: ShellState, input?: string): Output {
    this.#openings += text.match(/<<|[$<>]\(/g)?.length ?? 0;
    if (this.#openings > MOST_OPENINGS) throw new RangeError("The line has too many substitutions");
    return this.#visit(parse(text), state, input);
  }

  #visit(node: SyntaxNode, state: ShellState, input?: string): Output {
    switch (node.type) {
      case "Script":
        if (node.errors?.length) this.complete = false;
        return this.#children(node, state, input);
      case "Statement":
        return this.#visit(node.command, node.background ? state.subshell() : state, input);
      case "CompoundList":
      case "BraceGroup":
        return this.#children(node, state, input);
      case "Subshell":
        return this.#children(node, state.subshell(), input);
      case "CommandExpansion":
      case "ProcessSubstitution":
        // The parser scans nested text once for each level around it.
        state.spend(node.text);
        state.line.printed.set(node, node.script && this.#visit(node.script, state.subshell()));
        return undefined;
      case "AndOr": {
        // Assume that every command succeeds: a command after || is listed, but its output and any `cd` are ignored.
        const outputs = node.commands.map((command, index) => {
          if (node.operators[index - 1] !== "||") return this.#visit(command, state, input);
          this.#aside(command, state);
          return "";
        });
        return outputs.includes(undefined) ? undefined : outputs.join("");
      }
      case "Pipeline": {
        const shell = (): ShellState => (node.commands.length > 1 ? state.subshell() : state);
        return node.commands.reduce<Output>((piped, stage) => this.#visit(stage, shell(), piped), input);
      }
      case "Function":
        this.#aside(node.body, state);
        return "";
      case "For":
        this.#loop(node, state);
        return undefined;
      case "Redirected": {
        for (const redirection of node.redirects) this.#visit(redirection, state);
        const redirected = describe([], node.redirects, state, input);
        this.#follow(redirected, state);
        this.#visit(node.command, state, redirected.input);
        return undefined;
      }
      case "Command":
        this.#children(node, state);
        return this.#command(node, state, input);
      default:
        this.#children(node, state);
        return undefined;
    }
  }

  #children(node: SyntaxNode, state: ShellState, input?: string): Output {
    let all: Output = "";
    forEachChild(node, (child) => {
      const output = this.#visit(child, state, input);
      all = all === undefined || output === undefined ? undefined : all + output;
    });
    return all;
  }

  /** Reads code that may not run here. Keeps its assignments, but undoes any change of folder. */
  #aside(node: SyntaxNode, state: ShellState): void {
    const { cwd } = state;
    this.#visit(node, state);
    state.cwd = cwd;
  }

  #loop({ name, wordlist = [], body }: For, state: ShellState): void {
    for (const word of wordlist) this.#visit(word, state);
    const values = wordlist.flatMap((word) => expandFields(word, state));
    const cost = values.length * (body.end - body.pos);
    const unrolls = values.length > 0 && cost <= this.#loopAllowance;
    if (unrolls) this.#loopAllowance -= cost;
    for (const value of unrolls ? values : [undefined]) {
      state.set(name.value, value);
      this.#visit(body, state);
    }
  }

  #command(node: Command, state: ShellState, input: string | undefined): Output {
    const argv = (node.name ? [node.name, ...node.args] : []).flatMap((word) => {
      if (word.type === "Word") return expandFields(word, state);
      const value = assignedValue(word, state);
      state.set(word.name, value);
      return value === undefined ? word.text : `${word.name}=${value}`;
    });
    // Assignments before a program's name last only for that program.
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const shell = node.name && assignments.length > 0 && argv[0] !== "cd" ? state.subshell() : state;
    for (const assignment of assignments) {
      shell.set(assignment.name, assignedValue(assignment, shell));
      if (shell !== state) shell.export(assignment.name);
    }

    const command = { ...describe(argv, node.redirects, state, input), environment: shell.environment };
    if (argv.length === 0 && command.redirects.length === 0) return "";
    const output = this.#follow(command, shell);
    const diverted = node.redirects.some((it) => it.operator.includes(">") && !it.descriptor);
    return diverted ? "" : output && state.spend(output);
  }

  /** Records a command and whatever it runs in turn. */
  #follow(command: ShellCommand, state: ShellState): Output {
    // Charge the allowance for callers' work too: they scan input and redirections, and join each word to the folder.
    state.spend(command.input ?? "");
    for (const { target } of command.redirects) state.spend(target);
    if (command.cwd.length > LONG_FOLDER)
      for (const _ of [...command.argv, ...command.redirects]) state.spend(command.cwd);
    this.commands.push(command);

    const evaluated = evaluation(command.argv, command.input);
    let inner = evaluated ? [] : innerCommands(command.argv, command.input);
    const [wasComplete, isRunner] = [this.complete, this.followsRunners && !evaluated && inner.length === 0];
    if (isRunner) inner = runnerCommands(command.argv, command.input);
    if (!evaluated && inner.length === 0) return applyCommand(command, state);
    if (this.#depth === DEEPEST_WRAPPING) {
      this.complete = false;
      return undefined;
    }

    this.#depth++;
    const shell = ["eval", "builtin", "command"].includes(command.program) ? state : state.subshell();
    let output: Output;
    if (evaluated) {
      for (const [index, value] of evaluated.parameters.entries()) shell.set(String(index), value);
      const input = evaluated.text === command.input ? undefined : command.input;
      output = this.read(state.spend(evaluated.text), shell, input);
    }
    for (const { argv, folder, variables, unset = [], remote } of inner) {
      if (remote) [shell.remote, shell.cwd] = [true, REMOTE_FOLDER];
      if (folder !== undefined) shell.changeFolder(folder);
      for (const name of unset === "all" ? Object.keys(shell.environment) : unset) shell.unexport(name);
      for (const [name, value] of variables) {
        shell.set(name, value);
        shell.export(name);
      }
      for (const word of argv) state.spend(word);
      output = this.#follow({ ...describe(argv, [], shell, command.input), redirects: command.redirects }, shell);
    }
    this.#depth--;
    // What a runner is given need not be shell at all, so a fault in it is not the line's.
    if (isRunner) this.complete = wasComplete;
    return output;
  }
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
    if (redirection.type === "HereDoc") {
      const { parts, text } = redirection.body;
      input = parts ? expandParts(parts, state) : text;
    } else if (redirection.target && redirection.type === "HereString") input = expandWord(redirection.target, state);
    else if (redirection.target) {
      const { operator } = redirection;
      for (const target of expandFields(redirection.target, state)) redirects.push({ operator, target });
    }
  }
  const globs = [...argv, ...redirects.map(({ target }) => target)].filter((word) => state.line.globs.has(word));
  return {
    program: basename(argv[0] ?? ""),
    argv,
    cwd: state.cwd,
    redirects,
    input,
    globs,
    environment: state.environment,
    ...(state.remote && { remote: true }),
  };
}
