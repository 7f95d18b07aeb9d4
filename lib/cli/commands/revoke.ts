import { count } from "../../text/count.ts";
import { visible } from "../../text/visible.ts";
import { revoke } from "../../trust/approve.ts";
import { type Command, EXIT } from "../command.ts";
import { print, printError, printJson } from "../streams.ts";
import { locateHere } from "../workspace.ts";

export const command: Command = {
  summary: "Drop every approval of this repository's hooks",
  description: "Its linked worktrees lose theirs too. The hooks are skipped until you trust them again.",
  options: { json: { summary: "Print the count and the audit record as JSON" } },
  run({ options }) {
    const locations = locateHere();
    const { count: dropped, record, notices } = revoke(locations);
    for (const notice of notices) printError(`hookcage: ${visible(notice)}\n`);
    if (options.json) printJson({ count: dropped, record });
    else print(`Dropped ${count(dropped, "approval")} of ${visible(locations.repository)}.\n`);
    return EXIT.ok;
  },
};
