import { UsageError } from "../errors.ts";
import type { Arguments, Command } from "./command.ts";

/** Parses a command's arguments. node:util would do it too, at a third of the start-up time of every event. */
export function parseArguments(name: string, command: Command, words: readonly string[]): Arguments {
  const refuse = (problem: string): never => {
    throw new UsageError(`${problem}. Run: hookcage ${name} --help`);
  };
  const options: Record<string, string | true> = {};
  const operands: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") operands.push(...rest.splice(0));
    else if (word === "-h" || word === "--help") return { options: { help: true }, operands };
    else if (!word.startsWith("-") || word === "-") operands.push(word);
    else {
      const [flag = "", attached] = word.split(/=(.*)/s);
      const key = flag.replace(/^--/, "");
      const option = Object.hasOwn(command.options, key) ? command.options[key] : undefined;
      if (!option) return refuse(`Unknown option ${flag}`);
      if (!option.value && attached !== undefined) refuse(`${flag} takes no value`);
      const value = option.value ? (attached ?? rest.shift() ?? refuse(`${flag} needs a value`)) : true;
      if (option.choices && !option.choices.includes(String(value))) {
        refuse(`${flag} must be one of ${option.choices.join(", ")}, not "${value}"`);
      }
      options[key] = value;
    }
  }
  const expected = command.operands ?? [];
  if (operands.length > expected.length) refuse(`Unexpected argument "${operands[expected.length]}"`);
  const missing = expected[operands.length];
  if (missing && !missing.startsWith("[")) refuse(`${missing} is missing`);
  return { options, operands };
}
