// An organisation's caps on what every other hook file may ask for.
import type { Position } from "../../base/jsonc/parse.ts";
import type { Declarations } from "./declarations.ts";
import { warning } from "./diagnostic.ts";
import type { HookFile } from "./hook-file.ts";

export type Limits = NonNullable<Declarations["limits"]>;

/** Whether hooks must stay confined. A network cap implies this, since an unconfined hook has the whole network. */
export function forbidsSandboxOff({ sandboxOff, network = true }: Limits): boolean {
  return sandboxOff === false || network !== true;
}

/** Removes the fields that the limits forbid, with a warning for each. The network is capped later, at each run. */
export function limitFile(file: HookFile, limits: Limits): HookFile {
  const problems = [...file.problems];
  const tell = (what: string, { line, column }: Position, event?: string): void => {
    const diagnostic = warning("limited", `${what} is ignored: your organisation does not allow it`, "Remove it.");
    problems.push({ line, column, event, ...diagnostic, skipped: false });
  };
  const hooks = file.hooks.map((hook) => {
    const handler = { ...hook.handler };
    if (handler.canApprove && limits.canApprove === false) {
      tell('"canApprove"', hook, hook.event);
      delete handler.canApprove;
    }
    if (handler.sandbox === "off" && forbidsSandboxOff(limits)) {
      tell('"sandbox": "off"', hook, hook.event);
      delete handler.sandbox;
    }
    return { ...hook, handler };
  });
  const confinesAll = file.settings.backend === "off" && forbidsSandboxOff(limits);
  if (confinesAll) tell('"sandbox": "off"', { line: 1, column: 1 });
  return { ...file, hooks, problems, settings: confinesAll ? { ...file.settings, backend: "auto" } : file.settings };
}
