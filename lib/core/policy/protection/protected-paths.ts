import type { Environment } from "../../../base/system/environment.ts";
import type { OwnHook } from "../../config/context.ts";
import type { Locations } from "../../workspace/locations.ts";
import type { Protection } from "./protection.ts";

const [SHORTEST_LIFE_MS, LONGEST_LIFE_MS] = [50, 1000];

/**
 * The paths of a writable workspace that stay unchanged, because something unconfined runs or obeys them later.
 *
 * Every question takes an absolute path whose folders are real, present or absent, and is false outside the workspace.
 * Nothing is read or loaded before the first question, as most hooks never write. A question throws when settings
 * cannot be read, and so does every later one: refuse the change then.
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
   * Beneath a granted `dataFolder`, pass that folder: only names inside it then count, such as a `.git` there.
   */
  covers(path: string, dataFolder?: string): boolean {
    return this.#ask((protection) => protection.covers(path, dataFolder));
  }

  /**
   * Whether a folder is on the way to a protected path. It may be made with mkdir and filled, but not renamed or
   * replaced by a link or another folder. Nor may it be made unreadable, which would hide its settings from the next run.
   */
  leadsTo(path: string): boolean {
    return this.#ask((protection) => protection.leadsTo(path));
  }

  /** Whether a `write` grant inside a protected folder, such as .claude/hooks/logs, opens nothing that runs by itself. */
  isDataFolder(path: string): boolean {
    return this.#ask((protection) => protection.isDataFolder(path));
  }

  /** Whether a path is or lies in node_modules, site-packages or the like, where only `.git` is protected. */
  isPackageFolder(path: string): boolean {
    return this.#ask((protection) => protection.isPackageFolder(path));
  }

  #ask(question: (protection: Protection) => boolean): boolean {
    // After a failure some settings count as read that were not, so no later answer could be trusted.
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
    // The user can add settings while a hook runs. Reading them again takes a twentieth of a busy hook's time.
    const now = performance.now();
    this.#expiresAt = now + Math.min(Math.max(20 * (now - startedAt), SHORTEST_LIFE_MS), LONGEST_LIFE_MS);
    return protection;
  }
}
