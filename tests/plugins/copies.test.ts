import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { BUILTINS } from "../../lib/core/config/builtins.ts";
import { importsOf } from "../e2e/imports.ts";
import { bash, on, plugin, ROOT, toolCall, world } from "../support/world.ts";

test("the built-ins import only what any plugin can", () => {
  const files = [...new Bun.Glob("plugins/**/*.ts").scanSync(ROOT)];
  const targets = files.flatMap((file) => importsOf(file).map(({ target }) => target));
  expect(files.length).toBeGreaterThan(Object.keys(BUILTINS).length);
  expect(targets.filter((target) => !/^(hookcage$|valibot$|node:|plugins\/)/.test(target))).toEqual([]);
});

function withCopy(event, entry, options = undefined) {
  const w = world();
  cpSync(join(ROOT, "plugins"), w.path("~/.config/hookcage/mine"), { recursive: true });
  w.userHooks(on(event, plugin(`mine/${entry}`, { options })));
  w.write(".env", "A=1");
  return w;
}

test.each([
  ["guard", bash("cd src && rm -rf ../../proj*"), bash("rm -rf dist")],
  ["protect", bash("cat .en?"), bash("ls .env")],
  ["protect", toolCall("Grep", { pattern: "A", glob: "*env" }), toolCall("Grep", { pattern: "A", glob: "*.ts" })],
])("a copy of %s works as a plugin of one's own", async (name, dangerous, harmless) => {
  const w = withCopy("PreToolUse", `${name}/index.ts`);
  expect(await w.run(dangerous)).toMatchObject({
    decision: "block",
    runs: [{ sandbox: { backend: expect.stringMatching(/landlock|bwrap/) } }],
  });
  expect(await w.run(harmless)).toMatchObject({ decision: "continue", notices: [] });
});

test("a copy of context works as a plugin of one's own", async () => {
  const w = withCopy("SessionStart", "context.ts", { git: false, files: ["NOTES.md"] });
  w.write("NOTES.md", "Be brief.");
  expect((await w.run({ hook_event_name: "SessionStart", source: "startup" })).context).toContain("Be brief.");
});
