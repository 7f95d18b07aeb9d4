import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { lstat, makePrivateFolder, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { HookProcess } from "../../core/launch/hook-process.ts";
import type { LauncherSpec } from "../../core/launch/start-launcher.ts";
import type { EarlyLaunchers } from "../../core/sandbox/head-start.ts";
import { MOST_STARTED_EARLY } from "../../core/sandbox/head-start.ts";
import { WaitingLaunchers } from "../../core/sandbox/waiting-launchers.ts";
import { removeTree } from "../../core/state/old-sessions.ts";

/**
 * Gives each test case a session folder of its own. Setting up a sandbox takes longer than most hooks, so the launchers
 * for the next case start while the current case runs. Cases themselves never overlap, since they share the workspace.
 */
export class CaseSessions implements EarlyLaunchers, AsyncDisposable {
  readonly #launchers = new WaitingLaunchers();
  #current = "";
  #next = makeFolder();
  #expected: string[] = [];

  /** Runs one case in a new session folder. */
  async run<Result>(runCase: (sessionFolder: string) => Promise<Result>): Promise<Result> {
    [this.#current, this.#next, this.#expected] = [this.#next, makeFolder(), []];
    try {
      return await runCase(this.#current);
    } finally {
      removeTree(this.#current);
    }
  }

  launcherFor(wanted: LauncherSpec): HookProcess | undefined {
    if (this.#expected.length < MOST_STARTED_EARLY) this.#expect(wanted);
    return this.#launchers.take(JSON.stringify(wanted));
  }

  forget(): void {
    this.#expected = [];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.forget();
    await this.#launchers.discardAll();
    removeTree(this.#next);
  }

  /** Guesses that the next case will want the same launcher, with its own folder in place of the current one. */
  #expect(spec: LauncherSpec): void {
    const moved = (text: string): string => text.replaceAll(this.#current, this.#next);
    for (const step of spec.mounts ?? []) {
      if (typeof step === "string" || !isWithin(step.real, this.#current)) continue;
      const isFolder = lstat(step.real)?.isDirectory();
      makePrivateFolder(moved(isFolder ? step.real : dirname(step.real)));
      if (!isFolder) writeFileSync(moved(step.real), moved(readFileSync(step.real, "utf8")), { mode: 0o600 });
    }
    const expected = this.#expected;
    expected.push(moved(JSON.stringify(spec)));
    // Wait until this case's own hooks have been started.
    setImmediate(() => expected === this.#expected && this.#launchers.prepare(expected));
  }
}

function makeFolder(): string {
  return mkdtempSync(join(realPath(tmpdir()), "hookcage-case-"));
}
