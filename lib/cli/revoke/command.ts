import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { decisionsInForce } from "../../core/allowed/decisions.ts";
import { type Command, EXIT } from "../common/command.ts";
import { locateHere } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { revoke } from "../trust/approve.ts";

export const command: Command = {
  summary: "Drop every approval of this repository's hooks",
  description:
    "Its linked worktrees lose theirs too. Your own grants to its hooks go as well. The hooks are skipped until you trust them again.",
  options: { json: { summary: "Print the count and the audit record as JSON" } },
  run({ options }) {
    const locations = locateHere();
    const hadGrants = Object.keys(decisionsInForce("repo", locations)).length > 0;
    const { count: dropped, record, notices } = revoke(locations);
    for (const notice of notices) printNotice(notice);
    if (options.json) printJson({ count: dropped, record });
    else
      new Page().line(
        `Dropped ${count(dropped, "approval")} of ${locations.repository}${hadGrants ? ", and your own grants to its hooks" : ""}.`,
      );
    return EXIT.ok;
  },
};
