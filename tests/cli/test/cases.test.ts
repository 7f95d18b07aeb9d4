import { describe, expect, onTestFinished, test } from "bun:test";
import { readdirSync } from "node:fs";
import { bash, command, on, prompt, toolCall, world } from "../../support/world.ts";

const CASES = ".hookcage/a.cases.json";

function withCase(handlers, expected = { decision: "continue" }, event = bash(), w = world()) {
  w.repoHooks(on(event.hook_event_name, handlers));
  w.write(CASES, { cases: [{ name: "the case", event, expect: expected }] });
  return w;
}

async function only(w, ...args) {
  return (await w.json(["test", ...args])).cases[0];
}

describe("expectations", () => {
  const refuse = command("echo 'not today' >&2; exit 2");
  const after = { ...bash(), hook_event_name: "PostToolUse" };

  test.each([
    [refuse, { decision: "block", reason: "today" }, bash(), []],
    [refuse, { decision: "block", reason: "today" }, after, []],
    [refuse, { decision: "continue" }, bash(), ['expected continue, got block: "not today"']],
    [refuse, { decision: "block", reason: "x" }, bash(), ['expected the reason to contain "x", got "not today"']],
    [command("echo fact"), { context: "fact", notice: "" }, prompt(), []],
    [command("echo fact"), { context: "" }, prompt(), ['expected no context, got "fact"']],
    [command("exit 1"), { decision: "continue" }, bash(), ["exit 1 failed"]],
    [command("exit 1", { onFailure: "block" }), { decision: "block" }, bash(), ["exit 1 failed"]],
    [command("exit 1", { onFailure: "block" }), { decision: "block", fails: true }, bash(), []],
    [command("true"), { fails: true }, bash(), ["expected a hook to fail, and none did"]],
    [command("sleep 60", { timeout: 0.05 }), { decision: "continue" }, bash(), ["sleep 60 timed out"]],
    [command("exit 2", { async: true }), { decision: "continue" }, bash(), []],
    [command("exit 1", { async: true }), { decision: "continue" }, bash(), ["exit 1 failed"]],
    [command("exit 2", { if: "Bash(git *)" }), { decision: "continue" }, bash("ls"), []],
    [command("true"), { input: { a: 1 } }, bash(), ['expected the input {"a":1}, got no rewrite']],
  ])("%j expecting %j", async (handler, expected, event, failures) => {
    const { stdout, exitCode } = await withCase(handler, expected, event).cli(["test", "--json"]);
    expect(JSON.parse(stdout).cases[0].failures).toEqual(failures);
    expect(exitCode).toBe(failures.length > 0 ? 1 : 0);
  });

  test("a guard that cannot start does not pass for one that asks", async () => {
    const w = withCase({ type: "plugin", path: ".hookcage/absent.ts" }, { decision: "ask" });
    expect((await only(w)).failures).toEqual([expect.stringContaining("absent.ts did not run")]);
  });

  test("a case does not outlive its hook", async () => {
    const w = withCase(command("true"));
    w.repoHooks({});
    expect((await only(w)).failures).toEqual([".hookcage/hooks.json has no PreToolUse hook"]);
  });

  test("--user tests a rewrite, and only the user's hooks", async () => {
    const w = withCase(command("exit 2"));
    const output = JSON.stringify({ hookSpecificOutput: { updatedInput: { command: "ls" } } });
    w.userHooks(on("PreToolUse", command(`echo '${output}'`, { canApprove: true })));
    const cases = [{ name: "rewrites", event: bash(), expect: { input: { command: "ls" } } }];
    w.write("~/.config/hookcage/more/a.cases.json", { cases });
    expect(await w.json(["test", "--user"])).toMatchObject({ passed: 1, failed: 0 });
    expect((await only(w)).runs).toMatchObject([{ hook: "exit 2" }]);
  });

  test("hooks get absolute paths and a session", async () => {
    const w = withCase(command("cat"), undefined, toolCall("Edit", { file_path: "a.ts" }, { cwd: "src" }));
    expect(JSON.parse((await only(w)).runs[0].stdout)).toMatchObject({
      session_id: "hookcage-test",
      cwd: w.path("src"),
      tool_input: { file_path: w.path("src/a.ts") },
    });
  });
});

