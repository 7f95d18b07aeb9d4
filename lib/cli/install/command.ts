import { HookcageError } from "../../base/errors.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { MANAGED_EFFECTS } from "../../core/hosts/claude/managed-settings.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import { findProject } from "../../core/workspace/workspace.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { handlersFor } from "./handlers.ts";
import { chosenAgent, forEachAgent, HOST_NAMES, printChange, printNote } from "./host-choice.ts";
import { dropInText, installManaged, isManagedFor } from "./managed.ts";
import { withRegistration } from "./register.ts";
import { installStatusOf, isFound } from "./status.ts";

export const command: Command = {
  summary: "Make an agent call hookcage for its hooks",
  description:
    `Adds hookcage to the user settings of HOST (${HOST_NAMES}), or of every agent found. The rest of each ` +
    "file stays as it is. Hooks that you add later need no new install.",
  operands: ["[HOST]"],
  options: {
    "dry-run": { summary: "Show the changes, and make none" },
    managed: { summary: "As root: take over all of Claude Code's hooks, for every user, so no project can bypass it" },
  },
  examples: ["hookcage install", "hookcage install codex --dry-run", "sudo hookcage install claude --managed"],

  run(args) {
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
    let changed = false;
    const exitCode = forEachAgent(agents, (agent) => {
      const file = readSettingsFile(agent.userFile(locations.home, process.env));
      const text = withRegistration(file, agent, handlersFor(agent, process.execPath, locations));
      if (!dryRun) writeSettingsFile(file, text);
      changed ||= text !== file.text;
      const verb = text === file.text ? "already installed in" : dryRun ? "would install in" : "installed in";
      printChange(page, agent, verb, file.path);
      if (dryRun) return page.diff(file.text, text);
      if (isManagedFor(agent)) printNote(page, `${DROP_IN} is in force, and takes the place of this.`);
      for (const { message, fix } of installStatusOf(agent, inspection).findings) printNote(page, `${message} ${fix}`);
    });
    if (changed && !dryRun) page.line("Restart any agent that is running.");
    warnOfExposedExecutable(page, locations.home);
    return exitCode;
  },
};

function installDropIn(page: Page, dryRun: boolean): number {
  if (dryRun) page.diff(tryReadText(DROP_IN) ?? "", dropInText());
  else installManaged(process.execPath);
  page.unwrapped(`${dryRun ? "Would install" : "Installed"} ${DROP_IN} and ${MANAGED_EXECUTABLE}`);
  for (const effect of MANAGED_EFFECTS) page.line(effect, "  - ");
  return EXIT.ok;
}

/** Warns if hookcage is inside a project, where an agent or a change of branch could replace it for every project. */
function warnOfExposedExecutable(page: Page, home: string): void {
  const project = findProject(process.execPath);
  if (!project || isWithin(home, project)) return;
  const advice = "Copy it to a folder such as ~/.local/bin, and install from there.";
  page.line(`${process.execPath} is inside the project ${project}, where an agent can replace it. ${advice}`);
}
