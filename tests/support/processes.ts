import { readdirSync, readFileSync } from "node:fs";

let serial = 0;

/** A `sleep` whose argument no other process on the machine has, so that it can be found again. */
export function markedSleep() {
  return `sleep 300.${process.pid}000${++serial}1`;
}

/** The live processes whose command line is, or with `loosely` holds, `text`. */
export function processesRunning(text, { loosely = false } = {}) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        const line = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
        return loosely ? line.includes(text) : line === text;
      } catch {
        return false;
      }
    })
    .map(Number);
}
