import { dirname } from "node:path";
import { isWithin } from "../../../base/system/paths.ts";
import { isScratch } from "../cage/policy.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { RunFacts } from "./supervised-run.ts";

/** Ends a run that must start again with every read watched. It has had no effect so far. */
export class NeedsWatching extends Error {}

/**
 * Finds out whether a hook's reads can be left to the kernel. They cannot once it uses something that only the
 * supervisor can serve: approved code, a borrowed package cache, or under Landlock its private /dev/shm.
 */
export class ReadNeeds {
  /** Whether the hook has used such a path. */
  needsSupervisor = false;
  /** Whether the hook may have changed a file, apart from its tools' caches, or used the network. */
  hasHadEffect = false;
  #isHarmlessCall = true;
  /** Whether the current call has an effect if it succeeds. */
  #mayHaveEffect = false;

  constructor(private readonly facts: RunFacts) {}

  beginCall(isHarmless: boolean): void {
    [this.#isHarmlessCall, this.#mayHaveEffect] = [isHarmless, false];
  }

  endCall(succeeded: boolean): void {
    if (succeeded && this.#mayHaveEffect) this.noteEffect();
  }

  noteEffect(): void {
    this.hasHadEffect = true;
  }

  /**
   * Called for each path of a stopped call, before the call is answered.
   * @throws NeedsWatching when the hook needs the supervisor, and starting it again would go unnoticed.
   */
  notePath({ path, real, isVirtual, detour }: ResolvedPath): void {
    const { policy, hasOwnMounts, leftToKernel, toolCache } = this.facts;
    const isInStandIn = !hasOwnMounts && real !== path && isScratch(real, policy);
    if (isVirtual || detour || isInStandIn || policy.caches.some(({ own }) => isWithin(path, own))) {
      this.needsSupervisor = true;
      if (leftToKernel && !this.hasHadEffect) throw new NeedsWatching();
    }
    if (this.#isHarmlessCall || isWithin(real, toolCache)) return;
    this.#mayHaveEffect = true;
    // The kernel carries out a change in a private folder, and does not tell us how that went.
    if (isScratch(dirname(real), policy)) this.noteEffect();
  }
}
