import type { SettingsFile } from "../../base/jsonc/settings-file.ts";
import { count } from "../../base/text/count.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { labelOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { isPersonalSettings } from "../../core/hosts/protocol/profile.ts";
import { notesOn } from "../export/project-settings.ts";
import type { Page } from "../output/page.ts";
import { bold, paint, type Text } from "../output/text.ts";
import type { NextStep } from "./next-steps.ts";
import type { ImportSelection, Move } from "./selection.ts";
import type { Transfer } from "./transfer.ts";

/** Gives the short spelling of a path. */
export type ShowPath = (path: string) => string;

export function printTransfer(page: Page, transfer: Transfer, show: ShowPath): void {
  const { file, into, text, remainder, moves, duplicates } = transfer;
  const printDiff = ({ path, text: before }: SettingsFile, after: string): void => {
    if (before === after) return;
    page.line();
    page.line(bold(show(path)), "  ");
    page.diff(before, after);
  };
  page.line(bold(`${show(file.path)}: ${count(moves.length, "hook")} to move into ${show(into.file.path)}`));
  printDiff(file, remainder);
  printDiff(into.file, text);
  page.line();
  for (const move of moves) printMove(page, move, duplicates.has(move));
  printStays(page, transfer);
  for (const remark of remarksOn(transfer)) page.line(remark, label("note", "  "));
}

export function printStays(page: Page, { stays }: ImportSelection): void {
  for (const { line, reason } of stays) page.line(`line ${line}: ${reason}`, label("stays", "  "));
}

function printMove(page: Page, { event, matcher, handler, grants, reasons, cautions }: Move, duplicate: boolean): void {
  page.line([paint("code", `${event} ${matcher}`.trim()), "  ", labelOf(handler)], "  ", "      ");
  if (duplicate) page.line("The hook file has it already, so it is not added again.", label("note"));
  else {
    if (reasons.length > 0) page.line(`${snippet(grants)}, because ${reasons.join("; ")}`, label("grant"));
    for (const caution of cautions) page.line(caution, label("warning"));
  }
}

function remarksOn({ origin, agent, fallback }: Transfer): string[] {
  if (!SCOPES[origin.scope].inRepository) return [];
  if (isPersonalSettings(origin.path)) return ["These hooks are yours alone, and git ignores their new file."];
  if (!fallback) return ["Once this is committed, others get these hooks only if they use hookcage too."];
  const kept = "People without hookcage keep these hooks, unconfined. After changing one, run: hookcage export";
  return [kept, ...notesOn(fallback, agent, true)];
}

function label(word: string, indent = "    "): Text {
  return [indent, paint(word === "note" || word === "stays" ? "dim" : "warning", `${word}:`), " "];
}

export function printSteps(page: Page, steps: readonly NextStep[], dryRun: boolean): void {
  if (steps.length === 0) return;
  const when = dryRun ? "After importing, hooks will not run" : "Imported hooks are NOT running";
  page.heading(paint("bad", `${when} until you do this:`));
  for (const [index, { cause, action }] of steps.entries()) {
    page.line(cause, `  ${index + 1}. `);
    page.line(paint("code", action), "     ");
  }
}
