import { expect, test } from "bun:test";
import { install } from "../../core/hosts/support.ts";
import { on, plugin, world } from "../../support/world.ts";
import { readPage } from "../docs/markdown.ts";
import { CLIENTS, drive } from "./drive.ts";

const GATE = readPage("docs/transcripts.md").blocks.find(({ language }) => language === "ts").code;

const WITNESS = `import { block, defineHook, transcript } from "hookcage";

export default defineHook("PreToolUse", (event) => {
  if (event.tool_input.command !== "echo history") return;
  const asked = transcript(event).filter((entry) => entry.kind === "prompt").toArray().at(-1);
  return block("The prompt was: " + asked?.text);
});
`;

async function gated(host) {
  const w = world();
  await install(w, host);
  w.write("package.json", { scripts: { test: "test -f good" } });
  w.write(".hookcage/gate.ts", GATE);
  w.write(".hookcage/witness.ts", WITNESS);
  w.repoHooks({
    ...on("Stop", plugin(".hookcage/gate.ts")),
    ...on("PreToolUse", plugin(".hookcage/witness.ts"), "Bash"),
  });
  await w.trust();
  return w;
}

const stops = (w) =>
  w.audit().flatMap(({ type, event, outcome }) => (type === "hook.run" && event === "Stop" ? outcome : []));

test.each(Object.keys(CLIENTS))("%s: the manual's gate objects until the tests pass after an edit", async (host) => {
  const { shell, write } = CLIENTS[host];
  const red = await gated(host);
  const { told } = await drive(red, host, [write(red.path("bad"), "x\n"), shell("npm test"), shell("echo history")]);
  // opencode run ends whatever a hook says.
  expect(stops(red)).toEqual(host === "opencode" ? ["block"] : ["block", "continue"]);
  expect(told).toContain("The prompt was: Do the task");

  const { replayed, calls } = await red.json(["replay"]);
  expect(replayed).toBe(3);
  expect(calls).toMatchObject([{ reason: "The prompt was: Do the task", event: { host_name: host } }]);

  const green = await gated(host);
  await drive(green, host, [write(green.path("good"), "x\n"), shell("npm test")]);
  expect(stops(green)).toEqual(["continue"]);
});
