import { isatty } from "node:tty";
import { UsageError } from "../../base/errors.ts";
import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { SEPARATE_CHOICES } from "../../core/policy/refusals/need.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { type AllowAnswer, applyAnswers } from "./apply.ts";
import { resetDecisions } from "./personal.ts";
import { findRefused, type RefusedHook } from "./refused-hooks.ts";
import { printRefused } from "./render.ts";

export const command: Command = {
  summary: "Show what hooks were refused, and grant it",
  description:
    "Shows the smallest grant for each refusal, then asks. Your own hooks get it in your hook file. A repository's " +
    "get it for you alone, until you run revoke. HOOK is any part of a hook's command or path.",
  operands: ["[HOOK]"],
  options: {
    yes: { summary: "Grant all that is offered without asking, apart from what needs --also" },
    also: {
      value: "GRANT",
      choices: SEPARATE_CHOICES,
      summary: "Give a grant that hooks have asked for and that --yes leaves out, as it can open much more",
    },
    never: { summary: "Keep refusing all that is shown, and stop telling of it" },
    reset: { summary: "Forget --never, and the grants that are yours alone" },
    shared: { summary: "Write a repository's grants into its hook file, for everyone" },
    json: { summary: "Print the refusals as JSON" },
  },

  run({ options, operands: [part = ""] }) {
    if (options.never && (options.yes || options.also))
      throw new UsageError(`Give --${options.yes ? "yes" : "also"} or --never, and not both`);
    const workspace = openWorkspace();
    if (options.reset) {
      new Page().line(`Forgot what you had decided for ${count(resetDecisions(part, workspace), "hook")}.`);
      return EXIT.ok;
    }
    const refused = findRefused(workspace, part);
    const given = options.never ? "never" : options.yes || options.also ? "yes" : undefined;
    const isChosen = ({ grants, choice }: Need): boolean =>
      Boolean(grants) && (choice ? choice === options.also : options.yes === true);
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
      return [hook, given === "never" ? given : given || !mayAsk ? hook.needs.filter(isChosen) : ask(hook)];
    });
    for (const line of applyAnswers(answers, workspace, options.shared === true)) page.line(line);
    if (given || mayAsk || refused.length === 0) return EXIT.ok;
    const offers = refused.flatMap(({ needs }) => needs).filter(({ grants }) => grants);
    const option = offers.some(({ choice }) => !choice) ? "--yes" : `--also ${offers[0]?.choice}`;
    const next =
      offers.length > 0
        ? `To grant what is shown, run: hookcage allow ${option}`
        : "To hear no more of this, run: hookcage allow --never";
    printNotice(`Nothing was granted, as there is no terminal to ask on. ${next}`);
    return EXIT.failed;
  },
};

function ask({ needs }: RefusedHook): AllowAnswer {
  const answerTo = (question: string): string => prompt(question)?.trim().toLowerCase() ?? "";
  const plain = needs.filter(({ grants, choice }) => grants && !choice);
  const granted: Need[] = [];
  if (plain.length > 0 || !needs.some(({ choice }) => choice)) {
    const answer = answerTo(plain.length > 0 ? "Grant this? [y/N/never]" : "Stop telling of this? [never/N]");
    if (answer === "never") return "never";
    if (/^y(es)?$/.test(answer)) granted.push(...plain);
  }
  // The question holds only our own words, and the answer cannot be given by habit.
  for (const [choice, chosen] of Map.groupBy(needs, (need) => need.choice))
    if (choice && answerTo(`To give ${choice}, despite the warning, type its name:`) === choice.toLowerCase())
      granted.push(...chosen);
  return granted;
}
