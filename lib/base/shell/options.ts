/** A command's arguments, as most programs would understand them. */
export interface ParsedArguments {
  /** Each option by itself and without its value: `-rf` gives `-r` and `-f`. */
  readonly options: readonly { readonly name: string; readonly value?: string }[];
  readonly operands: readonly string[];
}

/** Tells options from operands, wherever they stand. `valued` lists the options that take a value, such as `-m`. */
export function parseOptions(words: readonly string[], valued: readonly string[] = []): ParsedArguments {
  const options: { name: string; value?: string }[] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return { options, operands: operands.concat(words.slice(index + 1)) };
    if (word === "-" || !word.startsWith("-")) operands.push(word);
    else if (word.startsWith("--")) {
      const [name = "", attached] = word.split(/=(.*)/s);
      options.push({ name, value: attached ?? (valued.includes(name) ? words[++index] : undefined) });
    } else {
      for (let position = 1; position < word.length; position++) {
        const name = `-${word[position]}`;
        const takesValue = valued.includes(name);
        options.push({ name, value: takesValue ? word.slice(position + 1) || words[++index] : undefined });
        if (takesValue) break;
      }
    }
  }
  return { options, operands };
}

/** Whether any of `names` was given. A long option may be cut short, as git and GNU programs allow. */
export function hasOption({ options }: ParsedArguments, ...names: readonly string[]): boolean {
  return options.some(({ name: given }) =>
    names.some((name) => name === given || (given.length > 2 && name.startsWith(given))),
  );
}
