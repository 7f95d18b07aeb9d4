// docs/architecture.md describes the layers. These tests keep it true.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bash, command, on, ROOT, world } from "../support/world.ts";
import { importsIn, importsOf, SOURCES } from "./imports.ts";

const under = (parent, names) => names.split(" ").map((name) => `${parent}/${name}`);

/** A file may import only from its own layer and from those before it. */
const LAYERS = [
  ...under("lib/base", "errors.ts entry-of.ts per-event.ts json.ts text/ system/ process/ shell/ jsonc/"),
  ...under(
    "lib/core",
    "event/ state/ workspace/ launch/ sandbox/ hosts/ inventory/ config/ allowed/ scripts/ audit/ trust/ bridge/ tripwire/ policy/ plugin/ resident/ engine/",
  ),
  "plugins/",
  ...under("lib", "client/ cli/ roles/ main.ts"),
  "mod.ts",
];

const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(layer));
const IMPORTS = SOURCES.flatMap((file) =>
  importsOf(file).flatMap((target) => (SOURCES.includes(target) ? [{ file, target }] : [])),
);
const importsUnder = (folder, options) =>
  SOURCES.filter((file) => file.startsWith(folder)).flatMap((file) => importsOf(file, options));

test.each([
  'import { a } from "./b.ts";',
  'export * from "./b.ts";',
  'import "./b.ts";',
  'await import(\n  "./b.ts"\n);',
  'require("./b.ts");',
  '(require as Load)("./b.ts");',
])("%j counts as an import", (text) => {
  expect(importsIn(text, "lib/a.ts")).toEqual(["lib/b.ts"]);
});

