import type { ReviewedFile } from "../../client/review.ts";
import { hasCodeName } from "../../core/trust/hook-folders.ts";

/** About what a terminal keeps of its history. More would push the rest of the review out of reach. */
export const SOURCE_BUDGET = 100_000;
/** In characters, like the budget: a short line takes as much of a screen as a long one. */
const LINE_COST = 50;
const LARGEST_DIFFED = 1 << 20;

/** A file, and what the review shows of its content. */
export interface DisplayedFile {
  readonly file: ReviewedFile;
  /** `nothing` when there is nothing new to read. The last two say why what there is to read is withheld. */
  readonly shows: "source" | "diff" | "nothing" | "binary" | "too long";
}

export function isWithheld({ shows }: DisplayedFile): boolean {
  return shows === "binary" || shows === "too long";
}

/** Shows each file or diff whole or not at all. Code comes before prose and data, and small before large, so that neither can crowd it out. */
export function viewsWithinBudget(files: readonly ReviewedFile[]): DisplayedFile[] {
  const views = files.map((file) => ({ file, ...contentOf(file) }));
  let budget = SOURCE_BUDGET;
  for (const view of views.toSorted((a, b) => Number(isData(a.file)) - Number(isData(b.file)) || a.cost - b.cost)) {
    if (view.cost > budget) view.shows = "too long";
    else budget -= view.cost;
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

/** Empty when there is no approved text to compare with, or either is too large. */
export function diffOf({ text, previous }: ReviewedFile): string {
  if (text === null || !previous?.text || Math.max(text.length, previous.text.length) > LARGEST_DIFFED) return "";
  return Bun.diff.createPatch(previous.text, text);
}

export function costOf(text: string): number {
  return text.length > SOURCE_BUDGET ? text.length : Math.max(text.length, text.split("\n").length * LINE_COST);
}

/** A shell runs a script with a few odd bytes in it, so a few must not keep it from being shown. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SOURCE_BUDGET);
  return !text.startsWith("#!") && sample.replace(/[^\0\ufffd]+/g, "").length > sample.length / 10;
}
