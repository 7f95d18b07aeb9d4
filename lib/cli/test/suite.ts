// Finds the hook files to test, and the tests that belong to them.

import { basename, dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { listFolder, lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { readPack } from "../../core/config/pack.ts";
import { outsidePack } from "../../core/config/pack-sources.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { type Source, unremembered } from "../../core/config/source.ts";
import { LOCAL_FILE, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { isInstalled } from "../../core/scripts/packages.ts";
import { UNIT_TEST_SUFFIX } from "../../core/trust/hook-folders.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { CASE_FILE_SUFFIX } from "./case-schema.ts";

export interface Suite {
  /** The hook files that take part, the main one first. */
  readonly sources: readonly [Source, ...Source[]];
  /** The folders of their packs. */
  readonly packs: readonly string[];
  /** The folders in which tests are looked for. */
  readonly folders: readonly string[];
  /** The case files and unit tests. */
  readonly paths: readonly string[];
}

/**
 * `only` is a test file or a pack's folder.
 * @throws HookcageError if there is nothing to test, or a hook file is faulty.
 */
export function findSuite(workspace: OpenWorkspace, user: boolean, only: string | undefined): Suite {
  const named = only === undefined ? undefined : resolve(only);
  const pack = named && lstat(realPath(named))?.isDirectory() ? realPath(named) : undefined;
  const files = pack ? [sourceOfPack(pack, workspace)] : hookFiles(workspace.sources, user);
  const settingsFile = workspace.sources.find(({ scope }) => SCOPES[scope].mayHaveSettings);
  const fault = settingsFile?.error?.message ?? files.map(faultOf).find(Boolean);
  if (fault) throw new HookcageError(`${fault}. Run: hookcage check`);

  const toStart = `To add a hook with cases, run: hookcage new NAME${user ? " --user" : ""}`;
  const [main, ...others] = files.filter(({ text }) => text !== null);
  if (!main) throw new HookcageError(`${files[0]?.path} does not exist. ${toStart}`);
  const packs = files.flatMap((source) => packFolders(source, workspace));
  // An installed pack's tests are its author's business, so they run only when its folder is named.
  const folders = pack ? [pack] : [dirname(main.path), ...packs.filter((folder) => !isInstalled(`${folder}/`))];
  const paths = named && !pack ? [named] : filesIn(folders).filter(isTestFile);
  if (paths.length === 0)
    throw new HookcageError(`${folders[0]} has no *${CASE_FILE_SUFFIX} or *${UNIT_TEST_SUFFIX} file. ${toStart}`);
  return { sources: [main, ...others], packs, folders, paths };
}

/** The files in some folders, and in the folders directly inside them. */
export function filesIn(folders: readonly string[], depth = 1): string[] {
  const inFolder = (folder: string): string[] =>
    listFolder(folder)
      .flatMap(({ name, isFolder }) => {
        if (!isFolder) return [join(folder, name)];
        return depth > 0 ? filesIn([join(folder, name)], depth - 1) : [];
      })
      .sort();
  return [...new Set(folders.flatMap(inFolder))];
}

export function isTestFile(path: string): boolean {
  return path.endsWith(CASE_FILE_SUFFIX) || path.endsWith(UNIT_TEST_SUFFIX);
}

/** The pack that a test file lies in, if any. A link counts for where it lies, wherever it leads. */
export function packAround(path: string, { packs }: Suite): string | undefined {
  return packs.find((folder) => isWithin(realPath(dirname(path)), folder));
}

function hookFiles(sources: readonly Source[], user: boolean): Source[] {
  if (!user) return sources.filter(({ name, root }) => !root && (name === REPOSITORY_FILE || name === LOCAL_FILE));
  const own = sources.find(({ scope }) => SCOPES[scope].mayHaveSettings) as Source;
  return [own, ...sources.filter(({ root, name }) => root && own.file.declared.extends?.includes(name))];
}

function packFolders({ packs = [], root }: Source, { locations }: OpenWorkspace): string[] {
  return packs.map(({ folder }) => join((root ?? locations).workspace, folder));
}

/** The file that brings a pack, with its approval. A pack that no file names is tested as an unapproved one. */
function sourceOfPack(folder: string, workspace: OpenWorkspace): Source {
  const known = workspace.sources.find((source) => packFolders(source, workspace).includes(folder));
  if (known) return known;
  const pack = readPack(`./${basename(folder)}`, folder, ".");
  if (!pack || basename(folder) === dirname(REPOSITORY_FILE))
    throw new HookcageError(`${folder} is neither a test file nor a pack's folder. Run: hookcage test --help`);
  return outsidePack({ name: pack.name, folder }, workspace.locations, unremembered, () => pack);
}

/**
 * A skipped entry is a fault, since its cases could pass without it. A pack's agent-only handlers are exempt, because
 * hookcage never runs them.
 */
function faultOf({ error, file, path }: Source): string | undefined {
  const skipped = file.problems.find((problem) => problem.skipped && !(problem.path && problem.code === "host-only"));
  return error?.message ?? (skipped && `${skipped.path ?? path}:${skipped.line}:${skipped.column}: ${skipped.message}`);
}