describe("hooks that are not trusted", () => {
  async function failsUntilTrusted(w) {
    expect((await only(w)).failures).toEqual([expect.stringMatching(/failed( after a refusal\.)?$/)]);
    expect((await w.repoSource()).state).toBe("untrusted");
    await w.trust();
    expect((await only(w)).failures).toEqual([]);
  }

  test.each([
    ["write the workspace", "echo x >> notes.txt", undefined],
    ["write where they ask to", "echo x >> ~/out.txt", { write: ["~/out.txt"] }],
    ["read what they ask to", "cat ~/private.txt", { read: ["~/private.txt"] }],
    ["see a variable they ask for", 'test -n "$TOKEN"', { env: ["TOKEN"] }],
  ])("cannot %s", async (_, text, sandbox) => {
    const w = withCase(command(text, { sandbox }));
    w.env.TOKEN = "made-up";
    w.write("notes.txt", "");
    w.write("~/private.txt", "");
    await only(w);
    expect([w.exists("~/out.txt"), w.read("notes.txt")]).toEqual([false, ""]);
    await failsUntilTrusted(w);
  });

  test("cannot use the network", async () => {
    const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    onTestFinished(() => server.stop(true));
    await failsUntilTrusted(withCase(command(`: > /dev/tcp/127.0.0.1/${server.port}`, { sandbox: { network: true } })));
  });

  test.each([[{ read: ["~/private.txt"] }], ["off"]])("do not get the user's sandbox %j", async (sandbox) => {
    const w = withCase(command("cat ~/private.txt"), undefined, undefined, world({ sandbox }));
    w.write("~/private.txt", "");
    await failsUntilTrusted(w);
  });

  test("do not get a built-in's write access", async () => {
    const options = { commands: [{ command: "touch src/made" }] };
    const w = withCase({ type: "plugin", name: "run", options }, undefined, { hook_event_name: "Stop" });
    w.write("src/a", "");
    const refused = { sandbox: { workspace: "read" }, stderr: expect.stringContaining("src/made") };
    expect((await only(w)).runs).toMatchObject([refused]);
    expect(w.exists("src/made")).toBe(false);
    await w.trust();
    await only(w);
    expect(w.exists("src/made")).toBe(true);
  });

  test("include those whose script has changed, but not those whose cases have", async () => {
    const w = withCase(command("./check.sh"));
    w.write("check.sh", "#!/bin/sh\n");
    await w.trust();
    w.write(CASES, `// edited\n${w.read(CASES)}`);
    expect((await w.json(["test"])).trusted).toBe(true);
    w.write("check.sh", "#!/bin/sh\ntrue\n");
    expect(await w.json(["test"])).toMatchObject({ trusted: false, passed: 1 });
    expect(w.audit().at(-1)).toMatchObject({ type: "hook.run", host: "test", trust_digest: null });
  });

  test("leave nothing for a real run to load", async () => {
    const w = withCase(command('ls "$XDG_CACHE_HOME" && touch "$XDG_CACHE_HOME/kept"'), { context: "" }, prompt());
    w.env.TMPDIR = w.path("~/tmp");
    w.write("~/tmp/other", "");
    expect((await only(w)).failures).toEqual([]);
    expect(readdirSync(w.env.TMPDIR)).toEqual(["other"]);
    await w.trust();
    expect((await w.run(prompt())).context).toBe("");
    expect((await w.run(prompt())).context).toBe("kept");
  });
});

test.each(["transcript_path", "agent_transcript_path"])(
  "a case's %s opens nothing, as a host's does",
  async (field) => {
    const w = world();
    const event = { ...prompt(), [field]: w.write("~/session.jsonl", "private"), cwd: w.home };
    withCase(command("cat ~/session.jsonl"), { context: "", fails: true }, event, w);
    await w.trust();
    expect((await only(w)).failures).toEqual([]);
    expect((await w.run({ ...event, cwd: w.workspace })).context).toBe("private");
  },
);

test("a failure shows its place, the sandbox, withheld grants, inert output and hints", async () => {
  const w = withCase(command("printf '\\a'; cat ~/private.txt", { sandbox: { network: true } }));
  w.write("~/private.txt", "");
  const { stdout } = await w.cli(["test"]);
  expect(stdout).toContain("FAIL  the case (.hookcage/a.cases.json:3)");
  expect(stdout).toMatch(/sandbox +.*; reads the workspace; no network/);
  expect(stdout).toMatch(/withheld +\{"network":true\}/);
  expect(stdout).toMatch(/stdout +\\x07/);
  expect(stdout).toMatch(/hint .*"read": \["~\/private.txt"\]/);
  expect(stdout).toEndWith("0 passed, 1 failed\n");
});

