import { count } from "../../base/text/count.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { labelOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSources } from "../../core/config/sources.ts";
import { isPersonalSettings } from "../../core/hosts/protocol/profile.ts";
import { takenFromClaude } from "../common/agent-hooks.ts";
import { notesOn } from "../export/project-settings.ts";
import type { Page } from "../output/page.ts";
import { bold, dim, paint, type Text } from "../output/text.ts";
import type { NextStep } from "./next-steps.ts";
import type { ImportSelection, Move } from "./selection.ts";
import type { Transfer } from "./transfer.ts";
import type { UnmovableFile } from "./unmovable.ts";

/** Gives the short spelling of a path. */
export type ShowPath = (path: string) => string;

export interface ImportOutcome {
  readonly selections: readonly ImportSelection[];
  readonly unmovable: readonly UnmovableFile[];
  readonly transfers: readonly Transfer[];
  readonly backups: readonly string[];
  readonly steps: readonly NextStep[];
  readonly dryRun: boolean;
  readonly wasTried: boolean;
}

/** Prints what the person must do or decide, and then what was moved. */
export function printImport(page: Page, outcome: ImportOutcome, show: ShowPath): void {
  const { selections, transfers, backups, dryRun } = outcome;
  const total = count(transfers.flatMap(({ moves }) => moves).length, "hook");
  if (transfers.length === 0) page.line("There are no hooks to import.");
  else page.line(dryRun ? `Would move ${total}. Nothing was changed.` : `Moved ${total}.`);
  printSteps(page, outcome);
  for (const selection of selections) printStays(page, selection, show);
  for (const { path, hooks, reason } of outcome.unmovable) {
    page.heading(paint("warning", `These hooks stay in ${show(path)}, unconfined:`));
    for (const { name, text } of hooks) if (name) page.line([paint("code", name), "  ", text], "  ", "      ");
    page.line(`because ${reason}`, label("stays", "  "));
  }
  printCautions(page, outcome);
  for (const transfer of transfers) printTransfer(page, transfer, show, dryRun);
  if (backups.length > 0) page.line();
  for (const backup of backups) page.unwrapped([dim("backup:"), " ", show(backup)]);
}

function printSteps(page: Page, { steps, dryRun, transfers }: ImportOutcome): void {
  if (steps.length === 0) return;
  const when =
    dryRun && transfers.length > 0 ? "After importing, hooks will not run" : "Imported hooks are NOT running";
  if (steps.every(({ canWait }) => canWait))
    page.heading("Under Claude Code, the hooks keep running as you approved them. To finish the move:");
  else page.heading(paint("bad", `${when} until you do this:`));
  for (const [index, { cause, action }] of steps.entries()) {
    page.line(cause, `  ${index + 1}. `);
    page.line(paint("code", action), "     ");
  }
}

function printStays(page: Page, { origin, stays }: ImportSelection, show: ShowPath): void {
  const sources = stays.length > 0 ? loadSources(origin.locations, takenFromClaude(origin.locations)) : [];
  const isTakenOver = sources.some(({ path, takenOver }) => takenOver && path === origin.path);
  const fate = isTakenOver ? "where hookcage takes them over" : "unconfined";
  if (stays.length > 0) page.heading(paint("warning", `These hooks stay in ${show(origin.path)}, ${fate}:`));
  for (const { line, reason } of stays) page.line(`line ${line}: ${reason}`, label("stays", "  "));
}

function printCautions(page: Page, { transfers, dryRun, wasTried }: ImportOutcome): void {
  const moves = transfers.flatMap(({ moves: all, duplicates }) => all.filter((move) => !duplicates.has(move)));
  const doubtful = moves.filter(({ cautions }) => cautions.length > 0);
  if (doubtful.length > 0) page.heading(paint("warning", "These hooks may not work as before:"));
  for (const move of doubtful) {
    printHook(page, move);
    for (const caution of move.cautions) page.line(caution, label("warning"));
  }
  if (wasTried || moves.length === 0) return;
  const next = dryRun
    ? "To find what they need, run: hookcage import --try"
    : "You will be told what a hook is refused. To grant that, run: hookcage allow";
  page.paragraph(`Without --try, hooks get no file outside the workspace and no host but a package index. ${next}`);
}

function printTransfer(page: Page, transfer: Transfer, show: ShowPath, dryRun: boolean): void {
  const { file, into, text, remainder, moves, duplicates } = transfer;
  page.heading(`From ${show(file.path)} into ${show(into.file.path)}:`);
  for (const move of moves) {
    const { grants, reasons } = move;
    printHook(page, move);
    if (duplicates.has(move)) page.line("The hook file has it already, so it is not added again.", label("note"));
    else if (reasons.length > 0) page.line(`${snippet(grants)}, because ${reasons.join("; ")}`, label("grant"));
  }
  for (const remark of remarksOn(transfer)) page.line(remark, label("note", "  "));
  if (!dryRun) return;
  for (const [{ path, text: before }, after] of [
    [file, remainder],
    [into.file, text],
  ] as const) {
    if (before !== after) page.paragraph(bold(show(path)), "  ");
    page.diff(before, after);
  }
}

function printHook(page: Page, { event, matcher, handler }: Move): void {
  page.line([paint("code", `${event} ${matcher}`.trim()), "  ", labelOf(handler)], "  ", "      ");
}

function remarksOn(transfer: Transfer): string[] {
  const hosts = transfer.moves.find(({ handler }) => handler.hosts)?.handler.hosts;
  const limited = hosts
    ? [`Several agents have hooks, so these run only under their own: "hosts": ${snippet(hosts)}.`]
    : [];
  return [...limited, ...remarksOnSharing(transfer)];
}

function remarksOnSharing({ origin, agent, fallback }: Transfer): string[] {
  if (!SCOPES[origin.scope].inRepository) return [];
  if (isPersonalSettings(origin.path)) return ["These hooks are yours alone, and git ignores their new file."];
  if (!fallback) return ["Once this is committed, others get these hooks only if they use hookcage too."];
  const kept = "People without hookcage keep these hooks, unconfined. After changing one, run: hookcage export";
  return [kept, ...notesOn(fallback, agent, true)];
}

function label(word: string, indent = "    "): Text {
  return [indent, paint(word === "note" || word === "stays" ? "dim" : "warning", `${word}:`), " "];
}
