import { dirname, join, resolve } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Handler } from "../config/handler.ts";
import { namesCode, programOf } from "../config/handler.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import { PROFILES } from "../hosts/profiles.ts";
import type { ApprovedPath, ApprovedPaths } from "../sandbox/cage/cage.ts";
import { closedCheckouts, locate, openCheckouts } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { ApprovedCode } from "./approved-code.ts";
import { isInHookFolder, isInPack } from "./hook-folders.ts";
import type { HandlerPins, Pin } from "./manifest.ts";
import { NO_HOOK_FOLDERS, pinsOf } from "./manifest.ts";

/** Where people and their tools keep worktrees, besides each agent's own folder for them. */
const COMMON_WORKTREES_FOLDER = ".worktrees";

/** The approved code of one checkout, and a path relative to that checkout. */
type Claim = readonly [code: ApprovedCode, name: string];

/** The approved code that one hook sees, in each checkout that it can reach. Every path here is absolute. */
export class ApprovedCheckouts implements ApprovedPaths {
  readonly #handler: Handler;
  readonly #workspace: ApprovedCode;
  /** The approved code of the workspace, then of each open worktree. */
  readonly #open: readonly ApprovedCode[];
  readonly #codes = new Map<string, ApprovedCode>();
  readonly #checkouts: readonly string[];

