import { basename } from "node:path";
import { entryOf } from "../entry-of.ts";
import type { FileUse, ShellCommand } from "./commands.ts";
import { parseArguments } from "./options.ts";
import { anchored, LONGEST_PATH, pathnameExpander } from "./pathnames.ts";
import { evaluation, innerCommands } from "./wrappers.ts";

type Access = FileUse["access"];
type Use = readonly [word: string, access: Access];

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** Programs that neither show nor change the content of what they name. */
const NAME_ONLY = setOf(`: [ alias basename cd chmod command declare dirname du echo export false file local ls man
  md5sum mkdir printf pushd readlink realpath sha256sum ssh-add ssh-copy-id ssh-keygen stat test touch tree true type
  wc which`);
const READERS = setOf(`. base64 bat cat cmp cut diff head hexdump hookcage less more nl od source strings tac tail`);
/** Programs whose first operand is a pattern or a script, with those of their options that take a value. */
const FILTERS: Readonly<Record<string, readonly string[]>> = {
  awk: ["-F", "-v"],
  grep: ["-A", "-B", "-C", "-m", "--include", "--exclude", "--exclude-dir"],
  jq: [],
  rg: ["-A", "-B", "-C", "-m", "-g", "--glob", "-t", "--type"],
  sed: [],
  yq: [],
};
const COPIERS = setOf("cp install ln mv rsync");
const MOST_COPY_TEXT = 4 << 20;
const INTERPRETER = /^(python[\d.]*|node|bun|deno|ruby|perl|php)$/;
/** Options whose value is text, a name to leave out, or a file that the program uses without showing it. */
const HARMLESS_OPTION = /^--(message|title|body|grep|exclude.*|ignore.*|env-file.*)$/;
const HARMLESS_SHORT_OPTION: Readonly<Record<string, RegExp>> = {
  git: /^-(a?m|[eSG])$/,
  gh: /^-[tb]$/,
  scp: /^-[io]$/,
  sftp: /^-[io]$/,
  ssh: /^-[io]$/,
};

/**
 * The files that commands may read or change. A word that is no file may be among them.
 * @throws RangeError when there are too many.
 */
export function shellFiles(commands: readonly ShellCommand[], home: string): FileUse[] {
  const expand = pathnameExpander();
  return commands.flatMap((command) => {
    const redirected = command.redirects.map((it): Use => [it.target, it.operator === "<" ? "read" : "write"]);
    const globs = new Set(command.globs);
    return [...redirected, ...argumentUses(command)].flatMap(([word, access]) => {
      const path = anchored(word.replace(/^~(?=\/)/, home), command.cwd);
      if (word === "" || path.length > LONGEST_PATH) return [];
      return [path, ...(globs.has(word) ? expand(path) : [])].map((match) => ({ path: match, access }));
    });
  });
}

/** The program text that a command hands to an interpreter, as with `python -c` or a here-document. */
export function inlineCode({ program, argv, input }: ShellCommand): string {
  if (!INTERPRETER.test(program)) return "";
  const given = argv.filter((_, index) => /^(-[a-z]*[cepr]|(--)?eval|--print)$/.test(argv[index - 1] ?? ""));
  return [...given, input ?? ""].join("\n");
}

function argumentUses(command: ShellCommand): Use[] {
  const { program, argv, input } = command;
  const words = argv.slice(1);
  const all = (paths: readonly string[], access: Access): Use[] => paths.map((path) => [path, access]);

  if (program === "find") return all(foundFiles(words), "write");
  // What a wrapper runs is a command of its own.
  if (NAME_ONLY.has(program) || evaluation(argv, input) || innerCommands(argv, input).length > 0) return [];
  if (program === "rm") return all(parseArguments(words).operands, "replace");
  if (program === "apply_patch") return all([...words, input].join("\n").match(PATCHED_FILE) ?? [], "write");
  if (COPIERS.has(program)) return copyUses(program, words);
  const filter = program.replace(/^[efg](?=grep$|awk$)/, "");
  if (Object.hasOwn(FILTERS, filter)) return filterUses(filter, words);
  if (program === "git" && onlyNamesFiles(words)) return [];
  const quoted = inlineCode(command).match(QUOTED_WORD) ?? [];
  return all([...possiblePaths(program, words), ...quoted], READERS.has(program) ? "read" : "write");
}

