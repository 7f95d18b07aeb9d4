// A large pack has thousands of files that its hooks never open. Their pins are stored as one listing for each folder,
// each named by its hash, so that an event reads only the listings on the way to what a hook does open.

import { join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { recallJson } from "../../base/json.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Locations } from "../workspace/locations.ts";
import { readCopy } from "./copies.ts";
import { isInHookFolder, isInPack } from "./hook-folders.ts";
import type { Manifest, Pin } from "./manifest.ts";

/** With no more than this many such files, an approval keeps all its pins in one list and each event checks them. */
const MOST_CHECKED_EACH_EVENT = 100;

/** For a folder, the hash is that of its own listing. */
type Entry = readonly [name: string, kind: "folder" | "file" | "executable", hash: string];

/** The pins of the files in an approval's packs that no hook names. Paths are relative to the checkout. */
export class PinTree {
  readonly #listings = new Map<string, ReadonlyMap<string, Entry> | undefined>();

  constructor(
    private readonly root: string,
    private readonly locations: Locations,
  ) {}

  at(path: string): Pin | undefined {
    const [, kind, hash] = this.#entryAt(path) ?? [];
    return hash && kind !== "folder"
      ? { path, sha256: hash, executable: kind === "executable", target: null }
      : undefined;
  }

  /** `undefined` if the folder leads to no pin. The checkout itself is "". */
  namesIn(folder: string): string[] | undefined {
    return this.#listingOf(folder)?.keys().toArray();
  }

  all(folder = ""): Pin[] {
    return (this.namesIn(folder) ?? []).flatMap((name) => this.at(join(folder, name)) ?? this.all(join(folder, name)));
  }

  #entryAt(path: string): Entry | undefined {
    const cut = path.lastIndexOf("/");
    return this.#listingOf(path.slice(0, Math.max(cut, 0)))?.get(path.slice(cut + 1));
  }

  /** @throws HookcageError when the trust store has lost the listing. */
  #listingOf(folder: string): ReadonlyMap<string, Entry> | undefined {
    const [, kind, hash = ""] = folder === "" ? ["", "folder", this.root] : (this.#entryAt(folder) ?? []);
    if (kind !== "folder") return undefined;
    return this.#listings.getOrInsertComputed(hash, () => {
      const entries = recallJson<Entry[]>(readCopy(hash, this.locations)?.toString());
      if (!entries)
        throw new HookcageError("the trust store has lost the list of a pack's files", { run: "hookcage trust" });
      return new Map(entries.map((entry) => [entry[0], entry]));
    });
  }
}

/** Moves the pins that no hook names into a tree, if there are many. Its listings are added to `copies`, by hash. */
export function withPinTree(manifest: Manifest, copies: Map<string, Buffer>): Manifest {
  const { pins, handlers, hookFolders, sourced } = manifest;
  const named = new Set(handlers.flatMap(({ files }) => files));
  const isUnnamed = ({ path, sha256, target }: Pin): boolean =>
    sha256 !== null &&
    target === null &&
    !named.has(path) &&
    isInPack(path, hookFolders) &&
    isInHookFolder(path, hookFolders);
  const unnamed = pins.filter(isUnnamed);
  if (unnamed.length <= MOST_CHECKED_EACH_EVENT) return manifest;
  const moved = new Set(unnamed.map(({ path }) => path));
  return {
    ...manifest,
    pins: pins.filter(({ path }) => !moved.has(path)),
    sourced: sourced.filter((path) => !moved.has(path)),
    tree: listingOf(unnamed, 0, copies),
  };
}

/** The manifest as it was reviewed, with every pin in its list. */
export function withoutPinTree({ tree, ...manifest }: Manifest, locations: Locations): Manifest {
  if (!tree) return manifest;
  const pins = [...manifest.pins, ...new PinTree(tree, locations).all()];
  return { ...manifest, pins: pins.sort((one, other) => (one.path < other.path ? -1 : 1)) };
}

/** `pins` all lie in one folder, which is `depth` names deep. Gives the hash of its listing. */
function listingOf(pins: readonly Pin[], depth: number, copies: Map<string, Buffer>): string {
  const entries = [...Map.groupBy(pins, ({ path }) => path.split("/")[depth] ?? "")].map(([name, inside]): Entry => {
    const file = inside.find(({ path }) => path.split("/").length === depth + 1);
    return file
      ? [name, file.executable ? "executable" : "file", file.sha256 ?? ""]
      : [name, "folder", listingOf(inside, depth + 1, copies)];
  });
  const bytes = Buffer.from(JSON.stringify(entries));
  copies.set(sha256(bytes), bytes);
  return sha256(bytes);
}
