// Prints the tables of docs/performance.md. It reports, and asserts nothing about speed.
import { cpus, release } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { removeTree } from "../../../lib/core/state/old-sessions.ts";
import { reportCommands } from "./commands.ts";
import { reportGrowth } from "./growth.ts";
import { measure, printTable } from "./measure.ts";
import { peerSubjects } from "./peers.ts";
import { reportRealHooks } from "./real-hooks.ts";
import { EVENTS, floorSubject, hookcageSubject, worlds } from "./subjects.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: { rounds: { type: "string", default: "100" }, peers: { type: "boolean", default: true } },
});

/** The same subject at the start of an agent's session: nothing is cached, and the event has to start an engine. */
function asFirstEvent(subject) {
  const { world } = subject;
  const prepare = () => {
    for (const name of ["engines", "sessions", "tmp"]) removeTree(join(world.state, name));
  };
  return { ...subject, prepare, every: 2 };
}

async function reportEvents(rounds) {
  const current = [await floorSubject()];
  const variants = [];
  for (const [name, setup] of EVENTS) {
    current.push(await hookcageSubject(name, setup));
    variants.push(await hookcageSubject(`${name}, no engine`, { ...setup, resident: false }));
    variants.push(asFirstEvent(await hookcageSubject(`${name}, first`, setup)));
  }
  if (options.peers) current.push(...peerSubjects());
  const results = measure([...current, ...variants], rounds);
  const floor = results.get(current[0].name);
  printTable(
    ["Event", "Median, ms", "p95, ms", "Times the floor", "With no engine", "First event", "Peak, MiB"],
    current.map(({ name }) => {
      const { median, p95, peak } = results.get(name);
      const ratios = [name, `${name}, no engine`, `${name}, first`].map((each) =>
        results.has(each) ? (results.get(each).median / floor.median).toFixed(2) : "",
      );
      return [name, median.toFixed(1), p95.toFixed(1), ...ratios, peak.toFixed(1)];
    }),
  );
}

const TABLES = {
  events: reportEvents,
  hooks: (rounds) => reportRealHooks(Math.ceil(rounds / 5)),
  commands: (rounds) => reportCommands(Math.ceil(rounds / 33)),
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
