import { messageOf } from "../../../base/errors.ts";
import { close } from "../../../base/system/descriptor.ts";
import { lstat, makePrivateFolder, nodeFs, tryReadText, writeAtomically } from "../../../base/system/files.ts";
import { openRealPath } from "../../../base/system/open-path.ts";
import { statePath } from "../../state/layout.ts";
import { SessionFiles } from "../../workspace/session-files.ts";

/** Long enough that events do not pay for probing, short enough that a repair is noticed by itself. */
const REMEMBER_FAILURE_MS = 10 * 60_000;
const PROBE_TIMEOUT_MS = 5000;

/** Tries bwrap with no policy at all. Gives why it cannot work on this machine, or `undefined` if it can. */
export function probeBwrap(bwrap: string): string | undefined {
  // --ro-bind-fd came with 0.10 and with distributions' security updates. Without it, mounts can be raced.
  const options = "--unshare-all --ro-bind-fd 3 / --dev /dev --proc /proc".split(" ");
  const root = openRealPath("/");
  try {
    const { stdout, stderr, exitCode } = Bun.spawnSync([bwrap, ...options, "/bin/sh", "-c", "echo started"], {
      stdio: ["ignore", "pipe", "pipe", root],
      env: {},
      cwd: "/",
      timeout: PROBE_TIMEOUT_MS,
    });
    if (exitCode === 0 && stdout.includes("started")) return undefined;
    return stderr.toString().trim() || `${bwrap} exited with code ${exitCode} and ran nothing`;
  } catch (error) {
    return messageOf(error);
  } finally {
    close(root);
  }
}

function failureFile(stateFolder: string): string {
  return statePath(stateFolder, "bwrapFailure");
}

function identify(bwrap: string): string {
  return `${bwrap} ${lstat(bwrap)?.mtimeMs}\n`;
}

export function failedRecently(bwrap: string, stateFolder: string): boolean {
  const age = Date.now() - (lstat(failureFile(stateFolder))?.mtimeMs ?? 0);
  return Math.abs(age) < REMEMBER_FAILURE_MS && tryReadText(failureFile(stateFolder)) === identify(bwrap);
}

export function rememberProbe(bwrap: string, stateFolder: string, works: boolean): void {
  try {
    makePrivateFolder(stateFolder);
    if (works) nodeFs().rmSync(failureFile(stateFolder), { force: true });
    else writeAtomically(failureFile(stateFolder), identify(bwrap), { durable: false });
  } catch {
    // If the result is not saved, the only cost is another probe.
  }
}

/** Before 0.12, bwrap follows a link in a mount's destination, out of the sandbox too (CVE-2026-87766). */
export function followsPlantedLinks(bwrap: string, stateFolder: string): boolean {
  const version = new SessionFiles(statePath(stateFolder, "bwrapVersion")).memo(identify(bwrap), () =>
    bwrapVersion(bwrap),
  );
  return !Bun.semver.satisfies(version, ">=0.12.0");
}

export function bwrapVersion(bwrap: string): string {
  const { stdout } = Bun.spawnSync([bwrap, "--version"], { env: {}, cwd: "/", timeout: PROBE_TIMEOUT_MS });
  return /\d+\.\d+\.\d+/.exec(stdout.toString())?.[0] ?? "0.0.0";
}
