import { answerEvent, RUN_OPTIONS } from "../cli/answer-event.ts";
import { parseArguments } from "../cli/arguments.ts";

/** `hookcage run` as an agent calls it. Gives `undefined`, with nothing done, for what the full command line must handle. */
export function runPlainly(words: readonly string[]): Promise<number> | undefined {
  try {
    const args = parseArguments("run", { options: RUN_OPTIONS }, words);
    return args.options.help ? undefined : answerEvent(args);
  } catch {
    return undefined;
  }
}
