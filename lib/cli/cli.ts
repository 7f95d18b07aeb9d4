import { entryOf } from "../base/entry-of.ts";
import { hasCode, messageOf, UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/text/suggest.ts";
import { COMMANDS } from "./commands.ts";
import { parseCommandLine, UnknownWordError } from "./common/arguments.ts";
import { EXIT, valueOption } from "./common/command.ts";
import { printCommandHelp, printGeneralHelp, VERSION } from "./help.ts";
import { Page, printNotice } from "./output/page.ts";

/** Runs a command line and gives its exit code. No error leaves here as a stack trace. */
export async function runCli(words: readonly string[]): Promise<number> {
  try {
    return await runCommand(words);
  } catch (error) {
    // The reader of a pipe, such as head, has seen enough.
    if (hasCode(error, "EPIPE")) return EXIT.ok;
    printNotice(explainError(error));
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

function explainError(error: unknown): string {
  if (!(error instanceof UnknownWordError)) return messageOf(error);
  return `${error.problem}.${didYouMean(error.word, error.expected)} ${error.advice}`;
}

async function runCommand([name, ...rest]: readonly string[]): Promise<number> {
  const load = entryOf(COMMANDS, name);
  if (name === undefined || !load) return runWithoutCommand(name, rest);
  const { command } = await load();
  const args = parseCommandLine(name, command, rest);
  if (args.options.help) {
    printCommandHelp(name, command, valueOption(args, "host"));
    return EXIT.ok;
  }
  // An author runs these two soon after a clone or an upgrade. `--json` and `--digest` are for scripts.
  if ((name === "test" || name === "trust") && !args.options.json && !args.options.digest)
    await (await import("./init/generated-files.ts")).refreshGeneratedFiles();
  return command.run(args);
}

async function runWithoutCommand(word: string | undefined, rest: readonly string[]): Promise<number> {
  if (word === "help" && rest[0] && rest[0] !== "help") return runCommand([rest[0], "--help"]);
  if (word === "--version" || word === "-V" || word === "version") new Page().line(`hookcage ${VERSION}`);
  else if (word === undefined || ["help", "--help", "-h"].includes(word)) await printGeneralHelp();
  else {
    const [kind, expected] = word.startsWith("-")
      ? ["option", ["--help", "--version"]]
      : ["command", [...Object.keys(COMMANDS), "help"]];
    throw new UnknownWordError(`Unknown ${kind} "${word}"`, word, expected, "Run: hookcage --help");
  }
  return EXIT.ok;
}
