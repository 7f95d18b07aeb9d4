import { expect } from "bun:test";
import { join } from "node:path";
import { lacks } from "../../support/needs.ts";

/**
 * Runs hookcage with a cap on CPU time, which a busy machine does not use up, and checks its peak memory. Bun reserves
 * gigabytes of address space, so memory cannot be capped in advance.
 */
export async function capped(w, args, { stdin, feed = "cat", seconds = 5, mebibytes = 100 } = {}) {
  const peak = join(w.root, "peak");
  const script = `${feed} | prlimit --cpu=${seconds} /usr/bin/time --quiet --format=%M --output="$0" "$@"`;
  const result = await w.exec(["sh", "-c", script, peak, w.executable, ...args], { stdin });
  expect(Number(w.read(peak)) / 1024).toBeLessThan(mebibytes);
  return result;
}

export const cappedRun = async (w, event, options) =>
  JSON.parse((await capped(w, ["run", "--json"], { stdin: w.event(event), ...options })).stdout);
export const noTools = lacks("time", "prlimit");
