import { entryOf } from "../../base/entry-of.ts";
import { UsageError } from "../../base/errors.ts";
import type { Arguments, Command } from "./command.ts";

/** An unknown command, option or value. The closest match is looked up only when the error is shown. */
export class UnknownWordError extends UsageError {
  constructor(
    readonly problem: string,
    readonly word: string,
    readonly expected: readonly string[],
    readonly advice: string,
  ) {
    super(`${problem}. ${advice}`);
  }
}

/** Parses a command's arguments. Using node:util instead would cost a third of every event's start-up time. */
export function parseCommandLine(
  name: string,
  command: Pick<Command, "options" | "operands">,
  words: readonly string[],
): Arguments {
  const advice = `Run: hookcage ${name} --help`;
  const refuse = (problem: string): never => {
    throw new UsageError(`${problem}. ${advice}`);
  };
  const options: Record<string, string | true> = {};
  const operands: string[] = [];
  const rest = [...words];
  const expected = command.operands ?? [];
  const takesRest = expected.at(-1)?.endsWith("...]");
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (takesRest && !word.startsWith("-")) operands.push(word, ...rest.splice(0));
    else if (word === "--") operands.push(...rest.splice(0));
    else if (word === "-h" || word === "--help") return { options: { ...options, help: true }, operands };
    else if (!word.startsWith("-") || word === "-") operands.push(word);
    else {
      const [flag = "", attached] = word.split(/=(.*)/s);
      const key = flag.replace(/^--/, "");
      const option = entryOf(command.options, key);
      if (!option) {
        const flags = [...Object.keys(command.options), "help"].map((known) => `--${known}`);
        throw new UnknownWordError(`Unknown option ${flag}`, flag, flags, advice);
      }
      if (!option.value && attached !== undefined) refuse(`${flag} takes no value`);
      const value = option.value ? (attached ?? rest.shift() ?? refuse(`${flag} needs a value`)) : true;
      if (option.choices && !option.choices.includes(String(value))) {
        const problem = `${flag} must be one of ${option.choices.join(", ")}, not "${value}"`;
        throw new UnknownWordError(problem, String(value), option.choices, advice);
      }
      options[key] = value;
    }
  }
  if (!takesRest && operands.length > expected.length) refuse(`Unexpected argument "${operands[expected.length]}"`);
  const missing = expected[operands.length];
  if (missing && !missing.startsWith("[")) refuse(`${missing} is missing`);
  return { options, operands };
}
