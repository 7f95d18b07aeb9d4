import { HookcageError } from "../../base/errors.ts";
import { replaceProcess } from "../../base/system/exec.ts";
import { keepInheritedDescriptors } from "../../base/system/inherited-descriptors.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { checked } from "../../base/system/syscall.ts";
import { pinnedStart } from "../../core/hosts/pins.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Profile } from "../../core/hosts/protocol/profile.ts";
import type { PinnedStart } from "../../core/hosts/protocol/switch.ts";
import { thrownSwitches } from "../../core/hosts/thrown-switches.ts";
import { inventoryOf } from "../../core/inventory/inventory.ts";
import { type Locations, locationsFor } from "../../core/workspace/locations.ts";
import { UnknownWordError } from "../common/arguments.ts";
import { type Command, EXIT } from "../common/command.ts";
import { printNotice } from "../output/page.ts";
import { aliasLine } from "./alias.ts";
import { findAgent } from "./find-agent.ts";

const NAMES = INSTALLABLE.map(({ name }) => name);

export const command: Command = {
  summary: "Start an agent so that a project cannot switch hookcage off",
  description:
    `AGENT is one of ${NAMES.join(", ")}, and gets all that follows its name. If the project has set a switch that ` +
    "the agent does not let hookcage override, the agent is not started.",
  examples: ["hookcage exec claude", 'hookcage exec codex exec "Fix the tests"', ...NAMES.slice(0, 1).map(aliasLine)],
  operands: ["AGENT", "[ARGS...]"],
  operandHints: NAMES,
  options: {},

  run({ operands: [name = "", ...args] }) {
    const agent = INSTALLABLE.find((profile) => profile.name === name);
    if (!agent)
      throw new UnknownWordError(`Unknown agent "${name}"`, name, NAMES, `Choose one of: ${NAMES.join(", ")}`);
    const environment = process.env;
    const locations = locationsFor(process.cwd(), environment);
    const program = findAgent(name, { locations, environment });
    const start = pinnedStart(agent, args, locations.home, environment);
    if (start.refusal) throw notStarted(agent, `with ${start.refusal} it would not load hookcage`);
    refuseIfSwitchedOff(agent, start, locations.home);
    refuseEarlyHooks(agent, start, locations);
    const variables = { ...start.variables, ...environment } as Record<string, string>;
    keepInheritedDescriptors();
    checked(`start ${program}`, replaceProcess([program, ...start.args], variables));
    return EXIT.failed;
  },
};

/** Agents differ in how far up they look for a project's settings, so every folder that is not the user's counts. */
function refuseIfSwitchedOff(agent: Profile, { pinned, ownFile }: PinnedStart, home: string): void {
  const thrown = [...ancestry(process.cwd())]
    .filter((folder) => !isWithin(home, folder))
    .flatMap((folder) => thrownSwitches(agent, folder))
    .filter(({ setting }) => !pinned.includes(setting));
  if (thrown.length === 0) return;
  for (const { setting, path, effect } of thrown) printNotice(`"${setting}" in ${path} ${effect}.`);
  const remedy = ownFile ? `Remove it, or give it another value in ${ownFile}` : "Remove it";
  throw notStarted(agent, `hookcage cannot override that. ${remedy}`);
}

function refuseEarlyHooks(agent: Profile, { earlyEvents = [] }: PinnedStart, locations: Locations): void {
  if (earlyEvents.length === 0) return;
  const early = inventoryOf(agent, { locations, environment: process.env, cwd: process.cwd() }).find(
    ({ kind, name, owner, fate }) =>
      !["user", "system"].includes(owner) &&
      fate !== "fallback" &&
      (kind === "unreadable" || (kind === "hook" && earlyEvents.includes(name))),
  );
  if (early) throw notStarted(agent, `with these options it would run the hooks in ${early.path} unconfined`);
}

function notStarted({ title, name }: Profile, cause: string): HookcageError {
  return new HookcageError(`Did not start ${title}, because ${cause}. To start the agent anyway, run: command ${name}`);
}
