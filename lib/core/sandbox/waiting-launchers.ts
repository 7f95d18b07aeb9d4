import { close, open, waitFor } from "../../base/system/descriptor.ts";
import { tryReadLink } from "../../base/system/files.ts";
import { O_RDONLY, POLLPRI } from "../../base/system/kernel.ts";
import { openRealPath, pathOfDescriptor } from "../../base/system/open-path.ts";
import type { HookProcess } from "../launch/hook-process.ts";
import type { LauncherSpec } from "../launch/start-launcher.ts";

/** Each waiting launcher takes about 2 MiB of its own, and starting one takes processor time from the agent. */
const MOST_WAITING = 6;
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
 * Launchers that were started before a hook needed them. A launcher runs nothing until it has instructions, and gets
 * those only if it is exactly what would be started now. So a wrong guess costs time and nothing else.
 * Each `spec` here is a `LauncherSpec` as JSON.
 */
export class WaitingLaunchers {
  /** Oldest first. */
  readonly #waiting = new Set<Waiting>();
  readonly #ending: Promise<void>[] = [];
  #expected: readonly string[] = [];
  #mountTable: number | undefined;

  /** Makes sure that a launcher waits for each of `specs`. */
  prepare(specs: readonly string[]): void {
    this.#discardIfMountsChanged();
    const spare = new Set(this.#waiting);
    for (const spec of specs) {
      const found = spare.values().find((waiting) => waiting.spec === spec);
      if (found) spare.delete(found);
      else this.#start(spec);
    }
    for (const waiting of spare) if (this.#waiting.size > MOST_WAITING) this.#discard(waiting);
  }

  /** Notes what `replenish` is to start. */
  expect(specs: readonly string[]): void {
    this.#expected = specs;
  }

  /** Starts the launchers that the last event used, for the next event like it. */
  async replenish(): Promise<void> {
    this.prepare(this.#expected);
    this.#expected = [];
    await Promise.all(this.#ending.splice(0));
  }

  /** A waiting launcher with exactly this spec, whose mounted files have not been moved or replaced since. */
  take(spec: string): HookProcess | undefined {
    this.#discardIfMountsChanged();
    for (const waiting of this.#waiting) {
      if (waiting.spec !== spec) continue;
      if (waiting.mounted.every(isInPlace) && waiting.child.isRunning) return this.#remove(waiting);
      this.#discard(waiting);
    }
    return undefined;
  }

  /** Ends the launchers that no hook took. */
  async discardAll(): Promise<void> {
    for (const waiting of this.#waiting) this.#discard(waiting);
    await Promise.all(this.#ending.splice(0));
    if (this.#mountTable !== undefined) close(this.#mountTable);
  }

  #start(spec: string): void {
    const { startLauncher }: typeof import("../launch/start-launcher.ts") = require("../launch/start-launcher.ts");
    const guess: LauncherSpec = JSON.parse(spec);
    const paths = guess.mounts?.flatMap((step) => (typeof step === "string" ? [] : step.real)) ?? [];
    const handles = this.#waiting.values().reduce((sum, { mounted }) => sum + mounted.length, paths.length);
    if (handles > MOST_HANDLES) return;
    if (guess.mounts) this.#mountTable ??= open("/proc/self/mounts", O_RDONLY);
    const mounted = paths.map((path) => ({ path, handle: openRealPath(path) }));
    try {
      this.#waiting.add({ spec, mounted, child: startLauncher(guess) });
    } catch {
      // If a hook needs this launcher, starting it again will report the error.
      for (const { handle } of mounted) close(handle);
    }
  }

  /** bwrap has copied the mounts as they were. A newer one would be missing in its sandbox, or not be read-only. */
  #discardIfMountsChanged(): void {
    if (this.#mountTable === undefined || waitFor([this.#mountTable], POLLPRI, 0) === undefined) return;
    for (const waiting of this.#waiting) this.#discard(waiting);
  }

  #discard(waiting: Waiting): void {
    this.#ending.push(this.#remove(waiting).discard());
  }

  #remove(waiting: Waiting): HookProcess {
    this.#waiting.delete(waiting);
    for (const { handle } of waiting.mounted) close(handle);
    return waiting.child;
  }
}

function isInPlace({ path, handle }: MountedFile): boolean {
  return tryReadLink(pathOfDescriptor(handle)) === path;
}
