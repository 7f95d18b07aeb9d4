import { spareWhileRunning } from "../../base/system/descendants.ts";
import { locationsFor } from "../workspace/locations.ts";
import { findTrustedProgram } from "../workspace/programs.ts";
import type { RunOptions } from "./helpers.ts";

export async function runInstalled(argv: readonly string[], options: RunOptions): Promise<boolean> {
  const [name = "", ...args] = argv;
  const { workspace, env, timeoutMs: timeout } = options;
  const program = findTrustedProgram(name, {
    environment: process.env,
    locations: locationsFor(workspace, process.env),
  });
  if (!program) return false;
  const stdio: ["ignore", "ignore", "ignore"] = ["ignore", "ignore", "ignore"];
  const child = Bun.spawn([program, ...args], { cwd: "/", env, stdio, detached: true, timeout, killSignal: "SIGKILL" });
  // A built-in may run inside hookcage, which kills its unknown children whenever a hook ends.
  spareWhileRunning(child);
  return (await child.exited) === 0;
}
