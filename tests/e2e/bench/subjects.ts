import { join } from "node:path";
import { compile } from "../../../scripts/compile.ts";
import { bash, command, EXECUTABLE, on, plugin, World } from "../../support/world.ts";

export const worlds = [];

export function benchWorld(options) {
  const world = new World(options);
  worlds.push(world);
  for (const name of ["src/index.ts", "tests/index.test.ts", "docs/index.md", "README.md", "package.json"]) {
    world.write(name, name.endsWith(".json") ? "{}" : "");
  }
  return world;
}

export const HARMLESS_CALL = bash("git status --short && npm test");
export const silent = ({ exitCode, stdout, stderr }) => exitCode === 0 && stdout === "" && stderr === "";

const GUARD_PLUGIN = `import { block, defineHook } from "hookcage";

export default defineHook("PreToolUse", (event) => {
  if (event.tool_name === "Bash" && event.tool_input.command.includes("db:reset")) return block("Ask a person first");
});
`;

export function guardPlugins(world, count) {
  return Array.from({ length: count }, (_, index) => {
    world.write(`.hookcage/guard-${index}.ts`, GUARD_PLUGIN);
    return plugin(`.hookcage/guard-${index}.ts`);
  });
}

/** hookcage as Claude Code calls it, with a trusted repository file and the audit log on. */
export async function hookcageSubject(name, { backend, hooks, runs, event = HARMLESS_CALL }) {
  const world = benchWorld({ sandbox: backend && { backend } });
  world.repoHooks(hooks(world));
  await world.trust();
  const answer = await world.run(event);
  const sound = answer.runs.every((run) => run.outcome === "continue" && (!backend || run.sandbox.backend === backend));
  if (answer.runs.length !== runs || !sound) throw new Error(`${name} is not set up right: ${JSON.stringify(answer)}`);
  return {
    name,
    world,
    argv: [EXECUTABLE, "run", "--host", "claude"],
    env: { CLAUDE_PROJECT_DIR: world.workspace },
    stdin: Buffer.from(JSON.stringify(world.event(event))),
    expect: silent,
  };
}

export async function floorSubject() {
  const world = benchWorld();
  const outfile = join(world.root, "empty");
  await compile({ entry: world.write("empty.ts", ""), outfile });
  return { name: "Floor: an empty Bun executable", world, argv: [outfile], stdin: Buffer.from("{}"), expect: silent };
}

/** Each with the most it may take, as a multiple of the floor. */
export async function eventSubjects() {
  const onBash = (handlers) => (world) => on("PreToolUse", handlers(world), "Bash");
  const formatter = () => on("PostToolUse", command("npx prettier --write ."), "Edit|Write");
  const guard = onBash(() => ({ type: "plugin", name: "guard" }));
  const trivial = onBash(() => command("true"));
  const [one, ten] = [1, 10].map((count) => onBash((world) => guardPlugins(world, count)));
  const rows = [
    ["No hook matches", 1.6, { hooks: formatter, runs: 0 }],
    ["Built-in guard", 2.1, { hooks: guard, runs: 1 }],
    ["One command, Landlock", 3.4, { backend: "landlock", hooks: trivial, runs: 1 }],
    ["One command, bwrap", 3.8, { backend: "bwrap", hooks: trivial, runs: 1 }],
    ["One plugin, Landlock", 3.4, { backend: "landlock", hooks: one, runs: 1 }],
    ["One plugin, bwrap", 4.5, { backend: "bwrap", hooks: one, runs: 1 }],
    ["Ten plugins, Landlock", undefined, { backend: "landlock", hooks: ten, runs: 10 }],
    ["Ten plugins, bwrap", undefined, { backend: "bwrap", hooks: ten, runs: 10 }],
  ];
  return Promise.all(rows.map(async ([name, target, setup]) => ({ ...(await hookcageSubject(name, setup)), target })));
}
