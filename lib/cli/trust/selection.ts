import type { Redirect, Review, ReviewedFile, ReviewedPackage } from "../../client/review.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { costOf, type DisplayedFile, diffOf, SOURCE_BUDGET, viewsWithinBudget } from "./displayed-files.ts";
import type { ComparedHooks, NumberedHook } from "./hooks.ts";

export const MOST_DROPPED = 100;
const MOST_UNUSED = 100;

/** The part of a review that is printed. The summary counts whatever is not in it. */
export interface Selection {
  readonly hookFileDiff: "shown" | "too long" | "none";
  /** Shown with every field. */
  readonly hooks: readonly NumberedHook[];
  /** Hooks whose entry is unchanged but which load a changed file. Each is shown on one line. */
  readonly affectedHooks: readonly NumberedHook[];
  readonly removedHooks: readonly HookEntry[];
  readonly problems: Review["problems"];
  readonly files: readonly DisplayedFile[];
  readonly droppedFiles: readonly string[];
  readonly packages: readonly ReviewedPackage[];
  readonly redirects: readonly Redirect[];
}

/** All that the approval covers. Unless `full`, a package is only a line, and long or binary files are withheld. */
export function selectAll(review: Review, { hooks }: ComparedHooks, full: boolean): Selection {
  const whole = (file: ReviewedFile): DisplayedFile => ({ file, shows: file.text === null ? "nothing" : "source" });
  return {
    hookFileDiff: "none",
    hooks,
    affectedHooks: [],
    removedHooks: [],
    problems: review.problems,
    files: full ? review.files.map(whole) : viewsWithinBudget(filesOutsidePackages(review)),
    droppedFiles: [],
    packages: review.packages.filter(({ change }) => change !== "dropped"),
    redirects: [],
  };
}

/** What differs from the last approval. With `full`, that is every diff; `selectAll` then has the whole files. */
export function selectChanges(review: Review, { hooks, removed }: ComparedHooks, full: boolean): Selection {
  const { text, previous, packages } = review;
  const diff = Bun.diff.createPatch(previous?.text ?? "", text ?? "");
  const fits = full || costOf(diff) <= SOURCE_BUDGET / 2;
  const isChanged = ({ change }: ReviewedFile): boolean => change !== "unchanged";
  // Code can reach a pack's file by a name that it computes, so changes to the unused ones are shown too, if few.
  const unused = review.files.filter((file) => file.use === "unused" && isChanged(file));
  const listed = [...filesOutsidePackages(review), ...(unused.length > MOST_UNUSED ? [] : unused)];
  const changed = (full ? review.files : listed).filter(isChanged);
  const diffOnly = (file: ReviewedFile): DisplayedFile => ({ file, shows: diffOf(file) ? "diff" : "nothing" });
  const droppedWithPackage = new Set(
    full ? [] : packages.flatMap(({ dropped, altered }) => dropped.filter((path) => !altered.includes(path))),
  );
  return {
    hookFileDiff: diff === "" ? "none" : fits ? "shown" : "too long",
    hooks: hooks.filter(({ change }) => change === "entry"),
    affectedHooks: hooks.filter(({ change }) => change === "code"),
    removedHooks: removed,
    problems: diff === "" ? [] : review.problems,
    files: full ? changed.map(diffOnly) : viewsWithinBudget(changed),
    droppedFiles: review.dropped
      .filter((path) => !droppedWithPackage.has(path))
      .slice(0, full ? undefined : MOST_DROPPED),
    packages: packages.filter(({ change }) => change !== "unchanged"),
    redirects: full ? review.redirects : redirectsOutsideUpdates(review),
  };
}

/**
 * The files to review one by one: those outside packages, and package files that changed without a new version. A
 * pack's unused files are left out.
 */
export function filesOutsidePackages({ files, packages }: Review): ReviewedFile[] {
  const summedUp = new Set(packages.flatMap((it) => it.files)).difference(
    new Set(packages.flatMap((it) => it.altered)),
  );
  return files.filter(({ path, use }) => use !== "unused" && !summedUp.has(path));
}

/** Leaves out redirects within an updated package, since a new version may rearrange its files. */
function redirectsOutsideUpdates({ redirects, packages }: Review): Redirect[] {
  const updated = packages
    .filter(({ change }) => change === "updated")
    .map(({ files, dropped }) => new Set([...files, ...dropped]));
  return redirects.filter(
    ({ importer, from, to }) => !updated.some((own) => own.has(to) && (own.has(from) || own.has(importer))),
  );
}
