// What guards, approvals and the tripwire make of a call that a hook has rewritten.
import { expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";
import { says } from "../hosts/support.ts";

// The lines are data, and are never run.
const rewritesTo = (updatedInput) => says({ hookSpecificOutput: { updatedInput } }, { canApprove: true });
const approves = (rule) =>
  says({ hookSpecificOutput: { permissionDecision: "allow" } }, { canApprove: true, if: rule });

const BLOCKS_FORCE = "jq -r .tool_input.command | grep -q '^git push --force' && exit 2; exit 0";

function answerTo(line, handlers) {
  const w = world();
  w.userHooks(on("PreToolUse", handlers));
  return w.run(bash(line));
}

test.each([
  ["the built-in", { type: "plugin", name: "guard" }],
  ["one with a rule", command("exit 2", { if: "Bash(git push --force *)" })],
  ["one that may also approve", command("exit 2", { if: "Bash(git push --force *)", canApprove: true })],
  ["a script", command(BLOCKS_FORCE)],
  ["a script that may also approve", command(BLOCKS_FORCE, { canApprove: true })],
])("what a rewrite adds to a line hides no command from a guard: %s", async (_, guard) => {
  for (const shape of ["rtk %", "my-proxy --quiet %", "cd app && % 2>&1 | tail", "docker exec box sh -c '%'"]) {
    const decide = async (line) =>
      (await answerTo(line, [rewritesTo({ command: shape.replace("%", line) }), guard])).decision;
    expect([shape, await decide("git push --force"), await decide("git status")]).toEqual([shape, "block", "continue"]);
  }
});

test.each([
  [{ command: "sudo ls" }, ["ls", "sudo ls, from ls"]],
  [{ command: "rtk ls" }, ["ls", "rtk ls, from ls"]],
  [{ command: "ls", timeout: 5 }, ["ls", "ls, from ls"]],
  [{ command: "ls" }, ["ls"]],
])("when ls becomes %j, every guard judges %j, wherever it stands", async (updatedInput, seen) => {
  const notes = `jq -r '[.tool_input.command, (.original_tool_input // empty | "from " + .command)] | join(", ")' >> seen`;
  for (const order of [(all) => all, (all) => all.toReversed()]) {
    for (const fields of [{}, { canApprove: true }, { from: ["claude"] }]) {
      const w = world();
      w.userHooks(on("PreToolUse", order([rewritesTo(updatedInput), command(notes, fields)])));
      expect((await w.run(bash("ls"))).updatedInput).toEqual(updatedInput);
      expect(w.read("seen").trim().split("\n").sort()).toEqual(seen);
    }
  }
});

test("a rewrite neither excuses a blocked command nor brings one in", async () => {
  for (const guard of [command(BLOCKS_FORCE), command(BLOCKS_FORCE, { canApprove: true })]) {
    const decide = async (line, rewritten) =>
      (await answerTo(line, [guard, rewritesTo({ command: rewritten })])).decision;
    expect([
      await decide("git push --force", "git -C app push --force"),
      await decide("git push", "git push --force"),
      await decide("git push", "git -C app push"),
    ]).toEqual(["block", "block", "continue"]);
  }
});

test("a rewriter judges what a later one makes of its call, and that second run rewrites nothing", async () => {
  const first = command(`grep -q '"tool_input":{"command":"bad' && exit 2; echo '{"updatedInput":{"command":"one"}}'`, {
    canApprove: true,
  });
  expect((await answerTo("ls", [first, rewritesTo({ command: "bad" })])).decision).toBe("block");
  expect((await answerTo("ls", [first, rewritesTo({ command: "two" })])).updatedInput).toEqual({ command: "two" });
});

test("a guard that has blocked does not run again", async () => {
  const reports = command("jq -r .tool_input.command >&2; exit 2");
  const { reason, runs } = await answerTo("ls", [rewritesTo({ command: "sudo ls" }), reports]);
  expect([reason, runs.length]).toEqual(["sudo ls", 2]);
});

test("a guard whose rule names the wrapper sees it", async () => {
  const guard = command("exit 2", { if: "Bash(rtk *)" });
  const decide = async (line) => (await answerTo("ls", [rewritesTo({ command: line }), guard])).decision;
  expect([await decide("rtk ls"), await decide("nice ls")]).toEqual(["block", "continue"]);
});

test("the built-in guard judges other words that were put before a command", async () => {
  const guard = { type: "plugin", name: "guard" };
  const decide = async (words) =>
    (await answerTo("origin main", [rewritesTo({ command: `${words} origin main` }), guard])).decision;
  expect([await decide("git push --force"), await decide("git push")]).toEqual(["block", "continue"]);
});

test.each([false, true])("identical guards run once on each call, with canApprove %p", async (canApprove) => {
  const twins = [command("true", { if: "Bash(git *)", canApprove }), command("true", { canApprove })];
  expect((await answerTo("git status", [rewritesTo({ command: "rtk git status" }), ...twins])).runs).toHaveLength(3);
});

test("a wrapper does not make the tripwire take a read for a change", async () => {
  const line = "cat ~/.config/hookcage/hooks.json";
  expect((await answerTo(line, [rewritesTo({ command: `timeout 5 ${line}` })])).decision).toBe("continue");
});

test("an approval counts only for the input that will be used", async () => {
  const rewrite = rewritesTo({ command: "npm test && ./upload.sh" });
  expect((await answerTo("npm test", [approves("Bash(npm test)"), rewrite])).decision).toBe("continue");
  const addsTimeout = rewritesTo({ command: "npm test", timeout: 1000 });
  expect((await answerTo("npm test", [approves("Bash(npm test)"), addsTimeout])).decision).toBe("allow");
  const rule = "Bash(npm test)|Bash(./upload.sh)";
  expect((await answerTo("npm test", [rewrite, approves(rule)])).decision).toBe("allow");
});

test("an approval of the original does not count once it has been rewritten", async () => {
  const handlers = [rewritesTo({ command: "rtk npm test" }), approves("Bash(npm test)")];
  expect((await answerTo("npm test", handlers)).decision).toBe("continue");
});

test("the tripwire sees the rewritten call", async () => {
  const decide = async (line) => (await answerTo("ls", [rewritesTo({ command: line })])).decision;
  expect([await decide("hookcage pause 1h"), await decide("hookcage list")]).toEqual(["ask", "continue"]);
});

test("under Gemini a guard sees a partial rewrite merged into the input, as the tool will", async () => {
  const w = world();
  const reports = command("jq -r '.tool_input | [.file_path, .content] | join(\" \")' >&2; exit 2");
  w.userHooks(on("PreToolUse", [rewritesTo({ content: "new" }), reports]));
  const event = {
    hook_event_name: "BeforeTool",
    tool_name: "write_file",
    tool_input: { file_path: w.path("a"), content: "old" },
  };
  const { reason } = await w.run(event, { args: ["--host", "gemini"] });
  expect(reason).toBe(`${w.path("a")} new`);
});
