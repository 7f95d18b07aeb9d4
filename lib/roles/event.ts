import { UsageError } from "../base/errors.ts";
import { parseCommandLine } from "../cli/common/arguments.ts";
import { answerEvent, RUN_OPTIONS } from "../cli/run/answer-event.ts";

/** The fast path for `hookcage run`. Does nothing and gives `undefined` for `--help` or a usage error. */
export async function runPlainly(words: readonly string[]): Promise<number | undefined> {
  try {
    const args = parseCommandLine("run", { options: RUN_OPTIONS }, words);
    return args.options.help ? undefined : await answerEvent(args);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
