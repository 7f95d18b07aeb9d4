import { expect, test } from "bun:test";
import { readPage } from "../../e2e/docs/markdown.ts";
import { bash, on, plugin, world } from "../../support/world.ts";

const example = (language) => readPage("docs/transcripts.md").blocks.find((block) => block.language === language).code;

test("the manual's case gives the manual's gate a transcript", async () => {
  const w = world();
  w.write(".hookcage/gate.ts", example("ts"));
  w.write(".hookcage/red.jsonl", example("text"));
  w.write(".hookcage/gate.cases.json", example("jsonc"));
  w.repoHooks(on("Stop", plugin(".hookcage/gate.ts")));
  expect(await w.json(["test"])).toMatchObject({ passed: 1, failed: 0 });
});

test("a confined plugin reads Copilot's transcript at an event that does not name it", async () => {
  const w = world();
  w.write(`~/elsewhere/session-state/${w.session}/events.jsonl`, '{"type":"user.message","data":{"content":"Hello"}}');
  const source =
    'import { block, transcript } from "hookcage"; export default (e) => block([...transcript(e)][0].text);';
  w.userHooks(on("PreToolUse", plugin(w.write("~/.config/hookcage/asked.ts", source))));
  const env = { COPILOT_HOME: w.path("~/elsewhere") };
  expect(await w.run(bash(), { args: ["--host", "copilot"], env })).toMatchObject({
    decision: "block",
    reason: "Hello",
  });
});
