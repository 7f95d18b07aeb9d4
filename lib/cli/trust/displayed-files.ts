import type { ReviewedFile } from "../../client/review.ts";
import { hasCodeName } from "../../core/trust/hook-folders.ts";

/** Roughly a terminal's scrollback, in characters. More source would push the rest of the review out of reach. */
export const SOURCE_BUDGET = 100_000;
/** A review without the script that a hook runs is of little use, so those may be longer. */
const STARTED_BUDGET = 5 * SOURCE_BUDGET;
/** The minimum cost per line, in characters: a short line takes as much of a screen as a long one. */
const LINE_COST = 50;
const LARGEST_DIFFED = 1 << 20;

/** A file, and what the review shows of its content. */
export interface DisplayedFile {
  readonly file: ReviewedFile;
  /** `nothing` when there is nothing new to read. `binary` and `too long` say why the content is withheld. */
  readonly shows: "source" | "diff" | "nothing" | "binary" | "too long";
}

export function isWithheld({ shows }: DisplayedFile): boolean {
  return shows === "binary" || shows === "too long";
}

/**
 * Chooses the files and diffs to show, each whole or not at all. The scripts that hooks start have a budget of their
 * own. A budget goes to code before data, and to small files before large, so that neither can crowd code out.
 */
export function viewsWithinBudget(files: readonly ReviewedFile[]): DisplayedFile[] {
  const views = files.map((file) => ({ file, ...contentOf(file) }));
  const budgets = { started: STARTED_BUDGET, loaded: SOURCE_BUDGET, unused: SOURCE_BUDGET };
  for (const view of views.toSorted((a, b) => Number(isData(a.file)) - Number(isData(b.file)) || a.cost - b.cost)) {
    if (view.cost > budgets[view.file.use]) view.shows = "too long";
    else budgets[view.file.use] -= view.cost;
  }
  return views;
}

function isData({ path, executable, text }: ReviewedFile): boolean {
  return !executable && !hasCodeName(path) && !text?.startsWith("#!");
}

function contentOf(file: ReviewedFile): { shows: DisplayedFile["shows"]; cost: number } {
  const { text, sha256, previous } = file;
  if (text === null || previous?.sha256 === sha256) return { shows: "nothing", cost: 0 };
  if (isBinary(text)) return { shows: "binary", cost: 0 };
  const diff = diffOf(file);
  return { shows: diff ? "diff" : "source", cost: costOf(diff || text) };
}

/** The diff from the approved text. Empty when there is no approved text, or either text is too large. */
export function diffOf({ text, previous }: ReviewedFile): string {
  if (text === null || !previous?.text || Math.max(text.length, previous.text.length) > LARGEST_DIFFED) return "";
  return Bun.diff.createPatch(previous.text, text);
}

export function costOf(text: string): number {
  return text.length > STARTED_BUDGET ? text.length : Math.max(text.length, text.split("\n").length * LINE_COST);
}

/** Whether over a tenth of a file is not text. A script with a few odd bytes still runs, so it must be shown. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SOURCE_BUDGET);
  return !text.startsWith("#!") && sample.replace(/[^\0\ufffd]+/g, "").length > sample.length / 10;
}
