import { basename, join } from "node:path";
import { entryOf } from "../../base/entry-of.ts";
import { readShell, type ShellCommand } from "../../base/shell/commands.ts";
import { shellFiles } from "../../base/shell/file-uses.ts";
import { inlineCode, STARTS_PROCESS } from "../../base/shell/inline-code.ts";
import { parseArguments } from "../../base/shell/options.ts";
import { anchored, LONGEST_PATH } from "../../base/shell/pathnames.ts";
import { isUnresolved } from "../../base/shell/words.ts";
import { innerCommands } from "../../base/shell/wrappers.ts";
import { realPath } from "../../base/system/files.ts";
import type { EventContext } from "../config/context.ts";
import { NAMEABLE_HOSTS } from "../hosts/index.ts";
import { PROFILES } from "../hosts/profiles.ts";
import { checkoutTop } from "../workspace/workspace.ts";
import { ANY_AGENT } from "./agent-names.ts";
import { changeCause } from "./own-files.ts";

const SUBCOMMANDS = ["trust", "allow", "revoke", "uninstall", "disable", "enable", "pause", "resume", "replay"];
const UNREADABLE = "this command may concern hookcage, and is too long, too deeply nested or malformed to check.";
/** Programs that do not run their arguments. Any other program is assumed to run "hookcage trust", as npx would. */
const ONLY_MENTIONS = /^(echo|printf|[ef]?grep|rg|ag|git|gh|man|which|type|command|ls|cat|pgrep)$/;
/** Programs that take a whole command line as one argument. */
const RUNS_TEXT = /^(tmux|screen|expect|ssh|npx|npm|fish|parallel)$/;
const IN_TEXT = new RegExp(String.raw`hookcage\W{1,8}(${SUBCOMMANDS.join("|")})\b(?!\W{1,8}help)`);
const AGENT_PROGRAM = new RegExp(`^(${ANY_AGENT})(-code|-cli|-ai|-coding-agent)?(@.*)?$`);
const RUNS_PACKAGE = /^(npx|bunx|pnpx|(npm|pnpm|yarn|bun|mise) (exec|dlx|x))( -\S*)*$/;
const CHANGES_PLUGINS =
  / ((plugins?|extensions?)( marketplace)? (install|i|add|link|update|upgrade|enable|disable|uninstall|remove|rm)|features disable (codex_)?hooks|hooks migrate) /;
const INSTALLS = "this call would install or change an agent's plugins or hooks, which only you should do.";

/** Why a shell line must be held, if it must. */
export function lineCause(line: string, cwd: string, context: EventContext): string | undefined {
  const { locations, environment } = context;
  const { home, workspace } = locations;
  const folders = PROFILES.flatMap(({ folderVariable: name, folder }) =>
    name ? [[name, folder(home, environment)]] : [],
  );
  const variables = {
    HOME: home,
    USER: environment.USER ?? "$USER",
    HOOKCAGE_HOOKS_FILE: locations.userFile,
    ...Object.fromEntries(folders),
    XDG_CONFIG_HOME: environment.XDG_CONFIG_HOME || join(home, ".config"),
    XDG_STATE_HOME: environment.XDG_STATE_HOME || join(home, ".local/state"),
  };
  const { commands, complete } = readShell(line, { cwd, root: checkoutTop(workspace), variables });
  const subcommand = commands.map(guardedSubcommand).find(Boolean);
  if (subcommand) return `this call would run "hookcage ${subcommand}", which only you should do.`;
  if (commands.some(changesPlugins)) return INSTALLS;

  const unread = /hookcage/i.test(line) ? UNREADABLE : undefined;
  try {
    return changeCause(shellFiles(commands, home), context) ?? (complete ? undefined : unread);
  } catch (error) {
    if (error instanceof RangeError) return unread;
    throw error;
  }
}

