import { basename, dirname, join, resolve } from "node:path";
import type { ShellCommand } from "../../lib/plugin/api.ts";
import { tracer } from "../../lib/sandbox/policy/trace.ts";
import { hasOption, parseOptions } from "../../lib/shell/options.ts";
import { anchored, LONGEST_PATH, nameMatcher } from "../../lib/shell/pathnames.ts";
import type { Places } from "../globs.ts";

const SYSTEM_FOLDERS = ["/bin", "/boot", "/etc", "/home", "/lib", "/opt", "/root", "/sbin", "/usr", "/var"];
/** The parts of a `find` expression that leave no file out. */
const FIND_ALL = /^(-(delete|depth|mindepth|maxdepth|xdev|mount|print0?|type)|[df]|\d+)$/;

/** Whether a command deletes all of the system, the home folder or the workspace. */
export function deletesEverything(command: ShellCommand, { home, workspace }: Places): boolean {
  return deletedTrees(command).some((word) => {
    const spelt = anchored(word.replace(/^~\w[\w.-]*(?=\/|$)/, home), command.cwd);
    if (spelt.length > LONGEST_PATH) return false;
    // Deleting everything in a folder is as bad as deleting the folder.
    const path = spelt.replace(/(?<=\/)\*[*/]*$/, "");
    // A link itself is all that goes, unless a slash follows its name.
    const trace = tracer();
    const real = /\/\.{0,2}$/.test(path) ? trace(path).path : join(trace(dirname(path)).path, basename(path));
    const names = resolve(real).split("/").filter(Boolean).map(nameMatcher);
    return [home, workspace, ...SYSTEM_FOLDERS].some((folder) => {
      const parts = folder.split("/").filter(Boolean);
      return names.length <= parts.length && names.every((matches, index) => matches(parts[index] ?? ""));
    });
  });
}

function deletedTrees({ program, argv }: ShellCommand): readonly string[] {
  if (program === "find") return treesFindDeletes(argv.slice(1).filter((word) => !/^-[HLP]$/.test(word)));
  if (program !== "rm") return [];
  const parsed = parseOptions(argv.slice(1));
  return hasOption(parsed, "-r", "-R", "--recursive") ? parsed.operands.filter((word) => word !== "") : [];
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