  constructor(code: ApprovedCode, hook: ResolvedHook, locations: Locations) {
    this.#handler = hook.handler;
    // A pack outside the workspace is not copied into worktrees, so it has only one checkout.
    const open = hook.inRepository ? openCheckouts(locations) : [code.checkout];
    this.#open = open.map((checkout) => code.in(checkout).shownTo(hook));
    this.#workspace = this.#open[0] as ApprovedCode;
    const closed = hook.inRepository ? closedCheckouts(locations) : undefined;
    for (const each of [...this.#open, ...(closed?.flatMap((folder) => this.#reachedByGlobs(folder) ?? []) ?? [])])
      this.#codes.set(each.checkout, each);
    this.#checkouts = [...this.#codes.keys()];
  }

  *all(): Iterable<readonly [string, string, ApprovedPath]> {
    for (const [checkout, { pins }] of this.#codes)
      for (const [name, pin] of pins) yield [checkout, join(checkout, name), approvedPathOf(pin, checkout)];
  }

  at(path: string): ApprovedPath | undefined {
    const [code, name = ""] = this.#pinning(path) ?? [];
    return code && approvedPathOf(code.pinAt(name) as Pin, code.checkout);
  }

  moreNamesIn(folder: string): string[] {
    return this.#claimsOn(folder).flatMap(([code, name]) => code.namesInTree(name) ?? []);
  }

  /** Whether a change to a path shows only when a hook uses it. */
  isComparedOnUse(path: string): boolean {
    return this.#claimsOn(path).some(([code, name]) => code.isComparedOnUse(name));
  }

  bytesOf(path: string): Buffer {
    const [code, name] = this.#pinning(path) ?? [this.#workspace, path];
    return code.bytesOf(name);
  }

  isUnapproved(path: string): boolean {
    return this.#claimsOn(path).some(([code, name]) => code.isUnapproved(name));
  }

  mayContainUnapproved(folder: string): boolean {
    return this.#claimsOn(folder).some(([code, name]) => code.mayContainUnapproved(name));
  }

  isMereCache(path: string): boolean {
    return path.endsWith(".pyc") && this.#claimsOn(path).some(([code, name]) => code.isCompiledFromPin(name));
  }

  /** Whether a path is an approved file that this hook neither names, loads nor pins. */
  isAnothersFile(path: string): boolean {
    const [code, name = ""] = this.#pinning(path) ?? [];
    const own = this.#ownPins().files.map((file) => code?.pins.get(file)?.target ?? file);
    return Boolean(code?.pinAt(name)?.sha256) && !own.includes(name);
  }

  /** The hook's approved files that differ on disk. A plugin's modules do not count, since they are sent to it. */
  changedOnDisk(): string[] {
    if (!namesCode(this.#handler)) return [];
    const isPlugin = this.#handler.type === "plugin" && this.#handler.path !== undefined;
    const { modules, globs } = this.#workspace.manifest;
    const sent = new Set(isPlugin ? [...modules.map(({ path }) => path), ...this.#ownPins().files] : []);
    const unread = sent.difference(new Set(globs.flatMap(({ files }) => files)));
    return this.#open.flatMap((code) =>
      inCheckout(
        code,
        code.changedFiles().filter((name) => !unread.has(name)),
      ),
    );
  }

  /** Whether the hook has no pinned file of its own and names no hook folder, and the hook folders on the disk hold just what was approved. */
  needsNoServing(): boolean {
    const { files, globs } = this.#ownPins();
    const entry = JSON.stringify(programOf(this.#handler));
    const namesFolder = this.#workspace.manifest.hookFolders.paths.some((folder) => entry.includes(folder));
    if (namesFolder || this.#workspace.manifest.tree || files.length + globs.length > 0) return false;
    return this.#open.every((code) => code.changedFiles().length === 0 && !code.hasCompiledPins());
  }

  /** The files that differ in an open worktree, among the hook's own files and the `stale` files that it has read. */
  changedInWorktrees(stale: readonly string[]): string[] {
    return this.#open.slice(1).flatMap((code) => inCheckout(code, this.#changedAndUsed(code, stale)));
  }

  /**
   * The project's changed files that the hook imported in their approved version. With `judgesWork`, as for `python3
   * test_app.py` at a stop, every other changed file that it uses counts too. Files in packs and hidden hook folders
   * never count, since they are not the project's code.
   */
  oldProjectCode(judgesWork: boolean, stale: readonly string[]): string[] {
    const { hookFolders } = this.#workspace.manifest;
    const hidden = { ...hookFolders, paths: hookFolders.paths.filter((folder) => /(^|\/)\./.test(folder)) };
    const counts = (name: string): boolean =>
      !isInHookFolder(name, hidden) &&
      !isInPack(name, hidden) &&
      (judgesWork || this.#ownPins().imported?.files.includes(name) === true);
    return this.#open.flatMap((code) => inCheckout(code, this.#changedAndUsed(code, stale).filter(counts)));
  }

  #changedAndUsed(code: ApprovedCode, stale: readonly string[]): string[] {
    const { edited, gained } = code.differences();
    const isUsed = (name: string): boolean =>
      this.#ownPins().files.includes(name) || stale.includes(join(code.checkout, name));
    const changed = edited.filter(isUsed).concat(...gained.values());
    // Ignore files that are missing from a worktree, which often lacks untracked files.
    return code === this.#workspace ? changed : changed.filter((name) => lstat(join(code.checkout, name)));
  }

  #ownPins(): HandlerPins {
    return pinsOf(this.#handler, this.#workspace.manifest);
  }

  /** The outermost checkout that pins a path, so that a worktree made on top of approved code cannot replace it. */
  #pinning(path: string): Claim | undefined {
    return this.#claimsOn(path).find(([code, name]) => code.pinAt(name));
  }

  /** The checkouts whose approvals apply to a path: its own, and any checkout around that. Outermost first. */
  #claimsOn(path: string, around = path): Claim[] {
    const code = this.#codes.get(locate(around, this.#checkouts)?.checkout ?? "");
    if (!code) return [];
    const claim: Claim = [code, locate(path, [code.checkout])?.relative ?? ""];
    return this.#standsAlone(code) ? [claim] : [...this.#claimsOn(path, dirname(code.checkout)), claim];
  }

  /**
   * Whether a checkout is an open worktree in a known worktrees folder. Outer checkouts' approvals do not apply there,
   * or a pin such as `.claude` would hide the whole worktree.
   */
  #standsAlone(code: ApprovedCode): boolean {
    if (this.#checkouts.length === 1 || code.checkout === "/") return true;
    const folders = [COMMON_WORKTREES_FOLDER, ...PROFILES.flatMap(({ worktreesFolder }) => worktreesFolder ?? [])];
    const outer = this.#open.includes(code) ? locate(dirname(code.checkout), this.#checkouts) : undefined;
    return outer !== undefined && folders.some((folder) => isWithin(outer.relative, folder));
  }

  /** For a closed worktree inside the workspace: the approved files that the workspace's globs would hide there. */
  #reachedByGlobs(worktree: string): ApprovedCode | undefined {
    const { manifest, locations } = this.#workspace.toJSON();
    const inner = manifest.globs.length > 0 ? locate(worktree, [locations.workspace]) : undefined;
    const pins = inner
      ? manifest.pins.filter(({ path }) => this.#workspace.matchesGlob(`${inner.relative}/${path}`))
      : [];
    if (pins.length === 0) return undefined;
    return new ApprovedCode(
      { ...manifest, pins, tree: undefined, globs: [], hookFolders: NO_HOOK_FOLDERS },
      { ...locations, workspace: worktree },
    );
  }
}

function approvedPathOf({ sha256, executable, target }: Pin, checkout: string): ApprovedPath {
  return { sha256, executable, target: target === null ? null : resolve(checkout, target) };
}

function inCheckout({ checkout }: ApprovedCode, names: readonly string[]): string[] {
  return names.map((name) => join(checkout, name));
}
