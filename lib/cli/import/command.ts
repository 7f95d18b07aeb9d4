import { resolve } from "node:path";
import { HookcageError, messageOf, UsageError } from "../../base/errors.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { type Command, EXIT } from "../common/command.ts";
import { locateHere } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { nextSteps } from "./next-steps.ts";
import type { Origin } from "./origins.ts";
import { findOrigins, originAt } from "./origins.ts";
import { printImport } from "./render.ts";
import { type ImportSelection, selectMoves } from "./selection.ts";
import type { Transfer } from "./transfer.ts";
import { carryOut, prepareTransfer } from "./transfer.ts";
import { type UnmovableFile, unmovableFiles } from "./unmovable.ts";

export const command: Command = {
  summary: "Move an agent's own hooks into hookcage",
  description:
    "Takes the command hooks in your agents' settings, or in FILE. Yours go to " +
    "your hook file and a repository's to its own, and nothing is trusted. With --try, each hook is run confined " +
    "and gets the grants that it is seen to need. Without it, nothing is run, and hookcage allow grants them later.",
  operands: ["[FILE]"],
  options: {
    try: { summary: "Run each hook confined on example events, changing nothing, and grant what it needs" },
    "dry-run": { summary: "Show the change without making it" },
    "no-fallback": { summary: "Leave nothing in a project's settings for people without hookcage" },
    "no-grants": { summary: "Add no grants, not even the variables and package indexes that a hook names" },
  },

  async run({ operands: [file], options }) {
    const locations = locateHere();
    const dryRun = options["dry-run"] === true;
    if (options.try && options["no-grants"]) throw new UsageError("Give --try or --no-grants, and not both");
    const grants = options.try ? "tried" : options["no-grants"] ? "none" : "read";
    if (file !== undefined && !lstat(resolve(file)))
      throw new HookcageError(`Cannot import ${file}: there is no such file`);
    const isChosen = ({ path }: UnmovableFile): boolean =>
      file === undefined || (path.endsWith(".toml") && realPath(path) === realPath(resolve(file)));
    const unmovable = unmovableFiles(locations, process.env).filter(isChosen);
    const named = file === undefined || unmovable.length > 0 ? [] : [originAt(resolve(file), locations, process.env)];
    const origins = file === undefined ? findOrigins(locations, process.env) : named;
    const show = (path: string): string => abbreviatePath(path, process.cwd(), locations.home);

    const failures: string[] = [];
    const fail = ({ path }: Origin, error: unknown): undefined =>
      void failures.push(`The hooks in ${show(path)} stay there: ${messageOf(error)}`);
    const selections: ImportSelection[] = [];
    for (const origin of origins) {
      const selection = await selectMoves(origin, { grants }).catch((error) => fail(origin, error));
      if (selection) selections.push(selection);
    }

    const moving = selections.filter(({ moves }) => moves.length > 0);
    const transfers: Transfer[] = [];
    const backups: string[] = [];
    for (const selection of moving) {
      const isAlike = ({ destination }: ImportSelection): boolean => destination === selection.destination;
      const pending = dryRun ? transfers.findLast(isAlike)?.text : undefined;
      const agents = moving.filter(isAlike).map(({ agent }) => agent.name);
      try {
        const transfer = prepareTransfer(selection, { pending, agents, keepsFallback: !options["no-fallback"] });
        if (!dryRun) backups.push(carryOut(transfer));
        transfers.push(transfer);
      } catch (error) {
        fail(selection.origin, error);
      }
    }

    // Print only after the work is done, so that a closed pipe, as with `| head`, cannot stop the import halfway.
    for (const failure of failures) printNotice(failure);
    const steps = nextSteps(origins, transfers, locations, process.env, dryRun);
    const outcome = { selections, unmovable, transfers, backups, steps, dryRun, wasTried: grants === "tried" };
    if (transfers.length > 0 || failures.length === 0) printImport(new Page(), outcome, show);
    return failures.length > 0 ? EXIT.failed : EXIT.ok;
  },
};
