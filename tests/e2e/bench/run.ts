// Prints the tables of docs/performance.md. It reports, and asserts nothing about speed.
import { cpus, release } from "node:os";
import { parseArgs } from "node:util";
import { firstRelease } from "./cache.ts";
import { reportCommands } from "./commands.ts";
import { reportGrowth } from "./growth.ts";
import { measure, printTable } from "./measure.ts";
import { peerSubjects } from "./peers.ts";
import { reportRealHooks } from "./real-hooks.ts";
import { EVENTS, floorSubject, hookcageSubject, worlds } from "./subjects.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: { rounds: { type: "string", default: "200" }, peers: { type: "boolean", default: true } },
});

async function reportEvents(rounds) {
  const executable = firstRelease();
  const current = [await floorSubject()];
  const earlier = [];
  for (const [name, setup] of EVENTS) {
    current.push(await hookcageSubject(name, setup));
    earlier.push(await hookcageSubject(`${name} in 0.1.0`, { ...setup, executable }));
  }
  if (options.peers) current.push(...peerSubjects());
  const results = measure([...current, ...earlier], rounds);
  const floor = results.get(current[0].name);
  printTable(
    ["Event", "Median, ms", "p95, ms", "Peak, MiB", "Times the floor", "Times 0.1.0"],
    current.map(({ name }) => {
      const { median, p95, peak } = results.get(name);
      const ratios = [floor, results.get(`${name} in 0.1.0`)].map((other) =>
        other ? (median / other.median).toFixed(2) : "",
      );
      return [name, median.toFixed(1), p95.toFixed(1), peak.toFixed(1), ...ratios];
    }),
  );
}

const TABLES = {
  events: reportEvents,
  hooks: (rounds) => reportRealHooks(Math.ceil(rounds / 10)),
  commands: (rounds) => reportCommands(Math.ceil(rounds / 40)),
  growth: (rounds) => reportGrowth(Math.ceil(rounds / 5)),
};

try {
  if (!Bun.which("/usr/bin/time"))
    throw new Error("Peak memory is measured with GNU time. Install the package `time`.");
  const user = process.getuid() === 0 ? "root" : "an ordinary user";
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Linux ${release()}, Bun ${Bun.version}, as ${user}\n`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(TABLES)) {
    if (!TABLES[name]) throw new Error(`There is no table "${name}". Choose from: ${Object.keys(TABLES).join(", ")}`);
    await TABLES[name](Number(options.rounds));
  }
} finally {
  for (const world of worlds) world.remove();
}
