import { expect, test } from "bun:test";
import { command, on, world } from "../../support/world.ts";
import { importing, unwrapped } from "./support.ts";

const DIFF = /^ +[-+] /m;

/** One hook that moves with a grant, one that gets a warning, and one that stays. The repository is not trusted. */
function withHooks() {
  const w = world();
  const hooks = [command('echo "$LEVEL"'), command('echo "$API_TOKEN"'), command("sleep 9 &")];
  w.write(".claude/settings.json", { hooks: on("Stop", hooks) });
  return w;
}

function expectInOrder(output, parts) {
  const text = unwrapped(output);
  const found = parts.filter((part) => text.includes(part));
  expect(found.sort((one, other) => text.indexOf(one) - text.indexOf(other))).toEqual(parts);
}

const ATTENTION = [
  "hookcage trust",
  "These hooks stay in .claude/settings.json, unconfined",
  "in the background",
  "These hooks may not work as before",
  "Not granted: the command reads $API_TOKEN",
];
const MOVES = ["From .claude/settings.json into .hookcage/hooks.json", "because the command reads $LEVEL"];

test("what needs attention comes before what was moved, and there is no diff", async () => {
  const output = await importing(withHooks());
  expect(output).toStartWith("Moved 2 hooks.\n");
  expectInOrder(output, ["NOT running", ...ATTENTION, "hookcage allow", ...MOVES, "backup:"]);
  expect(output).not.toMatch(DIFF);
});

test("--dry-run keeps that order, and ends with the diffs", async () => {
  const output = await importing(withHooks(), "--dry-run");
  expect(output).toStartWith("Would move 2 hooks. Nothing was changed.\n");
  expectInOrder(output, ["will not run", ...ATTENTION, "import --try", ...MOVES, '"from":']);
  expect(output).toMatch(DIFF);
  expect(output).not.toContain("backup:");
});

test("what needs attention in a later file comes before the moves of an earlier one", async () => {
  const w = withHooks();
  w.write("~/.claude/settings.json", { hooks: on("Stop", command("true")) });
  expectInOrder(await importing(w), [...ATTENTION, "From ~/.claude/settings.json", ...MOVES]);
});

test("with nothing to attend to, the moves come first", async () => {
  const w = world();
  await w.cli(["install", "salaam"]);
  const file = "~/.config/salaam/hooks.json";
  const { hooks } = JSON.parse(w.read(file));
  w.write(file, { hooks: { ...hooks, Stop: [...hooks.Stop, { hooks: [command("true")] }] } });
  expect(await importing(w, "--try")).toMatch(/^Moved 1 hook\.\s+From /);
});
