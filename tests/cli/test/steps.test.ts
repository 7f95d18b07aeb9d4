import { expect, test } from "bun:test";
import { readPage } from "../../e2e/docs/markdown.ts";
import { command, on, world } from "../../support/world.ts";

const { cases } = Bun.JSONC.parse(
  readPage("docs/testing-hooks.md").blocks.find(({ code }) => code.includes('"steps"')).code,
);
const [{ steps }] = cases;

async function results(given) {
  const w = world();
  w.repoHooks({
    ...on("PostToolUse", command('touch "$HOOKCAGE_STATE_DIR/edited"'), "Edit"),
    ...on("Stop", command('test ! -e "$HOOKCAGE_STATE_DIR/edited" || { echo Run the tests >&2; exit 2; }')),
  });
  w.write(".hookcage/a.cases.json", { cases: given });
  return w.cli(["test", "--json"]);
}

test("the steps of a case share state, and the next case starts afresh", async () => {
  const alone = { name: "alone", event: { hook_event_name: "Stop" }, expect: { decision: "continue" } };
  expect(JSON.parse((await results([...cases, alone])).stdout)).toMatchObject({ passed: 2, failed: 0 });
});

test("a failure names its step, and one that expects nothing must carry on", async () => {
  const { stdout } = await results([{ name: "a", steps: [...steps, { event: { hook_event_name: "Stop" } }] }]);
  expect(JSON.parse(stdout).cases[0].failures).toEqual([
    expect.stringContaining(`step ${steps.length + 1}: expected continue`),
  ]);
});

test.each([
  ["expects nothing", { steps: steps.map(({ event }) => ({ event })) }],
  ["has steps and an event", { steps, ...steps.at(-1) }],
])("a case that %s is refused", async (_, fields) => {
  expect(await results([{ name: "a", ...fields }])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("a.cases.json:"),
  });
});
