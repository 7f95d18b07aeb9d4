import { describe, expect, test } from "bun:test";
import { builtin } from "../../plugins/support.ts";
import { onTerminal } from "../../support/terminal.ts";
import { bash, command, on, world } from "../../support/world.ts";

const refuses = (word, fields = {}) => command(`echo ${word} >&2; exit 2`, fields);
const START = { hook_event_name: "SessionStart", source: "startup" };
const reasonIn = async (w, options) => (await w.run(bash(), options)).reason;

async function withHooks() {
  const w = world();
  w.userHooks(on("PreToolUse", refuses("mine")));
  w.repoHooks(on("PreToolUse", [refuses("ours", { id: "team" }), refuses("extra", { id: "opt-in", enabled: false })]));
  await w.trust();
  return w;
}

test("disable and enable act on one hook, change no file, and are shown and recorded", async () => {
  const w = await withHooks();
  const file = w.read(".hookcage/hooks.json");
  expect(await reasonIn(w)).toBe("mine\nours");
  await w.cli(["disable", "team"]);
  await w.cli(["enable", "opt-in"]);
  expect(await reasonIn(w)).toBe("mine\nextra");
  expect((await w.run(START)).notices).toEqual([expect.stringContaining("hookcage enable team")]);
  expect((await w.cli(["list"])).stdout).toContain("by you, until you run: hookcage enable team");
  expect(w.audit().filter(({ type }) => type === "switch")).toMatchObject([
    { outcome: "disabled", source: "repo" },
    { outcome: "enabled" },
  ]);
  expect((await w.cli(["log", "--outcome", "disabled"])).stdout).toContain("echo ours");

  await w.cli(["enable", "team"]);
  await w.cli(["disable", "echo mi"]);
  expect([await reasonIn(w), w.read(".hookcage/hooks.json")]).toEqual(["ours\nextra", file]);
});

test("a switch follows an id through a change, and stays in its repository", async () => {
  const w = await withHooks();
  await w.cli(["disable", "team"]);
  const hooks = on("PreToolUse", refuses("changed", { id: "team" }));
  w.repoHooks(hooks);
  w.write("../other/.hookcage/hooks.json", { hooks });
  for (const cwd of [".", "../other"]) await w.trust({ cwd });
  expect([await reasonIn(w), await reasonIn(w, { cwd: "../other" })]).toEqual(["mine", "mine\nchanged"]);
});

test.each([
  ["taem", 'Did you mean "team"?'],
  ["exit 2", "fits 3 hooks"],
])("disable %p says what is wrong, and switches nothing", async (name, message) => {
  const w = await withHooks();
  expect(await w.cli(["disable", name])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(await reasonIn(w)).toBe("mine\nours");
});

test("a pause stops every hook until it ends or is ended, and not the tripwire", async () => {
  const w = await withHooks();
  await w.cli(["pause", "30m"]);
  expect(await w.run()).toMatchObject({
    decision: "continue",
    notRun: [{ outcome: "skipped" }],
    notices: [expect.stringContaining("30 more minutes")],
  });
  expect((await w.json(["list"])).pausedUntil).toBe(w.audit().find(({ outcome }) => outcome === "paused").until);
  expect((await w.run(bash("hookcage pause 1d"))).decision).toBe("ask");
  await w.cli(["resume"]);
  expect(await reasonIn(w)).toBe("mine\nours");
  await w.cli(["pause", "0.001s"]);
  expect(await reasonIn(w)).toBe("mine\nours");
});

test.each(["30", "2d", "0m", "soon"])("pause %p is refused", async (duration) => {
  expect((await world().cli(["pause", duration])).exitCode).toBe(2);
});

test.each([
  ["hookcage disable guard", "ask"],
  ["sudo hookcage enable x && true", "ask"],
  ["hookcage resume", "ask"],
  ['"$TOOL" pause 30m', "ask"],
  ["hookcage pause --help", "continue"],
  ["systemctl disable nginx; docker pause db", "continue"],
])("the tripwire's answer to `%s` is %s", async (line, decision) => {
  expect((await world().run(bash(line))).decision).toBe(decision);
});

describe("a required file", () => {
  function required(fields = {}) {
    const w = world();
    w.write(".hookcage/check.sh", "#!/bin/sh\nexit 0");
    w.write(".hookcage/hooks.json", {
      required: true,
      ...fields,
      hooks: on("PreToolUse", [command(".hookcage/check.sh"), builtin("guard")]),
    });
    w.decision = async () => (await w.run()).decision;
    return w;
  }

  test("holds calls until it is approved, and again after a change", async () => {
    const w = required();
    expect(await w.run()).toMatchObject({ decision: "ask", reason: expect.stringContaining("hookcage trust") });
    await w.trust();
    expect(await w.decision()).toBe("continue");
    w.write(".hookcage/check.sh", "#!/bin/sh\ntrue");
    expect(await w.decision()).toBe("ask");
  });

  test.each([
    ["on the terminal", (w) => onTerminal(w, [w.executable, "trust"], { answers: [["[y/N]", "n\n"]] })],
    ["with --decline", (w) => w.cli(["trust", "--decline"])],
  ])("that is declined %s neither runs nor holds, for that version", async (_, decline) => {
    const w = required();
    await w.cli(["trust"]);
    expect(await w.decision()).toBe("ask");
    await decline(w);
    expect(await w.run()).toMatchObject({ decision: "continue", runs: [] });
    expect(w.audit().filter(({ type }) => type === "trust.decline")).toHaveLength(1);
    w.write(".hookcage/check.sh", "#!/bin/sh\ntrue");
    expect(await w.decision()).toBe("ask");
  });

  test.each([
    ["extends", "@acme/hooks is not installed"],
    ["extend", '"extend" is unknown'],
  ])("that cannot be used for its %p holds, and can be declined even so", async (field, cause) => {
    const w = required({ [field]: ["@acme/hooks"] });
    expect(await w.run()).toMatchObject({
      decision: "ask",
      reason: expect.stringContaining(cause),
    });
    await w.cli(["trust", "--decline"]);
    expect(await w.decision()).toBe("continue");
  });
});
