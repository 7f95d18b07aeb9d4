import { count } from "../../base/text/count.ts";
import type { Review } from "../../client/review.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { isUnconfined } from "../../core/policy/reach/request.ts";
import type { Page } from "../output/page.ts";
import { bold, paint } from "../output/text.ts";
import { isWithheld } from "./displayed-files.ts";
import { GRANT_KINDS } from "./grants.ts";
import type { NumberedHook } from "./hooks.ts";
import { filesOutsidePackages, MOST_DROPPED, type Selection } from "./selection.ts";

/** Controls and format characters, apart from line ends, a leading byte order mark and the joiner in emoji. */
const DECEPTIVE = /[^\P{Cc}\t\r\n]|\r(?!\n)|(?!^\ufeff)[^\P{Cf}\u200d]|[\u2028\u2029]/u;
const LONG_REVIEW_LINES = 1000;
const SEE_ALL = "To see everything, run: hookcage trust --full";

/**
 * Closes a review with its warnings and a count of what it left out. It holds none of the repository's text and has
 * a bounded length, so it stays beside the question however much comes before it.
 */
export function printSummary(review: Review, hooks: readonly NumberedHook[], shown: Selection, page: Page): void {
  const concerned = hooksConcerned(review, hooks, shown);
  const warnings = [
    ...warningsAboutAgent(review),
    ...warningsAboutHooks(review, concerned),
    ...warningsAboutText(shown),
  ];
  if (page.length >= LONG_REVIEW_LINES) {
    warnings.push("Your terminal may not have kept all of this review. To read it, run: hookcage trust | less");
  }
  page.heading(`In all: ${count(hooks.length, "hook")} and ${count(review.files.length, "pinned file")}`);
  const alteredPackages = review.packages.filter(({ change }) => change === "altered");
  const altered = alteredPackages.filter(({ previousVersion }) => previousVersion !== null).length;
  if (alteredPackages.length > altered) {
    warnings.unshift(
      `Files changed in ${count(alteredPackages.length - altered, "package")} whose approved version is not known.`,
    );
  }
  if (altered > 0) {
    const alarm = `FILES CHANGED WITHOUT A NEW VERSION in ${count(altered, "package")}.`;
    page.line(bold(paint("bad", `${alarm} Unless you patched them yourself, reinstall instead of approving.`)), "  ! ");
  }
  for (const warning of warnings) page.line(paint("warning", warning), "  ! ");
  const grants = hooks.flatMap((hook) => hook.grants);
  if (grants.length === 0 && hooks.length > 0) page.line("No hook asks for more than the default sandbox.", "  ");
  if (grants.length > 0 && review.previous && !grants.some(({ isNew }) => isNew)) page.line("No new grants.", "  ");
  const omissions = omissionsFrom(review, shown);
  if (omissions.length > 0) page.line([...omissions, SEE_ALL].join(" "), "  ");
  page.unwrapped(`Digest: ${review.digest}`);
}

/** The hooks to warn about. If a shown file belongs to no one hook, as in a hook folder, any hook might load it. */
function hooksConcerned(review: Review, hooks: readonly NumberedHook[], shown: Selection): readonly NumberedHook[] {
  const loaded = new Set(review.hooks.flatMap(({ files }) => files));
  if (shown.files.some(({ file }) => !loaded.has(file.path))) return hooks;
  return [...shown.hooks, ...shown.affectedHooks].toSorted((a, b) => a.number - b.number);
}

function warningsAboutAgent({ mods, agentHandlers }: Review): string[] {
  const handlers = count(agentHandlers.length, "handler");
  return [
    mods.length > 0 && "A mod cannot be confined. It runs inside Claude Code, with all of your rights.",
    agentHandlers.length > 0 &&
      `Claude Code runs ${handlers} itself, which can send events away and approve tool calls.`,
  ].filter((warning) => warning !== false);
}

