import { lstat } from "../../base/system/files.ts";
import type { HookProcess } from "../launch/hook-process.ts";
import type { LauncherSpec } from "../launch/start-launcher.ts";
import type { SessionFiles } from "../workspace/session-files.ts";

/** More would only take processors from the planning that they wait for. */
const MOST_STARTED_EARLY = 4;

interface Waiting {
  readonly spec: string;
  readonly files: string;
  readonly child: HookProcess;
}

/**
 * Starts the launchers that the last event of this kind needed, so that they and bwrap's mounts get ready while trust is
 * checked and policies are planned. That is only a guess. A launcher runs nothing until it is sent a plan, and gets one
 * only if it is exactly what would be started now, so a guess that is out of date costs time and nothing else.
 */
export class HeadStart {
  readonly #key: string;
  readonly #remembered: readonly string[];
  readonly #waiting = new Set<Waiting>();
  #needed: string[] = [];

  constructor(
    private readonly session: SessionFiles,
    kindOfEvent: string,
  ) {
    this.#key = `launchers for ${kindOfEvent}`;
    this.#remembered = session.recall(this.#key) ?? [];
    for (const spec of this.#remembered) this.#start(spec);
  }

  /** A launcher that was started with this very spec, on the very files that its mounts name now. */
  launcherFor(wanted: LauncherSpec): HookProcess | undefined {
    const spec = JSON.stringify(wanted);
    if (this.#needed.length < MOST_STARTED_EARLY) this.#needed.push(spec);
    for (const waiting of this.#waiting) {
      if (waiting.spec !== spec || waiting.files !== filesOf(wanted)) continue;
      this.#waiting.delete(waiting);
      return waiting.child;
    }
    return undefined;
  }

  /** For when a launcher has failed to start, which the next event should not try again. */
  forget(): void {
    this.#needed = [];
  }

  /** Ends the launchers that no hook took, and remembers those that were needed. */
  async finish(): Promise<void> {
    for (const { child } of this.#waiting) await child.discard();
    if (this.#needed.join() !== this.#remembered.join()) this.session.keep(this.#key, this.#needed);
  }

  #start(spec: string): void {
    const { startLauncher }: typeof import("../launch/start-launcher.ts") = require("../launch/start-launcher.ts");
    const guess: LauncherSpec = JSON.parse(spec);
    try {
      this.#waiting.add({ spec, files: filesOf(guess), child: startLauncher(guess) });
    } catch {
      // If a hook needs this launcher, its own start will say what is wrong.
    }
  }
}

/** A mount stays with a file, not with its name. */
function filesOf({ mounts = [] }: LauncherSpec): string {
  const statuses = mounts.flatMap((step) => (typeof step === "string" ? [] : [lstat(step.real)]));
  return statuses.map((status) => `${status?.dev} ${status?.ino}`).join();
}
