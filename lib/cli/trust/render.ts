import { count } from "../../base/text/count.ts";
import { visible } from "../../base/text/visible.ts";
import type { Review } from "../../client/review.ts";
import { identify } from "../../core/config/handler.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { isUnconfined } from "../../core/sandbox/policy/request.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";
import type { Page } from "../output/old-page.ts";
import { renderProblems } from "../output/source.ts";
import { GRANT_KINDS, grantsAskedBy } from "./grants.ts";
import { renderFile, renderHookFileDiff, type ShownFile, showFiles } from "./render-files.ts";
import { type NumberedHook, renderHooks } from "./render-hooks.ts";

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
export function renderReview(review: Review, workspace: OpenWorkspace, full: boolean, page: Page): string {
  const { path, text, previous, problems, dropped, approved, digest } = review;
  const hooks = numberHooks(review, workspace);
  const grants = askedGrants(hooks);
  const files = showFiles(review.files, { full, unchanged: approved }, page);
  const diff = previous ? renderHookFileDiff(previous.text ?? "", text ?? "", full, page) : "";
  const section = (title: string, body: string): string => (body ? page.heading(title) + body : "");
  const body = [
    page.quote(page.style.bold("Review of"), page.shorten(path), 10),
    page.say(standingOf(review)),
    section("Beyond the default sandbox", grants.map((grant) => renderGrant(grant, page)).join("")),
    renderHooks(hooks, page),
    section("Entries that are skipped or ignored", renderProblems(problems, page)),
    section("Changes to the hook file", diff),
    section("Pinned files", files.map((file) => renderFile(file, page)).join("\n")),
    section("No longer pinned", dropped.map((name) => page.quote("  File", name, 8)).join("")),
  ].join("");
  const warnings = warningsAbout(hooks, grants, files);
  if (body.split("\n", LONG_REVIEW_LINES).length === LONG_REVIEW_LINES) {
    warnings.push("Your terminal may not have kept all of this review. To read it, run: hookcage trust | less");
  }
  return [
    body,
    page.heading(`In all: ${count(hooks.length, "hook")} and ${count(files.length, "pinned file")}`),
    ...warnings.map((warning) => page.say(page.style.warning(warning), "  ! ")),
    grants.length === 0 && hooks.length > 0 ? page.say("No hook asks for more than the default sandbox.", "  ") : "",
    `Digest: ${digest}\n`,
  ].join("");
}

function standingOf({ approved, previous, text }: Review): string {
  if (approved) return "This version is approved.";
  if (text === null) return "The file has been removed. Approving that lets its guards stop running.";
  if (previous) return `Changed since you approved it on ${visible(previous.approvedAt.slice(0, 10))}.`;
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
    isNews: previous !== null && (!known.has(identify(hook)) || hook.files.some((file) => changed.has(file))),
  }));
}

function askedGrants(hooks: readonly NumberedHook[]): AskedGrant[] {
  const all = hooks.flatMap(({ number, request }) => grantsAskedBy(request).map((grant) => ({ ...grant, number })));
  return Object.entries(GRANT_KINDS)
    .map(([kind, meaning]) => ({ meaning, askers: all.filter((grant) => grant.kind === kind) }))
    .filter(({ askers }) => askers.length > 0);
}

function renderGrant({ meaning, askers }: AskedGrant, page: Page): string {
  const bare = askers.filter(({ subject }) => subject === undefined);
  return [
    page.say(page.style.warning(meaning), "  ! "),
    bare.length > 0 ? page.say(bare.map(({ number }) => `hook ${number}`).join(", "), "    ") : "",
    ...askers.map(({ number, subject }) => (subject === undefined ? "" : page.quote(`    hook ${number}`, subject))),
  ].join("");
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
    ...files.flatMap(({ file, body }) => [file.path, body && file.text]),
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
