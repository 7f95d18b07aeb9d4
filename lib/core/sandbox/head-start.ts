import type { HookProcess } from "../launch/hook-process.ts";
import type { LauncherSpec } from "../launch/start-launcher.ts";
import type { SessionFiles } from "../workspace/session-files.ts";
import { WaitingLaunchers } from "./waiting-launchers.ts";

/** More launchers would only take CPU time from the planning that they wait for. */
export const MOST_STARTED_EARLY = 4;

/** Where a run gets a launcher that was started ahead of it. */
export interface EarlyLaunchers {
  launcherFor(wanted: LauncherSpec): HookProcess | undefined;
  /** Call after a launcher has failed to start, so that it is not started early again. */
  forget(): void;
}

/**
 * Starts the launchers that the last event of this kind needed, so that they and bwrap's mounts get ready while trust
 * is checked and policies are planned.
 */
export class HeadStart implements EarlyLaunchers {
  readonly #key: string;
  readonly #remembered: readonly string[];
  readonly #launchers: WaitingLaunchers;
  #needed: string[] = [];

  /** A process that handles more than one event passes `lasting`, in which launchers wait from one to the next. */
  constructor(
    private readonly session: SessionFiles,
    kindOfEvent: string,
    private readonly lasting?: WaitingLaunchers,
  ) {
    this.#key = `launchers for ${kindOfEvent}`;
    this.#remembered = session.recall(this.#key) ?? [];
    this.#launchers = lasting ?? new WaitingLaunchers();
    this.#launchers.prepare(this.#remembered);
  }

  launcherFor(wanted: LauncherSpec): HookProcess | undefined {
    const spec = JSON.stringify(wanted);
    if (this.#needed.length < MOST_STARTED_EARLY) this.#needed.push(spec);
    return this.#launchers.take(spec);
  }

  forget(): void {
    this.#needed = [];
  }

  /** Remembers the launchers that were needed. */
  async finish(): Promise<void> {
    if (this.lasting) this.lasting.expect(this.#needed);
    else await this.#launchers.discardAll();
    if (this.#needed.join() !== this.#remembered.join()) this.session.keep(this.#key, this.#needed);
  }
}
