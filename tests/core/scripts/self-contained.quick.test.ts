import { expect, test } from "bun:test";
import { isSelfContained } from "../../../lib/core/scripts/self-contained.ts";

const judge = (source, path = "/w/a.ts") => isSelfContained([{ path, source, imports: [["./b.ts", "/w/b.ts"]] }]);

test.each([
  'import { block, shellCommands } from "hookcage"; import * as v from "valibot"; import "./b.ts";',
  "export default (event) => JSON.parse(event.prompt).process ?? new Date(Math.max(1, 2));",
  'export default (event) => (Number.isNaN(event.a) || Math.PI === 3 ? new URL("a:b") : undefined);',
])("%j is self-contained", (source) => {
  expect(judge(source)).toBe(true);
});

test.each([
  'console.log("a")',
  "process.exit(2)",
  "const all = { ...process }",
  "await Bun.$`ls`",
  "globalThis.a = 1",
  "setTimeout(() => {})",
  'await fetch("a")',
  'new Function("a")',
  "self.a",
  'import fs from "node:fs"',
  "import 'fs'",
  'export * from "bun"',
  'await import("./b.ts")',
  "import.meta.dir",
  'require("./b.ts")',
  "JSON.parse = () => ({})",
  "Math.sum ??= () => 0",
  "try { Object.assign(Math, { sum: () => 0 }) } catch {}",
  'Object.defineProperty(Object, "a", { value: 1 })',
  "RegExp.lastParen",
  "Array.prototype.includes = () => true",
  'v.setGlobalConfig({ lang: "de" })',
  'import { fileLookup } from "hookcage"',
  'import { runInstalled as run } from "hookcage"',
])("%j is not", (source) => {
  expect(judge(source)).toBe(false);
});

test("data is, whatever it says, and a package never is", () => {
  expect([judge('["process"]', "/w/a.json"), judge("", "/w/node_modules/a/index.js")]).toEqual([true, false]);
});