describe("files", () => {
  const event = '"name": "a", "event": { "hook_event_name": "PreToolUse", "tool_name": "Bash" }';

  test("a case file may have a byte order mark, CRLF, comments and trailing commas", async () => {
    const w = withCase(command("exit 2"));
    w.write("b.json", `\uFEFF// why\r\n{ "cases": [\r\n{ ${event}, "expect": { "decision": "block", }, },\r\n], }`);
    expect(await only(w, "b.json")).toMatchObject({ line: 3, failures: [] });
  });

  test.each([
    [CASES, "", "a.cases.json:1:1: expected an object"],
    [CASES, '{ "cases": [] }', "at least one case"],
    [CASES, `{ "cases": [\n{ ${event}, "expect": { "desicion": "ask" } }] }`, /:2:\d+: .*desicion" is not a known/],
    [CASES, `{ "cases": [{ ${event}, "expect": {} }] }`, "must say what to expect"],
    [CASES, `{ "cases": [{ ${event}, "expect": {}, "expect": {} }] }`, "more than once"],
    [".hookcage/hooks.json", "{", "hookcage check"],
    [".hookcage/hooks.json", { hooks: on("Stop", { type: "command" }) }, '"command" is missing'],
    ["~/.config/hookcage/hooks.json", "{", "hookcage check"],
  ])("%s holding %j is refused", async (path, content, message) => {
    const w = withCase(command("true"));
    w.write(path, content);
    const { exitCode, stdout, stderr } = await w.cli(["test"]);
    expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: "" });
    expect(stderr).toMatch(message);
  });

  test("having no cases is a failure", async () => {
    const w = world();
    w.repoHooks({});
    expect(await w.cli(["test"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("hookcage new") });
  });
});

test.each([[{ enabled: false }], [{ hosts: ["codex"] }]])(
  "a hook with %j takes part only when named",
  async (fields) => {
    const w = world();
    w.repoHooks(on("Stop", [command("true"), command("exit 2", fields)]));
    const cases = (decision) => [{ name: "a", event: { hook_event_name: "Stop" }, expect: { decision } }];
    w.write(".hookcage/all.cases.json", { cases: cases("continue") });
    w.write(".hookcage/named.cases.json", { hook: "exit 2", cases: cases("block") });
    expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0 });
  },
);

describe("a case meets what a real event meets", () => {
  test("the tripwire, on the code of the user's guards", async () => {
    const w = world();
    w.write("~/tools/guard.sh", "#!/bin/sh");
    w.userHooks(on("PreToolUse", command("~/tools/guard.sh")));
    const write = (file_path, decision) => ({
      name: file_path,
      event: toolCall("Write", { file_path }),
      expect: { decision },
    });
    w.write("~/.config/hookcage/a.cases.json", {
      cases: [write("~/tools/guard.sh", "ask"), write("~/a.sh", "continue")],
    });
    expect(await w.json(["test", "--user"])).toMatchObject({ passed: 2, failed: 0 });
  });

  test("Claude Code's name, and its guards on a skill's command", async () => {
    const guard = command(`jq -e '.host_name == "claude"' >/dev/null && exit 2; exit 0`);
    const w = withCase(guard);
    const cases = [
      { name: "plain", event: bash(), expect: { decision: "block" } },
      { name: "skill", event: bash("ls", { hook_event_name: "PreSkillShellCommand" }), expect: { decision: "block" } },
      { name: "another agent", event: bash("ls", { host_name: "codex" }), expect: { decision: "continue" } },
    ];
    w.write(CASES, { cases });
    expect(await w.json(["test"])).toMatchObject({ passed: 3, failed: 0 });
  });

  test("the grants that this user has given a trusted hook", async () => {
    const w = withCase(command("cat ~/rules.txt"), { context: "rule" }, prompt());
    w.write("~/rules.txt", "rule");
    await w.trust();
    expect((await only(w)).failures).not.toEqual([]);
    await w.run(prompt());
    await w.cli(["allow", "--yes"]);
    expect(w.read(".hookcage/hooks.json")).not.toContain("sandbox");
    expect((await only(w)).failures).toEqual([]);
  });
});
