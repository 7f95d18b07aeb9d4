import { count } from "../../base/text/count.ts";
import type { ReviewedFile, ReviewedPackage } from "../../client/review.ts";
import type { Page } from "../output/page.ts";
import { bold, dim, paint, type Text } from "../output/text.ts";
import { type DisplayedFile, isWithheld } from "./displayed-files.ts";

/** The column of the bar before a file's name and its source. */
export const FILE_MARGIN = 8;

export function printFile(view: DisplayedFile, page: Page): void {
  const { path, target, previous, sha256, text } = view.file;
  page.quote(bold("  File"), path, FILE_MARGIN);
  page.line(dim(factsOf(view.file).join(", ")), "    ");
  if (target !== null) page.quote("    links to", target || ".");
  if (previous?.target && previous.target !== target) page.quote("    linked to", previous.target);
  if (isWithheld(view)) {
    page.line(paint("warning", `NOT SHOWN: ${view.shows}. Its SHA-256 is`), "    ");
    page.unwrapped(`    ${sha256}`);
  }
  if (text === null) return;
  if (view.shows === "diff") page.exactDiff(previous?.text ?? "", text, "    ");
  if (view.shows === "source") {
    page.quoteLines((index) => dim(String(index + 1).padStart(FILE_MARGIN - 1)), text.replace(/\n$/, ""), FILE_MARGIN);
  }
}

function factsOf({ change, sha256, target, size, executable, previous }: ReviewedFile): string[] {
  if (sha256 === null) {
    if (target?.startsWith("/")) return [change, "a link that leaves the workspace: what it leads to is not pinned"];
    if (target !== null) return [change, "a link to no file: only what this review lists there is pinned"];
    return [previous?.sha256 ? "removed" : "absent", "so creating it will need approval"];
  }
  const facts = [change, count(size, "byte")];
  if (previous?.sha256 === sha256) facts.push("the same content");
  if (previous && previous.executable !== executable)
    facts.push(executable ? "now executable" : "no longer executable");
  else if (executable) facts.push("executable");
  return facts;
}

/** Prints a package on one line. The status goes before the bar, where a package's name cannot imitate it. */
export function printPackage(it: ReviewedPackage, page: Page): void {
  const { name, change, version, previousVersion, files, altered } = it;
  const size = count(files.length, "file");
  const lines: Record<typeof change, readonly [label: Text, text: string]> = {
    new: ["new", `${version} (${size})`],
    unchanged: ["unchanged", `${version} (${size})`],
    updated: ["updated", `${previousVersion} → ${version} (${size})`],
    repinned: [paint("warning", "other files"), `${version} (now ${size}; none that was pinned has changed)`],
    altered: [
      bold(paint("bad", "ALTERED")),
      `${previousVersion ?? "unknown"} → ${version} (${count(altered.length, "file")} changed)`,
    ],
    dropped: ["dropped", `${previousVersion}`],
  };
  const [label, text] = lines[change];
  page.quote(["  ", label], `${name} ${text}`);
}
