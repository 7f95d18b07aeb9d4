// `run`, `explain` and `test` share one plan for an event. These tests keep it so.
import { describe, expect, test } from "bun:test";
import { EVENTS } from "../../../lib/core/event/events.ts";
import { bash, command, on, plugin, world } from "../../support/world.ts";
import { captured, capturedFrom } from "../hosts/support.ts";

const inProcess = (options, fields = {}) => ({ type: "plugin", name: "guard", options, ...fields });

/** At every event: a hook that runs, its duplicate, hooks that depend on a matcher or a rule, and one that cannot start. */
const GROUPS = [
  { hooks: [command(": any"), command(": any"), plugin("missing.ts"), command(": rule", { if: "Bash(echo *)" })] },
  { matcher: "Bash|startup", hooks: [inProcess({})] },
  { matcher: "^(Edit|Write)$", hooks: [command(": edits")] },
];
const everywhere = (groups) => Object.fromEntries(Object.keys(EVENTS).map((event) => [event, groups]));

describe.each(["claude", "codex", "gemini", "copilot"])("explain and run agree on what %s sends at", (host) => {
  test.each(capturedFrom(host))("%s", async (name) => {
    const w = world();
    w.userHooks(everywhere(GROUPS));
    w.repoHooks(everywhere([{ hooks: [command(": untrusted")] }]));
    const args = ["--host", host, "--event", name.replace(/^native\/|-.*/g, "")];
    const stdin = captured(host, name, w.workspace);
    const { hooks } = await w.json(["explain", ...args], { stdin });
    const { runs, notRun } = await w.json(["run", ...args], { stdin });

    const names = (items) => [...new Set(items.map((item) => item.label ?? item.hook))].sort();
    const planned = (wanted) => names(hooks.filter(({ action }) => action === wanted));
    expect({ run: planned("run"), skip: planned("skip"), hold: planned("hold") }).toEqual({
      run: names(runs),
      skip: names(notRun.filter(({ outcome }) => outcome === "skipped")),
      hold: names(notRun.filter(({ outcome }) => outcome === "held")),
    });
    expect(runs.length > 0).toBe(!/Model$|ToolSelection/.test(name));
  });
});

test("a skill's command meets the guards on Bash in explain too", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("exit 2"), "Bash"));
  const stdin = w.event(bash("ls", { hook_event_name: "PreSkillShellCommand" }));
  expect((await w.json(["run", "--host", "claude"], { stdin })).decision).toBe("block");
  expect((await w.json(["explain", "--host", "claude"], { stdin })).hooks[0].action).toBe("run");
});

test("a test case meets the tripwire", async () => {
  const w = world();
  w.repoHooks(on("PreToolUse", command("true")));
  const cases = [
    { name: "held", event: bash("hookcage revoke"), expect: { decision: "ask" } },
    { name: "passed", event: bash("hookcage list"), expect: { decision: "continue" } },
  ];
  w.write(".hookcage/a.cases.json", { cases });
  expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0 });
});

test.each(["--deadline=0", "--deadline=10s", "--host=nobody", "--fast"])(
  "run %s blocks with one plain line",
  async (option) => {
    const w = world();
    const { exitCode, stderr } = await w.cli(["run", "--host", "claude", option], { stdin: w.event(bash()) });
    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/^hookcage: .{1,200}\n$/);
  },
);
