import { basename } from "node:path";
import { entryOf } from "../entry-of.ts";

export interface Wrapper {
  /** Options that take the next word as their value. */
  readonly valued?: readonly string[];
  /** The options that take no value, for a program whose other options all do. */
  readonly bare?: readonly string[];
  /** How many operands come before the wrapped command. */
  readonly operands?: number;
  /** Options with which the command is only looked up, not run. */
  readonly inert?: readonly string[];
  /** Options whose value is the folder to run the command in. */
  readonly chdir?: readonly string[];
  /** Options whose value is a variable to remove from the command's environment. */
  readonly unset?: readonly string[];
  /** Options that clear the inherited environment. */
  readonly clear?: readonly string[];
}

/** Programs whose job is to run the command that follows. */
const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  builtin: {},
  busybox: {},
  chronic: {},
  command: { inert: ["-v", "-V"] },
  doas: { valued: ["-u", "-C"] },
  env: { chdir: ["-C", "--chdir"], unset: ["-u", "--unset"], clear: ["-", "-i", "--ignore-environment"] },
  exec: { valued: ["-a"] },
  flock: { valued: ["-w", "--timeout", "-E"], operands: 1 },
  ionice: { valued: ["-c", "-n"] },
  nice: { valued: ["-n", "--adjustment"] },
  nohup: {},
  pkexec: { valued: ["--user"] },
  runuser: { valued: ["-u", "--user", "-g", "-G"] },
  setsid: {},
  stdbuf: { valued: ["-i", "-o", "-e"] },
  sudo: { valued: ["-u", "--user", "-g", "--group", "-h", "-p", "-C", "-R", "-T", "-U"], chdir: ["-D", "--chdir"] },
  taskset: { operands: 1 },
  time: { valued: ["-f", "-o"] },
  timeout: { valued: ["-s", "--signal", "-k", "--kill-after"], operands: 1 },
  unbuffer: {},
  watch: { valued: ["-n", "--interval"] },
  xargs: { valued: ["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--delimiter", "--max-args", "--max-procs"] },
};

export const DEEPEST_WRAPPING = 16;
const LARGEST_FILLING = 1 << 24;
/** An unknown variable that is named like options, as in `ssh $SSH_OPTS host`, is not the host or the container. */
const UNKNOWN_OPTIONS = /^\$\{?(\w*_)?(opts|options|flags|args|tty)\b/i;

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "ash"]);
/** Programs that hand the value of `-c` to a shell. */
const SHELL_STARTERS = new Set(["su", "runuser", "script", "flock"]);

export interface InnerCommand {
  readonly argv: string[];
  readonly folder?: string;
  readonly variables: readonly (readonly [name: string, value: string])[];
  /** The variables that the command does not inherit. */
  readonly unset?: readonly string[] | "all";
  readonly remote?: true;
}

export interface Evaluation {
  readonly text: string;
  /** The values of `$0`, `$1` and so on. */
  readonly parameters: readonly string[];
}

export function isShell(program: string): boolean {
  return SHELLS.has(program);
}

/** The command that a wrapper such as `sudo` or `timeout 5` runs, or `undefined` if `argv` is no wrapper. */
export function wrappedCommand(argv: readonly string[]): string[] | undefined {
  return unwrap(argv)?.argv;
}

/** The commands that `argv` starts without a shell, as a wrapper or by `find -exec`. `xargs` appends `input`. */
export function innerCommands(argv: readonly string[], input: string | undefined): InnerCommand[] {
  const program = basename(argv[0] ?? "");
  if (program === "find") return findActions(argv);
  const inner = unwrap(argv);
  if (!inner || program !== "xargs" || input === undefined) return inner ? [inner] : [];
  const own = argv.slice(1, -inner.argv.length).join(" ");
  // With -I, each line goes inside the other words instead of after them.
  const replacing = /(?:^| )(?:-[0rt]*I ?(\S+)|-i(\S*)|--replace=?(\S*))/.exec(own);
  if (!replacing) return [{ ...inner, argv: inner.argv.concat(input.match(/\S+/g) ?? []) }];
  const mark = replacing.slice(1).join("") || "{}";
  return filledIn(inner.argv, mark, input.split("\n")).map((words) => ({ ...inner, argv: words }));
}

/** A copy of `template` for each item, with the item in place of `mark`. If that is too much, the items follow it. */
export function filledIn(template: readonly string[], mark: string, lines: readonly string[]): string[][] {
  const items = lines.map((line) => line.trim()).filter(Boolean);
  const size = template.join(" ").length * items.join(" ").length;
  if (size === 0 || size > LARGEST_FILLING) return [template.concat(items)];
  return items.map((item) => template.map((word) => word.replaceAll(mark, () => item)));
}

