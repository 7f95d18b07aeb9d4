import { dirname } from "node:path";
import type { PackageChange, ReviewedPackage } from "../../client/review.ts";
import { parseObject } from "../../core/event/exact-json.ts";
import { packageFileOf } from "../../core/scripts/packages.ts";
import type { Pin } from "../../core/trust/manifest.ts";

/** The files of one version of the hooks. */
export interface PinnedFiles {
  readonly pins: readonly Pin[];
  readonly textOf: (pin: Pin) => string | undefined;
}

interface PinnedPackage {
  readonly name: string;
  readonly folder: string;
  readonly version: string | null;
  /** By their paths inside the package. */
  readonly pins: ReadonlyMap<string, Pin>;
}

/**
 * Compares the pinned packages with those of the last approval. A folder that states no version does not count as a
 * package, so its files are reviewed one by one.
 * `disturbed` lists the files that have appeared, gone or become an import's new target since that approval.
 */
export function reviewPackages(
  now: PinnedFiles,
  before: PinnedFiles,
  disturbed: ReadonlySet<string>,
): ReviewedPackage[] {
  const [current, earlier] = [packagesIn(now), packagesIn(before)];
  // A package can move: pnpm puts the version in the folder's name, and npm moves packages up and down the tree.
  const gone = new Set([...earlier.values()].filter(({ folder }) => !current.has(folder)));
  const reviewed: ReviewedPackage[] = [];
  for (const it of current.values()) {
    if (it.version === null) continue;
    const namesakes = [...gone].filter(({ name }) => name === it.name);
    const previous = earlier.get(it.folder) ?? namesakes.find(({ version }) => version === it.version) ?? namesakes[0];
    if (previous) gone.delete(previous);
    reviewed.push(compare(it, previous, disturbed));
  }
  for (const { name, folder, version, pins } of gone) {
    if (version === null) continue;
    const dropped = [...pins.values()].map(({ path }) => path);
    reviewed.push({
      name,
      folder,
      change: "dropped",
      version: null,
      previousVersion: version,
      files: [],
      altered: [],
      dropped,
    });
  }
  return reviewed;
}

function compare(
  now: PinnedPackage,
  before: PinnedPackage | undefined,
  disturbed: ReadonlySet<string>,
): ReviewedPackage {
  const { name, folder, version, pins } = now;
  const previousVersion = before?.version ?? null;
  const isAltered = ([inner, pin]: [string, Pin]): boolean => {
    const old = before?.pins.get(inner);
    if (old) return old.sha256 !== pin.sha256 || old.executable !== pin.executable;
    // A newly pinned file need not be new: a hook may just have begun to load it.
    return disturbed.has(pin.path);
  };
  const isUpdated = previousVersion !== null && previousVersion !== version;
  const files = [...pins.values()].map(({ path }) => path);
  const earlierFiles = [...(before?.pins.values() ?? [])].map(({ path }) => path);
  const dropped = [...new Set(earlierFiles).difference(new Set(files))];
  const edited = [...pins].filter(isAltered).map(([, { path }]) => path);
  const deleted = before?.folder === folder ? dropped.filter((path) => disturbed.has(path)) : [];
  const altered = before && !isUpdated ? [...edited, ...deleted] : [];

  let change: PackageChange = "unchanged";
  if (!before) change = "new";
  else if (isUpdated) change = "updated";
  else if (altered.length > 0) change = "altered";
  else if (dropped.length > 0 || files.length !== earlierFiles.length) change = "repinned";
  return { name, folder, change, version, previousVersion, files, altered, dropped };
}

/** Groups pins into packages, keyed by folder. Links are left out, so that the review shows where each leads. */
function packagesIn({ pins, textOf }: PinnedFiles): Map<string, PinnedPackage> {
  const packages = new Map<string, PinnedPackage>();
  for (const [packageFile, group] of Map.groupBy(pins, ({ path, target }) =>
    target ? undefined : packageFileOf(`/${path}`),
  )) {
    if (packageFile === undefined) continue;
    const folder = dirname(packageFile).slice(1);
    const inside = new Map(group.map((pin) => [pin.path.slice(folder.length + 1), pin]));
    const manifest = inside.get("package.json");
    // The folder gives the name that imports use. The name in package.json is only a claim.
    const name = folder.replace(/^(.*\/)?node_modules\//s, "");
    packages.set(folder, { name, folder, version: versionIn((manifest && textOf(manifest)) ?? ""), pins: inside });
  }
  return packages;
}

/** Only a short, plain version counts, so that it cannot pass for our own words on the package's line. */
function versionIn(packageJson: string): string | null {
  const version = parseObject(packageJson.replace(/^\ufeff/, ""))?.version;
  return typeof version === "string" && /^[\w.+-]{1,64}$/.test(version) ? version : null;
}
