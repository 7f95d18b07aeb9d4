import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { bash, on, plugin, world } from "../../support/world.ts";

async function withPlugin(source, files = {}, fields = {}) {
  const w = world();
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  w.write(".hookcage/hook.ts", `import { ask, block, context, defineHook } from "hookcage";\n${source}`);
  w.repoHooks(on("PreToolUse", plugin(".hookcage/hook.ts", fields)));
  await w.trust();
  return w;
}

describe("what a plugin returns", () => {
  test.each([
    ["nothing", "() => {}", { decision: "continue", exit_code: 0 }],
    ["a block", '() => block("no")', { decision: "block", reason: "no", exit_code: 2 }],
    ["an ask", 'async () => ask("sure?")', { decision: "ask", reason: "sure?", exit_code: 0 }],
    ["context", '() => context("note")', { context: "note" }],
    [
      "a block after logging",
      '() => { console.log("{oops"); console.error("x"); return block("no"); }',
      { reason: "no" },
    ],
    ["a block with a timer left running", '() => { setInterval(() => {}, 9); return block("no"); }', { reason: "no" }],
    ["nothing, having set an exit code", "() => { process.exitCode = 2; }", { decision: "block" }],
    ["its options", "(_, { options }) => block(options.word)", { reason: "given" }],
    ["a throw", '() => { throw new Error("oops"); }', { decision: "continue", outcome: "error", exit_code: 1 }],
    ["a promise that never settles", "() => new Promise(() => {})", { outcome: "error", exit_code: 1 }],
    [
      "a throw that is not awaited",
      '() => [1].forEach(async () => { throw new Error("lost"); })',
      { outcome: "error", exit_code: 1 },
    ],
    [
      "a block beside such a throw",
      '() => (Promise.reject(new Error("lost")), { decision: "block", reason: "no" })',
      { decision: "block", reason: "no" },
    ],
    ["such a throw beside another verdict", '() => (Promise.reject(new Error("lost")), {})', { outcome: "error" }],
    [
      "such a throw beside exit 2",
      '() => { Promise.reject(new Error("lost")); process.exitCode = 2; }',
      { decision: "block" },
    ],
    [
      "a rejection that it listens for",
      '() => { process.on("unhandledRejection", () => {}); Promise.reject(1); }',
      { outcome: "continue" },
    ],
    [
      "such a throw before an exit with 0",
      'async () => { Promise.reject(new Error("lost")); await Bun.sleep(30); process.exit(0); }',
      { outcome: "error", exit_code: 1 },
    ],
    [
      "a block long after such a throw",
      'async () => { Promise.reject(new Error("lost")); await Bun.sleep(30); return block("no"); }',
      { decision: "block", reason: "no" },
    ],
    [
      "an ask long after such a throw",
      'async () => { Promise.reject(new Error("lost")); await Bun.sleep(30); return ask("sure?"); }',
      { decision: "ask", exit_code: 1 },
    ],
    ["a string", '() => "block"', { outcome: "error" }],
  ])("%s", async (_, hook, expected) => {
    const w = await withPlugin(`export default ${hook};`, {}, { options: { word: "given" } });
    const answer = await w.run();
    expect({ ...answer.runs[0], ...answer }).toMatchObject(expected);
  });
});

test.each([
  ["exports nothing, and goes on to exit with 0", "setImmediate(() => process.exit(0));"],
  [
    "leaves a rejection while it loads",
    'Promise.reject(new Error("lost")); await Bun.sleep(30); export default () => {};',
  ],
])("a guard that %s holds the call", async (_, source) => {
  const w = await withPlugin(source);
  expect(await w.run()).toMatchObject({ decision: "ask", runs: [{ exit_code: 126 }] });
});

test.each([
  "process.stdout.write(text)",
  'globalThis["pro" + "cess"]["std" + "out"].end(text)',
  'require("node:process").stdout.write(text)',
  "console.log(text)",
  "process.stdout.write(text); process.exit(0)",
])("a long verdict printed with %s is not cut short by the plugin's end", async (print) => {
  const text = 'JSON.stringify({ pad: "x".repeat(5e6), decision: "block" })';
  const w = await withPlugin(`export default () => { const text = ${text}; ${print}; };`);
  expect(await w.run()).toMatchObject({ decision: "block", notices: [] });
});

describe("a plugin's imports", () => {
  const FILES = {
    ".hookcage/word.ts": 'export const word: string = "local";',
    "data.json": '{ "word": "json" }',
    "node_modules/old/package.json": '{ "main": "lib.js" }',
    "node_modules/old/lib.js": 'module.exports = { word: require("./inner.json").word };',
    "node_modules/old/inner.json": '{ "word": "package" }',
  };
  const SOURCE = `import old from "old"; import data from "../data.json";
    export default async () => block([(await import("./word")).word, data.word, old.word].join(" "));`;

  test.each(Object.keys(FILES).filter((path) => !path.endsWith("package.json")))("include %s", async (path) => {
    const w = await withPlugin(SOURCE, FILES);
    expect((await w.run()).reason).toBe("local json package");
    w.write(path, `${FILES[path]}\n`);
    const named = path.startsWith("node_modules/") ? "node_modules/old has changed" : path;
    expect(await w.run()).toMatchObject({ reason: "local json package", notices: [expect.stringContaining(named)] });
  });

  test("lead where they led at approval, whatever appears later", async () => {
    const w = await withPlugin(SOURCE, FILES);
    w.write(".hookcage/word.tsx", 'export const word = "shadow";');
    w.write(".hookcage/node_modules/old/index.js", 'exports.word = "shadow";');
    w.write("node_modules/hookcage/index.js", "exports.block = () => {};");
    w.write("node_modules/old/package.json", '{ "main": "../../.hookcage/word.tsx" }');
    expect((await w.run()).reason).toBe("local json package");
  });

  test.each(["await import(name)", "require(name)"])("cannot be computed, as in %s", async (load) => {
    const source = `export default async () => { const name = ["./wo", "rd.ts"].join(process.env.NOTHING ?? ""); return block((${load}).word); };`;
    const w = await withPlugin(source, FILES);
    expect(await w.run()).toMatchObject({ decision: "continue", notices: [expect.stringContaining("word.ts")] });
  });

  test.each([
    ["a relative path", "../../token.json"],
    ["a link", "./linked.json"],
  ])("cannot leave the workspace through %s", async (_, specifier) => {
    const w = await withPlugin("export default () => {};");
    w.write(".hookcage/hook.ts", `import data from "${specifier}"; export default () => ({ reason: data.token });`);
    symlinkSync(w.write("~/token.json", { token: "leaked" }), w.path(".hookcage/linked.json"));
    await expect(w.trust()).rejects.toThrow("not in the workspace");
    const answer = await w.run();
    expect(JSON.stringify([answer, await w.json(["trust"])])).not.toContain("leaked");
  });
});

test("a user's plugin is found beside the user file, and needs no approval", async () => {
  const w = world();
  w.write("~/.config/hookcage/lib/word.ts", 'export default "mine";');
  w.write(
    "~/.config/hookcage/guard.ts",
    'import word from "./lib/word.ts"; export default () => ({ decision: "block", reason: word });',
  );
  w.userHooks(on("PreToolUse", plugin("guard.ts")));
  expect(await w.run(bash())).toMatchObject({ decision: "block", reason: "mine" });
});
