import { describe, expect, test } from "bun:test";
import { bash, command, on, prompt, toolCall, world } from "../../support/world.ts";

const blocker = command("echo no >&2; exit 2");
const CLEAN = JSON.stringify({ hooks: on("PreToolUse", blocker, "Bash") }, null, 2);

describe("a file as people save it", () => {
  test.each([
    ["with a byte order mark", `\ufeff${CLEAN}`],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["with comments", `// mine\n${CLEAN.replace('"matcher"', '/* shell */ "matcher"')}\n// end`],
    ["with trailing commas", CLEAN.replace(/(["\]}])\n/g, "$1,\n")],
    ["with fields that only hosts know", CLEAN.replace('"type"', '"once": true, "description": "x", "type"')],
  ])("%s works like a clean one", async (_, text) => {
    const w = world();
    w.write(w.userFile, text);
    expect(await w.run()).toMatchObject({ decision: "block", reason: "no", notices: [] });
  });

  test("with an event listed twice loses no hook", async () => {
    const w = world();
    w.write(w.userFile, `{"hooks": {"PreToolUse": [{"hooks": [${JSON.stringify(blocker)}]}], "PreToolUse": []}}`);
    expect(await w.run()).toMatchObject({ decision: "block", notices: [expect.stringContaining("more than once")] });
  });
});

describe("a wrong entry is skipped with its line and cause, and the rest run", () => {
  test.each([
    [{ matcher: "(", hooks: [command("true")] }, "neither a list of names nor a pattern"],
    [{ matcher: 7, hooks: [command("true")] }, '"matcher" must be a string'],
    [command("true"), "expected a group"],
    [{ hooks: [{ type: "command" }] }, '"command" is missing'],
    [{ hooks: [{ type: "http", url: "http://example.invalid" }] }, 'only the agent itself can run "http"'],
    [{ hooks: [{ type: "plugin", name: "nonesuch" }] }, 'no built-in plugin "nonesuch"'],
    [{ hooks: [{ type: "plugin" }] }, 'either "path" or "name"'],
    [{ hooks: [command("true", { timeout: "soon" })] }, '"timeout" must be number, not "soon"'],
    [{ hooks: [command("true", { sandbox: { workspce: "read" } })] }, '"sandbox.workspce" is not a known field'],
  ])("%j", async (group, cause) => {
    const w = world();
    w.write(
      w.userFile,
      `{"hooks": {"PreToolUse": [\n${JSON.stringify(group)},\n{"hooks": [${JSON.stringify(blocker)}]}]}}`,
    );
    const { decision, notices, runs } = await w.run();
    expect(notices).toEqual([expect.stringContaining(cause)]);
    expect(notices[0]).toStartWith(`${w.userFile}:2:`);
    expect([decision, runs.length]).toEqual(["block", 1]);
  });
});

describe("a user file that cannot be used holds tool calls and nothing else", () => {
  test.each([
    ["cut short", CLEAN.slice(0, -3), /hooks\.json:\d+:\d+: expected a closing/],
    ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), /not UTF-8/],
    ["a list", "[]", /expected an object/],
    ["a misspelt backend", '{"sandbox": {"backend": "of"}}', /"sandbox.backend" must be/],
    ["nested without end", "[".repeat(500_000), /nested too deeply/],
    ["over 1 MiB", `${CLEAN}${" ".repeat(1 << 20)}`, /the limit is 1048576/],
    [
      "over 1,000 handlers",
      JSON.stringify({ hooks: on("Stop", Array(1001).fill(blocker)) }),
      /more than 1000 handlers/,
    ],
  ])("%s", async (_, content, cause) => {
    const w = world();
    w.write(w.userFile, content);
    const { decision, reason } = await w.run();
    expect(decision).toBe("ask");
    expect(reason).toMatch(cause);
    expect(reason).toContain("hookcage check");
    expect(await w.run(prompt())).toMatchObject({ decision: "continue", notices: [expect.stringMatching(cause)] });
  });

  test("a named pipe does not hang it", async () => {
    const w = world();
    await w.exec(["sh", "-c", 'mkdir -p "$(dirname "$0")" && mkfifo "$0"', w.userFile]);
    expect((await w.run()).reason).toContain("not a regular file");
  });
});

test("a timeout that looks like milliseconds is clamped with a notice", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true", { timeout: 5000 })));
  expect((await w.run()).notices).toEqual([expect.stringContaining("clamped to 600")]);
});

async function fired(handlers, event) {
  const w = world();
  const groups = handlers.map(({ matcher, ...fields }, index) => ({ matcher, hooks: [command(`: ${index}`, fields)] }));
  w.userHooks({ [event.hook_event_name]: groups });
  const labels = (
    await w.run(typeof event.tool_input === "function" ? { ...event, tool_input: event.tool_input(w) } : event)
  ).runs.map(({ hook }) => hook);
  return handlers.filter((_, index) => labels.includes(`: ${index}`));
}

describe("matchers", () => {
  const mcp = toolCall("mcp__demo__echo", {});
  test.each([
    [
      bash(),
      [undefined, "", "*", "Bash", "Edit|Bash", "Edit, Bash", "as.", "^Bash$"],
      ["Bas", "bash", "Edit|Write", "^as"],
    ],
    [mcp, ["mcp__demo__.*", "mcp__demo__echo"], ["mcp__demo", "mcp__"]],
    [toolCall("Agent", {}), ["Task", "Agent"], ["Bash"]],
    [
      { hook_event_name: "Notification", notification_type: "permission_prompt" },
      ["permission_prompt"],
      ["idle_prompt"],
    ],
    [{ hook_event_name: "FileChanged", file_path: "/p/.envrc" }, [".envrc|.env"], ["p"]],
    [prompt(), ["Bash", "("], []],
  ])("%j", async (event, firing, silent) => {
    const all = [...firing, ...silent].map((matcher) => ({ matcher }));
    expect(await fired(all, event)).toEqual(all.slice(0, firing.length));
  });
});

describe("if rules", () => {
  test.each([
    [
      bash("git push"),
      ["Bash", "Bash(*)", "Bash(git *)", "Bash(git:*)", "Bash(git push:*)"],
      ["Bash(git)", "Bash(gi *)", "Edit"],
    ],
    [bash("cd a && FOO=1 /usr/bin/git  'push' -f"), ["Bash(git push *)"], ["Bash(git commit *)"]],
    [bash('echo "$(sudo git log)"'), ["Bash(git *)"], ["Bash(rm *)"]],
    [bash("echo 'git push'"), ["Bash(echo *)"], ["Bash(git *)"]],
    [bash("$TOOL push"), ["Bash(git *)"], []],
    [
      toolCall("Write", (w) => ({ file_path: w.path("src/deep/a.ts") })),
      ["Edit(*.ts)", "Write(src/**)", "Edit(/src)", "Edit(~/project/**)"],
      ["Edit(*.py)", "Edit(/deep/**)", "Read(*.ts)"],
    ],
    [
      toolCall("WebFetch", { url: "https://a.example.com/x" }),
      ["WebFetch(domain:*.example.com)"],
      ["WebFetch(domain:x)"],
    ],
    [toolCall("mcp__demo__echo", {}), ["mcp__demo", "mcp__demo__*"], ["mcp__de"]],
    [{ hook_event_name: "Stop" }, [], ["Bash(*)"]],
  ])("%j", async (event, firing, silent) => {
    const all = [...firing, ...silent].map((rule) => ({ if: rule }));
    expect(await fired(all, event)).toEqual(all.slice(0, firing.length));
  });
});

test("a matcher that cannot fire is told once a session, except under the agent whose name it is", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true"), "bash"));
  expect((await w.run()).notices).toEqual([expect.stringContaining('"bash" is in the wrong case')]);
  expect((await w.run()).notices).toEqual([]);
  w.session = "another";
  const underCopilot = await w.run(toolCall("bash", { command: "ls" }), { args: ["--host", "copilot"] });
  expect(underCopilot).toMatchObject({ notices: [], runs: [{ hook: "true" }] });
});
