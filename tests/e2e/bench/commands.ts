// Times each command that a person types, and each method of the library, in a small project and in a large one.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Hookcage } from "../../../mod.ts";
import { bash, command } from "../../support/world.ts";
import { percentile, printTable, times } from "./measure.ts";
import { benchWorld } from "./subjects.ts";

const SIZES = [
  { hooks: 3, files: 100, cases: 5, logMegabytes: 0 },
  { hooks: 999, files: 10_000, cases: 100, logMegabytes: 50 },
];

/** Three of the hooks match a shell call. A third of the others each have a script, and a third are plugins. */
async function project({ hooks, files, cases, logMegabytes }) {
  const w = benchWorld();
  times(files, (index) => w.write(`src/${index % 100}/${index}.ts`, "export {};"));
  const handler = (index) => {
    if (index < 3) return command(`grep -q word-${index} && exit 2; true`);
    if (index % 3 === 0) return command(`echo ${index} | jq . >> notes-${index}.txt`);
    if (index % 3 === 1)
      return command(`sh ${w.write(`.hookcage/${index}.sh`, `jq -r .a${index}`).slice(w.workspace.length + 1)}`);
    w.write(`.hookcage/${index}.ts`, `export default () => console.log(${index});`);
    return { type: "plugin", path: `.hookcage/${index}.ts` };
  };
  const groups = times(hooks, (index) => ({
    matcher: index < 3 ? "Bash" : `mcp__a__${index}`,
    hooks: [handler(index)],
  }));
  w.repoHooks({ PreToolUse: groups });
  const native = groups.filter(({ hooks: [{ type }] }) => type === "command");
  w.write("~/native/settings.json", { hooks: { PostToolUse: native } });
  const oneCase = (index) => ({
    name: `case ${index}`,
    event: bash(`word-${index % 6}`),
    expect: { decision: index % 6 < 3 ? "block" : "continue" },
  });
  w.write(".hookcage/all.cases.json", { cases: times(cases, oneCase) });
  w.digest = await w.trust();
  await w.run();
  const line = `${JSON.stringify(w.audit().at(-1))}\n`;
  times(logMegabytes / 2, (index) =>
    w.write(join(w.state, `audit-${String(index + 1).padStart(6, "0")}.jsonl`), line.repeat(2e6 / line.length)),
  );
  return w;
}

/** Runs a command, and fails unless it ends with one of `exitCodes`. */
function cli(line, exitCodes = [0]) {
  return async (w) => {
    const { exitCode, stdout, stderr } = await w.cli(line.replace("DIGEST", w.digest).split(" "));
    if (!exitCodes.includes(exitCode))
      throw new Error(`${line} ended with ${exitCode}: ${stderr}${stdout.slice(-500)}`);
  };
}

const library = (call) => (w) =>
  call(new Hookcage({ cwd: w.workspace, executable: w.executable, environment: w.env }), w);
const withNativeHooks = (w) => cpSync(w.path("~/native"), w.path(".claude"), { recursive: true });
const withoutNativeHooks = (w) => rmSync(w.path(".claude"), { recursive: true, force: true });

/** In the order that they run in. A step with no name only prepares the next. */
const STEPS = [
  ...[
    "test",
    "check",
    "list",
    "trust --json",
    "explain --tool Bash --command ls",
    "log",
    "log --stats",
    "allow",
    "init",
  ].map((line) => [line, cli(line)]),
  ["doctor", cli("doctor", [0, 1])],
  ...["pause 5m", "resume", "install claude", "uninstall claude", "export claude --dry-run", "revoke"].map((line) => [
    line,
    cli(line),
  ]),
  ["trust --digest", cli("trust --digest DIGEST")],
  ["", withNativeHooks],
  ["import --dry-run", cli("import --dry-run", [0, 1])],
  ["", withoutNativeHooks],
  ["Hookcage.load", library((hooks) => hooks.load())],
  ["Hookcage.review", library((hooks) => hooks.review())],
  ["Hookcage.match", library((hooks, w) => hooks.match(w.event(bash())))],
  ["", library((hooks, w) => hooks.dispatch(w.event(bash())).then(() => Bun.sleep(100)))],
  ["Hookcage.dispatch", library((hooks, w) => hooks.dispatch(w.event(bash())))],
];

export async function reportCommands(rounds) {
  const columns = [];
  for (const size of SIZES) {
    const w = await project(size);
    const samples = STEPS.map(() => []);
    for (let round = 0; round < rounds; round++) {
      for (const [index, [, step]] of STEPS.entries()) {
        const started = performance.now();
        await step(w);
        samples[index].push(performance.now() - started);
      }
    }
    columns.push(samples.map((values) => percentile(values, 0.5).toFixed(0)));
  }
  const rows = STEPS.map(([name], index) => [`\`${name}\``, ...columns.map((column) => column[index])]);
  printTable(
    ["Command or method", "Small, ms", "Large, ms"],
    rows.filter(([name]) => name !== "``"),
  );
}
