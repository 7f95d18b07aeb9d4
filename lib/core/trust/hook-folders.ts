import { basename, extname, join } from "node:path";
import { close, open, readAll } from "../../base/system/descriptor.ts";
import { type FolderEntry, lstat, realPath } from "../../base/system/files.ts";
import { O_NONBLOCK, O_RDONLY } from "../../base/system/kernel.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { isWithin } from "../../base/system/paths.ts";
import { isHookcageFile, type Locations } from "../workspace/locations.ts";
import type { HookFolders, Pin } from "./manifest.ts";

export const UNIT_TEST_SUFFIX = ".test.ts";

// The walk runs on every event, so these lists are searched as plain text, with no Set or RegExp to build at start-up.
const CODE_EXTENSIONS = ` applescript ash awk bash bat bats bb c cc cjs cl class clj cljc cljs cmake cmd coffee cpp cr cs csh
 csx cts cue cxx dart dash el elv erl escript ex exp exs fish fnl fs fsx gawk go gradle groovy h hpp hs hy inc janet jar
 java jl jq js jsonnet jsx just ksh kt kts lisp lua luau m4 mjs mk ml mts nim nix node nu php pl pm ps1 psm1 pth py pyc
 pyw pyx pyz r rake raku rb rego rkt rs sc scala scm sed sh so star swift tcl tcsh ts tsx vim wasm xsh zig zsh `;
/** Files that decide what an interpreter loads or a task runner runs. */
const CODE_NAMES = ` .npmrc bunfig.toml cargo.toml deno.json deno.jsonc gemfile gnumakefile go.mod justfile makefile
 package.json pyproject.toml rakefile requirements.txt taskfile.yaml taskfile.yml uv.toml `;
/** Never code, whatever their mode or content: some file systems show every file as executable. */
const DATA_EXTENSIONS = ` bak cache cfg conf csv db ini json jsonc jsonl lock log md ndjson out pid sqlite state tmp toml
 tsv txt xml yaml yml `;
/** Pictures, sound, fonts and logs. They decide nothing, and can be large. */
const INERT_EXTENSIONS = " avif gif ico jpeg jpg log mov mp3 mp4 ogg otf pdf png svg ttf wav webm webp woff woff2 ";
/** Folders that a package manager or a tool fills. */
const INSTALLED_FOLDERS = " .git .mypy_cache .pytest_cache .ruff_cache .venv __pycache__ node_modules venv ";

function isListed(word: string, list: string): boolean {
  if (word === "" || word.includes(" ")) return false;
  const entry = ` ${word.toLowerCase()}`;
  return list.includes(`${entry} `) || list.includes(`${entry}\n`);
}

/** The extension of `path`, if no list here has it. It counts as code once a command runs such a file. */
export function unknownExtension(path: string): string | undefined {
  const extension = extname(path).slice(1);
  return extension === "" || isListed(extension, CODE_EXTENSIONS + DATA_EXTENSIONS) ? undefined : extension;
}

export function hasCodeName(path: string): boolean {
  return isListed(extname(path).slice(1), CODE_EXTENSIONS) || isListed(basename(path), CODE_NAMES);
}

/** Whether a file in a hook folder is pinned by its name. In a pack data is pinned too, as the code depends on it. */
export function isPinnedByName(path: string, folders: HookFolders): boolean {
  const extension = extname(path).slice(1);
  if (hasCodeName(path) || folders.extensions.includes(extension)) return true;
  return isInPack(path, folders) && !isListed(extension, INERT_EXTENSIONS) && basename(path) !== ".DS_Store";
}

/** Whether `path`, relative to the workspace, is in a hook folder or pack, where all code is pinned. */
export function isInHookFolder(path: string, folders: HookFolders): boolean {
  const isInside =
    folders.paths.some((folder) => isWithin(path, folder)) || pathInPack(path, folders)?.startsWith(".") === false;
  return isInside && !isSkipped(path, folders);
}

/** Whether a path is a unit test, which is left unpinned and hidden from hooks unless a hook names it. */
export function isUnitTest(path: string, folders: HookFolders): boolean {
  return path.startsWith(".hookcage/") && path.endsWith(UNIT_TEST_SUFFIX) && !isInPack(path, folders);
}

