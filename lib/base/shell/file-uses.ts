import { argumentUses, type Use } from "./argument-uses.ts";
import type { FileUse, ShellCommand } from "./commands.ts";
import { anchored, LONGEST_PATH, pathnameExpander } from "./pathnames.ts";

/**
 * The files that commands may read or change. The list may include words that are not files.
 * @throws RangeError when there are too many files.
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
