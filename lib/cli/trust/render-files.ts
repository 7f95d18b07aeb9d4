import { count } from "../../base/text/count.ts";
import type { ReviewedFile } from "../../client/review.ts";
import { renderDiff } from "../output/diff.ts";
import type { Page } from "../output/old-page.ts";

/** About what a terminal keeps of its history. More would push the hooks themselves out of reach. */
const SOURCE_BUDGET = 100_000;
/** In characters, like the budget: a short line takes as much of a screen as a long one. */
const LINE_COST = 50;
const LARGEST_DIFFED = 1 << 20;

export interface ShownFile {
  readonly file: ReviewedFile;
  /** Its source or its diff, ready to print. */
  readonly body: string;
  /** Why there is none, although there is something to read. */
  readonly withheld?: "binary" | "too long";
}

export interface FileOptions {
  /** Shows every file, whatever it holds. */
  readonly full: boolean;
  /** Whether files that were approved as they are get shown again. */
  readonly unchanged: boolean;
}

/** Shows each file whole or not at all. Small ones are served first, so that a large one cannot crowd them out. */
export function showFiles(files: readonly ReviewedFile[], { full, unchanged }: FileOptions, page: Page): ShownFile[] {
  let budget = full ? Number.POSITIVE_INFINITY : SOURCE_BUDGET;
  const show = (file: ReviewedFile): ShownFile => {
    const { text, previous, change } = file;
    if (text === null || (change === "unchanged" && !unchanged && !full)) return { file, body: "" };
    if (!full && isBinary(text)) return { file, body: "", withheld: "binary" };
    const diff = previous?.text && !full ? diffOf(previous.text, text, page) : "";
    const cost = costOf(diff || text);
    if (cost > budget) return { file, body: "", withheld: "too long" };
    budget -= cost;
    return { file, body: diff || renderSource(text, page) };
  };
  const shown = new Map(files.toSorted((a, b) => a.size - b.size).map((file) => [file, show(file)]));
  return files.flatMap((file) => shown.get(file) ?? []);
}

/** How the hook file has changed. Its hooks are shown whole anyway, so a long diff would only bury them. */
export function renderHookFileDiff(before: string, after: string, full: boolean, page: Page): string {
  const diff = diffOf(before, after, page);
  if (full || costOf(diff) <= SOURCE_BUDGET / 2) return diff;
  return page.say("Too many to show; every hook is above. To see them, run: hookcage trust --full", "  ");
}

function diffOf(before: string, after: string, { width }: Page): string {
  return after.length > LARGEST_DIFFED ? "" : renderDiff(before, after, { indent: "    ", width });
}

function costOf(text: string): number {
  return text.length > SOURCE_BUDGET ? text.length : Math.max(text.length, text.split("\n").length * LINE_COST);
}

/** A shell runs a script with a few odd bytes in it, so a few must not keep it from being shown. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SOURCE_BUDGET);
  return !text.startsWith("#!") && sample.replace(/[^\0\ufffd]+/g, "").length > sample.length / 10;
}

function renderSource(text: string, page: Page): string {
  return page.quoteLines((index) => page.style.dim(String(index + 1).padStart(7)), text.replace(/\n$/, ""), 8);
}

export function renderFile({ file, body, withheld }: ShownFile, page: Page): string {
  const { path, target, previous, sha256 } = file;
  return [
    page.quote(page.style.bold("  File"), path, 8),
    page.say(page.style.dim(factsOf(file).join(", ")), "    "),
    target === null ? "" : page.quote("    links to", target),
    previous?.target && previous.target !== target ? page.quote("    linked to", previous.target) : "",
    withheld ? page.say(page.style.warning(`NOT SHOWN: ${withheld}. Its SHA-256 is`), "    ") : "",
    withheld ? `    ${sha256}\n` : body,
  ].join("");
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
