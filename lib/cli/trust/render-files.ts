import { count } from "../../base/text/count.ts";
import type { ReviewedFile } from "../../client/review.ts";
import type { Page } from "../output/page.ts";
import { bold, dim, paint } from "../output/text.ts";

/** About what a terminal keeps of its history. More would push the hooks themselves out of reach. */
const SOURCE_BUDGET = 100_000;
/** In characters, like the budget: a short line takes as much of a screen as a long one. */
const LINE_COST = 50;
const LARGEST_DIFFED = 1 << 20;

export interface ShownFile {
  readonly file: ReviewedFile;
  /** What is shown of its content. */
  readonly view: "source" | "diff" | "nothing";
  /** Why nothing is shown, although there is something to read. */
  readonly withheld?: "binary" | "too long";
}

export interface FileOptions {
  /** Shows every file, whatever it holds. */
  readonly full: boolean;
  /** Whether files that were approved as they are get shown again. */
  readonly unchanged: boolean;
}

/** Shows each file whole or not at all. Small ones are served first, so that a large one cannot crowd them out. */
export function showFiles(files: readonly ReviewedFile[], { full, unchanged }: FileOptions): ShownFile[] {
  let budget = full ? Number.POSITIVE_INFINITY : SOURCE_BUDGET;
  const show = (file: ReviewedFile): ShownFile => {
    const { text, previous, change } = file;
    if (text === null || (change === "unchanged" && !unchanged && !full)) return { file, view: "nothing" };
    if (!full && isBinary(text)) return { file, view: "nothing", withheld: "binary" };
    const diff = previous?.text && !full ? diffOf(previous.text, text) : "";
    const cost = costOf(diff || text);
    if (cost > budget) return { file, view: "nothing", withheld: "too long" };
    budget -= cost;
    return { file, view: diff ? "diff" : "source" };
  };
  const shown = new Map(files.toSorted((a, b) => a.size - b.size).map((file) => [file, show(file)]));
  return files.flatMap((file) => shown.get(file) ?? []);
}

/** How the hook file has changed. Its hooks are shown whole anyway, so a long diff would only bury them. */
export function printHookFileDiff(before: string, after: string, full: boolean, page: Page): void {
  const diff = diffOf(before, after);
  if (!diff) return;
  page.heading("Changes to the hook file");
  if (full || costOf(diff) <= SOURCE_BUDGET / 2) page.diff(before, after, "    ");
  else page.line("Too many to show; every hook is above. To see them, run: hookcage trust --full", "  ");
}

function diffOf(before: string, after: string): string {
  return after.length > LARGEST_DIFFED ? "" : Bun.diff.createPatch(before, after);
}

function costOf(text: string): number {
  return text.length > SOURCE_BUDGET ? text.length : Math.max(text.length, text.split("\n").length * LINE_COST);
}

/** A shell runs a script with a few odd bytes in it, so a few must not keep it from being shown. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SOURCE_BUDGET);
  return !text.startsWith("#!") && sample.replace(/[^\0\ufffd]+/g, "").length > sample.length / 10;
}

export function printFile({ file, view, withheld }: ShownFile, page: Page): void {
  const { path, target, previous, sha256, text } = file;
  page.quote(bold("  File"), path, 8);
  page.line(dim(factsOf(file).join(", ")), "    ");
  if (target !== null) page.quote("    links to", target);
  if (previous?.target && previous.target !== target) page.quote("    linked to", previous.target);
  if (withheld) {
    page.line(paint("warning", `NOT SHOWN: ${withheld}. Its SHA-256 is`), "    ");
    page.unwrapped(`    ${sha256}`);
  }
  if (text === null) return;
  if (view === "diff") page.diff(previous?.text ?? "", text, "    ");
  if (view === "source") page.quoteLines((index) => dim(String(index + 1).padStart(7)), text.replace(/\n$/, ""), 8);
}

function factsOf({ change, sha256, target, size, executable, previous }: ReviewedFile): string[] {
  if (sha256 === null) {
    if (target?.startsWith("/")) return [change, "a link that leaves the workspace: what it leads to is not pinned"];
    return [previous?.sha256 ? "removed" : "absent", "so creating it will need approval"];
  }
  const mode = executable ? ["executable"] : [];
  const newMode = executable ? "now executable" : "no longer executable";
  return [change, count(size, "byte"), ...(previous && previous.executable !== executable ? [newMode] : mode)];
}
