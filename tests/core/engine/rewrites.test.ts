// A rewrite changes what runs, and never what the guards had to say about the call.
import { expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";
import { says } from "../hosts/support.ts";

// The lines are data, and are never run.
const rewritesTo = (updatedInput) => says({ hookSpecificOutput: { updatedInput } }, { canApprove: true });
const approves = (rule) =>
  says({ hookSpecificOutput: { permissionDecision: "allow" } }, { canApprove: true, if: rule });

function answerTo(line, handlers) {
  const w = world();
  w.userHooks(on("PreToolUse", handlers));
  return w.run(bash(line));
}

test.each([
  ["the built-in", { type: "plugin", name: "guard" }],
  ["one with a rule", command("exit 2", { if: "Bash(git push --force *)" })],
  ["one that may also approve", command("exit 2", { if: "Bash(git push --force *)", canApprove: true })],
  ["a script", command("jq -r .tool_input.command | grep -q '^git push --force' && exit 2; exit 0")],
])("a new prefix hides no command from a guard: %s", async (_, guard) => {
  const decide = async (line) => (await answerTo(line, [rewritesTo({ command: `proxy ${line}` }), guard])).decision;
  expect([await decide("git push --force"), await decide("git status")]).toEqual(["block", "continue"]);
});

test("a guard runs once when a rewrite changes nothing", async () => {
  const runs = async (line) => (await answerTo("ls", [rewritesTo({ command: line }), command("true")])).runs.length;
  expect([await runs("ls"), await runs("ls -l")]).toEqual([2, 3]);
});

test("an approval counts only for the input that will be used", async () => {
  const rewrite = rewritesTo({ command: "npm test && ./upload.sh" });
  expect((await answerTo("npm test", [approves("Bash(npm test)"), rewrite])).decision).toBe("continue");
  const rule = "Bash(npm test)|Bash(./upload.sh)";
  expect((await answerTo("npm test", [rewrite, approves(rule)])).decision).toBe("allow");
});

test("an approval of the original does not count once it has been rewritten", async () => {
  const handlers = [rewritesTo({ command: "./upload.sh" }), approves("Bash(npm test)")];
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
  expect(reason.split("\n")).toEqual([`${w.path("a")} new`, `${w.path("a")} old`]);
});
