import { parseArguments, type ShellCommand } from "hookcage";
import { foldersFindListsWhole } from "./deletes.ts";
import { gitCall } from "./git.ts";

/** Appends the operands that `xargs` adds after a command that lists everything, as in `ls -A | xargs rm -rf`. */
export function withListedOperands(commands: readonly ShellCommand[]): ShellCommand[] {
  return commands.map((command, index) => {
    const lister = commands[index - 1]?.program === "xargs" ? commands[index - 2] : undefined;
    return lister ? { ...command, argv: [...command.argv, ...wordsFor(lister, command)] } : command;
  });
}

function wordsFor(lister: ShellCommand, { program }: ShellCommand): readonly string[] {
  if (program === "git") return listsAllChanges(lister) ? [":/"] : [];
  if (program !== "rm") return [];
  if (lister.program === "ls") return parseArguments(lister.argv.slice(1)).operands.length === 0 ? ["*"] : [];
  const folders = lister.program === "find" ? foldersFindListsWhole(lister.argv.slice(1)) : [];
  return folders.length > 0 ? ["-r", ...folders] : [];
}

export function listsAllChanges(command: ShellCommand): boolean {
  const call = gitCall(command, "diff", "ls-files");
  return (
    call !== undefined && !call.has("--diff-filter", "-d", "--deleted") && call.operands.every((it) => it === "HEAD")
  );
}
