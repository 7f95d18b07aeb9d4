import { describe, expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, prompt, toolCall, world } from "../../support/world.ts";

const HOOKS = {
  ...on("PreToolUse", command("./guard.sh"), "Bash"),
  ...on("UserPromptSubmit", command("echo context")),
  ...on("Stop", command("exit 2")),
};

async function guarded() {
  const w = world();
  w.write("guard.sh", "#!/bin/sh\nif grep -q forbidden; then echo guarded >&2; exit 2; fi\n");
  w.repoHooks(HOOKS);
  await w.trust();
  return w;
}

const approvalsIn = (w) =>
  readdirSync(join(w.state, "trust"), { recursive: true })
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(w.state, "trust", name));

describe.each([
  ["is emptied", (w) => w.repoHooks({})],
  ["is broken", (w) => w.write(".hookcage/hooks.json", "{")],
  ["is deleted", (w) => rmSync(w.path(".hookcage"), { recursive: true })],
  ["gains a hook", (w) => w.repoHooks({ ...HOOKS, ...on("PreToolUse", command("echo new >&2; exit 2")) })],
])("when an approved file %s", (_, change) => {
  test("the approved version keeps running, whole, and the user is told once", async () => {
    const w = await guarded();
    change(w);
    const notices = [expect.stringContaining("hookcage trust")];
    expect(await w.run(bash("forbidden"))).toMatchObject({ decision: "block", reason: "guarded", notices });
    expect(await w.run(bash("fine"))).toMatchObject({ decision: "continue", notices: [] });
    expect(await w.run(prompt())).toMatchObject({ context: "context", notices: [] });
    expect(await w.run({ hook_event_name: "Stop" })).toMatchObject({ decision: "block" });
  });
});

test("an edited guard runs as it was approved, until the edit is approved", async () => {
  const w = await guarded();
  w.write("guard.sh", "#!/bin/sh\nexit 0\n");
  const notices = [expect.stringMatching(/guard\.sh has changed.*hookcage trust/)];
  expect(await w.run(bash("forbidden"))).toMatchObject({ decision: "block", reason: "guarded", notices });
  expect(await w.run(bash("fine"))).toMatchObject({ decision: "continue", notices: [] });
  await w.trust();
  expect((await w.run(bash("forbidden"))).decision).toBe("continue");
});

test.each([{ supervisor: false }, { backend: "off" }])(
  "with %j, an edited guard cannot be served, and holds the calls it would have matched",
  async (sandbox) => {
    const w = await guarded();
    w.userHooks({}, { sandbox });
    expect((await w.run(bash("forbidden"))).decision).toBe("block");
    w.write("guard.sh", "#!/bin/sh\nexit 0\n");
    const reason = expect.stringMatching(/guard\.sh has changed.*hookcage trust/);
    expect(await w.run(bash("forbidden"))).toMatchObject({ decision: "ask", runs: [], reason });
    expect(w.audit().at(-1)).toMatchObject({ type: "hook.hold", hook: "./guard.sh", tool_name: "Bash" });
    expect((await w.json(["explain", "--command", "ls"])).hooks[0].action).toBe("hold");
    expect((await w.run(toolCall("Read", { file_path: "a" }))).decision).toBe("continue");
    expect((await w.run(prompt())).context).toBe("context");
  },
);

test("having no hooks is a version that can be approved, and a switch to it is noticed", async () => {
  const w = await guarded();
  await w.run();
  rmSync(w.path(".hookcage/hooks.json"));
  expect((await w.repoSource()).state).toBe("changed");
  await w.trust();
  expect(await w.run(bash("forbidden"))).toMatchObject({
    decision: "continue",
    notices: [expect.stringContaining("no hooks")],
  });
  expect((await w.repoSource()).state).toBe("absent");
});

test("a session that saw a version since revoked does not take it for trusted", async () => {
  const w = await guarded();
  w.repoHooks({});
  await w.trust();
  await w.run();
  await w.cli(["revoke"]);
  w.repoHooks(HOOKS);
  await w.trust();
  w.repoHooks({});
  expect((await w.run(bash("forbidden"))).decision).toBe("block");
});

test("an edited guard runs as approved even when the newest approval has no hooks", async () => {
  const w = await guarded();
  w.repoHooks({});
  await w.trust();
  w.repoHooks(HOOKS);
  w.write("guard.sh", "#!/bin/sh\nexit 0\n");
  expect((await w.run(bash("forbidden"))).decision).toBe("block");
});

describe("an unreadable trust store is not an empty one", () => {
  test.each([
    ["garbage", () => "garbage", "damaged"],
    ["a pin edited out", (text) => text.replace(/"pins":\[.*?\]/, '"pins":[]'), "damaged"],
    ["a newer format", (text) => text.replace('"version":1', '"version":2'), "newer hookcage"],
  ])("%s", async (_, damage, cause) => {
    const w = await guarded();
    for (const path of approvalsIn(w)) w.write(path, damage(w.read(path)));
    expect(await w.run()).toMatchObject({ decision: "ask", runs: [], reason: expect.stringContaining(cause) });
    await w.trust();
    expect((await w.run()).decision).toBe("continue");
  });

  test("with a store that cannot be listed and the hook file gone, every tool call is held", async () => {
    const w = await guarded();
    rmSync(join(w.state, "trust"), { recursive: true });
    w.write(join(w.state, "trust"), "");
    rmSync(w.path(".hookcage/hooks.json"));
    expect((await w.run(toolCall("Read", {}))).decision).toBe("ask");
  });

  test.each([
    ["gone", (w) => rmSync(w.path(".hookcage/hooks.json"))],
    ["emptied", (w) => w.repoHooks({})],
  ])("with the hook file %s too, every tool call is held", async (_, change) => {
    const w = await guarded();
    for (const path of approvalsIn(w)) w.write(path, "garbage");
    change(w);
    expect((await w.run(toolCall("Read", {}))).decision).toBe("ask");
    await w.cli(["revoke"]);
    expect((await w.run(toolCall("Read", {}))).decision).toBe("continue");
  });
});

test("a user's guard whose plugin file is missing holds", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", { type: "plugin", path: "guard.ts" }));
  expect(await w.run()).toMatchObject({ decision: "ask", reason: expect.stringContaining("guard.ts does not exist") });
  w.write("~/.config/hookcage/guard.ts", "export default () => {};");
  expect((await w.run()).decision).toBe("continue");
});
