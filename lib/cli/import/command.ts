import { resolve } from "node:path";
import { HookcageError, messageOf, UsageError } from "../../base/errors.ts";
import { lstat } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { print } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { type Command, EXIT } from "../common/command.ts";
import { locateHere } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { bold, dim } from "../output/text.ts";
import { separateNearTwins, withSharedTimeouts } from "./near-twins.ts";
import { nextSteps } from "./next-steps.ts";
import type { Origin } from "./origins.ts";
import { findOrigins, originAt } from "./origins.ts";
import { printStays, printSteps, printTransfer } from "./render.ts";
import { type ImportSelection, selectMoves } from "./selection.ts";
import { carryOut, prepareTransfer } from "./transfer.ts";

export const command: Command = {
  summary: "Move an agent's own hooks into hookcage",
  description:
    "Takes the command hooks in the settings of Claude Code, Codex, Gemini CLI and Salaam, or in FILE. Yours go to " +
    "your hook file and a repository's to its own, each with the grants that it seems to need. It keeps a backup " +
    "and trusts nothing. Without --try, it runs nothing.",
  operands: ["[FILE]"],
  options: {
    try: { summary: "Run each hook confined on example events, changing nothing, and grant what it needs" },
    "dry-run": { summary: "Show the change without making it" },
    "no-fallback": { summary: "Leave nothing in a project's settings for people without hookcage" },
    "no-grants": { summary: "Add no grants; hookcage check lists those that seem to be missing" },
  },

  async run({ operands: [file], options }) {
    const locations = locateHere();
    const dryRun = options["dry-run"] === true;
    if (options.try && options["no-grants"]) throw new UsageError("Give --try or --no-grants, and not both");
    const grants = options.try ? "tried" : options["no-grants"] ? "none" : "read";
    if (file !== undefined && !lstat(resolve(file)))
      throw new HookcageError(`Cannot import ${file}: there is no such file`);
    const origins =
      file === undefined ? findOrigins(locations, process.env) : [originAt(resolve(file), locations, process.env)];
    const show = (path: string): string => abbreviatePath(path, process.cwd(), locations.home);

    const moved: ImportSelection[] = [];
    const pending = new Map<string, string>();
    const failures: string[] = [];
    // Printed at the end, so that a reader who goes away, as head does, cannot stop the work half way.
    const report: string[] = [];
    const page = new Page({ write: (lines) => report.push(lines) });
    const fail = ({ path }: Origin, error: unknown): undefined =>
      void failures.push(`The hooks in ${show(path)} stay there: ${messageOf(error)}`);
    const selections: ImportSelection[] = [];
    for (const origin of origins) {
      const selection = await selectMoves(origin, { grants }).catch((error) => fail(origin, error));
      if (selection) selections.push(selection);
    }
    for (const selection of withSharedTimeouts(separateNearTwins(selections))) {
      const { origin } = selection;
      try {
        if (selection.moves.length > 0) {
          const transfer = prepareTransfer(selection, pending.get(selection.destination), !options["no-fallback"]);
          if (dryRun) pending.set(selection.destination, transfer.text);
          const backup = dryRun ? undefined : carryOut(transfer);
          printTransfer(page, transfer, show);
          if (backup) page.unwrapped(["  ", dim("backup:"), " ", show(backup)]);
          page.line();
          moved.push(transfer);
        } else if (selection.stays.length > 0) {
          page.line(bold(`${show(origin.path)}: nothing to move`));
          printStays(page, selection);
          page.line();
        }
      } catch (error) {
        fail(origin, error);
      }
    }

    const total = count(moved.flatMap(({ moves }) => moves).length, "hook");
    if (moved.length > 0 && dryRun) page.line(`Would move ${total}. Nothing was changed.`);
    else if (moved.length > 0) page.line(`Moved ${total}. To look for mistakes, run: hookcage check`);
    else if (failures.length === 0) page.line("There are no hooks to import.");
    if (moved.length > 0 && grants === "read") {
      const next = dryRun
        ? "To see what they really need, run: hookcage import --try"
        : "hookcage import --try sees what they really need. Now, hookcage allow grants what they are refused.";
      page.line(`The grants come from reading the hooks. ${next}`);
    }
    printSteps(page, nextSteps(origins, moved, locations, process.env, dryRun), dryRun && moved.length > 0);
    print(report.join(""));
    for (const failure of failures) printNotice(failure);
    return failures.length > 0 ? EXIT.failed : EXIT.ok;
  },
};
