import { rmSync } from "node:fs";
import { readSettingsFile, type SettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { lstat } from "../../base/system/files.ts";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { locateUserFiles } from "../../core/workspace/locations.ts";
import { type Command, EXIT } from "../common/command.ts";
import { endsApprovals, registrationsIn } from "../install/entries.ts";
import { chosenAgent, forEachAgent, HOST_NAMES, printChange, printNote } from "../install/host-choice.ts";
import { isManagedFor, uninstallManaged } from "../install/managed.ts";
import { withoutHandlers } from "../install/register.ts";
import { Page } from "../output/page.ts";

export const command: Command = {
  summary: "Stop an agent from calling hookcage",
  description:
    `Removes hookcage's entries from the user settings of HOST (${HOST_NAMES}), or of all of them. Your hook ` +
    "files, approvals and audit log stay, but their hooks no longer run.",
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

    const { home } = locateUserFiles(process.cwd(), process.env);
    const agents = chosen ? [chosen] : INSTALLABLE;
    let removed = false;
    const exitCode = forEachAgent(agents, (agent) => {
      const file = readSettingsFile(agent.userFile(home, process.env));
      const ours = registrationsIn(file.root);
      if (ours.length === 0) return;
      removed = true;
      const text = withoutHandlers(file.text, ours);
      if (dryRun) {
        printChange(page, agent, "would remove from", file.path);
        return page.diff(file.text, text);
      }
      if (holdsNothingElse(agent, file, text)) rmSync(file.path);
      else writeSettingsFile(file, text);
      printChange(page, agent, "removed from", file.path);
      if (!endsApprovals(agent, file, text, ours)) return;
      const { title, name } = agent;
      printNote(
        page,
        `Your other hooks have moved up, so ${title} skips them until you start ${name} and trust them again.`,
      );
    });
    if (!removed && exitCode === EXIT.ok) page.line("There is no entry of hookcage's in your settings to remove.");
    if (agents.some(isManagedFor)) {
      page.unwrapped(`${DROP_IN} still serves every user. To remove it, run: sudo hookcage uninstall claude --managed`);
    }
    return exitCode;
  },
};

function removeDropIn(page: Page, dryRun: boolean): number {
  const paths = [DROP_IN, MANAGED_EXECUTABLE].filter(lstat);
  if (paths.length === 0) page.line("Managed mode is not installed.");
  else {
    if (!dryRun) uninstallManaged();
    page.unwrapped(`${dryRun ? "Would remove" : "Removed"} ${paths.join(" and ")}`);
    page.line("Claude Code then runs the hooks in its settings by itself again, unconfined.");
  }
  return EXIT.ok;
}

/** Whether the file is one that install made for itself, with nothing of the user's in it. */
function holdsNothingElse({ registration }: Installable, { path }: SettingsFile, text: string): boolean {
  return text.replace(/\s/g, "") === JSON.stringify(registration.ownFile) && lstat(path)?.isFile() === true;
}
