import { HookcageError } from "../../base/errors.ts";
import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { PACK_REPOSITORY } from "../../core/config/hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { approvedRepositories } from "../../core/trust/folder.ts";
import { revoke } from "../common/approve.ts";
import { type Command, EXIT } from "../common/command.ts";
import { locateHere, openWorkspace } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";

export const command: Command = {
  summary: "Drop every approval of this repository's hooks",
  description:
    "Also drops the approvals in linked worktrees, and the grants that you added with allow. The hooks are skipped " +
    "until you trust them again. With PACK, revokes a pack from your own hook file, or a Claude Code plugin, instead.",
  operands: ["[PACK]"],
  options: { json: { summary: "Print the count and the audit record as JSON" } },
  run({ options, operands: [pack] }) {
    const here = locateHere();
    const locations = pack === undefined ? here : { ...here, repository: PACK_REPOSITORY + pack };
    const known = approvedRepositories(here).filter((name) => name.startsWith(PACK_REPOSITORY));
    if (pack !== undefined && !known.includes(locations.repository)) {
      const names = known.map((name) => name.slice(PACK_REPOSITORY.length));
      throw new HookcageError(
        `No pack "${pack}" is approved.${didYouMean(pack, names)} To see them, run: hookcage list`,
      );
    }
    const { count: dropped, hadChoices, record, notices } = revoke(locations);
    for (const notice of notices) printNotice(notice);
    if (options.json) printJson({ count: dropped, record });
    else
      new Page().line(
        `Dropped ${count(dropped, "approval")} of ${pack ?? locations.repository}${hadChoices ? ", and your own grants to its hooks" : ""}.`,
      );
    const { sources } = openWorkspace();
    for (const source of sources.filter(({ scope, text }) => SCOPES[scope].inRepository && text !== null)) {
      if (pack === undefined && assessTrust(source, here).state === "trusted")
        printNotice(`Your organisation has approved ${source.path}, so its hooks go on running.`);
    }
    return EXIT.ok;
  },
};
