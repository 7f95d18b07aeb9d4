// Shows where the time of one event goes: `npm run profile -- "One plugin, Landlock"`.
// Nearly every function runs once, which a sampling profiler cannot see. So this builds an executable that notes when
// each module has loaded and each function is first entered, and prints the longest steps between two such marks.
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../../../scripts/compile.ts";
import { ROOT } from "../../support/world.ts";
import { forgetPages, percentile, printTable, runOnce, times } from "./measure.ts";
import { benchWorld, EVENTS, hookcageSubject, worlds } from "./subjects.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "100" }, least: { type: "string", default: "0.15" } },
});

const ROLES = ["client", "engine"];
const FUNCTION =
  /^(?:(?:export )?(?:async )?function (\w+)| {2}(?:async )?(?!if|for|while|switch)([#\w]+)\().*(?:\)|\): .*[^,(]) \{$/gm;

/** The client saves its marks when it exits, and the engine after each event. */
function withMarks(source, path, folder) {
  const file = relative(ROOT, path);
  if (!/^(lib|plugins)\//.test(file)) return source;
  const mark = (label) => `;(globalThis.marks ??= {})[${JSON.stringify(label)}] ??= performance.now();`;
  const save = (role) =>
    `;{ ${mark("end")} const text = JSON.stringify(marks); require("node:fs").writeFileSync("${folder}/${role}", text); }`;
  const short = file.split("/").slice(-2).join("/");
  const marked = source
    .replace(FUNCTION, (line, name, method) => line + mark(`${short} ${name ?? method}`))
    .replace("const caller = callerFrom(", (line) => `globalThis.marks = { start: performance.now() }; ${line}`)
    .replace("waitFor([socket], POLLIN, CLIENT_EXIT_MS);", (line) => `${mark("end")} ${line} ${save("engine")}`);
  const atExit =
    file === "lib/roles/client.ts"
      ? `if (process.argv[2] === "run") process.on("exit", () => { ${save("client")} });`
      : "";
  return marked + mark(`${short} loaded`) + atExit;
}

/** The time from each mark to the next, as the median over all runs. */
function stepsIn(runs) {
  const lengths = new Map();
  for (const run of runs) {
    const { start = 0, end } = run;
    const marks = Object.entries({ start, ...run })
      .filter(([, at]) => at <= end)
      .map(([label, at]) => [label, at - start]);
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
  const executable = join(scratch.root, "hookcage");
  await compile({ outfile: executable, rewrite: (source, path) => withMarks(source, path, scratch.root) });
  forgetPages(executable);
  for (const [name, setup] of EVENTS.filter(([title]) => title.includes(positionals[0] ?? ""))) {
    const subject = await hookcageSubject(name, { ...setup, executable });
    // The first event of a session does more.
    times(3, () => runOnce(subject));
    const runs = Array.from({ length: Number(options.rounds) }, () => {
      runOnce(subject);
      return ROLES.map((role) => JSON.parse(scratch.read(join(scratch.root, role))));
    });
    for (const [index, role] of ROLES.entries()) {
      const steps = stepsIn(runs.map((run) => run[index]));
      console.log(`${name}, in the ${role}\n`);
      printTable(
        ["At, ms", "Takes", "From", "To"],
        steps
          .filter(([, time, label]) => time >= Number(options.least) || label === "end")
          .map(([at, time, from, to]) => [at.toFixed(1), time.toFixed(2), from, to]),
      );
    }
  }
} finally {
  for (const world of worlds) world.remove();
}
