import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { typeErrors } from "../../support/tsc.ts";
import { ROOT, world } from "../../support/world.ts";
import { jsonFaults, linkFaults, shellFaults } from "./faults.ts";
import { PAGES, readMarkdown, readPage } from "./markdown.ts";

const CHECKS = { json: jsonFaults, jsonc: jsonFaults, sh: shellFaults, bash: shellFaults, console: shellFaults };

describe.each(PAGES)("%s", (page) => {
  const { blocks, links } = readPage(page);

  test("links lead somewhere", () => expect(linkFaults(page, links)).toEqual([]));

  for (const block of blocks.filter(({ language }) => language in CHECKS)) {
    test(`the ${block.language} example at line ${block.line} is valid`, async () => {
      expect(await CHECKS[block.language](block)).toEqual([]);
    });
  }
});

describe("TypeScript examples", () => {
  // The recipes import each other and a package, so their own test checks their types.
  const modules = PAGES.filter((page) => page !== "docs/typescript-recipes.md").flatMap((page) =>
    readPage(page)
      .blocks.filter(({ language }) => ["ts", "typescript"].includes(language))
      .map(({ code, line }) => ({ name: `${page.replaceAll("/", "-")}-line-${line}.ts`, code })),
  );
  const isPlugin = ({ code }) => code.includes("export default");

  test("plugins type-check with only what init writes", async () => {
    const w = world();
    await w.cli(["init"]);
    for (const { name, code } of modules.filter(isPlugin)) w.write(`.hookcage/${name}`, code);
    expect(await typeErrors(w.path(".hookcage"))).toEqual([]);
  });

  test("the others type-check against the library", async () => {
    const w = world();
    for (const { name, code } of modules.filter((module) => !isPlugin(module))) w.write(name, code);
    w.write("tsconfig.json", {
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: { typeRoots: [join(ROOT, "node_modules/@types")], paths: { hookcage: [join(ROOT, "mod.ts")] } },
      include: ["*.ts", join(ROOT, "mod.ts")],
    });
    expect(await typeErrors(w.workspace)).toEqual([]);
  });
});

describe("the checker", () => {
  test.each([
    ["jsonc", '{ "hooks": { "Stop": [{ "hooks": [{ "type": "command" }] }] } }', "command"],
    ["jsonc", '{ "hooks": { "Stopp": [{ "hooks": [{ "type": "command", "command": "x" }] }] } }', "Stopp"],
    ["jsonc", '{ "stopLimit": 1, "hooks": {} }', "only the user file"],
    ["jsonc", '{ "cases": [{ "name": "x" }] }', "event"],
    ["json", "{ oops }", "example:1"],
    ["sh", "cd x && hookcage frobnicate", "no such command"],
    ["sh", "hookcage test --fast", "--fast"],
    ["console", "$ hookcage new\noutput", "NAME"],
  ])("refuses the %s example %s", async (language, code, fault) => {
    const [block] = readMarkdown(`Text\n\n\`\`\`${language}\n${code}\n\`\`\`\n`).blocks;
    expect(block.line).toBe(4);
    expect((await CHECKS[language](block)).join()).toContain(fault);
  });

  test("refuses links to a missing page or heading", () => {
    const { links } = readMarkdown("[a](absent.md) [b](plugins.md#absent) [c](plugins.md#options) `[d](code.md)`");
    expect(linkFaults("docs/plugins.md", links)).toEqual(["absent.md", "plugins.md#absent"]);
  });
});
