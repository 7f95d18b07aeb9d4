// Finds the packs that hook files name. Nothing is downloaded.

import { dirname, join, relative } from "node:path";
import { HookcageError, messageOf } from "../../base/errors.ts";
import { JsoncError } from "../../base/jsonc/parse.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { ancestry, expandPath, isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Locations } from "../workspace/locations.ts";
import { isHookcageFile } from "../workspace/locations.ts";
import type { Pack } from "./handler.ts";
import { HOOK_FILE_LIMIT, NO_HOOKS, PACK_REPOSITORY } from "./hook-file.ts";
import { readPack, withPacks } from "./pack.ts";
import type { Memo, Source } from "./source.ts";
import { unremembered } from "./source.ts";

/** Merges the packs named in `extends` into a repository's file, so that one approval covers them all. */
export function extended(source: Source, { workspace }: Locations, memo: Memo = unremembered): Source {
  try {
    // Packs are read before they are approved, so together they get the size limit of one hook file.
    let room = HOOK_FILE_LIMIT;
    const packs = [...new Set(source.file.declared.extends)].map((name) => {
      const folder = findPack(name, workspace, "/nonexistent");
      if (folder === workspace || !isWithin(folder, workspace))
        throw new HookcageError(`the pack ${name} is not a folder inside the workspace. Install or copy it there`);
      const pack = requirePack(name, workspace, relative(workspace, folder));
      for (const { text } of pack.files) room -= text.length;
      if (room < 0) throw new HookcageError("the hook files of its packs are over the limit of 1 MiB together");
      return pack;
    });
    return withPackHooks(source, packs, memo);
  } catch (error) {
    return broken(source, error);
  }
}

/** The user's packs are other people's code too, so each is a source of its own that waits for approval. */
export function packsOfUser({ path, file }: Source, locations: Locations, memo: Memo = unremembered): Source[] {
  return (file.declared.extends ?? []).map((name) => {
    const folder = findPack(name, dirname(path), locations.home);
    return outsidePack({ name, folder }, locations, memo, () => requirePack(name, folder, "."));
  });
}

interface PackPlace {
  readonly name: string;
  readonly folder: string;
  /** The folder for the pack's data that outlasts updates, if the pack already has one. */
  readonly data?: string;
  /** The file with the hooks, if several packs share the folder. */
  readonly path?: string;
  readonly takenOver?: true;
}

export function outsidePack(
  { name, folder, data, path = folder, takenOver }: PackPlace,
  locations: Locations,
  memo: Memo,
  read: () => Pack | undefined,
): Source {
  // Approvals are keyed by the pack's name, because an update moves a Claude Code plugin to another folder.
  const root = { workspace: folder, repository: PACK_REPOSITORY + name, data };
  const source: Source = { scope: "pack", path, name, root, takenOver, file: NO_HOOKS, text: null, sha256: null };
  const readIfSafe = (): Pack | undefined => {
    if (
      isWithin(locations.home, folder) ||
      isWithin(realPath(locations.stateFolder), folder) ||
      isHookcageFile(folder, locations)
    )
      throw new HookcageError(`the pack ${name} would open your own files to its hooks`);
    return read();
  };
  return withOnlyPack(source, readIfSafe, memo);
}

/** Makes a source that has no hook file of its own, but only the pack that `read` gives. */
export function withOnlyPack(source: Source, read: () => Pack | undefined, memo: Memo): Source {
  try {
    const pack = read();
    return pack ? withPackHooks({ ...source, text: "{}\n" }, [pack], memo) : { ...source, optional: true };
  } catch (error) {
    return broken(source, error);
  }
}

/** Finds a pack's folder. A path is relative to `base`; any other name is looked up in each `node_modules` above. */
function findPack(name: string, base: string, home: string): string {
  if (/^[./~]/.test(name)) return realPath(expandPath(name, base, home));
  const places = [...ancestry(base)].map((folder) => join(folder, "node_modules", name));
  return realPath(places.find(lstat) ?? join(base, "node_modules", name));
}

function requirePack(name: string, root: string, folder: string): Pack {
  const path = join(root, folder);
  if (!lstat(path)) throw new HookcageError(`the pack ${name} is not installed: there is no ${path}`);
  const pack = readPack(name, root, folder);
  if (!pack) throw new HookcageError(`the pack ${name} has no hooks.json or hooks/hooks.json in ${path}`);
  return pack;
}

function withPackHooks(source: Source, packs: readonly Pack[], memo: Memo): Source {
  const digest = sha256(JSON.stringify([source.sha256, packs]));
  const { file } = memo(JSON.stringify([source.path, source.name, digest]), () => ({
    file: withPacks(source.file, packs, source),
    text: null,
  }));
  return { ...source, file, packs, sha256: digest };
}

/** Marks a source as unusable. Its declarations stay, so that a missing pack cannot cancel `"required": true`. */
function broken(source: Source, cause: unknown): Source {
  const isNamed = source.takenOver ? messageOf(cause).includes(source.path) : source.root !== undefined;
  const error = new HookcageError(isNamed ? messageOf(cause) : `${source.path}: ${messageOf(cause)}`);
  const advice = source.takenOver ? "Correct the file." : 'Install the pack, or correct "extends".';
  const fix = cause instanceof JsoncError ? cause.fix : advice;
  return { ...source, file: { ...NO_HOOKS, declared: source.file.declared }, error, fix };
}
