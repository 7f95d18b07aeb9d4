import { isatty } from "node:tty";
import { UsageError } from "../../base/errors.ts";
import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { type AllowAnswer, applyAnswers, resetDecisions } from "./apply.ts";
import { findRefused, type RefusedHook } from "./refused-hooks.ts";
import { printRefused } from "./render.ts";

export const command: Command = {
  summary: "Show what hooks were refused, and grant it",
  description:
    "Shows the smallest grant for each refusal, then asks. Your own hooks get it in your hook file. A repository's " +
    "get it for you alone, until you run revoke. HOOK is any part of a hook's command or path.",
  operands: ["[HOOK]"],
  options: {
    yes: { summary: "Grant all that is offered, without asking" },
    never: { summary: "Keep refusing all that is shown, and stop telling of it" },
    reset: { summary: "Forget --never, and the grants that are yours alone" },
    shared: { summary: "Write a repository's grants into its hook file, for everyone" },
    json: { summary: "Print the refusals as JSON" },
  },

  run({ options, operands: [part = ""] }) {
    if (options.yes && options.never) throw new UsageError("Give --yes or --never, and not both");
    const workspace = openWorkspace();
    if (options.reset) {
      new Page().line(`Forgot what you had decided for ${count(resetDecisions(part, workspace), "hook")}.`);
      return EXIT.ok;
    }
    const refused = findRefused(workspace).filter(({ request }) => request.hook.label.includes(part));
    const given = options.yes ? "yes" : options.never ? "never" : undefined;
    const page = new Page(options.json ? { stream: process.stderr } : {});
    if (options.json)
      printJson({
        hooks: refused.map(({ request, source, needs }) => ({
          hook: request.hook.label,
          scope: source.scope,
          needs,
        })),
      });
    if (options.json && !given) return EXIT.ok;
    if (refused.length === 0)
      page.line(
        part ? `No hook with "${part}" in it has been refused anything.` : "No hook has been refused anything.",
      );

    const mayAsk = isatty(0) && isatty(1);
    const answers = refused.map((hook): [RefusedHook, AllowAnswer] => {
      printRefused(page, hook, { shared: options.shared === true, offers: given !== "never" });
      return [hook, given ?? (mayAsk ? ask(hook) : "no")];
    });
    for (const line of applyAnswers(answers, workspace, options.shared === true)) page.line(line);
    if (given || mayAsk || refused.length === 0) return EXIT.ok;
    const offers = refused.some(({ needs }) => needs.some(({ grants }) => grants));
    const next = offers
      ? "To grant what is shown, run: hookcage allow --yes"
      : "To hear no more of this, run: hookcage allow --never";
    printNotice(`Nothing was granted, as there is no terminal to ask on. ${next}`);
    return EXIT.failed;
  },
};

function ask({ needs }: RefusedHook): AllowAnswer {
  const question = needs.some(({ grants }) => grants) ? "Grant this? [y/N/never]" : "Stop telling of this? [never/N]";
  const answer = prompt(question)?.trim().toLowerCase() ?? "";
  return answer === "never" ? "never" : /^y(es)?$/.test(answer) ? "yes" : "no";
}
