import type { Review } from "../../client/review.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import type { Page } from "../output/page.ts";
import { printProblems } from "../output/source.ts";
import { bold, paint } from "../output/text.ts";
import { compareHooks } from "./hooks.ts";
import { FILE_MARGIN, printFile, printPackage } from "./render-files.ts";
import { printAffectedHook, printGrants, printHooks, printRemovedHook } from "./render-hooks.ts";
import { type Selection, selectAll, selectChanges } from "./selection.ts";
import { printSummary } from "./summary.ts";

const NO_VISIBLE_CHANGE =
  "Every hook and pinned file reads as before. Only the encoding of the hook file, or what is watched for new files, differs.";

const ONLY_UNUSED = "Too many files of a pack have changed to show them here. The hooks may run any of them.";

/** A review in two parts, so that a pager can take the first while the second stays beside the question. */
export interface ReviewLayout {
  printBody(page: Page): void;
  printClosing(page: Page): void;
}

/**
 * Shows what has changed since the last approval, or everything when there is none. `full` shows both. The
 * repository's text appears only behind a bar or in a diff.
 */
export function layOutReview(review: Review, workspace: OpenWorkspace, full: boolean): ReviewLayout {
  const [clone] = review.approvedIn;
  if (clone !== undefined && !full && !review.approved && digestSaysAll(review)) {
    return {
      printBody(page) {
        page.line(`${review.path} is exactly what you approved in ${clone}. To read it again, add --full.`);
      },
      printClosing() {},
    };
  }
  const compared = compareHooks(review, workspace);
  const { hooks } = compared;
  const changes = review.previous ? selectChanges(review, compared, full) : undefined;
  const shown = changes && !full ? changes : selectAll(review, compared, full);
  return {
    printBody(page) {
      page.quote(bold("Review of"), page.shorten(review.path), 10);
      page.line(describeState(review));
      if (review.required) page.line("The repository requires them: tool calls are held until you approve or decline.");
      for (const { name, approvedIn } of review.packs) {
        page.quote(bold("Pack"), name, 10);
        for (const place of approvedIn.slice(0, 3))
          page.quote(paint("good", "  the same content is approved in"), page.shorten(place));
      }
      const lengthBefore = page.length;
      if (changes) printSelection(changes, review, "Changed files", page);
      const hasUnseenChange = review.files.some(({ change }) => change !== "unchanged");
      if (changes && page.length === lengthBefore) page.paragraph(hasUnseenChange ? ONLY_UNUSED : NO_VISIBLE_CHANGE);
      if (shown === changes) return;
      if (changes) page.heading("That is all that has changed. The whole new version follows.");
      printGrants("Beyond the default sandbox", hooks, page);
      printSelection(shown, review, "Pinned files", page);
    },
    printClosing(page) {
      printUnconfinable(review, page);
      const withNewGrants = hooks.map((hook) => ({ ...hook, grants: hook.grants.filter(({ isNew }) => isNew) }));
      if (changes) printGrants("New grants", withNewGrants, page);
      printSummary(review, hooks, { ...shown, removedHooks: compared.removed }, page);
    },
  };
}

/** Anyone can copy a hook file. If it runs code that the digest leaves out, the person must see that. */
function digestSaysAll({ hooks, mods, agentHandlers }: Review): boolean {
  return hooks.every(({ unpinned }) => unpinned.length === 0) && mods.length + agentHandlers.length === 0;
}

/** Shown whole in every review, since no sandbox stands behind the reader's judgement here. */
function printUnconfinable({ agentHandlers, mods }: Review, page: Page): void {
  if (agentHandlers.length + mods.length > 0) page.heading("What Claude Code runs itself, outside the sandbox");
  for (const path of mods) page.quote(paint("warning", "  mod"), page.shorten(path));
  for (const { event, matcher, fields } of agentHandlers) {
    page.quote(paint("warning", "  handler"), `on ${event}${matcher && ` (${matcher})`}`);
    for (const [name, value] of Object.entries(fields))
      page.quoteLines("    field", `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  }
}

function describeState({ approved, state, previous, text }: Review): string {
  if (approved) return "This version is approved.";
  if (state === "trusted") return "An earlier hookcage approved this, and pinned less than this one does.";
  if (text === null) return "The file or its hooks have been removed. Approving that lets them stop running.";
  if (previous) return `Changed since you approved it on ${previous.approvedAt.slice(0, 10)}.`;
  return "Never approved. Once it is, these hooks run without asking.";
}

function printSelection(selection: Selection, review: Review, filesTitle: string, page: Page): void {
  const { hookFileDiff, hooks, affectedHooks, removedHooks, problems, files, droppedFiles, packages, redirects } =
    selection;
  const section = <T>(title: string, items: readonly T[], print: (item: T, index: number) => void): void => {
    if (items.length > 0) page.heading(title);
    items.forEach(print);
  };
  if (hookFileDiff !== "none") page.heading("Changes to the hook file");
  if (hookFileDiff === "shown") page.exactDiff(review.previous?.text ?? "", review.text ?? "", "    ");
  if (hookFileDiff === "too long")
    page.line(paint("warning", "NOT SHOWN: too long. The hooks that differ follow."), "  ");
  printHooks(hooks, review, page);
  section("Removed or replaced hooks", removedHooks, (hook) => printRemovedHook(hook, page));
  if (problems.length > 0) page.heading("Entries that are skipped or ignored");
  printProblems(problems, page);
  section("Packages", packages, (it) => printPackage(it, page));
  section(filesTitle, files, (file, index) => {
    if (index > 0) page.line();
    printFile(file, page);
  });
  section("No longer pinned", droppedFiles, (path) => page.quote("  File", path, FILE_MARGIN));
  section("Imports that lead elsewhere", redirects, ({ importer, specifier, from, to }) => {
    page.quote(bold("  File"), importer, FILE_MARGIN);
    page.quote("    imports", specifier);
    page.quote("    led to", from);
    page.quote("    leads to", to);
  });
  section("Hooks that load what has changed", affectedHooks, (hook) => printAffectedHook(hook, page));
}
