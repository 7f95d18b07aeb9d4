// Prints the tables of docs/performance.md. It reports, and asserts nothing about speed.
import { cpus, release } from "node:os";
import { parseArgs } from "node:util";
import { reportGrowth } from "./growth.ts";
import { measure, printTable } from "./measure.ts";
import { peerSubjects } from "./peers.ts";
import { eventSubjects, floorSubject, worlds } from "./subjects.ts";

const { values: options } = parseArgs({
  allowNegative: true,
  options: {
    rounds: { type: "string", default: "200" },
    peers: { type: "boolean", default: true },
    growth: { type: "boolean", default: true },
  },
});

function against(value, target) {
  return [value.toFixed(2), target === undefined ? "" : `${target.toFixed(2)}, ${value <= target ? "met" : "missed"}`];
}

try {
  if (!Bun.which("/usr/bin/time"))
    throw new Error("Peak memory is measured with GNU time. Install the package `time`.");
  const floor = await floorSubject();
  const peers = options.peers ? peerSubjects() : {};
  const subjects = [floor, ...(await eventSubjects()), ...Object.values(peers)];
  const results = measure(subjects, Number(options.rounds));
  const user = process.getuid() === 0 ? "root" : "an ordinary user";
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Linux ${release()}, Bun ${Bun.version}, as ${user}\n`);

  const ratio = (name, other, field = "median") => results.get(name)[field] / results.get(other)[field];
  printTable(
    ["Event", "Median, ms", "p95, ms", "Peak, MiB", "Times the floor", "Goal"],
    subjects.map(({ name, target }) => {
      const { median, p95, peak } = results.get(name);
      return [name, median.toFixed(1), p95.toFixed(1), peak.toFixed(1), ...against(ratio(name, floor.name), target)];
    }),
  );

  const comparisons = [
    ...["Landlock", "bwrap"].flatMap((backend) => [
      [`Ten plugins, ${backend}`, `One plugin, ${backend}`, 4.5],
      [`One plugin, ${backend}`, peers.jq?.name, 0.55],
      [`One command, ${backend}`, peers.srt?.name, 1 / 15],
    ]),
    ["Built-in guard", peers.safetyNet?.name, 1 / 10],
  ].filter(([, other]) => other);
  printTable(
    ["This", "Against", "Ratio", "Goal"],
    [
      ...comparisons.map(([name, other, target]) => [name, other, ...against(ratio(name, other), target)]),
      ["Peak memory with no match", "The floor's", ...against(ratio("No hook matches", floor.name, "peak"), 1.5)],
    ],
  );
  if (options.growth) await reportGrowth(Math.ceil(Number(options.rounds) / 5));
} finally {
  for (const world of worlds) world.remove();
}
