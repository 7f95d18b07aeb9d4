import { join } from "node:path";
import { compile } from "../../../scripts/compile.ts";
import { bash, command, EXECUTABLE, on, plugin, World } from "../../support/world.ts";

export const worlds = [];

export function benchWorld(options) {
  const world = new World(options);
  world.engine = "natural";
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

/** It asks about its process, and so gets one of its own. */
const SEPARATE_PLUGIN = `${GUARD_PLUGIN}process.env.CI;\n`;

export function guardPlugins(world, count, source = GUARD_PLUGIN) {
  return Array.from({ length: count }, (_, index) => {
    world.write(`.hookcage/guard-${index}.ts`, source);
    return plugin(`.hookcage/guard-${index}.ts`);
  });
}

/** hookcage as Claude Code calls it, with a trusted repository file and the audit log on. */
export async function hookcageSubject(
  name,
  { backend, resident, hooks, runs, event = HARMLESS_CALL, executable = EXECUTABLE },
) {
  const world = benchWorld({ executable, sandbox: backend && { backend } });
  world.userHooks({}, { resident });
  world.repoHooks(hooks(world));
  await world.trust();
  const answer = await world.run(event);
  const sound = answer.runs.every((run) => run.outcome === "continue" && (!backend || run.sandbox.backend === backend));
  if (answer.runs.length !== runs || !sound) throw new Error(`${name} is not set up right: ${JSON.stringify(answer)}`);
  return {
    name,
    world,
    argv: [executable, "run", "--host", "claude"],
    env: { CLAUDE_PROJECT_DIR: world.workspace },
    stdin: Buffer.from(JSON.stringify(world.event(event))),
    expect: silent,
    pauses: true,
  };
}

export async function floorSubject() {
  const world = benchWorld();
  const outfile = join(world.root, "empty");
  await compile({ entry: world.write("empty.ts", ""), outfile });
  return { name: "Floor: an empty Bun executable", world, argv: [outfile], stdin: Buffer.from("{}"), expect: silent };
}

const onBash = (handlers) => (world) => on("PreToolUse", handlers(world), "Bash");
const underBoth = (name, runs, handlers) => [
  [`${name}, Landlock`, { backend: "landlock", hooks: onBash(handlers), runs }],
  [`${name}, bwrap`, { backend: "bwrap", hooks: onBash(handlers), runs }],
];

/** Each is a name, and what `hookcageSubject` takes. */
export const EVENTS = [
  ["No hook matches", { hooks: () => on("PostToolUse", command("npx prettier --write ."), "Edit|Write"), runs: 0 }],
  ["Built-in guard", { hooks: onBash(() => ({ type: "plugin", name: "guard" })), runs: 1 }],
  ...underBoth("One command", 1, () => command("true")),
  ...underBoth("One plugin", 1, (world) => guardPlugins(world, 1)),
  ...underBoth("Ten plugins", 10, (world) => guardPlugins(world, 10)),
  ...underBoth("Ten plugins apart", 10, (world) => guardPlugins(world, 10, SEPARATE_PLUGIN)),
];
