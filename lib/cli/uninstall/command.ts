import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { readSettingsFile, type SettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { lstat } from "../../base/system/files.ts";
import { NO_HOOKS } from "../../core/config/hook-file.ts";
import { bridgeFolderIn } from "../../core/hosts/claude/bridge-place.ts";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { profile as claude } from "../../core/hosts/claude/profile.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { type Command, EXIT } from "../common/command.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { openWorkspace } from "../common/workspace.ts";
import { fallbackFor } from "../export/fallback.ts";
import { isWritten } from "../export/project-settings.ts";
import { isBridgeThere, removeBridge, withoutBridge } from "../install/bridge.ts";
import { connectorAt } from "../install/connector.ts";
import { endsApprovals, registrationsIn } from "../install/entries.ts";
import { chosenAgent, forEachAgent, HOST_NAMES, printChange, printNote } from "../install/host-choice.ts";
import { isManagedFor, uninstallManaged } from "../install/managed.ts";
import { withoutHandlers } from "../install/register.ts";
import { Page } from "../output/page.ts";
import { findWayBack, withReturned } from "./way-back.ts";

export const command: Command = {
  summary: "Stop an agent from calling hookcage",
  description:
    `Removes hookcage's entries from the user settings of HOST (${HOST_NAMES}), or of all of them. Imported ` +
    "hooks go back to the agent as they stand now, and whatever stops running is named. Your hook files, approvals " +
    "and audit log stay.",
  operands: ["[HOST]"],
  options: {
    "dry-run": { summary: "Show the changes, and make none" },
    managed: { summary: "As root: remove Claude Code's managed settings and the root-owned copy of hookcage" },
  },
  examples: ["hookcage uninstall", "sudo hookcage uninstall claude --managed"],

  run(args) {
    const chosen = chosenAgent("uninstall", args);
    const dryRun = args.options["dry-run"] === true;
    const page = new Page();
    if (args.options.managed) return removeDropIn(page, dryRun);

    const workspace = openWorkspace();
    const agents = chosen ? [chosen] : INSTALLABLE;
    let removed = false;
    const exitCode = forEachAgent(agents, (agent) => {
      if ((agent.registration.connector ? disconnect : leave)(agent, workspace, dryRun, page)) removed = true;
    });
    if (!removed && exitCode === EXIT.ok) page.line("There is no entry of hookcage's in your settings to remove.");
    if (agents.some(isManagedFor)) {
      page.unwrapped(`${DROP_IN} still serves every user. To remove it, run: sudo hookcage uninstall claude --managed`);
    }
    return exitCode;
  },
};

/** Gives whether the agent had a connector. */
function disconnect(agent: Installable, workspace: OpenWorkspace, dryRun: boolean, page: Page): boolean {
  const path = agent.userFile(workspace.locations.home, process.env);
  if (connectorAt(path) === undefined) return false;
  if (!dryRun) rmSync(path);
  printChange(page, agent, dryRun ? "would remove" : "removed", path);
  for (const line of findWayBack(agent, workspace).stopped)
    printNote(page, `No longer runs under ${agent.title}: ${line}.`);
  return true;
}

/** Removes an agent's registration and returns its imported hooks. Gives whether there was anything to change. */
function leave(agent: Installable, workspace: OpenWorkspace, dryRun: boolean, page: Page): boolean {
  const file = readSettingsFile(agent.userFile(workspace.locations.home, process.env));
  const ours = registrationsIn(file);
  // In managed mode hookcage keeps running the hooks, so none are returned.
  const { returned = [], edits = [], stopped = [] } = isManagedFor(agent) ? {} : findWayBack(agent, workspace);
  const folder = dirname(file.path);
  const hasBridge = agent === claude && isBridgeThere(folder);
  if (hasBridge && !dryRun) removeBridge(folder);
  if (hasBridge) {
    printChange(page, agent, dryRun ? "would remove" : "removed", bridgeFolderIn(folder));
    page.line("Claude Code then runs the hooks of repositories, plugins and skills by itself again, unconfined.", "  ");
  }
  const unregistered = withoutHandlers(file.text, ours);
  const without = agent === claude ? withoutBridge(file.path, unregistered) : unregistered;
  const text = withReturned(file, without, returned);
  const changes = [...edits, { file, text }].filter((change) => change.text !== change.file.text);
  if (changes.length === 0) return hasBridge;

  // Remove the registration last, so that hookcage still runs the hooks if an earlier write fails.
  for (const change of changes) {
    const isRemoval = change.file === file && ours.length > 0;
    const verbs = isRemoval ? ["removed from", "would remove from"] : ["returned hooks to", "would return hooks to"];
    if (!dryRun && isRemoval && containsNothingElse(agent, file, text)) rmSync(file.path);
    else if (!dryRun) writeSettingsFile(change.file, change.text);
    printChange(page, agent, verbs[Number(dryRun)] ?? "", change.file.path);
    if (dryRun) page.diff(change.file.text, change.text);
  }
  const { title, name } = agent;
  if (text !== without) page.line(`${title} runs your imported hooks by itself again, unconfined.`, "  ");
  for (const line of stopped) printNote(page, `No longer runs under ${title}: ${line}.`);
  if (ours.length > 0 && isRequired(agent, workspace))
    printNote(page, `This repository requires hookcage, so its fallback now stops ${title}'s tool calls here.`);
  const needsApproval =
    endsApprovals(agent, file, without, ours) || (text !== without && agent.registration.unapproved);
  if (needsApproval)
    printNote(
      page,
      `Your other hooks have moved, so ${title} skips them until you start ${name} and trust them again.`,
    );
  return true;
}

function isRequired(agent: Installable, { locations }: OpenWorkspace): boolean {
  const stop = fallbackFor({ ...NO_HOOKS, declared: { required: true } }, agent, locations);
  return isWritten(stop, agent, locations) && !isManagedFor(agent);
}

function removeDropIn(page: Page, dryRun: boolean): number {
  const paths = [DROP_IN, MANAGED_EXECUTABLE].filter(lstat);
  if (paths.length === 0) page.line("Managed mode is not installed.");
  else {
    if (!dryRun) uninstallManaged();
    page.unwrapped(`${dryRun ? "Would remove" : "Removed"} ${paths.join(" and ")}`);
    page.line("Claude Code then runs the hooks in its settings by itself again, unconfined.");
    page.line(
      "Each user who has imported hooks needs hookcage install claude, or to get them back: hookcage uninstall claude",
    );
  }
  return EXIT.ok;
}

/** Whether `install` created the file for hookcage alone, and `text` has nothing of the user's left in it. */
function containsNothingElse({ registration }: Installable, { path }: SettingsFile, text: string): boolean {
  return text.replace(/\s/g, "") === JSON.stringify(registration.ownFile) && lstat(path)?.isFile() === true;
}