function changesPlugins({ program, argv }: ShellCommand): boolean {
  const index = argv.findIndex((word) => AGENT_PROGRAM.test(basename(word)));
  if (index < 0 || ONLY_MENTIONS.test(program) || changesNothing(argv.slice(index))) return false;
  // A word with a space is a prompt.
  const words = `${argv
    .slice(index)
    .filter((word) => !/^-|\s/.test(word))
    .join(" ")} `;
  // Where the name is not plainly started, it may be a folder or a user, as in `make -C pi install` and `ssh pi@host`.
  const isStarted = index === 0 || RUNS_PACKAGE.test(argv.slice(0, index).join(" "));
  if (!isStarted) return !/^\w+@/.test(words) && CHANGES_PLUGINS.test(words);
  const name = AGENT_PROGRAM.exec(basename(argv[index] ?? ""))?.[1];
  const own = PROFILES.find((profile) => profile.name === name)?.changesPlugins;
  return CHANGES_PLUGINS.test(words) || own?.test(words) === true;
}

function guardedSubcommand(command: ShellCommand): string | undefined {
  const { program, argv, cwd, input } = command;
  if (ONLY_MENTIONS.test(program) || innerCommands(argv, input).length > 0) return undefined;
  const code = inlineCode(command);
  const text = RUNS_TEXT.test(program) ? argv.join(" ") : STARTS_PROCESS.test(code) ? code : "";
  // Only hookcage has this option, so it counts whatever starts the test, such as `npm test --`.
  const lendsGrants = argv.includes("--with-grants") ? !changesNothing(argv) : text.includes("--with-grants");
  if (lendsGrants) return "test --with-grants";

  const index = argv.findIndex((word, at) => {
    const before = argv[argv[at - 1] === "--" ? at - 2 : at - 1];
    if (before === undefined || !SUBCOMMANDS.includes(word)) return false;
    // A program whose name is unresolved, such as $TOOL, counts as hookcage if the arguments fit hookcage's usage.
    const couldBeUs = at === 1 && isUnresolved(basename(before)) && fitsOurUsage(argv.slice(1));
    return couldBeUs || isHookcage(before, cwd);
  });
  if (index < 0) return IN_TEXT.exec(text)?.[1] ?? userFileWriter(command);
  return changesNothing(argv.slice(index)) ? undefined : argv[index];
}

function fitsOurUsage([subcommand, ...words]: readonly string[]): boolean {
  const { operands, options } = parseArguments(words, ["--digest"]);
  const isHost = (word: string): boolean => subcommand === "uninstall" && Object.hasOwn(NAMEABLE_HOSTS, word);
  // "allow" is a common subcommand, so it counts only together with one of hookcage's options.
  if (subcommand === "allow") return options.some(({ name }) => /^--(yes|never)$/.test(name));
  if (subcommand === "pause") return operands.length === 1 && /^[\d.]+[smhd]$/.test(operands[0] ?? "");
  if (/^(enable|disable|resume|replay)$/.test(subcommand ?? "")) return false;
  return operands.every(isHost) && options.every(({ name }) => name.startsWith("--") || name === "-h");
}

/** Detects `import` and `new --user`. They can add to the user file, whose hooks need no approval. */
function userFileWriter({ argv, cwd }: ShellCommand): string | undefined {
  const options: Readonly<Record<string, string>> = { import: "import", new: "--user", install: "--plain" };
  const writes = (word: string): boolean => argv.some((each) => each === entryOf(options, word));
  const index = argv.findIndex((word, at) => at > 0 && writes(word) && isHookcage(argv[at - 1] ?? "", cwd));
  if (index < 0 || changesNothing(argv.slice(index))) return undefined;
  return [...new Set([argv[index], entryOf(options, argv[index])])].join(" ");
}

function isHookcage(word: string, cwd: string): boolean {
  const name = basename(word);
  if (/^(npm:)?hookcage\b/.test(name) || name === basename(process.execPath)) return true;
  return word.includes("/") && word.length < LONGEST_PATH && realPath(anchored(word, cwd)) === process.execPath;
}

/** Whether a command only asks for help or a dry run. A flag after an option may be its value, so does not count. */
function changesNothing(words: readonly string[]): boolean {
  const harmless = /^(uninstall|install|import)$/.test(words[0] ?? "")
    ? ["-h", "--help", "--dry-run"]
    : ["-h", "--help"];
  return words.some((word, index) => harmless.includes(word) && !/^--[^=]*$/.test(words[index - 1] ?? ""));
}
