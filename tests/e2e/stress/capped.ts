import { expect } from "bun:test";
import { join } from "node:path";
import { processField } from "../../../lib/base/system/descendants.ts";
import { enginesOf } from "../../support/engine.ts";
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

/** An event that goes to a resident engine has no cap on CPU time, and the peak memory is then the engine's. */
export async function cappedRun(w, event, options = {}) {
  if (w.engine === "none")
    return JSON.parse((await capped(w, ["run", "--json"], { stdin: w.event(event), ...options })).stdout);
  const running = w.run(event);
  using peaks = watchEngines(w);
  const answer = await running;
  expect(peaks.highest()).toBeWithin(1, options.mebibytes ?? 100);
  return answer;
}

/** Follows the peak memory, in MiB, of every engine that a world has from now on. */
export function watchEngines(w) {
  const byEngine = new Map();
  const look = () => {
    for (const pid of enginesOf(w)) {
      const kibibytes = Number.parseInt(processField(pid, "VmHWM"), 10);
      if (kibibytes) byEngine.set(pid, kibibytes / 1024);
    }
  };
  look();
  const timer = setInterval(look, 50);
  return {
    byEngine,
    highest: () => look() ?? Math.max(0, ...byEngine.values()),
    [Symbol.dispose]: () => clearInterval(timer),
  };
}

export const noTools = lacks("time", "prlimit");
