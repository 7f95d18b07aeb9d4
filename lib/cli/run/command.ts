import { printReply } from "../../base/system/streams.ts";
import type { Command } from "../common/command.ts";
import { answerEvent, OWN_EVENT, RUN_OPTIONS } from "./answer-event.ts";
import { dispatchAloud } from "./debug.ts";

export const command: Command = {
  summary: "Run the hooks for an event read from standard input",
  description:
    "With --host, answers in that agent's protocol. Without it, a block or an ask is exit 2 with the reason on " +
    "standard error; anything else is exit 0, with context on standard output and notices on standard error.",
  options: {
    ...RUN_OPTIONS,
    debug: { summary: "Show each hook's match, sandbox, timing and output on standard error" },
  },
  async run(args) {
    return printReply(
      await answerEvent(args, args.options.debug ? { ...OWN_EVENT, decide: dispatchAloud } : OWN_EVENT),
    );
  },
};