test("an import of our own code names a file of the source", () => {
  const own = importsUnder("").filter((target) => /^(lib|plugins|scripts|tests)\//.test(target));
  expect(own.filter((target) => !SOURCES.includes(target) && !target.endsWith(".json"))).toEqual([]);
});

test("every file is in a layer, and imports run one way", () => {
  expect(IMPORTS.length).toBeGreaterThan(SOURCES.length);
  expect(SOURCES.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(IMPORTS.filter(({ file, target }) => layerOf(target) > layerOf(file))).toEqual([]);
});

test("no folder imports itself by way of others", () => {
  let edges = IMPORTS.map(({ file, target }) => [dirname(file), dirname(target)]).filter(([from, to]) => from !== to);
  // A folder that imports nothing, or that nothing imports, is in no cycle. Taking those away leaves the cycles.
  for (let before = -1; before !== edges.length; ) {
    before = edges.length;
    const [importers, imported] = [0, 1].map((end) => new Set(edges.map((edge) => edge[end])));
    edges = edges.filter(([from, to]) => importers.has(to) && imported.has(from));
  }
  expect([...new Set(edges.map((edge) => edge.join(" -> ")))]).toEqual([]);
});

test("the sandbox knows nothing of hook files, approvals, agents or scripts", () => {
  const folders = importsUnder("lib/core/sandbox/").flatMap((target) => /^lib\/core\/(\w+)/.exec(target)?.[1] ?? []);
  expect([...new Set(folders)].sort()).toEqual(["launch", "sandbox", "state", "workspace"]);
});

test("only one folder builds paths in the state folder", () => {
  const builders = SOURCES.filter((file) =>
    /(join|resolve)\([\w.]*stateFolder\b|stateFolder\}\//.test(readFileSync(join(ROOT, file), "utf8")),
  );
  expect(new Set(builders.map((file) => dirname(file)))).toEqual(new Set(["lib/core/state"]));
});

test("the built-ins import only what any plugin can", () => {
  const targets = importsUnder("plugins/");
  expect(targets).toContain("hookcage");
  expect(targets.filter((target) => !/^(hookcage$|valibot$|node:|plugins\/)/.test(target))).toEqual([]);
});

test("the library takes only types from the core, and leaves the work to the executable", () => {
  const isCore = (target) => target.startsWith("lib/core/");
  expect(importsUnder("lib/client/").some(isCore)).toBe(true);
  expect(importsUnder("lib/client/", { types: false }).filter(isCore)).toEqual([]);
});

test("an exported name has one meaning", () => {
  const EXPORT = /^export (?:async )?(?:function\*?|const|interface|type|class) (\w+)/gm;
  // Each command and each agent exports its one entry, and helpers.ts only passes calls on to their namesakes.
  const names = SOURCES.filter((file) => file.startsWith("lib/") && file !== "lib/core/plugin/helpers.ts")
    .flatMap((file) => [
      ...new Set([...readFileSync(join(ROOT, file), "utf8").matchAll(EXPORT)].map(([, name]) => name)),
    ])
    .filter((name) => name !== "command" && name !== "profile");
  expect(names.length).toBeGreaterThan(SOURCES.length);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

function sectionOf(heading) {
  const sections = readFileSync(join(ROOT, "docs/architecture.md"), "utf8").split(/^#+ /m);
  return sections.find((section) => section.startsWith(`${heading}\n`));
}

/** The words in backticks, with `a/{b,c}` spelt out. */
const namesIn = (text) => [...text.matchAll(/`([^`]+)`/g)].flatMap(([, names]) => Bun.$.braces(names));
const firstColumnOf = (heading) =>
  namesIn(
    sectionOf(heading)
      .match(/^\|[^|]*/gm)
      .join("\n"),
  );

/** The files and packages that can be loaded on an event, or by a command that decides which hooks run. */
function trustedCode() {
  const reached = new Set([
    ...under("lib/roles", "client.ts event.ts resident.ts async-worker.ts hook.ts bridge.ts"),
    ...under("lib/core/hosts", "claude/mod/register.ts opencode/connector.ts pi/connector.ts"),
    ...under("lib/cli", "trust/command.ts allow/command.ts revoke/command.ts switch/commands.ts"),
  ]);
  for (const file of reached) {
    if (SOURCES.includes(file)) for (const target of importsOf(file, { types: false })) reached.add(target);
  }
  return [...reached];
}

test("the list of trusted code has every folder that the entry points reach", () => {
  const folders = new Set(trustedCode().flatMap((file) => (SOURCES.includes(file) ? dirname(file) : [])));
  expect(folders).toContain("lib/core/sandbox/supervisor");
  expect([...folders.difference(new Set(firstColumnOf("The trusted code")))]).toEqual([]);
});

test("the list of third-party code has every package that the entry points reach", () => {
  const packages = new Set(trustedCode().filter((name) => !/^(lib\/|plugins\/|node:|bun:|hookcage$)/.test(name)));
  expect(packages).toContain("unbash");
  expect([...packages.difference(new Set(firstColumnOf("Third-party code")))]).toEqual([]);
});

test("the reading order names files that exist", () => {
  const paths = namesIn(sectionOf("Reading order")).filter((name) => name.endsWith(".ts"));
  const isMissing = (path) => !SOURCES.some((file) => new Bun.Glob(join("lib/core", path)).match(file));
  expect(paths.length).toBeGreaterThan(40);
  expect(paths.filter(isMissing)).toEqual([]);
});

test("only base/system makes system calls", () => {
  const callers = SOURCES.filter((file) => /\bsyscall\(|bun:ffi|Bun\.FFI/.test(readFileSync(join(ROOT, file), "utf8")));
  expect(new Set(callers.map((file) => dirname(file)))).toEqual(new Set(["lib/base/system"]));
});

test("an event with no matching hook loads only these files", async () => {
  const w = world();
  w.userHooks(on("Stop", command("true")), { resident: false });
  const report = w.write(
    "~/report.ts",
    'process.on("exit", () => console.log(JSON.stringify(Object.keys(require.cache))));',
  );
  const argv = [process.execPath, "--preload", report, join(ROOT, "lib/main.ts"), "run", "--host", "claude"];
  // The first event of a session also parses the hook files.
  await w.exec(argv, { stdin: w.event(bash()) });
  const loaded = JSON.parse((await w.exec(argv, { stdin: w.event(bash()) })).stdout);
  const own = loaded
    .filter((path) => path !== report)
    .map((path) => path.replace(/.*\/node_modules\/([^/]+).*/, "$1").replace(`${ROOT}/`, ""));
  expect([...new Set(own)].sort().join("\n")).toBe(
    readFileSync(join(import.meta.dir, "idle-event-files.txt"), "utf8").trim(),
  );
});
