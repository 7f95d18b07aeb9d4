import type { Environment } from "../../../base/system/environment.ts";
import type { OwnHook } from "../../config/context.ts";
import type { Locations } from "../../workspace/locations.ts";
import type { Protection } from "./protection.ts";

const [SHORTEST_LIFE_MS, LONGEST_LIFE_MS] = [50, 1000];

/**
 * The paths of a writable workspace that stay unchanged, because an unconfined program runs or obeys them later.
 *
 * Every method takes an absolute path with no link among its folders, present or absent, and gives false outside the
 * workspace. Nothing is read or loaded before the first call, as most hooks never write. If settings cannot be read,
 * that call and every later call throws, and the caller must refuse the change.
 */
export class ProtectedPaths {
  #protection: Protection | undefined;
  #expiresAt = 0;
  #failure: unknown;

  /** Git's answers are remembered in `sessionFolder`. Without one, git is asked again. */
  constructor(
    private readonly locations: Locations,
    private readonly environment: Environment,
    private readonly userHooks: readonly OwnHook[],
    private readonly sessionFolder?: string,
  ) {}

  /**
   * Whether a path may not be created, changed, removed, renamed, linked or given another mode.
   * For a path in a granted `dataFolder`, pass that folder: then only protected names inside it count, such as `.git`.
   */
  covers(path: string, dataFolder?: string): boolean {
    return this.#ask((protection) => protection.covers(path, dataFolder));
  }

  /**
   * Whether a folder is on the way to a protected path. It may be made with mkdir and filled, but not renamed or
   * replaced by a link or another folder. Nor may it be made unreadable, which would hide its settings from the next
   * run.
   */
  leadsTo(path: string): boolean {
    return this.#ask((protection) => protection.leadsTo(path));
  }

  /** Whether a `write` grant inside a protected folder, such as .claude/hooks/logs, holds nothing that gets run. */
  isDataFolder(path: string): boolean {
    return this.#ask((protection) => protection.isDataFolder(path));
  }

  /** Whether a path is or lies in node_modules, site-packages or the like, where only `.git` is protected. */
  isPackageFolder(path: string): boolean {
    return this.#ask((protection) => protection.isPackageFolder(path));
  }

  #ask(question: (protection: Protection) => boolean): boolean {
    // After a failure, some unread settings are marked as read, so no later answer can be trusted.
    if (this.#failure) throw this.#failure;
    try {
      if (!this.#protection || performance.now() > this.#expiresAt) this.#protection = this.#load();
      return question(this.#protection);
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  #load(): Protection {
    const { locations, environment, userHooks, sessionFolder } = this;
    const { Protection }: typeof import("./protection.ts") = require("./protection.ts");
    const startedAt = performance.now();
    const protection = new Protection({ locations, environment }, userHooks, sessionFolder);
    // The user can add settings while a hook runs, so they are read again, for about a twentieth of the run's time.
    const now = performance.now();
    this.#expiresAt = now + Math.min(Math.max(20 * (now - startedAt), SHORTEST_LIFE_MS), LONGEST_LIFE_MS);
    return protection;
  }
}
