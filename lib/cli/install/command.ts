import { dirname } from "node:path";
import { isatty } from "node:tty";
import { HookcageError } from "../../base/errors.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { bridgeFolderIn } from "../../core/hosts/claude/bridge-place.ts";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { MANAGED_EFFECTS } from "../../core/hosts/claude/managed-settings.ts";
import { profile as claude } from "../../core/hosts/claude/profile.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { findProject } from "../../core/workspace/workspace.ts";
import { type Command, EXIT } from "../common/command.ts";
import { locateHere, openWorkspace } from "../common/workspace.ts";
import { aliasLine } from "../exec/alias.ts";
import { Page } from "../output/page.ts";
import { command as trust } from "../trust/command.ts";
import {
  isBridgeCurrent,
  isBridgeThere,
  removeBridge,
  requireRoomForBridge,
  withBridgeFirst,
  withoutBridge,
  writeBridge,
} from "./bridge.ts";
import { connectorText, installConnector } from "./connector.ts";
import { handlersFor } from "./handlers.ts";
import { chosenAgent, forEachAgent, HOST_NAMES, printChange, printNote } from "./host-choice.ts";
import { dropInText, installManaged, isManagedFor } from "./managed.ts";
import { withRegistration } from "./register.ts";
import { type Inspection, installStatusOf, isFound } from "./status.ts";
import { effectsOfBridge, modsHere, printEffects } from "./takeover.ts";

export const command: Command = {
  summary: "Make an agent call hookcage for its hooks",
  description:
    `Adds hookcage to the user settings of HOST (${HOST_NAMES}), or of every agent found. The rest of each ` +
    "file stays as it is. Hooks that you add later need no new install. Claude Code also gets the bridge, with " +
    "which the hooks of repositories, plugins, skills and subagents run only once approved, and then confined.",
  operands: ["[HOST]"],
  options: {
    "dry-run": { summary: "Show the changes, and make none" },
    plain: { summary: "Leave out the bridge, so that Claude Code keeps running its own hooks itself" },
    managed: { summary: "As root: take over all of Claude Code's hooks, for every user, so no project can bypass it" },
  },
  examples: ["hookcage install", "hookcage install codex --dry-run", "sudo hookcage install claude --managed"],

  async run(args) {
    const chosen = chosenAgent("install", args);
    const dryRun = args.options["dry-run"] === true;
    const page = new Page();
    if (args.options.managed) return installDropIn(page, dryRun);

    const { locations, sources } = openWorkspace();
    const inspection = { locations, sources, environment: process.env, executable: process.execPath };
    const agents = chosen ? [chosen] : INSTALLABLE.filter((agent) => isFound(agent, locations.home, process.env));
    if (agents.length === 0) {
      throw new HookcageError(`No agent was found. Name one of ${HOST_NAMES}, as in: hookcage install claude`);
    }
    const bridges = agents.includes(claude) && !args.options.plain;
    const effects = bridges && !isManagedFor(claude) ? effectsOfBridge(locations) : { waiting: [], stopped: [] };
    const mayAsk = !dryRun && isatty(0) && isatty(1);
    printEffects(effects, page);
    if (mayAsk && effects.stopped.length > 0 && !agrees("Install all the same?")) return EXIT.failed;

    let changed = false;
    const exitCode = forEachAgent(agents, (agent) => {
      if (installFor(agent, inspection, { bridges, dryRun }, page)) changed = true;
    });
    if (changed && !dryRun) page.line("Restart any agent that is running.");
    warnOfExposedExecutable(page, locations.home);
    if (dryRun || exitCode !== EXIT.ok) return exitCode;
    printAliases(agents, page);
    if (effects.waiting.length === 0) return exitCode;
    if (mayAsk && agrees("Review the hooks that wait now?")) await trust.run({ options: {}, operands: [] });
    else page.line("To review the hooks that wait, run: hookcage trust");
    return exitCode;
  },
};

interface Choices {
  readonly bridges: boolean;
  readonly dryRun: boolean;
}

/** Gives whether anything was changed. */
function installFor(agent: Installable, inspection: Inspection, choices: Choices, page: Page): boolean {
  const changes = (agent.registration.connector ? putConnector : putEntries)(agent, inspection, choices, page);
  if (choices.dryRun) return false;
  if (isManagedFor(agent)) printNote(page, `${DROP_IN} is in force, and takes the place of this.`);
  for (const { message, fix } of installStatusOf(agent, inspection).findings) printNote(page, `${message} ${fix}`);
  return changes;
}

function verbFor(changes: boolean, dryRun: boolean): string {
  return changes ? (dryRun ? "would install in" : "installed in") : "already installed in";
}

function putConnector(
  agent: Installable,
  { locations, executable }: Inspection,
  { dryRun }: Choices,
  page: Page,
): boolean {
  const path = agent.userFile(locations.home, process.env);
  const changes = installConnector(path, connectorText(agent, executable, locations), dryRun);
  printChange(page, agent, verbFor(changes, dryRun), path);
  return changes;
}

function putEntries(
  agent: Installable,
  { locations, executable }: Inspection,
  { bridges, dryRun }: Choices,
  page: Page,
): boolean {
  const file = readSettingsFile(agent.userFile(locations.home, process.env));
  const folder = dirname(file.path);
  let text = withRegistration(file, agent, handlersFor(agent, executable, locations));
  let changesBridge = false;
  if (agent === claude) {
    if (bridges) requireRoomForBridge(folder);
    text = (bridges ? withBridgeFirst : withoutBridge)(file.path, text);
    changesBridge = bridges ? !isBridgeCurrent(folder, executable, locations) : isBridgeThere(folder);
  }
  if (!dryRun) writeSettingsFile(file, text);
  printChange(page, agent, verbFor(text !== file.text, dryRun), file.path);
  if (dryRun) page.diff(file.text, text);
  if (changesBridge) {
    if (!dryRun && bridges) writeBridge(folder, executable, locations);
    else if (!dryRun) removeBridge(folder);
    const verbs = bridges ? ["put the bridge in", "would put the bridge in"] : ["removed", "would remove"];
    printChange(page, agent, verbs[Number(dryRun)] ?? "", bridgeFolderIn(folder));
  }
  return changesBridge || text !== file.text;
}

function agrees(question: string): boolean {
  return /^y(es)?$/i.test(prompt(`${question} [y/N]`)?.trim() ?? "");
}

function printAliases(agents: readonly Installable[], page: Page): void {
  page.line("A repository can still switch hookcage off. To prevent that, put this in your shell's start-up file:");
  for (const { name } of agents) page.unwrapped(`  ${aliasLine(name)}`);
}

function installDropIn(page: Page, dryRun: boolean): number {
  if (dryRun) page.diff(tryReadText(DROP_IN) ?? "", dropInText());
  else installManaged(process.execPath);
  page.unwrapped(`${dryRun ? "Would install" : "Installed"} ${DROP_IN} and ${MANAGED_EXECUTABLE}`);
  for (const effect of MANAGED_EFFECTS) page.line(effect, "  - ");
  for (const path of modsHere(locateHere())) printNote(page, `The mod ${path} stops loading.`);
  return EXIT.ok;
}

/** Warns if hookcage is inside a project, where an agent or a change of branch could replace it for every project. */
function warnOfExposedExecutable(page: Page, home: string): void {
  const project = findProject(process.execPath);
  if (!project || isWithin(home, project)) return;
  const advice = "Copy it to a folder such as ~/.local/bin, and install from there.";
  page.line(`${process.execPath} is inside the project ${project}, where an agent can replace it. ${advice}`);
}
