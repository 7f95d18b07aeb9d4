import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { bash, on, plugin, ROOT, toolCall, world } from "../support/world.ts";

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
