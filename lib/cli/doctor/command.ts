import { printJson } from "../../base/system/streams.ts";
import { type Command, EXIT } from "../common/command.ts";
import { mainFileOf, openWorkspace, requestFor } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { diagnose } from "./diagnose.ts";
import { printDiagnosis } from "./render.ts";

export const command: Command = {
  summary: "Find what keeps hooks from running safely here",
  description:
    "Tries each sandbox, and examines the hook files, the trust store, the audit log, your shell and each agent's " +
    "registration. None of your hooks is run. Exits with 1 if there is a problem; warnings do not count.",
  options: { json: { summary: "Print JSON" } },
  async run({ options }) {
    const workspace = openWorkspace();
    const anyHook = { event: "Notification", handler: { type: "command", command: ":" } } as const;
    const diagnosis = await diagnose(workspace.sources, requestFor(anyHook, mainFileOf("user"), workspace));
    if (options.json) printJson(diagnosis);
    else printDiagnosis(diagnosis, new Page());
    return diagnosis.ok ? EXIT.ok : EXIT.failed;
  },
};
