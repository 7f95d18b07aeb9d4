import { HookcageError, UsageError } from "../base/errors.ts";
import { printReply } from "../base/system/streams.ts";
import { parseCommandLine } from "../cli/common/arguments.ts";
import { answerEvent, OWN_EVENT, RUN_OPTIONS } from "../cli/run/answer-event.ts";
import { dispatch } from "../core/engine/dispatch.ts";
import type { Unanswered } from "../core/resident/client.ts";
import { startEngine } from "../core/resident/start.ts";

/** Answers an event in this process. Does nothing and gives `undefined` for `--help` or a usage error. */
export async function answerInProcess(
  words: readonly string[],
  { readEvent, failure }: Unanswered,
): Promise<number | undefined> {
  let engineIn: string | undefined;
  const decide: typeof dispatch = async (call, options) => {
    if (failure) throw new HookcageError(failure);
    const outcome = await dispatch(call, options);
    engineIn = outcome.engineIn;
    return outcome;
  };
  try {
    const args = parseCommandLine("run", { options: RUN_OPTIONS }, words);
    if (args.options.help) return undefined;
    // If Bun runs out of work before there is an answer, its silent exit must not pass for one.
    process.exitCode = 2;
    const reply = await answerEvent(args, { ...OWN_EVENT, readEvent: readEvent ?? OWN_EVENT.readEvent, decide });
    if (engineIn !== undefined) startEngine(engineIn);
    return printReply(reply);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
