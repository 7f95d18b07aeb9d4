import { basename, dirname, join, resolve } from "node:path";
import { fileLookup, globMatcher, type HookContext, parseArguments, type ShellCommand } from "hookcage";
import { anchored } from "../shared/tool-guard.ts";

/** The kernel refuses longer paths, so they name nothing. */
const LONGEST_PATH = 4096;
const SYSTEM_FOLDERS = ["/bin", "/boot", "/etc", "/home", "/lib", "/opt", "/root", "/sbin", "/usr", "/var"];
/** The parts of a `find` expression that leave no file out. */
const FIND_ALL = /^(-(delete|depth|mindepth|maxdepth|xdev|mount|print0?|type)|[df]|\d+)$/;

/** Whether a command deletes all of the system, the home folder or the workspace. */
export function deletesEverything(command: ShellCommand, { home, workspace }: HookContext): boolean {
  const trees = deletedTrees(command);
  if (trees.length === 0) return false;
  const { find } = fileLookup();
  const precious = [home, workspace, ...SYSTEM_FOLDERS].map(namesIn);
  return trees.some((word) => {
    const spelt = anchored(word.replace(/^~\w[\w.-]*(?=\/|$)/, home), command.cwd);
    if (spelt.length > LONGEST_PATH) return false;
    // Deleting everything in a folder is as bad as deleting the folder.
    const path = spelt.replace(/(?<=\/)\*[*/]*$/, "");
    // A link itself is all that goes, unless a slash follows its name.
    const real = /\/\.{0,2}$/.test(path) ? find(path).path : join(find(dirname(path)).path, basename(path));
    const patterns = namesIn(resolve(real));
    return precious.some(
      (names) => patterns.length <= names.length && patterns.every((it, index) => matches(it, names[index] ?? "")),
    );
  });
}

function matches(pattern: string, name: string): boolean {
  return (
    pattern === name || (/[*?[]/.test(pattern) && globMatcher([pattern], { home: "/", workspace: "/" })(`/${name}`))
  );
}

function namesIn(path: string): string[] {
  return path.split("/").filter(Boolean);
}

function deletedTrees({ program, argv }: ShellCommand): readonly string[] {
  if (program === "find") return treesFindDeletes(argv.slice(1).filter((word) => !/^-[HLP]$/.test(word)));
  if (program !== "rm") return [];
  const parsed = parseArguments(argv.slice(1));
  return parsed.has("-r", "-R", "--recursive") ? parsed.operands.filter((word) => word !== "") : [];
}

function treesFindDeletes(words: readonly string[]): readonly string[] {
  const start = words.findIndex((word) => /^[-(!]/.test(word));
  const action = words.findIndex(
    (word, index) => /^-exec(dir)?$/.test(word) && /(^|\/)rm$/.test(words[index + 1] ?? ""),
  );
  const tests = words.slice(start, action < 0 ? undefined : action);
  if ((action < 0 && !tests.includes("-delete")) || !tests.every((word) => FIND_ALL.test(word))) return [];
  return start === 0 ? ["."] : words.slice(0, start);
}
