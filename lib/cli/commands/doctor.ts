import { diagnose } from "../../doctor/diagnose.ts";
import { type Command, EXIT } from "../command.ts";
import { renderDiagnosis } from "../render/diagnosis.ts";
import { Page } from "../render/page.ts";
import { print, printJson } from "../streams.ts";
import { openWorkspace, requestFor } from "../workspace.ts";

export const command: Command = {
  summary: "Find what keeps hooks from running safely here",
  description:
    "Tries each sandbox, and examines the hook files, the trust store, the audit log, your shell and each agent's " +
    "registration. None of your hooks is run. Exits with 1 if there is a problem; warnings do not count.",
  options: { json: { summary: "Print JSON" } },
  async run({ options }) {
    const workspace = openWorkspace();
    const anyHook = { event: "Notification", handler: { type: "command", command: ":" } } as const;
    const diagnosis = await diagnose(workspace.sources, requestFor(anyHook, "user", workspace));
    if (options.json) printJson(diagnosis);
    else print(renderDiagnosis(diagnosis, new Page()));
    return diagnosis.ok ? EXIT.ok : EXIT.failed;
  },
};
