import { join, resolve } from "node:path";
import { fileLookup, type HookContext, type ShellCommand } from "hookcage";
import { type GitCall, gitCall } from "./git.ts";
import { listsAllChanges } from "./listings.ts";

const WHOLE_REPOSITORY = /^:(\/|\(top\))[.*]*$/;
const ALL_CHANGED_FILES = /^(\$\(|`)git (diff( HEAD)? --name-only( HEAD)?|ls-files( -m| --modified)?)[)`]$/;
const EXCLUSION = /^:([!^]|\(exclude\))/;

/** Whether a line throws away all uncommitted work. Naming the files to restore is a choice, and passes. */
export function discardsWork(commands: readonly ShellCommand[], { workspace }: HookContext): boolean {
  return (
    commands.some((command) => overwritesAll(command, workspace)) || stashesThenDrops(commands) || revertsDiff(commands)
  );
}

function overwritesAll(command: ShellCommand, workspace: string): boolean {
  const call = gitCall(
    command,
    "reset",
    "checkout",
    "restore",
    "switch",
    "rm",
    "checkout-index",
    "read-tree",
    "worktree",
  );
  if (!call) return false;
  const { subcommand, has, operands } = call;
  const forced = has("-f", "--force");
  // These options prompt for each change, resolve a merge, or leave the files alone.
  if (has("-p", "--patch", "--ours", "--theirs", "--cached", "-n", "--dry-run")) return false;
  switch (subcommand) {
    case "reset":
      return has("--hard");
    case "switch":
      return forced || has("--discard-changes");
    case "checkout": {
      // With a branch alone, -f discards everything. With paths, it discards only those.
      const dashes = command.argv.indexOf("--");
      const namesPaths =
        operands.length > 1 || (dashes > 0 && dashes < command.argv.length - 1) || isPath(operands[0], command);
      return namesAll(call, command, workspace) || (forced && !namesPaths);
    }
    case "restore":
      return (has("-W", "--worktree") || !has("-S", "--staged")) && namesAll(call, command, workspace);
    case "rm":
      return forced && namesAll(call, command, workspace);
    case "worktree":
      return forced && operands[0] === "remove" && resolve(command.cwd, operands[1] ?? "/") === workspace;
    case "checkout-index":
      return forced && has("-a", "--all") && !has("--prefix");
    default:
      return has("--reset") && has("-u");
  }
}

/** Whether a word is clearly a path. Git tries a branch first, and bare names such as docs or main may be either. */
function isPath(word: string | undefined, { argv, cwd }: ShellCommand): boolean {
  if (word === undefined || argv.at(-1) === "--") return false;
  return /^\.\/|\/$/.test(word) || (/[./]/.test(word) && fileLookup().find(resolve(cwd, word)).kind === "file");
}

/** Whether a call's paths cover a whole repository: the workspace, one inside it, or one elsewhere. */
function namesAll({ operands, folder: given }: GitCall, { cwd }: ShellCommand, workspace: string): boolean {
  const folder = resolve(cwd, given);
  // With only exclusions, git acts on everything else.
  const paths = operands.length > 0 && operands.every((word) => EXCLUSION.test(word)) ? ["."] : operands;
  const { find } = fileLookup();
  return paths.some((word) => {
    if (WHOLE_REPOSITORY.test(word) || ALL_CHANGED_FILES.test(word)) return true;
    const path = resolve(folder, word.replace(/(^|\/)\*\*?(\/\*)?\/?$/, "$1"));
    if (join(workspace, "/").startsWith(join(path, "/")) || find(join(path, ".git")).kind !== "absent") return true;
    const isKnownPart = path.startsWith(`${workspace}/`) && !/[$`]/.test(path.slice(workspace.length));
    return path === folder && !isKnownPart;
  });
}

function revertsDiff(commands: readonly ShellCommand[]): boolean {
  return commands.some((command, index) => {
    const [before, call] = [commands[index - 1], gitCall(command, "apply")];
    const reverts =
      call?.has("-R", "--reverse") && !call.has("--cached", "--check") && call.operands.every((it) => it === "-");
    return reverts && before !== undefined && listsAllChanges(before);
  });
}

/** Whether a line drops stashes, other than one that it has just applied. */
export function dropsUnappliedStash(commands: readonly ShellCommand[]): boolean {
  const actions = commands.flatMap((command) => gitCall(command, "stash")?.operands[0] ?? []);
  return actions.some((action, index) => action === "clear" || (action === "drop" && actions[index - 1] !== "apply"));
}

function stashesThenDrops(commands: readonly ShellCommand[]): boolean {
  let stashed = false;
  for (const command of commands) {
    const call = gitCall(command, "stash");
    if (!call) continue;
    const [action = "push", ...rest] = call.operands;
    if (stashed && (action === "clear" || (action === "drop" && /^(stash@\{0\}|0)$/.test(rest[0] ?? "0")))) return true;
    if (action === "apply" || action === "pop") stashed = false;
    if (action === "save" || (action === "push" && rest.length === 0 && !call.has("-p", "-k", "--keep-index")))
      stashed = true;
  }
  return false;
}
