// Shows where the time of one event goes: `npm run profile -- "One plugin, Landlock"`.
// Nearly every function runs once, which a sampling profiler cannot see. So this builds an executable that notes when
// each module has loaded and each function is first entered, and prints the longest steps between two such marks.
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../../../scripts/compile.ts";
import { ROOT } from "../../support/world.ts";
import { forgetPages, percentile, printTable, runOnce } from "./measure.ts";
import { benchWorld, EVENTS, hookcageSubject, worlds } from "./subjects.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "100" }, least: { type: "string", default: "0.15" } },
});

const FUNCTION =
  /^(?:(?:export )?(?:async )?function (\w+)| {2}(?:async )?(?!if|for|while|switch)([#\w]+)\().*(?:\)|\): .*[^,(]) \{$/gm;

function withMarks(source, path, report) {
  const file = relative(ROOT, path);
  if (!/^(lib|plugins)\//.test(file)) return source;
  const mark = (label) => `;(globalThis.marks ??= {})[${JSON.stringify(label)}] ??= performance.now();`;
  const short = file.split("/").slice(-2).join("/");
  const marked = source.replace(FUNCTION, (line, name, method) => line + mark(`${short} ${name ?? method}`));
  const save = `process.on("exit", () => { ${mark("exit")} require("node:fs").writeFileSync(${JSON.stringify(report)}, JSON.stringify(marks)); });`;
  return marked + mark(`${short} loaded`) + (file === "lib/roles/event.ts" ? save : "");
}

/** The time from each mark to the next, as the median over all runs. */
function stepsIn(runs) {
  const lengths = new Map();
  for (const run of runs) {
    const marks = Object.entries({ "Bun starts": 0, ...run });
    for (const [index, [label, at]] of marks.entries()) {
      const [next, until] = marks[index + 1] ?? ["", at];
      lengths.getOrInsert(label, { next, starts: [], times: [] }).times.push(until - at);
      lengths.get(label).starts.push(at);
    }
  }
  return [...lengths].map(([label, { next, starts, times }]) => [
    percentile(starts, 0.5),
    percentile(times, 0.5),
    label,
    next,
  ]);
}

try {
  const scratch = benchWorld();
  const [executable, report] = ["hookcage", "marks.json"].map((name) => join(scratch.root, name));
  await compile({ outfile: executable, rewrite: (source, path) => withMarks(source, path, report) });
  forgetPages(executable);
  for (const [name, setup] of EVENTS.filter(([title]) => title.includes(positionals[0] ?? ""))) {
    const subject = await hookcageSubject(name, { ...setup, executable });
    // The first event of a session does more.
    runOnce(subject);
    const runs = Array.from({ length: Number(options.rounds) }, () => {
      runOnce(subject);
      return JSON.parse(scratch.read(report));
    });
    const steps = stepsIn(runs).filter(([, time, label]) => time >= Number(options.least) || label === "exit");
    console.log(`${name}\n`);
    printTable(
      ["At, ms", "Takes", "From", "To"],
      steps.map(([at, time, from, to]) => [at.toFixed(1), time.toFixed(2), from, to]),
    );
  }
} finally {
  for (const world of worlds) world.remove();
}
