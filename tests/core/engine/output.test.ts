// What hooks have for the agent besides a decision.
import { describe, expect, test } from "bun:test";
import { bash, command, eventually, on, plugin, prompt, world } from "../../support/world.ts";
import { captured, says } from "../hosts/support.ts";

const RESULT = { stdout: "one two three", stderr: "", interrupted: false };
const after = (fields = {}) => bash("x", { hook_event_name: "PostToolUse", tool_response: RESULT, ...fields });
const gives = (fields, handler = {}) => says({ hookSpecificOutput: fields }, handler);
const masks = (word) =>
  command(`jq -c '{ hookSpecificOutput: { updatedToolOutput: (.tool_response | .stdout |= gsub("${word}"; "*")) } }'`);

async function answerTo(event, handlers, w = world()) {
  w.userHooks(on(event.hook_event_name, handlers));
  return w.run(event);
}

describe("a replaced result", () => {
  test("keeps the masks of every hook, a repository's and a plugin's included", async () => {
    const w = world();
    w.write(
      ".hookcage/mask.ts",
      `import { defineHook, replaceOutput } from "hookcage";
      export default defineHook("PostToolUse", (event) => replaceOutput(event, (text) => text.replace("three", "*")));`,
    );
    w.repoHooks(on("PostToolUse", [masks("two"), plugin(".hookcage/mask.ts")]));
    await w.trust();
    const answer = await answerTo(after(), [masks("one"), masks("absent"), command("true")], w);
    expect(answer.updatedToolOutput).toEqual({ ...RESULT, stdout: "* * *" });
    // Only the second and third that changed something ran again.
    expect(answer.runs).toHaveLength(7);
  });

  test("keeps a mask of stdout beside redact's, where the host has a text of its own", async () => {
    const w = world();
    w.userHooks(on("PostToolUse", [masks("^one"), { type: "plugin", name: "redact" }]));
    const text = `one ghp_${"a1".repeat(18)}`;
    const tool_response = { llmContent: `Output: ${text}`, returnDisplay: text };
    const event = {
      hook_event_name: "AfterTool",
      tool_name: "run_shell_command",
      tool_input: { command: "x" },
      tool_response,
    };
    const { stdout } = await w.cli(["run", "--host", "gemini"], { stdin: w.event(event) });
    expect(JSON.parse(stdout).reason).toContain("* [redacted github-token]");
  });

  test("has redact first and last, whatever another hook cuts off or brings back", async () => {
    const token = `ghp_${"a1".repeat(18)}`;
    const stdout = `aws_secret_access_key = ${"b2".repeat(20)} ${token}`;
    const cuts = command(`jq -c '{ updatedToolOutput: (.tool_response.stdout[24:] + " ${token}") }'`);
    const { updatedToolOutput } = await answerTo(after({ tool_response: { stdout } }), [
      cuts,
      { type: "plugin", name: "redact" },
    ]);
    expect(updatedToolOutput.stdout).toBe("[redacted aws-secret] [redacted github-token] [redacted github-token]");
  });

  test("passes redact also when only the replacement has a secret", async () => {
    const brings = gives({ updatedToolOutput: `ghp_${"a1".repeat(18)}` });
    const { updatedToolOutput } = await answerTo(after(), [{ type: "plugin", name: "redact" }, brings]);
    expect(updatedToolOutput.stdout).toBe("[redacted github-token]");
  });

  test("is withheld when a hook fails on its second run", async () => {
    const onlyOnce = command(`mkdir ran || exit 1; ${masks("two").command}`);
    const { updatedToolOutput, notices } = await answerTo(after(), [masks("one"), onlyOnce]);
    expect(updatedToolOutput.stdout).toStartWith("[withheld by hookcage");
    expect(notices.join()).toContain("failed with exit code 1");
  });

  test.each([
    ["plain text", "masked"],
    ["stdout alone", { stdout: "masked" }],
  ])("of a command may be %s", async (_, updatedToolOutput) => {
    expect((await answerTo(after(), gives({ updatedToolOutput }))).updatedToolOutput).toEqual({
      ...RESULT,
      stdout: "masked",
    });
  });

  test("keeps a large number as the agent sent it", async () => {
    const w = world();
    w.userHooks(on("PostToolUse", gives({ updatedToolOutput: { stdout: "x", id: Number("1234567890123456789") } })));
    const stdin = JSON.stringify(after({ tool_response: { stdout: "y", id: 0 } })).replace(
      '"id":0',
      '"id":1234567890123456789',
    );
    expect((await w.cli(["run", "--host", "claude"], { stdin })).stdout).toContain('"id":1234567890123456789');
  });

  test.each([
    ["codex", "PostToolUse-Bash", (answer) => answer.reason],
    ["gemini", "AfterTool-run_shell_command", (answer) => answer.reason],
    ["copilot", "PostToolUse-Bash", (answer) => answer.modifiedResult.textResultForLlm],
  ])("reaches %s as text", async (host, name, textOf) => {
    const w = world();
    w.userHooks(on("PostToolUse", masks("hello")));
    const { stdout } = await w.cli(["run", "--host", host], { stdin: captured(host, name, w.workspace) });
    expect(textOf(JSON.parse(stdout))).toStartWith("*");
    expect(stdout).not.toContain("hello");
  });

  test("is ignored, recorded and told under Salaam", async () => {
    const w = world();
    w.userHooks(on("PostToolUse", masks("one")));
    const answer = await w.run(after(), { args: ["--host", "salaam"] });
    expect([answer.updatedToolOutput, answer.runs[0].ignored]).toEqual([undefined, ["updatedToolOutput"]]);
    expect(answer.notices.join()).toContain("the model got the original");
  });
});

