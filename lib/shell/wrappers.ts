import { basename } from "node:path";

interface Wrapper {
  /** Options that take the next word as their value. */
  readonly valued?: readonly string[];
  /** How many operands come before the wrapped command. */
  readonly operands?: number;
  /** Options with which the command is only looked up, not run. */
  readonly inert?: readonly string[];
}

/** Programs whose job is to run the command that follows. */
const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  builtin: {},
  busybox: {},
  chronic: {},
  command: { inert: ["-v", "-V"] },
  doas: { valued: ["-u", "-C"] },
  env: { valued: ["-u", "--unset", "-C", "--chdir"] },
  exec: { valued: ["-a"] },
  flock: { valued: ["-w", "--timeout", "-E"], operands: 1 },
  ionice: { valued: ["-c", "-n"] },
  nice: { valued: ["-n", "--adjustment"] },
  nohup: {},
  setsid: {},
  stdbuf: { valued: ["-i", "-o", "-e"] },
  sudo: { valued: ["-u", "--user", "-g", "--group", "-h", "-p", "-C", "-D", "--chdir", "-R", "-T", "-U"] },
  time: { valued: ["-f", "-o"] },
  timeout: { valued: ["-s", "--signal", "-k", "--kill-after"], operands: 1 },
  watch: { valued: ["-n", "--interval"] },
  xargs: { valued: ["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"] },
};

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "ash"]);

export function isShell(program: string): boolean {
  return SHELLS.has(program);
}

/** The command that a wrapper such as `sudo` or `timeout 5` runs, or `undefined` if `argv` is no wrapper. */
export function wrappedCommand(argv: readonly string[]): string[] | undefined {
  const program = basename(argv[0] ?? "");
  if (!Object.hasOwn(WRAPPERS, program)) return undefined;
  const { valued = [], inert = [], operands = 0 } = WRAPPERS[program] ?? {};
  let skipped = 0;
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? "";
    if (inert.includes(word)) return undefined;
    // In a cluster such as -Eu, the last letter is the one that can take a value.
    if (valued.includes(/^-[a-zA-Z]+$/.test(word) ? `-${word.at(-1)}` : word)) index++;
    else if (word.startsWith("-") || /^\w+=/.test(word)) continue;
    else if (skipped++ === operands) return argv.slice(index);
  }
  return undefined;
}

/** The shell text that `argv` evaluates, as with `bash -c`, `eval`, or a shell reading `input`. */
export function evaluatedText(argv: readonly string[], input: string | undefined): string | undefined {
  const program = basename(argv[0] ?? "");
  const rest = argv.slice(1);
  if (program === "eval") return rest.join(" ");
  if (program === "env") return rest.includes("-S") ? rest.slice(rest.indexOf("-S") + 1).join(" ") : undefined;
  if (!isShell(program) && program !== "su") return undefined;
  const flag = rest.findIndex((word) => /^-[a-zA-Z]*c[a-zA-Z]*$/.test(word) || word === "--command");
  const isOperand = (word: string, index: number): boolean =>
    !/^[-+]/.test(word) && !/^[-+]\w*[oO]$/.test(rest[index - 1] ?? "");
  if (flag >= 0) return rest.find((word, index) => index > flag && isOperand(word, index));
  return rest.some(isOperand) ? undefined : input;
}
