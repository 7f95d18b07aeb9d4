import { HookcageError } from "../../base/errors.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { print } from "../../base/system/streams.ts";
import { visible } from "../../base/text/visible.ts";
import { DROP_IN, isManaged, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { ALL_TARGETS, isFound } from "../../core/hosts/targets.ts";
import { findProject } from "../../core/workspace/workspace.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { renderDiff } from "../output/diff.ts";
import { wrap } from "../output/layout.ts";
import { handlersFor } from "./handlers.ts";
import { chosenTarget, forEachTarget, HOST_NAMES, printChange, printNote } from "./host-choice.ts";
import { dropInText, installManaged } from "./managed.ts";
import { withRegistration } from "./register.ts";
import { statusOf } from "./status.ts";

const MANAGED_EFFECTS = [
  "For every user of this machine, Claude Code now runs no hook itself. hookcage runs the command hooks in " +
    "~/.claude/settings.json confined, and those in a project's .claude folder confined and only after: hookcage trust",
  "These stop running: the hooks of Claude Code plugins, skills and agents; http, prompt, agent and mcp_tool " +
    "handlers; and hooks on WorktreeCreate, WorktreeRemove, FileChanged and MessageDisplay.",
  "LD_PRELOAD, LD_LIBRARY_PATH and BUN_OPTIONS are empty in everything that Claude Code starts.",
  "Run this again after upgrading hookcage. To undo it, run: sudo hookcage uninstall claude --managed",
];

export const command: Command = {
  summary: "Make an agent call hookcage for its hooks",
  description:
    `Adds hookcage to the user settings of HOST (${HOST_NAMES}), or of every one that is found. The rest of each ` +
    "file stays as it is. Hooks that you add later need no new install.",
  operands: ["[HOST]"],
  options: {
    "dry-run": { summary: "Show the changes, and make none" },
    managed: { summary: "As root: take over all of Claude Code's hooks, for every user, so no project can avoid it" },
  },
  examples: ["hookcage install", "hookcage install codex --dry-run", "sudo hookcage install claude --managed"],

  run(args) {
    const chosen = chosenTarget("install", args);
    const dryRun = args.options["dry-run"] === true;
    if (args.options.managed) return installDropIn(dryRun);

    const { locations, sources } = openWorkspace();
    const inspection = { locations, sources, environment: process.env, executable: process.execPath };
    const targets = chosen ? [chosen] : ALL_TARGETS.filter((target) => isFound(target, locations.home, process.env));
    if (targets.length === 0) {
      throw new HookcageError(`No agent was found. Name one of ${HOST_NAMES}, as in: hookcage install claude`);
    }
    let changed = false;
    const exitCode = forEachTarget(targets, (target) => {
      const file = readSettingsFile(target.userFile(locations.home, process.env));
      const text = withRegistration(file, target, handlersFor(target, process.execPath, locations));
      if (!dryRun) writeSettingsFile(file, text);
      changed ||= text !== file.text;
      const verb = text === file.text ? "already installed in" : dryRun ? "would install in" : "installed in";
      printChange(target, verb, file.path, dryRun ? renderDiff(file.text, text, { indent: "  " }) : "");
      if (dryRun) return;
      if (target.name === "claude" && isManaged()) printNote(`${DROP_IN} is in force, and takes the place of this.`);
      for (const { message, fix } of statusOf(target, inspection).findings) printNote(`${message} ${fix}`);
    });
    if (changed && !dryRun) print("Restart any agent that is running.\n");
    warnOfExposedExecutable(locations.home);
    return exitCode;
  },
};

function installDropIn(dryRun: boolean): number {
  if (dryRun) print(renderDiff(tryReadText(DROP_IN) ?? "", dropInText(), { indent: "  " }));
  else installManaged(process.execPath);
  print(`${dryRun ? "Would install" : "Installed"} ${DROP_IN} and ${MANAGED_EXECUTABLE}\n`);
  for (const effect of MANAGED_EFFECTS) print(wrap(effect, { indent: "  - " }));
  return EXIT.ok;
}

/** An agent at work in that project, or a checkout of another branch, could replace what guards every project. */
function warnOfExposedExecutable(home: string): void {
  const project = findProject(process.execPath);
  if (!project || isWithin(home, project)) return;
  const advice = "Copy it to a folder such as ~/.local/bin, and install from there.";
  print(
    wrap(visible(`${process.execPath} is inside the project ${project}, where an agent can replace it. ${advice}`)),
  );
}
