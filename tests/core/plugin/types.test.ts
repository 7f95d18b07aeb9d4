import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DECLARATIONS_FILE, generateDeclarations } from "../../../scripts/declarations.ts";
import { typeErrors } from "../../support/tsc.ts";
import { world } from "../../support/world.ts";

test("the committed declarations are current; if not, run: bun run declarations", () => {
  expect(JSON.parse(readFileSync(DECLARATIONS_FILE, "utf8"))).toEqual(generateDeclarations());
});

async function check(source) {
  const w = world();
  await w.cli(["init"]);
  w.write(".hookcage/plugin.ts", source);
  return typeErrors(w.path(".hookcage"));
}

test("the type tests pass with only what init writes", async () => {
  expect(await check(readFileSync(join(import.meta.dir, "api.test-d.ts"), "utf8"))).toEqual([]);
});

test("the runtime is typed too, and not as any", async () => {
  const errors = await check(`import { readFileSync } from "node:fs";
console.log(process.env.HOME, await Bun.file("a").text(), (await Bun.$\`ls\`).exitCode, (await fetch("a")).ok);
export const wrong: number[] = [readFileSync("a", "utf8"), Bun.version, process.cwd(), new Response().ok];`);
  expect(errors).toEqual(Array(4).fill(expect.stringMatching(/^plugin\.ts\(3,.*not assignable to type 'number'/)));
});
