import { basename } from "node:path";
import { entryOf } from "../entry-of.ts";
import type { FileUse, ShellCommand } from "./commands.ts";
import { inlineCode, mayChangeFiles } from "./inline-code.ts";
import { interpreterOf, languageByName, languageRunBy } from "./languages.ts";
import { parseArguments, splitGitArguments } from "./options.ts";
import {
  COPIERS,
  FILTERS,
  NAME_ONLY,
  OUTPUT_OPTIONS,
  READERS,
  SHORT_TEXT_OPTIONS,
  setOf,
  TEXT_OPTION,
  WRITES_LAST_OPERAND,
} from "./programs.ts";
import { evaluation, innerCommands, isShell } from "./wrappers.ts";

type Access = FileUse["access"];
export type Use = readonly [word: string, access: Access];

const RSYNC_TEXT_OPTIONS = ["--exclude", "--filter", "-f", "-e", "--rsh"];
const MOST_COPY_TEXT = 4 << 20;
const GIT_NAME_ONLY = setOf("branch check-attr check-ignore ls-files ls-tree reset rev-list status update-index");
const GIT_READERS = setOf("add archive blame cat-file commit diff hash-object log show");
const PATCHED_FILE = /(?<=^\*\*\* (?:\w{3,6} File|Move to): ).+/gm;
const DIFFED_FILE = /(?<=^(?:\+\+\+|---) )[^\t\n]+/gm;
const QUOTED_WORD = /(?<=["'`])[^"'`\s]+(?=["'`])/g;

/** The words of a command that may name files, each with what the command would do to it. */
export function argumentUses(command: ShellCommand): Use[] {
  const { program, argv, input = "" } = command;
  const words = argv.slice(1);
  if (program === "find") return findUses(argv);
  // The command that a wrapper runs is listed, and judged, separately.
  if (NAME_ONLY.has(program) || evaluation(argv, command.input) || innerCommands(argv, command.input).length > 0)
    return [];
  if (/^fd(find)?$/.test(program) && !parseArguments(words).has("-x", "-X", "--exec-batch")) return [];
  if (program === "rm") return all(parseArguments(words).operands, "replace");
  if (program === "apply_patch") return all([...words, input].join("\n").match(PATCHED_FILE) ?? [], "write");
  if (program === "patch") return [...diffUses(input), ...wordUses(program, words, "write")];
  if (program === "git") return gitUses(words, input);
  if (program === "tar") return tarUses(words);
  if (program === "zip" || program === "unzip") return zipUses(program, words);
  if (COPIERS.has(program)) return copyUses(program, words);
  if (Object.hasOwn(FILTERS, program)) return filterUses(program, words);
  const code = inlineCode(command).trim();
  if (interpreterOf(argv)?.name === program) return interpreterUses(program, words, code);
  // A runner's options cannot be told from its interpreter's, so judge all its words, then add the inline code's.
  const own = languageRunBy(program)
    ? interpreterUses(program, words, "")
    : wordUses(program, words, READERS.has(program) ? "read" : "write");
  return [...own, ...all(code.match(QUOTED_WORD) ?? [], mayChangeFiles(code) ? "write" : "read")];
}

function all(words: readonly string[], access: Access): Use[] {
  return words.map((word) => [word, access]);
}

/** Each word that is not plainly text, and the parts of words such as `if=a`, `HEAD:a` and `field=@a`. */
function wordUses(program: string, words: readonly string[], access: Access): Use[] {
  const named = /^(npx|bunx)$/.test(program) ? (words.find((word) => !word.startsWith("-")) ?? "") : program;
  const [short, output] = [entryOf(SHORT_TEXT_OPTIONS, named), entryOf(OUTPUT_OPTIONS, program)];
  const kept = words.filter((word, index) => {
    const previous = words[index - 1] ?? "";
    if (short?.test(previous) || (TEXT_OPTION.test(previous) && !previous.includes("="))) return false;
    return !TEXT_OPTION.test(word.split("=", 1)[0] ?? "") && !/^https?:|^:[!^]/.test(word);
  });
  const written = kept.flatMap((word, index) =>
    output?.test(word) ? word.replace(output, "") || (kept[index + 1] ?? "") : [],
  );
  const operands = WRITES_LAST_OPERAND.has(program) ? parseArguments(kept).operands : [];
  const paths = kept.flatMap((word) => [...new Set([word, ...word.split(/[=:@]/)])]);
  return [...all(paths, access), ...all([...written, ...operands.slice(1).slice(-1)], "write")];
}

function filterUses(program: string, given: readonly string[]): Use[] {
  const { pattern = "", patternFile = "", select = "", valued = "", editsInPlace } = FILTERS[program] ?? {};
  // Remove jq's name-and-value options, and skip yq's optional subcommand, or they would be taken for the pattern.
  const follows = (option: RegExp, index: number, distance: number): boolean =>
    option.test(given[index - distance] ?? "");
  const loaded = given.filter((_, index) => follows(/^--(raw|slurp)file$/, index, 2));
  const words = given.filter(
    (_, index) => ![1, 2].some((gap) => follows(/^--(arg|argjson|rawfile|slurpfile)$/, index, gap)),
  );
  const parsed = parseArguments(words, `${pattern} ${patternFile} ${select} ${valued}`.split(" "));
  const valuesOf = (names: string): string[] =>
    parsed.options.filter(({ name }) => names.split(" ").includes(name)).map(({ value = "" }) => value);

  if (parsed.options.some(({ name }) => name === "--files")) return [];
  const subcommands = program === "yq" && /^(e|eval|ea|eval-all)$/.test(parsed.operands[0] ?? "") ? 1 : 0;
  const patterns = valuesOf(`${pattern} ${patternFile}`).length > 0 ? 0 : 1;
  const inPlace = editsInPlace && parsed.has("-i", "--in-place", "--inplace");
  return [
    ...all([...loaded, ...valuesOf(`${patternFile} ${select}`).filter((value) => !value.startsWith("!"))], "read"),
    ...all(parsed.operands.slice(subcommands + patterns), inPlace ? "write" : "read"),
  ];
}

function copyUses(program: string, words: readonly string[]): Use[] {
  const targetOptions = program === "rsync" ? [] : ["-t", "--target-directory"];
  const { options, operands } = parseArguments(words, [
    ...targetOptions,
    ...(program === "rsync" ? RSYNC_TEXT_OPTIONS : []),
  ]);
  const folder = options.find(({ name }) => targetOptions.includes(name))?.value;
  const target = folder ?? (operands.length > 1 ? (operands.at(-1) ?? ".") : ".");
  const sources = folder === undefined && operands.length > 1 ? operands.slice(0, -1) : operands;
  if (sources.length * target.length > MOST_COPY_TEXT) throw new RangeError("It copies too many files to check.");
  // `ln` counts as changing its source, because the source can be changed through the link.
  const sourceAccess = program === "mv" || program === "ln" ? "replace" : "read";
  return [
    [target, "write"],
    ...sources.flatMap((source): Use[] => [
      [source, sourceAccess],
      // rsync copies the content of a folder that is spelt with a closing slash.
      [program === "rsync" && source.endsWith("/") ? target : `${target}/${basename(source)}`, "replace"],
    ]),
  ];
}

function gitUses(words: readonly string[], input: string): Use[] {
  const { folder, subcommand, rest } = splitGitArguments(words);
  const uses = gitSubcommandUses(subcommand, rest, input);
  if (folder === "") return uses;
  if (uses.length * folder.length > MOST_COPY_TEXT) throw new RangeError("It names too many files to check.");
  return uses.map(([word, access]) => [/^[/~]/.test(word) ? word : `${folder}/${word}`, access]);
}

function gitSubcommandUses(subcommand: string, words: readonly string[], input: string): Use[] {
  const { has } = parseArguments(words, ["-S", "-G", "-m"]);
  const showsPatch = has("-p", "-u", "-L", "--patch");
  const onlyNames =
    GIT_NAME_ONLY.has(subcommand) ||
    (subcommand === "log" && !showsPatch) ||
    (subcommand === "diff" && !showsPatch && has("--name-only", "--name-status", "--stat", "--numstat", "--quiet")) ||
    (subcommand === "rm" && has("--cached")) ||
    (subcommand === "restore" && has("--staged") && !has("--worktree", "-W"));
  if (onlyNames) return [];
  if (subcommand === "grep") return filterUses("grep", words);
  if (GIT_READERS.has(subcommand)) return wordUses("git", words, "read");
  // Any other subcommand may change anything in the folder that git runs in.
  return [[".", "write"], ...wordUses("git", words, "write"), ...(subcommand === "apply" ? diffUses(input) : [])];
}

/** The files that a unified diff changes, with and without the `a/` or `b/` before their names. */
function diffUses(diff: string): Use[] {
  const paths = (diff.match(DIFFED_FILE) ?? []).flatMap((path) => [path, path.replace(/^[ab]\//, "")]);
  return all(paths, "write");
}

function tarUses(given: readonly string[]): Use[] {
  // tar accepts options without a dash in its first argument.
  const words = given.map((word, index) => (index === 0 && !word.startsWith("-") ? `-${word}` : word));
  const { has, options } = parseArguments(words, ["-f", "--file", "-C", "--exclude"]);
  const changesFiles = has("-x", "--extract", "--get", "--remove-files");
  const archives = options.filter(({ name }) => name === "-f" || name === "--file").map(({ value = "" }) => value);
  return [
    ...wordUses("tar", words, changesFiles ? "write" : "read"),
    ...all(archives, has("-t", "--list") ? "read" : "write"),
  ];
}

/** Every word from `-x` to the next option is a name to leave out. */
function zipUses(program: string, given: readonly string[]): Use[] {
  let excluding = false;
  const words = given.filter((word) => {
    if (word.startsWith("-")) excluding = word === "-x" || word === "--exclude";
    return !excluding;
  });
  const { has, operands } = parseArguments(words);
  const changesFiles = program === "unzip" || has("-m", "--move");
  return [...wordUses(program, words, changesFiles ? "write" : "read"), ...all(operands.slice(0, 1), "write")];
}

/** An interpreter only reads its script. Other arguments count as written, unless the code is seen only to read. */
function interpreterUses(program: string, given: readonly string[], code: string): Use[] {
  // Node's -p takes code, but Perl's and Ruby's takes nothing.
  const words = program === "perl" || program === "ruby" ? given.filter((word) => word !== "-p") : given;
  const { has, operands } = parseArguments(words);
  if (operands[0] === "venv" && (has("-m") || program === "uv")) return [];

  const own = parseArguments(beforeScript(words));
  const takesScript = isShell(program) || !own.has("-c", "-e", "-p", "-m", "-i", "--eval", "--print");
  const script = takesScript ? operands[/^(run|test|check)$/.test(operands[0] ?? "") ? 1 : 0] : undefined;
  const isInline = code !== "" && (script === undefined || script === "-");
  const onlyReads = isInline
    ? !mayChangeFiles(code) && !has("-i", "-m")
    : operands[0] === "json.tool" && operands.length < 3;
  const named = [...wordUses(program, words, "read").map(([word]) => word), ...(code.match(QUOTED_WORD) ?? [])];
  return named.map((word) => [word, onlyReads || word === script ? "read" : "write"]);
}

/** The arguments before an interpreter's script. In `python fix.py -c settings`, the `-c` is the script's. */
function beforeScript(words: readonly string[]): readonly string[] {
  const script = words.findIndex((word, index) => {
    const previous = words[index - 1] ?? "";
    if (/^(-|(run|eval)$)/.test(word) || /^(-[a-z]*[cempr]|--(require|import|print)|(--)?eval)$/.test(previous))
      return false;
    // After any other option, a plain word may be its value.
    return !previous.startsWith("-") || word.includes("/") || languageByName(word) !== undefined;
  });
  return script < 0 ? words : words.slice(0, script);
}

/** Where `find` starts and the names it looks for, with what its actions would do to them. */
function findUses(argv: readonly string[]): Use[] {
  const words = argv.slice(1);
  const actions = innerCommands(argv, undefined).flatMap(({ argv: action }) => {
    const program = basename(action[0] ?? "");
    // We do not look inside a wrapper or a nested `find`, so assume that it writes.
    if (program === "find" || evaluation(action, undefined) || innerCommands(action, undefined).length > 0)
      return ["write"];
    const uses = argumentUses({
      program,
      argv: action,
      cwd: "/",
      redirects: [],
      input: undefined,
      globs: [],
      environment: {},
    });
    return uses.filter(([word]) => word.includes("{}")).map(([, access]) => access);
  });
  if (words.includes("-delete")) actions.push("write");
  if (actions.length === 0) return [];

  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const isSought = (index: number): boolean =>
    /^-i?name$/.test(words[index - 1] ?? "") &&
    !/^(!|-not)$/.test(words[index - 2] ?? "") &&
    words[index + 1] !== "-prune";
  const named = words.filter((_, index) => index < firstTest || isSought(index));
  return all(named, actions.every((access) => access === "read") ? "read" : "write");
}
