import {
  type GitArguments,
  type ParsedArguments,
  parseArguments,
  type ShellCommand,
  splitGitArguments,
} from "hookcage";

export type GitCall = GitArguments & ParsedArguments;

/** The options of each subcommand that take a value, so that a message is not read as an option. */
const VALUED: Readonly<Record<string, readonly string[]>> = {
  checkout: ["-b", "-B", "--orphan"],
  clean: ["-e", "--exclude"],
  commit: ["-m", "--message", "-F", "--file", "-c", "-C", "-t", "--author", "--date", "--trailer"],
  merge: ["-m", "--message", "-F", "--file", "-s", "-X"],
  pull: ["-s", "-X"],
  push: ["-o", "--push-option", "--repo"],
  rebase: ["-x", "--exec", "-s", "-X"],
  restore: ["-s", "--source"],
  stash: ["-m", "--message"],
  switch: ["-c", "-C", "--create", "--orphan"],
};

export function gitCall({ program, argv }: ShellCommand, ...subcommands: readonly string[]): GitCall | undefined {
  if (program !== "git") return undefined;
  const split = splitGitArguments(argv.slice(1));
  const { subcommand, rest } = split;
  if (!subcommands.includes(subcommand)) return undefined;
  // Drop the attached value of -u or -S, so that the "n" of -uno is not read as an option.
  const words = rest.map((word) => (subcommand === "commit" ? word.replace(/^(-[a-z]*?[uS]).+/, "$1") : word));
  const parsed = parseArguments(words, VALUED[subcommand]);
  const onlyHelps = parsed.options.some(({ name }) => name === "-h" || name === "--help");
  return onlyHelps ? undefined : { ...split, ...parsed };
}

function sets({ globals }: GitCall, setting: string): boolean {
  return globals.some((word) => word.toLowerCase().startsWith(`${setting}=`));
}

export function forcesPush(command: ShellCommand): boolean {
  const call = gitCall(command, "push");
  if (!call || call.has("-n", "--dry-run")) return false;
  return call.has("-f", "--force", "--mirror") || call.operands.some((refspec) => refspec.startsWith("+"));
}

export function forcesClean(command: ShellCommand): boolean {
  const call = gitCall(command, "clean");
  if (!call || call.has("-n", "--dry-run")) return false;
  return call.has("-f", "--force") || sets(call, "clean.requireforce");
}

/** The variables with which git and the usual hook managers skip git hooks. */
const TURNS_OFF_HOOKS =
  /^((HUSKY|LEFTHOOK)=(0|false)$|(HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=[^0]|(SKIP|LEFTHOOK_EXCLUDE)=.|GIT_CONFIG_\w+=.*(?i:core\.hookspath))/;

export function skipsVerification(command: ShellCommand): boolean {
  const call = gitCall(command, "am", "commit", "merge", "pull", "push", "rebase");
  if (!call) return false;
  if (Object.entries(command.environment).some(([name, value]) => TURNS_OFF_HOOKS.test(`${name}=${value ?? ""}`)))
    return true;
  return call.has("--no-verify") || sets(call, "core.hookspath") || (call.subcommand === "commit" && call.has("-n"));
}
