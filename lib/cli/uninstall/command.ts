import { rmSync } from "node:fs";
import { readSettingsFile, type SettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { lstat } from "../../base/system/files.ts";
import { print } from "../../base/system/streams.ts";
import { DROP_IN, isManaged, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { ALL_TARGETS, type Target } from "../../core/hosts/targets.ts";
import { locateUserFiles } from "../../core/workspace/locations.ts";
import { type Command, EXIT } from "../common/command.ts";
import { entriesIn } from "../install/entries.ts";
import { chosenTarget, forEachTarget, HOST_NAMES, printChange, printNote } from "../install/host-choice.ts";
import { uninstallManaged } from "../install/managed.ts";
import { withoutRegistration } from "../install/register.ts";
import { renderDiff } from "../output/diff.ts";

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
    const chosen = chosenTarget("uninstall", args);
    const dryRun = args.options["dry-run"] === true;
    if (args.options.managed) return removeDropIn(dryRun);

    const { home } = locateUserFiles(process.cwd(), process.env);
    let removed = false;
    const exitCode = forEachTarget(chosen ? [chosen] : ALL_TARGETS, (target) => {
      const file = readSettingsFile(target.userFile(home, process.env));
      const text = withoutRegistration(file);
      if (text === file.text) return;
      removed = true;
      if (dryRun)
        return printChange(target, "would remove from", file.path, renderDiff(file.text, text, { indent: "  " }));
      if (holdsNothingElse(target, file, text)) rmSync(file.path);
      else writeSettingsFile(file, text);
      printChange(target, "removed from", file.path);
      if (target.name === "codex" && movesOtherHooks(file)) {
        printNote("Your other hooks have moved up, so Codex skips them until you start codex and trust them again.");
      }
    });
    if (!removed && exitCode === EXIT.ok) print("There is no entry of hookcage's in your settings to remove.\n");
    if (isManaged() && (!chosen || chosen.name === "claude")) {
      print(`${DROP_IN} still serves every user. To remove it, run: sudo hookcage uninstall claude --managed\n`);
    }
    return exitCode;
  },
};

function removeDropIn(dryRun: boolean): number {
  const paths = [DROP_IN, MANAGED_EXECUTABLE].filter(lstat);
  if (paths.length === 0) print("Managed mode is not installed.\n");
  else {
    if (!dryRun) uninstallManaged();
    print(`${dryRun ? "Would remove" : "Removed"} ${paths.join(" and ")}\n`);
    print("Claude Code then runs the hooks in its settings by itself again, unconfined.\n");
  }
  return EXIT.ok;
}

/** Whether the file is one that install made for itself, with nothing of the user's in it. */
function holdsNothingElse({ ownFile }: Target, { path }: SettingsFile, text: string): boolean {
  return text.replace(/\s/g, "") === JSON.stringify(ownFile) && lstat(path)?.isFile() === true;
}

function movesOtherHooks({ root }: SettingsFile): boolean {
  const entries = entriesIn(root);
  return entries.some((entry, index) => entry.ours && entries[index + 1]?.event === entry.event);
}
