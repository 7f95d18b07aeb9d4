import { type ShellCommand, wildcardAccepts } from "hookcage";

/**
 * Makes a test of whether any command fits a pattern. The first word names the program, and each other word must match
 * an argument or an exported `NAME=value`, in any order. `a|b` matches either, and `!a` means that nothing may match.
 * Words with a leading `^` must be the subcommands, in their order.
 */
export function patternMatcher(commands: readonly ShellCommand[]): (pattern: string) => boolean {
  const byProgram = Map.groupBy(commands, ({ program }) => program);
  const named = (name: string): ShellCommand[] =>
    name.includes("*")
      ? [...byProgram].flatMap(([program, group]) => (wildcardAccepts(name, program) ? group : []))
      : (byProgram.get(name) ?? []);
  return (pattern) => {
    // Few lines run the program at all, so the rest of the pattern is read only then.
    const [names = ""] = pattern.split(/\s/, 1);
    return names
      .split("|")
      .flatMap((name) => named(name.slice(name.lastIndexOf("/") + 1)))
      .some(({ argv, environment }) => {
        const [given, words] = [argv.slice(1), pattern.split(/\s+/).slice(1)];
        const subcommands = words.filter((word) => word.startsWith("^")).map((word) => word.slice(1));
        if (!leadsWith(subcommands, given)) return false;
        const withVariables = [...given, ...Object.entries(environment).map((entry) => entry.join("="))];
        return words.every(
          (word) => word.startsWith("^") || holds(word, /^!?[A-Z_*]+=/.test(word) ? withVariables : given),
        );
      });
  };
}

function leadsWith(subcommands: readonly string[], given: readonly string[]): boolean {
  // A word after an option may be that option's value, as in `git -C app push`, so both readings are followed.
  let counts = [0];
  for (const [index, word] of given.entries()) {
    if (counts.length === 0 || counts.includes(subcommands.length)) break;
    if (word.startsWith("-")) continue;
    const matched = counts.flatMap((count) => (holds(subcommands[count] ?? "", [word]) ? count + 1 : []));
    counts = /^-[^=]+$/.test(given[index - 1] ?? "") ? [...new Set([...counts, ...matched])] : matched;
  }
  return counts.includes(subcommands.length);
}

function holds(word: string, given: readonly string[]): boolean {
  const isNegated = /^!./.test(word);
  const choices = word.slice(isNegated ? 1 : 0).split("|");
  return choices.some((choice) => given.some((argument) => accepts(choice, argument))) !== isNegated;
}

function accepts(choice: string, argument: string): boolean {
  // A short option may stand in a cluster. Longer runs of letters are mostly words, as in `-destroy`.
  if (/^-[a-zA-Z]$/.test(choice) && /^-[a-zA-Z]{2,3}$/.test(argument)) return argument.includes(choice.slice(1));
  return wildcardAccepts(choice, argument);
}
