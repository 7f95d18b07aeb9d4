import { dirname, resolve } from "node:path";
import { entryOf } from "../../base/entry-of.ts";
import { argumentUses, type Use } from "../../base/shell/argument-uses.ts";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { parseArguments } from "../../base/shell/options.ts";
import { COPIERS, FILTERS, READERS, WRITERS } from "../../base/shell/programs.ts";

/** A path that code opens. It may end in a part that is computed when the hook runs. */
export interface PathUse {
  readonly path: string;
  readonly access: "read" | "write";
  readonly mayBeFile: boolean;
}

export function pathsOpenedBy(command: ShellCommand): PathUse[] {
  const { program, cwd, redirects } = command;
  const redirected = redirects
    .filter(({ operator }) => /^(<|&?>[>|]?)$/.test(operator))
    .map(({ operator, target }): Use => [target, operator === "<" ? "read" : "write"]);
  const opened = openedWords(command);
  // An edit in place writes a new file, under a name that changes, beside the old one.
  const beside = entryOf(FILTERS, program)?.editsInPlace
    ? opened.filter(([word, access]) => access === "write" && !word.startsWith("$"))
    : [];
  const uses = [...opened, ...beside.map(([word]): Use => [`${dirname(word)}/*`, "write"]), ...redirected].filter(
    ([word]) => /^[^-$`\0][^\0\n]{0,1023}$/.test(word),
  );
  const written = new Set(uses.flatMap(([word, access]) => (access === "read" ? [] : word)));
  return uses.map(([word]) => ({
    path: resolve(cwd, word),
    access: written.has(word) ? "write" : "read",
    mayBeFile: program !== "mkdir",
  }));
}

/** Only programs known to open their operands count: a guard also names the paths that it forbids. */
function openedWords(command: ShellCommand): Use[] {
  const { program, argv } = command;
  if (![READERS, COPIERS, WRITERS].some((known) => known.has(program)) && !Object.hasOwn(FILTERS, program))
    return namedWords(command);
  // argumentUses errs on the side of danger: it adds the parts of words, and takes what is linked for changed.
  const given = new Set(argv.flatMap((word) => [word, word.replace(/^(--[\w-]+=|-\w+)/, "")]));
  try {
    const uses = argumentUses(command).filter(([word]) => given.has(word));
    return uses.map(([word, access]) => [word, program === "ln" && access === "replace" ? "read" : access]);
  } catch (error) {
    // Too many files to guess at, which is no fault of the hook file.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** What `argumentUses` has no need to know, as no content is at stake, or cannot tell from a query. */
function namedWords({ program, argv }: ShellCommand): Use[] {
  const { operands } = parseArguments(argv.slice(1));
  const all = (words: readonly string[], access: PathUse["access"]): Use[] => words.map((word) => [word, access]);
  if (/^(touch|mkdir)$/.test(program)) return all(operands, "write");
  if (/^(ls|stat|wc)$/.test(program)) return all(operands, "read");
  if (/^(find|sqlite3)$/.test(program)) return all(operands.slice(0, 1), program === "find" ? "read" : "write");
  const tested = argv.filter((_, at) => /^-[defrs]$/.test(argv[at - 1] ?? ""));
  return /^(\[|test)$/.test(program) ? all(tested, "read") : [];
}
