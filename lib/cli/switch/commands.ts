import { UsageError } from "../../base/errors.ts";
import { parseDuration } from "../../base/text/duration.ts";
import { describePause, packSwitchKey, pausedUntil, readSwitches, writeSwitches } from "../../core/allowed/switches.ts";
import { appendRecords } from "../../core/audit/append.ts";
import type { SwitchRecord } from "../../core/audit/record.ts";
import { stamp } from "../../core/audit/record.ts";
import { labelOf, nameOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { Command } from "../common/command.ts";
import { EXIT } from "../common/command.ts";
import { locateHere, openWorkspace } from "../common/workspace.ts";
import { Page, printNotice } from "../output/page.ts";
import { chooseHooks } from "./choose.ts";

const LONGEST_PAUSE_MS = 86_400_000;

const HOW_TO_NAME =
  "HOOK is a hook's \"id\", the name of a built-in or a pack, or a unique part of a hook's command or path.";

export const disable: Command = {
  summary: "Switch one hook off, for you alone",
  description: `${HOW_TO_NAME} No hook file changes. An organisation's hooks cannot be disabled.`,
  operands: ["HOOK"],
  options: {},
  examples: ["hookcage disable format", "hookcage disable lint.sh"],
  run: ({ operands: [name = ""] }) => switchHook(name, false),
};

export const enable: Command = {
  summary: "Switch one hook on, for you alone",
  description: `Undoes disable, or opts in to a hook that has "enabled": false. ${HOW_TO_NAME}`,
  operands: ["HOOK"],
  options: {},
  run: ({ operands: [name = ""] }) => switchHook(name, true),
};

export const pause: Command = {
  summary: "Stop running all your hooks for a while",
  description:
    "Applies to every workspace and session, for at most a day. An organisation's hooks still run, and calls " +
    "that would change your hooks or approvals are still held.",
  operands: ["DURATION"],
  options: {},
  examples: ["hookcage pause 30m"],
  run({ operands: [text = ""] }) {
    const duration = parseDuration(text) ?? 0;
    if (duration <= 0 || duration > LONGEST_PAUSE_MS)
      throw new UsageError("Give a duration of up to a day, such as 30m or 2h");
    const locations = locateHere();
    const until = new Date(Date.now() + duration).toISOString();
    writeSwitches(locations, { ...readSwitches(locations), pausedUntil: until });
    record({ outcome: "paused", source: null, hook: null, until }, locations);
    new Page().line(describePause(until));
    return EXIT.ok;
  },
};

export const resume: Command = {
  summary: "End a pause",
  options: {},
  run() {
    const locations = locateHere();
    const switches = readSwitches(locations);
    if (pausedUntil(switches)) {
      writeSwitches(locations, { ...switches, pausedUntil: undefined });
      record({ outcome: "resumed", source: null, hook: null }, locations);
    }
    new Page().line(pausedUntil(switches) ? "Your hooks run again." : "Your hooks are not paused.");
    return EXIT.ok;
  },
};

function switchHook(name: string, isOn: boolean): number {
  const workspace = openWorkspace();
  const { locations } = workspace;
  const chosen = chooseHooks(name, workspace);
  const switches = readSwitches(locations);
  const hooks = { ...switches.hooks };
  for (const { key, handler, source } of chosen) {
    const packKey = packSwitchKey(handler, source.scope, locations);
    if (handler.pack?.name === name && isOn) delete hooks[packKey];
    else if (handler.pack?.name === name) hooks[packKey] = false;
    const isOnByDefault = handler.enabled !== false && hooks[packKey] !== false;
    if (isOn === isOnByDefault) delete hooks[key];
    else hooks[key] = isOn;
  }
  writeSwitches(locations, { ...switches, hooks });
  const page = new Page();
  for (const { source, handler } of chosen) {
    record({ outcome: isOn ? "enabled" : "disabled", source: source.scope, hook: labelOf(handler) }, locations);
    const where = SCOPES[source.scope].inRepository ? "in this repository" : "in every workspace";
    page.line(`${isOn ? "Enabled" : "Disabled"} ${nameOf(handler)} for you, ${where}.`);
  }
  return EXIT.ok;
}

function record(fields: Pick<SwitchRecord, "outcome" | "source" | "hook" | "until">, locations: Locations): void {
  const notices = appendRecords(locations.stateFolder, [{ type: "switch", ...stamp(locations.workspace), ...fields }]);
  for (const notice of notices) printNotice(notice);
}
