import { close } from "../../base/system/descriptor.ts";
import { tryReadLink } from "../../base/system/files.ts";
import { openRealPath, pathOfDescriptor } from "../../base/system/open-path.ts";
import type { HookProcess } from "../launch/hook-process.ts";
import type { LauncherSpec } from "../launch/start-launcher.ts";
import type { SessionFiles } from "../workspace/session-files.ts";

/** More launchers would only take CPU time from the planning that they wait for. */
const MOST_STARTED_EARLY = 4;
/** A quarter of the usual limit on descriptors, so that a guess never keeps a hook from starting. */
const MOST_HANDLES = 256;

/** A mount follows a file, not its name. The handle shows whether the mounted file is still at `path`. */
interface MountedFile {
  readonly path: string;
  readonly handle: number;
}

interface Waiting {
  readonly spec: string;
  readonly mounted: readonly MountedFile[];
  readonly child: HookProcess;
}

/**
 * Starts the launchers that the last event of this kind needed, so that they and bwrap's mounts get ready while trust
 * is checked and policies are planned. A launcher runs nothing until it has instructions, and gets those only if it is
 * exactly what would be started now. So a wrong guess costs time and nothing else.
 */
export class HeadStart {
  readonly #key: string;
  readonly #remembered: readonly string[];
  readonly #waiting = new Set<Waiting>();
  readonly #handles: number[] = [];
  #needed: string[] = [];

  constructor(
    private readonly session: SessionFiles,
    kindOfEvent: string,
  ) {
    this.#key = `launchers for ${kindOfEvent}`;
    this.#remembered = session.recall(this.#key) ?? [];
    for (const spec of this.#remembered) this.#start(spec);
  }

  /** A waiting launcher with exactly this spec, whose mounted files have not been moved or replaced since. */
  launcherFor(wanted: LauncherSpec): HookProcess | undefined {
    const spec = JSON.stringify(wanted);
    if (this.#needed.length < MOST_STARTED_EARLY) this.#needed.push(spec);
    for (const waiting of this.#waiting) {
      if (waiting.spec !== spec || !waiting.mounted.every(isInPlace)) continue;
      this.#waiting.delete(waiting);
      return waiting.child;
    }
    return undefined;
  }

  /** Call after a launcher has failed to start, so that the next event does not start it early. */
  forget(): void {
    this.#needed = [];
  }

  /** Ends the launchers that no hook took, and remembers those that were needed. */
  async finish(): Promise<void> {
    for (const { child } of this.#waiting) await child.discard();
    this.#handles.forEach(close);
    if (this.#needed.join() !== this.#remembered.join()) this.session.keep(this.#key, this.#needed);
  }

  #start(spec: string): void {
    const { startLauncher }: typeof import("../launch/start-launcher.ts") = require("../launch/start-launcher.ts");
    const guess: LauncherSpec = JSON.parse(spec);
    const paths = guess.mounts?.flatMap((step) => (typeof step === "string" ? [] : step.real)) ?? [];
    if (this.#handles.length + paths.length > MOST_HANDLES) return;
    const mounted = paths.map((path) => ({ path, handle: openRealPath(path) }));
    this.#handles.push(...mounted.map(({ handle }) => handle));
    try {
      this.#waiting.add({ spec, mounted, child: startLauncher(guess) });
    } catch {
      // If a hook needs this launcher, starting it again will report the error.
    }
  }
}

function isInPlace({ path, handle }: MountedFile): boolean {
  return tryReadLink(pathOfDescriptor(handle)) === path;
}