/** The command that follows a wrapper's own options and operands. */
export function unwrap(
  argv: readonly string[],
  wrapper: Wrapper | undefined = entryOf(WRAPPERS, basename(argv[0] ?? "")),
): InnerCommand | undefined {
  if (!wrapper) return undefined;
  const { valued = [], bare, inert = [], chdir = [], unset = [], clear = [], operands = 0 } = wrapper;
  const takesValue = (option: string): boolean =>
    bare
      ? /^(-[a-zA-Z]|--.+)$/.test(option) && !bare.includes(option)
      : [valued, chdir, unset].some((list) => list.includes(option));
  const variables: [string, string][] = [];
  const removed: string[] = [];
  let isCleared = false;
  let folder: string | undefined;
  let skipped = 0;
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? "";
    const [, name = word, value] = /^([\w-]+)=(.*)/s.exec(word) ?? [];
    // In a cluster such as -Eu, the first letter that takes a value takes the rest, or else the next word.
    const letters = /^-[a-zA-Z]+$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [name];
    const position = letters.findIndex(takesValue);
    if (letters.some((option) => inert.includes(option))) return undefined;
    isCleared ||= letters.slice(0, position < 0 ? undefined : position).some((option) => clear.includes(option));
    if (position === letters.length - 1) {
      const given = value ?? argv[++index];
      if (chdir.includes(letters[position] ?? "")) folder = given;
      if (unset.includes(letters[position] ?? "")) removed.push(given ?? "");
    } else if (word.startsWith("-") || (bare && UNKNOWN_OPTIONS.test(word))) continue;
    else if (value !== undefined) variables.push([name, value]);
    else if (skipped++ === operands)
      return { argv: argv.slice(index), folder, variables, unset: isCleared ? "all" : removed };
  }
  return undefined;
}

function findActions(argv: readonly string[]): InnerCommand[] {
  const actions: InnerCommand[] = [];
  let open: string[] | undefined;
  for (const word of argv) {
    if (word === ";" || word === "+") open = undefined;
    else if (open) open.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      open = [];
      actions.push({ argv: open, variables: [] });
    }
  }
  return actions;
}

/** The shell text that `argv` evaluates, as with `bash -c`, `eval`, or a shell reading `input`. */
export function evaluatedText(argv: readonly string[], input: string | undefined): string | undefined {
  return evaluation(argv, input)?.text;
}

/** Like `evaluatedText`, but looks through wrappers, as in `timeout 5 sh -c TEXT`. */
export function innermostEvaluatedText(argv: readonly string[]): string | undefined {
  let inner: readonly string[] | undefined = argv;
  for (let depth = 0; inner && depth < DEEPEST_WRAPPING; depth++) {
    const text = evaluatedText(inner, undefined);
    if (text !== undefined) return text;
    inner = wrappedCommand(inner);
  }
  return undefined;
}

export function evaluation(argv: readonly string[], input: string | undefined): Evaluation | undefined {
  const program = basename(argv[0] ?? "");
  const rest = argv.slice(argv[1] === "--" ? 2 : 1);
  const [text, ...parameters] = isShell(program) ? shellScript(rest, input) : [handedText(program, rest)];
  return text === undefined ? undefined : { text, parameters: parameters.map(String) };
}

/** A shell's script text, then its parameters. Empty if the script is in a file. */
function shellScript(words: readonly string[], input: string | undefined): (string | undefined)[] {
  const takesValue = (word = ""): boolean => /^([-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/.test(word);
  const start = words.findIndex((word, index) => !/^[-+]/.test(word) && !takesValue(words[index - 1]));
  if (start < 0) return [input];
  const has = (letter: string): boolean => words.slice(0, start).some((it) => /^-\w/.test(it) && it.includes(letter));
  if (has("c")) return words.slice(start);
  return has("s") || words[start] === "/dev/stdin" ? [input] : [];
}

function handedText(program: string, words: readonly string[]): string | undefined {
  const from = (option: RegExp): string[] => {
    const index = words.findIndex((word) => option.test(word));
    const attached = words[index]?.replace(option, "");
    return index < 0 ? [] : [...(attached ? [attached] : []), ...words.slice(index + 1)];
  };
  if (program === "runuser" && words[0] === "-u") return undefined;
  if (SHELL_STARTERS.has(program)) return from(/^(-[a-zA-Z]*c$|--command(=|$))/)[0];
  if (program === "eval") return words.join(" ");
  if (program === "trap") return words.length > 1 && !words[0]?.startsWith("-") ? words[0] : undefined;
  if (program === "watch") return unwrap([program, ...words])?.argv.join(" ");
  if (program !== "env" || !words[0]?.startsWith("-")) return undefined;
  return from(/^(-[iv]*S|--split-string=?)/).join(" ") || undefined;
}
