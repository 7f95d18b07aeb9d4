/** A command's arguments, as most programs would understand them. */
export interface ParsedArguments {
  /** Each option by itself: `-rf` gives `-r` and `-f`. */
  readonly options: readonly { readonly name: string; readonly value?: string }[];
  readonly operands: readonly string[];
  /** Whether any of `names` was given. A long option may be cut short, as git and GNU programs allow. */
  readonly has: (...names: readonly string[]) => boolean;
}

/** Tells options from operands, wherever they stand. `valued` lists the options that take a value, such as `-m`. */
export function parseArguments(words: readonly string[], valued: readonly string[] = []): ParsedArguments {
  const options: { name: string; value?: string }[] = [];
  const operands: string[] = [];
  const has = (...names: readonly string[]): boolean =>
    options.some(({ name }) => names.some((full) => full === name || (name.length > 2 && full.startsWith(name))));
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return { has, options, operands: operands.concat(words.slice(index + 1)) };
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
  return { has, options, operands };
}

/** The words after `git`, split at its subcommand. */
export interface GitArguments {
  /** What comes before the subcommand, such as `-c name=value`. */
  readonly globals: readonly string[];
  /** The folder that the `-C` options lead to, or empty. */
  readonly folder: string;
  readonly subcommand: string;
  readonly rest: readonly string[];
}

const VALUED_GIT_OPTION = /^(-c|--(attr-source|config-env|git-dir|namespace|shallow-file|super-prefix|work-tree))$/;

/** Splits the words after `git` at its subcommand. */
export function splitGitArguments(words: readonly string[]): GitArguments {
  let start = 0;
  let folders: string[] = [];
  for (; words[start]?.startsWith("-"); start++) {
    if (words[start] === "-C") {
      const folder = words[++start] ?? "";
      if (/^[/~]/.test(folder)) folders = [];
      if (folder !== "") folders.push(folder);
    } else if (VALUED_GIT_OPTION.test(words[start] ?? "")) start++;
  }
  const [subcommand = "", ...rest] = words.slice(start);
  return { globals: words.slice(0, start), folder: folders.join("/"), subcommand, rest };
}