export function isInPack(path: string, folders: HookFolders): boolean {
  return pathInPack(path, folders) !== undefined;
}

function pathInPack(path: string, { packs }: HookFolders): string | undefined {
  const pack = packs?.find((folder) => folder === "." || path.startsWith(`${folder}/`));
  return pack && path.slice(pack === "." ? 0 : pack.length + 1);
}

function isSkipped(path: string, folders: HookFolders): boolean {
  const inner = pathInPack(path, folders) ?? path;
  return (
    inner.split("/").some((name) => isListed(name, INSTALLED_FOLDERS)) ||
    folders.skipped.some((folder) => isWithin(path, folder))
  );
}

/** Each path is relative to the workspace, with no link in the folders that lead to it. */
interface Visitor {
  folder?(path: string): void;
  file(path: string): void;
  /** A link to a folder. It has no `target` if the walk may not follow it. */
  link(path: string, target: string | undefined): void;
}

/** Walks the hook folders and packs, and the workspace's folders that they link to. */
export function walkHookFolders(folders: HookFolders, locations: Locations, visitor: Visitor): void {
  const root = locations.workspace === "/" ? "/" : `${locations.workspace}/`;
  const queue = new Set<string>();
  const enqueue = (path: string): string | undefined => {
    const real = realPath(root + path);
    if (real !== root + path && !isSafeLink(root + path, real, locations)) return undefined;
    queue.add(real.slice(root.length));
    return real.slice(root.length);
  };
  const visit = (path: string, { isFolder, isLink }: FolderEntry): void => {
    const target = isLink ? realPath(root + path) : undefined;
    if (isFolder) queue.add(path);
    else if (target && lstat(target)?.isDirectory()) {
      const followed = enqueue(path);
      if (!isSkipped(path, folders)) visitor.link(path, followed);
    } else if (!target || !isHookcageFile(target, locations)) visitor.file(path);
  };
  for (const folder of folders.paths) if (lstat(root + folder)) enqueue(folder);
  for (const pack of folders.packs ?? []) {
    for (const entry of listEntries(root + pack)) if (!entry.name.startsWith(".")) visit(join(pack, entry.name), entry);
  }

  for (const folder of queue) {
    if (isSkipped(folder, folders)) continue;
    visitor.folder?.(folder);
    for (const entry of listEntries(root + folder)) visit(`${folder}/${entry.name}`, entry);
  }
}

/** A link must not lead the walk out of the workspace, up to one of its own parents, or into hookcage's files. */
function isSafeLink(link: string, target: string, locations: Locations): boolean {
  return isWithin(target, locations.workspace) && !isWithin(link, target) && !isHookcageFile(target, locations);
}

/** The code and links in the hook folders that are not among `pins`, by their own path or as a link's target. */
export function unpinnedCode(folders: HookFolders, pins: readonly Pin[], locations: Locations): string[] {
  const pinned = new Set<string | null>();
  for (const { path, target } of pins) pinned.add(path).add(target);
  const found: string[] = [];
  walkHookFolders(folders, locations, {
    file(path) {
      if (!pinned.has(path) && (isPinnedByName(path, folders) || isProgram(path, locations))) found.push(path);
    },
    // A link to a hook folder can reach only approved code, so it needs no pin. In a pack it does: it could swap data.
    link(path, target) {
      const isHarmless = target !== undefined && isInHookFolder(target, folders) && !isInPack(path, folders);
      if (!pinned.has(path) && !isHarmless) found.push(path);
    },
  });
  return found;
}

/** Whether a file can be run although its name does not say so. An empty file is only a marker. */
export function isProgram(path: string, { workspace }: Locations): boolean {
  if (isListed(extname(path).slice(1), DATA_EXTENSIONS)) return false;
  const real = realPath(join(workspace, path));
  const status = isWithin(real, workspace) ? lstat(real) : undefined;
  if (!status?.isFile() || status.size === 0) return false;
  return (status.mode & 0o100) !== 0 || /^\ufeff?#!/.test(readStart(real, 5));
}

/** At least the first `length` bytes of a file, as text. Empty if it cannot be opened. */
function readStart(path: string, length: number): string {
  const descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (descriptor < 0) return "";
  try {
    return readAll(descriptor, length, length).toString();
  } finally {
    close(descriptor);
  }
}