function warningsAboutHooks({ previous }: Review, hooks: readonly NumberedHook[]): string[] {
  const warnings: string[] = [];
  const warnOf = (warning: string, applies: (hook: NumberedHook) => boolean): void => {
    const those = hooks.filter(applies);
    if (those.length > 0) warnings.push(`${warning} (${nameHooks(those)}).`);
  };
  if (hooks.some(({ request }) => isUnconfined(request))) {
    warnings.push("Your user file turns the sandbox off, so these hooks run with all of your rights.");
  }
  for (const isNew of [true, false]) {
    const prefix = previous ? (isNew ? "NEW: " : "As before: ") : "";
    for (const [kind, meaning] of Object.entries(GRANT_KINDS)) {
      warnOf(prefix + meaning, ({ grants }) => grants.some((grant) => grant.kind === kind && grant.isNew === isNew));
    }
  }
  warnOf(
    "Never runs, as hookcage does not subscribe to its event",
    ({ event }) => claude.unservedEvents?.includes(event) === true,
  );
  warnOf("Runs code that is confined, but not pinned", ({ unpinned }) => unpinned.length > 0);
  return warnings;
}

function warningsAboutText({ hookFileDiff, hooks, removedHooks, files, packages }: Selection): string[] {
  const withheld = files.filter(isWithheld).length;
  const texts = [
    ...hooks.flatMap(({ event, matcher, handler }) => [event, matcher, ...Object.values(handler).flat()]),
    ...files.flatMap(({ file, shows }) => [file.path, (shows === "source" || shows === "diff") && file.text]),
    ...packages.map(({ name }) => name),
  ];
  return [
    removedHooks.length > 0 && `Removes or replaces ${count(removedHooks.length, "approved hook")}.`,
    texts.some((text) => typeof text === "string" && DECEPTIVE.test(text)) &&
      "Holds characters that a terminal would hide or obey. They are spelt out above, like \\x1b or \\u{202e}.",
    hookFileDiff === "too long" && `The diff of the hook file is NOT SHOWN. ${SEE_ALL}`,
    withheld > 0 && `${count(withheld, "pinned file")} NOT SHOWN. ${SEE_ALL}`,
  ].filter((warning) => warning !== false);
}

/** Counts by subtracting what is shown from what is approved, so that nothing can be left out of both. */
function omissionsFrom(review: Review, shown: Selection): string[] {
  const paths = new Set(shown.files.map(({ file }) => file.path));
  const shownPackages = new Set(shown.packages);
  const unchanged = Object.entries({
    hook: review.hooks.length - shown.hooks.length - shown.affectedHooks.length,
    "skipped item": review.problems.length - shown.problems.length,
    file: filesOutsidePackages(review).filter(({ path }) => !paths.has(path)).length,
    package: review.packages.filter((it) => it.change !== "dropped" && !shownPackages.has(it)).length,
  }).flatMap(([noun, amount]) => (amount > 0 ? [count(amount, noun)] : []));
  const unread = shown.packages.filter(({ files }) => files.some((path) => !paths.has(path))).length;
  const unused = review.files.filter(({ path, use }) => use === "unused" && !paths.has(path));
  const changed = review.previous
    ? `, ${unused.filter(({ change }) => change !== "unchanged").length} of them new or changed`
    : "";
  const moreDropped = shown.droppedFiles.length === MOST_DROPPED && review.dropped.length > MOST_DROPPED;
  return [
    unused.length > 0 &&
      `Covered, but not shown, as no hook's code names them: ${count(unused.length, "file")} in packs${changed}.`,
    moreDropped && `In all, ${count(review.dropped.length, "file")} are no longer pinned.`,
    unchanged.length > 0 && `Unchanged, and not shown: ${unchanged.join(", ")}.`,
    unread > 0 && `The source of ${count(unread, "package")} is not shown.`,
  ].filter((omission) => omission !== false);
}

function nameHooks(hooks: readonly NumberedHook[]): string {
  if (hooks.length > 8) return count(hooks.length, "hook");
  return `hook${hooks.length > 1 ? "s" : ""} ${hooks.map(({ number }) => number).join(", ")}`;
}
