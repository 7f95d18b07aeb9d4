import { resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { paint } from "../output/text.ts";
import { checkFile } from "./check-file.ts";
import { printFinding } from "./render.ts";

export const command: Command = {
  summary: "Find mistakes in hook files",
  description:
    "Checks your hook file and this repository's, or FILE, which may be an agent's own settings file. " +
    "Scripts and plugins are read, and nothing is run. Errors fail the command; warnings do not.",
  operands: ["[FILE]"],
  options: {
    organisation: { summary: "Check FILE as the organisation's, before it goes to /etc/hookcage" },
    json: { summary: "Print JSON" },
  },

  async run({ operands: [file], options }) {
    const here = openWorkspace();
    const { locations, sources } = here;
    if (file !== undefined && !lstat(resolve(file)))
      throw new HookcageError(`Cannot check ${file}: there is no such file`);
    const present = sources.filter(({ text, error }) => text !== null || error).map(({ path }) => path);
    const paths = file === undefined ? present : [resolve(file)];
    const checked = await Promise.all(
      paths.map((path) => checkFile(path, here, file !== undefined && options.organisation === true)),
    );
    const all = checked.flatMap((result) => result.findings);
    const notes = all.filter(({ severity }) => severity === "note");
    const findings = all.filter(({ severity }) => severity !== "note");
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const warnings = findings.length - errors;
    const shown = (path: string): string =>
      file !== undefined && path === resolve(file) ? file : abbreviatePath(path, process.cwd(), locations.home);

    const page = new Page();
    if (options.json)
      printJson({ files: checked.map(({ path, format }) => ({ path, format })), findings, notes, errors, warnings });
    else if (checked.length === 0) page.line("There is no hook file to check. To create one, run: hookcage init");
    else {
      for (const finding of all) printFinding(finding, shown(finding.path), page);
      const counts = `${count(errors, "error")} and ${count(warnings, "warning")}`;
      const total = findings.length === 0 ? paint("good", "No problems") : counts;
      page.line([total, ` in ${checked.map(({ path }) => shown(path)).join(" and ")}.`]);
    }
    return errors > 0 ? EXIT.failed : EXIT.ok;
  },
};