const PATCHED_FILE = /(?<=^\*\*\* (?:\w{3,6} File|Move to): ).+/gm;
const QUOTED_WORD = /(?<=["'`])[^"'`\s]+(?=["'`])/g;

/** Each word, and the parts of words such as `if=a`, `HEAD:a` and `field=@a`. */
function possiblePaths(program: string, words: readonly string[]): string[] {
  const short = entryOf(HARMLESS_SHORT_OPTION, program);
  return words.flatMap((word, index) => {
    const previous = words[index - 1] ?? "";
    if (short?.test(previous) || (HARMLESS_OPTION.test(previous) && !previous.includes("="))) return [];
    if (HARMLESS_OPTION.test(word.split("=", 1)[0] ?? "") || /^https?:|^:[!^]/.test(word)) return [];
    return [...new Set([word, ...word.split(/[=:@]/)])];
  });
}

function filterUses(program: string, words: readonly string[]): Use[] {
  const scripts = program.endsWith("q") ? ["-f"] : ["-e", "--regexp", "--expression", "-f", "--file"];
  const parsed = parseArguments(words, [...scripts, ...(FILTERS[program] ?? [])]);
  const hasScript = parsed.options.some(({ name }) => scripts.includes(name));
  const named = parsed.options.filter(({ name }) => ["-f", "--file", "-g", "--glob", "--include"].includes(name));
  const inPlace = program !== "grep" && program !== "rg" && parsed.has("-i", "--in-place", "--inplace");
  return [
    ...named.flatMap(({ value = "" }): Use[] => (value.startsWith("!") ? [] : [[value, "read"]])),
    ...parsed.operands.slice(hasScript ? 0 : 1).map((word): Use => [word, inPlace ? "write" : "read"]),
  ];
}

function copyUses(program: string, words: readonly string[]): Use[] {
  const targetOptions = program === "rsync" ? [] : ["-t", "--target-directory"];
  const { options, operands } = parseArguments(words, [...targetOptions, "--exclude", "-e", "--rsh"]);
  const folder = options.find(({ name }) => targetOptions.includes(name))?.value;
  const target = folder ?? (operands.length > 1 ? (operands.at(-1) ?? ".") : ".");
  const sources = folder === undefined && operands.length > 1 ? operands.slice(0, -1) : operands;
  if (sources.length * target.length > MOST_COPY_TEXT) throw new RangeError("It copies too many files to check.");
  // Whatever is linked can be changed through the link.
  const sourceAccess = program === "mv" || program === "ln" ? "replace" : "read";
  return [
    [target, "write"],
    ...sources.flatMap((source): Use[] => [
      [source, sourceAccess],
      [`${target}/${basename(source)}`, "replace"],
    ]),
  ];
}

function onlyNamesFiles(words: readonly string[]): boolean {
  const { operands, has } = parseArguments(words, ["-C", "-c"]);
  const [subcommand = ""] = operands;
  if (subcommand === "log") return !has("-p", "-u", "-L", "--patch");
  if (subcommand === "rm") return has("--cached");
  if (subcommand === "restore") return has("--staged") && !has("--worktree", "-W");
  return ["check-ignore", "ls-files", "reset", "status"].includes(subcommand);
}

/** Where `find` starts and the names it looks for, if it does more than list them. */
function foundFiles(words: readonly string[]): string[] {
  if (!words.some((word) => /^-(delete|exec|execdir)$/.test(word))) return [];
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const isSought = (index: number): boolean =>
    /^-i?name$/.test(words[index - 1] ?? "") && !/^(!|-not)$/.test(words[index - 2] ?? "");
  return words.filter((_, index) => index < firstTest || isSought(index));
}
