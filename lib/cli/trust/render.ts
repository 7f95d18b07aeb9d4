import { count } from "../../base/text/count.ts";
import type { Review } from "../../client/review.ts";
import { identify } from "../../core/config/handler.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { isUnconfined } from "../../core/sandbox/policy/request.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";
import type { Page } from "../output/page.ts";
import { printProblems } from "../output/source.ts";
import { bold, paint } from "../output/text.ts";
import { GRANT_KINDS, grantsAskedBy } from "./grants.ts";
import { printFile, printHookFileDiff, type ShownFile, showFiles } from "./render-files.ts";
import type { NumberedHook } from "./render-hooks.ts";
import { printHooks } from "./render-hooks.ts";

/** Controls and format characters, apart from line ends, a leading byte order mark and the joiner in emoji. */
const DECEPTIVE = /[^\P{Cc}\t\r\n]|\r(?!\n)|(?!^\ufeff)[^\P{Cf}\u200d]|[\u2028\u2029]/u;

const LONG_REVIEW_LINES = 1000;

interface AskedGrant {
  readonly meaning: string;
  readonly askers: readonly { readonly number: number; readonly subject?: string }[];
}

/**
 * Lays out all that an approval covers. The repository's text appears only behind a bar or in a diff. The closing
 * summary is in our words alone, so it is beside the question however much comes before it.
 */
export function printReview(review: Review, workspace: OpenWorkspace, full: boolean, page: Page): void {
  const { path, text, previous, problems, dropped, approved, digest } = review;
  const hooks = numberHooks(review, workspace);
  const grants = askedGrants(hooks);
  const files = showFiles(review.files, { full, unchanged: approved });
  page.quote(bold("Review of"), page.shorten(path), 10);
  page.line(describeState(review));
  if (grants.length > 0) page.heading("Beyond the default sandbox");
  for (const grant of grants) printGrant(grant, page);
  printHooks(hooks, page);
  if (problems.length > 0) page.heading("Entries that are skipped or ignored");
  printProblems(problems, page);
  if (previous) printHookFileDiff(previous.text ?? "", text ?? "", full, page);
  for (const [index, file] of files.entries()) {
    if (index === 0) page.heading("Pinned files");
    else page.line();
    printFile(file, page);
  }
  if (dropped.length > 0) page.heading("No longer pinned");
  for (const name of dropped) page.quote("  File", name, 8);

  const warnings = warningsAbout(hooks, grants, files);
  if (page.length >= LONG_REVIEW_LINES) {
    warnings.push("Your terminal may not have kept all of this review. To read it, run: hookcage trust | less");
  }
  page.heading(`In all: ${count(hooks.length, "hook")} and ${count(files.length, "pinned file")}`);
  for (const warning of warnings) page.line(paint("warning", warning), "  ! ");
  if (grants.length === 0 && hooks.length > 0) page.line("No hook asks for more than the default sandbox.", "  ");
  page.unwrapped(`Digest: ${digest}`);
}

function describeState({ approved, previous, text }: Review): string {
  if (approved) return "This version is approved.";
  if (text === null) return "The file has been removed. Approving that lets its guards stop running.";
  if (previous) return `Changed since you approved it on ${previous.approvedAt.slice(0, 10)}.`;
  return "Never approved. Once it is, these hooks run without asking.";
}

function numberHooks({ path, hooks, previous, files }: Review, workspace: OpenWorkspace): NumberedHook[] {
  const before = previous?.text ? parseHookFile(previous.text, { path, scope: "repo" }).hooks : [];
  const known = new Set(before.map(identify));
  const changed = new Set(files.filter(({ change }) => change !== "unchanged").map((file) => file.path));
  return [...Map.groupBy(hooks, ({ event }) => event).values()].flat().map((hook, index) => ({
    ...hook,
    number: index + 1,
    request: requestFor(hook, "repo", workspace),
    isChanged: previous !== null && (!known.has(identify(hook)) || hook.files.some((file) => changed.has(file))),
  }));
}

function askedGrants(hooks: readonly NumberedHook[]): AskedGrant[] {
  const all = hooks.flatMap(({ number, request }) => grantsAskedBy(request).map((grant) => ({ ...grant, number })));
  return Object.entries(GRANT_KINDS)
    .map(([kind, meaning]) => ({ meaning, askers: all.filter((grant) => grant.kind === kind) }))
    .filter(({ askers }) => askers.length > 0);
}

function printGrant({ meaning, askers }: AskedGrant, page: Page): void {
  const bare = askers.filter(({ subject }) => subject === undefined);
  page.line(paint("warning", meaning), "  ! ");
  if (bare.length > 0) page.line(bare.map(({ number }) => `hook ${number}`).join(", "), "    ");
  for (const { number, subject } of askers) if (subject !== undefined) page.quote(`    hook ${number}`, subject);
}

function warningsAbout(
  hooks: readonly NumberedHook[],
  grants: readonly AskedGrant[],
  files: readonly ShownFile[],
): string[] {
  const withheld = files.filter((file) => file.withheld).length;
  const loose = hooks.filter(({ unpinned }) => unpinned.length > 0);
  const texts = [
    ...hooks.flatMap(({ event, matcher, handler }) => [event, matcher, ...Object.values(handler).flat()]),
    ...files.flatMap(({ file, view }) => [file.path, view !== "nothing" && file.text]),
  ];
  return [
    hooks.some(({ request }) => isUnconfined(request)) &&
      "Your user file turns the sandbox off, so these hooks run with all of your rights.",
    ...grants.map(({ meaning, askers }) => `${meaning} (${nameHooks(askers)}).`),
    loose.length > 0 && `Runs code that is confined, but not pinned (${nameHooks(loose)}).`,
    texts.some((text) => typeof text === "string" && DECEPTIVE.test(text)) &&
      "Holds characters that a terminal would hide or obey. They are spelt out above, like \\x1b or \\u{202e}.",
    withheld > 0 && `${count(withheld, "pinned file")} NOT SHOWN. To see everything, run: hookcage trust --full`,
  ].filter((warning) => warning !== false);
}

function nameHooks(hooks: readonly { readonly number: number }[]): string {
  const numbers = [...new Set(hooks.map(({ number }) => number))];
  return numbers.length > 8
    ? count(numbers.length, "hook")
    : `hook${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
}