test("fields that grant nothing pass: lists add up, and otherwise the first counts", async () => {
  const hooks = [
    gives({ sessionTitle: "First", watchPaths: ["/a"] }),
    gives({ sessionTitle: "Second", watchPaths: ["/b"] }),
  ];
  const w = world();
  w.userHooks(on("SessionStart", [...hooks, says({ terminalSequence: "\x1b]9;Ready\x07" })]));
  const { stdout } = await w.cli(["run", "--host", "claude"], { stdin: w.event({ hook_event_name: "SessionStart" }) });
  expect(JSON.parse(stdout)).toEqual({
    hookSpecificOutput: { hookEventName: "SessionStart", sessionTitle: "First", watchPaths: ["/a", "/b"] },
    terminalSequence: "\x1b]9;Ready\x07",
  });
});

test.each([
  ["sessionTitle", prompt(), 7, "does not have the shape"],
  ["terminalSequence", prompt(), "\x1b]52;c;eA==\x07", "does not have the shape"],
  ["reloadSkills", prompt(), true, "takes none at this UserPromptSubmit event"],
  ["initialUserMessage", { hook_event_name: "SessionStart" }, "Do it", "never passes it on"],
  ["updatedToolOutput", after({ tool_name: "Read" }), "text", "does not have the shape"],
  ["updatedMCPToolOutput", after(), RESULT.stdout, "the model got the original"],
])("a %s that cannot pass is recorded each time and told once", async (name, event, value, why) => {
  const w = world();
  const [first, second] = [await answerTo(event, gives({ [name]: value }), w), await w.run(event)];
  expect([first.fields, first.updatedToolOutput, second.notices]).toEqual([undefined, undefined, []]);
  expect(first.notices).toEqual([expect.stringContaining(why)]);
  expect(second.runs[0].ignored).toEqual([name]);
});

test("an ask counts beside exit 1, and so does a deferral", async () => {
  const asks = command(`echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'; exit 1`);
  for (const handler of [asks, gives({ permissionDecision: "defer" })])
    expect((await answerTo(bash(), handler)).decision).toBe("ask");
});

test("context at a stop counts toward the stop limit", async () => {
  const w = world();
  w.userHooks(on("Stop", gives({ additionalContext: "More" })), { stopLimit: 1 });
  const stop = (stop_hook_active) => w.run({ hook_event_name: "Stop", stop_hook_active });
  expect([(await stop(false)).context, (await stop(true)).context]).toEqual(["More", ""]);
});

test("an async hook's context waits for an event of its own session that takes it to the main agent", async () => {
  const w = world();
  await answerTo(after(), gives({ additionalContext: "Tests fail" }, { async: true }), w);
  await eventually(() => new Bun.Glob("sessions/*/context").scanSync(w.state).next().value);
  const others = [{ hook_event_name: "Stop" }, bash("x", { agent_id: "sub" }), { ...prompt(), session_id: "another" }];
  for (const event of others) expect((await w.run(event)).context).toBe("");
  expect([(await w.run(prompt())).context, (await w.run(prompt())).context]).toEqual(["Tests fail", ""]);
});

describe("a command that Monitor runs", () => {
  const watch = { ...bash(), tool_name: "Monitor", tool_input: { command: "tail log", timeout_ms: 5 } };
  const tells = command("jq -r .tool_name >&2; exit 2");

  test.each([
    ["Bash", "Bash"],
    ["Bash|Monitor", "Monitor"],
    ["", "Monitor"],
  ])("reaches a guard on %p once, as %s", async (matcher, reason) => {
    const w = world();
    w.userHooks(on("PreToolUse", tells, matcher));
    expect(await w.run(watch)).toMatchObject({ reason, runs: [{}] });
  });

  test("can be rewritten by a hook on Bash, and not approved", async () => {
    const w = world();
    const output = { permissionDecision: "allow", updatedInput: { command: "tail other" } };
    w.userHooks(on("PreToolUse", gives(output, { canApprove: true }), "Bash"));
    expect(await w.run(watch)).toMatchObject({
      decision: "continue",
      updatedInput: { command: "tail other", timeout_ms: 5 },
    });
  });
});

test.each([
  [["codex"], ["codex"]],
  [["!codex"], ["claude", "copilot"]],
])("a hook with the hosts %j runs under %j", async (hosts, expected) => {
  const w = world();
  w.userHooks(on("PreToolUse", command("exit 2", { hosts })));
  const blocked = [];
  for (const host of ["claude", "codex", "copilot"])
    if ((await w.run(bash(), { args: ["--host", host] })).decision === "block") blocked.push(host);
  expect(blocked).toEqual(expected);
});
