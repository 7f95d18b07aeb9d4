import { close, open, waitFor } from "../../base/system/descriptor.ts";
import { lstat } from "../../base/system/files.ts";
import { O_RDONLY, POLLPRI } from "../../base/system/kernel.ts";
import type { HookProcess } from "../launch/hook-process.ts";
import type { Bind, LauncherSpec, Mask, MountStep } from "../launch/start-launcher.ts";

/** Each waiting launcher takes about 2 MiB of its own, and starting one takes processor time from the agent. */
const MOST_WAITING = 6;

interface Waiting {
  readonly spec: string;
  readonly mounts: readonly MountStep[];
  /** From `filesBehind`, when the launcher was started. */
  readonly files: string;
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
      if (filesBehind(waiting.mounts) !== waiting.files || !waiting.child.isRunning) this.#discard(waiting);
      else if (this.#waiting.delete(waiting)) return waiting.child;
    }
    return undefined;
  }

  /** Ends the launchers that no hook took. */
  async discardAll(): Promise<void> {
    for (const waiting of this.#waiting) this.#discard(waiting);
    await Promise.all(this.#ending.splice(0));
    if (this.#mountTable !== undefined) close(this.#mountTable);
    this.#mountTable = undefined;
  }

  #start(spec: string): void {
    const { startLauncher }: typeof import("../launch/start-launcher.ts") = require("../launch/start-launcher.ts");
    const guess: LauncherSpec = JSON.parse(spec);
    const { mounts = [] } = guess;
    if (guess.mounts) this.#mountTable ??= open("/proc/self/mounts", O_RDONLY);
    try {
      this.#waiting.add({ spec, mounts, files: filesBehind(mounts), child: startLauncher(guess) });
    } catch {
      // If a hook needs this launcher, starting it again will report the error.
    }
  }

  /** bwrap has copied the mounts as they were. A newer one would be missing in its sandbox, or not be read-only. */
  #discardIfMountsChanged(): void {
    if (this.#mountTable === undefined || waitFor([this.#mountTable], POLLPRI, 0) === undefined) return;
    for (const waiting of this.#waiting) this.#discard(waiting);
  }

  #discard(waiting: Waiting): void {
    this.#waiting.delete(waiting);
    this.#ending.push(waiting.child.discard());
  }
}

/**
 * Identifies the files at the mounted paths, since a mount follows a file and not its name. A new file can get a removed
 * file's number, so a time counts too. Not every file system records a time of birth.
 */
function filesBehind(mounts: readonly MountStep[]): string {
  const identify = (step: Bind | Mask): string => {
    const status = lstat(step.real);
    return `${status?.dev} ${status?.ino} ${status?.birthtimeMs || status?.ctimeMs}`;
  };
  return mounts.flatMap((step) => (typeof step === "string" ? [] : identify(step))).join();
}
