import { dirname, join } from "node:path";
import { bash, command, on, SYSTEM_PATH } from "../../support/world.ts";
import { condaProgram, npmPackages } from "./cache.ts";
import { measure, printTable, times } from "./measure.ts";
import { hookcageSubject } from "./subjects.ts";

const PYTHON_GUARD = `import json, re, sys
line = json.load(sys.stdin)["tool_input"]["command"]
sys.exit(2 if re.search(r"\\bdb:reset\\b", line) else 0)
`;

const typescriptModule = (index) =>
  `${index > 0 ? `import { sum0 as earlier } from "./${index - 1}";\nexport const before = earlier([]);\n` : ""}${times(
    20,
    (each) =>
      `export function sum${each}(values: number[]): number {\n  return values.reduce((a, b) => a + b, ${each});\n}\n`,
  ).join("")}`;

const pythonModule = (index) =>
  times(20, (each) => `def test_${index}_${each}():\n    assert sum(range(${each})) >= 0\n`).join("\n\n");

/** As in a real project, the packages lie in the workspace. */
function withPackages(world) {
  const modules = npmPackages({ prettier: "3.10.3", typescript: "5.9.3" });
  world.write("node_modules/.keep", "");
  Bun.spawnSync(["cp", "-a", join(modules, "prettier"), join(modules, "typescript"), world.path("node_modules")]);
}

function withManyFiles(world) {
  times(5000, (index) => world.write(`src/part_${index % 50}/file_${index}.py`, pythonModule(index)));
}

/** Each is a name, a command, what it works on and, for a guard, its event. */
const HOOKS = [
  ["Python guard", "python3 hooks/guard.py", (world) => world.write("hooks/guard.py", PYTHON_GUARD), "PreToolUse"],
  [
    "prettier on one file",
    "node node_modules/prettier/bin/prettier.cjs --write src/0.ts",
    (world) => [withPackages(world), world.write("src/0.ts", typescriptModule(0))],
  ],
  [
    "`tsc --noEmit` on 100 files",
    "node node_modules/typescript/bin/tsc --noEmit",
    (world) => {
      withPackages(world);
      world.write("tsconfig.json", {
        compilerOptions: { strict: true, lib: ["es2022"], skipLibCheck: true },
        include: ["src"],
      });
      times(100, (index) => world.write(`src/${index}.ts`, typescriptModule(index)));
    },
  ],
  [
    "pytest, 400 tests in 20 files",
    "python3 -m pytest -q tests",
    (world) => times(20, (index) => world.write(`tests/test_${index}.py`, pythonModule(index))),
  ],
  ["ruff on 5,000 files, no cache", "ruff check --no-cache src", withManyFiles],
  [
    "`git status` on 5,000 files",
    "git status --short",
    (world) => {
      withManyFiles(world);
      // Git trusts its index only for files that are older than it.
      const commit =
        "git init -q; git add src; git -c user.name=a -c user.email=a@example.com commit -qm a; sleep 1; git status";
      Bun.spawnSync(["sh", "-c", commit], { cwd: world.workspace, env: world.env });
    },
  ],
];

/** The hook under each backend, and by itself as an agent would start it. */
async function subjectsFor(line, prepare, PATH, hook_event_name = "PostToolUse") {
  const hooks = (world) => {
    Object.assign(world.env, { PATH });
    prepare(world);
    return on(hook_event_name, command(`${line} > /dev/null`));
  };
  const caged = [];
  for (const backend of ["landlock", "bwrap"])
    caged.push(
      await hookcageSubject(`${backend}: ${line}`, { backend, hooks, runs: 1, event: bash("ls", { hook_event_name }) }),
    );
  return [{ ...caged[0], name: `native: ${line}`, argv: ["/bin/bash", "-c", `${line} > /dev/null`] }, ...caged];
}

/** The fixed cost of an event is what the hook `true` takes longer under hookcage, in the same rounds. */
export async function reportRealHooks(rounds) {
  const PATH = [SYSTEM_PATH, dirname(Bun.which("node")), condaProgram("ruff")].join(":");
  const empty = await subjectsFor("true", () => {}, PATH);
  const rows = [];
  for (const [name, line, prepare, event] of HOOKS) {
    const results = [
      ...measure([...(await subjectsFor(line, prepare, PATH, event)), ...empty], rounds, { memory: false }).values(),
    ];
    const [native, landlock, bwrap, bare, ...fixed] = results.map(({ median }) => median);
    const cells = [landlock, bwrap].flatMap((caged, index) => {
      const added = caged - native - (fixed[index] - bare);
      return [caged.toFixed(0), `${added.toFixed(0)} (${((added / native) * 100).toFixed(0)}%)`];
    });
    rows.push([name, native.toFixed(0), ...cells]);
  }
  printTable(["Hook", "Native, ms", "Landlock, ms", "Added, ms", "bwrap, ms", "Added, ms"], rows);
}
