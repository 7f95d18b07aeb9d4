import { describe, expect, test } from "bun:test";
import { parseHookFile } from "../../../lib/core/config/parse-hook-file.ts";
import { settingsOf } from "../../../lib/core/config/sources.ts";
import { command, on } from "../../support/world.ts";

const read = (content) =>
  parseHookFile(typeof content === "string" ? content : JSON.stringify(content), { path: "hooks.json", scope: "user" });
const guard = (fields, matcher = "Bash", event = "PreToolUse") => ({
  hooks: on(event, command("true", fields), matcher),
});

describe("a value whose meaning is plain", () => {
  test.each([
    [{ timeout: "30" }, { timeout: 30 }],
    [{ timeout: " 1.5s" }, { timeout: 1.5 }],
    [
      { async: "true", canApprove: "False" },
      { async: true, canApprove: false },
    ],
    [{ statusMessage: null, if: null, sandbox: null, args: null, timeout: null }, {}],
    [{ type: "Command", onFailure: "BLOCK" }, { onFailure: "block" }],
    [
      { args: ["--port", 8080], pin: "rules/*" },
      { args: ["--port", "8080"], pin: ["rules/*"] },
    ],
    [{ sandbox: { network: "false", env: "TOKEN", read: null } }, { sandbox: { network: false, env: ["TOKEN"] } }],
    [{ if: ["Bash(a *)", "Bash(b *)"] }, { if: "Bash(a *), Bash(b *)" }],
  ])("%j is read as meant", (fields, meant) => {
    const { hooks, problems } = read(guard(fields));
    expect([hooks.map(({ handler }) => handler), problems]).toEqual([[command("true", meant)], []]);
  });

  test("in settings and around the handlers too", () => {
    const hooks = { Stop: null, PreToolUse: [{ matcher: null, hooks: null }] };
    const file = read({ stopLimit: "3", sandbox: { backend: "BWrap", supervisor: "false", read: null }, hooks });
    expect(file).toMatchObject({ problems: [], settings: { stopLimit: 3, backend: "bwrap", supervisor: false } });
    expect(read({ hooks: null, sandbox: null })).toEqual(read({}));
  });

  test("but a command's text and a plugin's options stay as written", () => {
    const handlers = [command("True"), { type: "plugin", path: "A.ts", options: { limit: "30", only: null } }];
    expect(read({ hooks: on("Stop", handlers) }).hooks.map(({ handler }) => handler)).toEqual(handlers);
  });

  test.each([
    { args: "a b" },
    { sandbox: false },
    { sandbox: { network: "no" } },
    { timeout: "5m" },
    { if: [] },
    { if: "git push" },
    { if: "Bash(a) && Bash(b)" },
  ])("%j is not guessed at", (fields) =>
    expect(read(guard(fields))).toMatchObject({ hooks: [], problems: [{ code: "invalid-field", skipped: true }] }),
  );
});

describe("what a malformed entry holds", () => {
  const held = (content) =>
    read(content).problems.flatMap(({ event, holds }) => (holds ? `${event} ${holds.matcher}` : []));
  const groups = on("Any", command("true"), "Bash").Any;

  test.each([
    ["a wrong field", guard({ timeout: "soon" }), "PreToolUse Bash"],
    ["on another guard event", guard({ command: 7 }, "Edit", "PermissionRequest"), "PermissionRequest Edit"],
    ["a broken matcher", guard({}, "Edit|(Write"), "PreToolUse "],
    ["a list for a matcher", guard({}, ["Bash"]), "PreToolUse "],
    ["a flat handler", { hooks: { PreToolUse: [command("true", { matcher: "Bash" })] } }, "PreToolUse Bash"],
    ["a bare command", { hooks: { PreToolUse: "./guard.sh" } }, "PreToolUse "],
    ["a group without its list", { hooks: { PreToolUse: groups[0] } }, "PreToolUse Bash"],
    ["a built-in with only its name", { hooks: on("PreToolUse", { name: "guard" }, "Bash") }, "PreToolUse Bash"],
    ["a handler with only an id", { hooks: on("PreToolUse", { id: "lint" }, "Bash") }, "PreToolUse Bash"],
    ["a command with a note", { hooks: on("PreToolUse", { note: "a", run: "b" }, "Bash") }, "PreToolUse Bash"],
    ["a misspelt list", { hooks: { PreToolUse: [{ matcher: "Bash", hook: [] }] } }, "PreToolUse Bash"],
    ["a repeated list", '{"hooks":{"PreToolUse":[{"hooks":["a"],"hooks":null}]}}', "PreToolUse "],
    ["a misspelt event", { hooks: { PreToolUes: groups } }, "PreToolUse Bash"],
    ["an event in snake case", { hooks: { pre_tool_use: groups } }, "PreToolUse Bash"],
    ["Gemini's event", { hooks: { BeforeTool: groups } }, "PreToolUse Bash"],
    ["an event outside hooks", { preToolUse: [...groups, { ...groups[0], matcher: "Edit" }] }, "PreToolUse Bash|Edit"],
    ["a misspelt hooks", { hook: { PreToolUse: groups } }, "PreToolUse Bash"],
    ["hooks twice over", { hooks: { hooks: { PreToolUse: groups } } }, "PreToolUse Bash"],
  ])("%s", (_, content, hold) => expect(held(content)).toEqual([hold]));

  test.each([
    ["one that opts out", guard({ timeout: "soon", onFailure: "continue" })],
    ["one that opts out behind a broken matcher", guard({ onFailure: "continue" }, "(")],
    ["an async one", guard({ timeout: "soon", async: "true" })],
    ["one that only the agent can run", guard({ type: "prompt" })],
    ["one that is no guard", guard({ timeout: "soon" }, "Bash", "PostToolUse")],
    ["a misspelling of another event", { hooks: { PostToolUes: groups } }],
    ["an event that is switched off", { hooks: { _PreToolUse: groups } }],
    ["a comment", { hooks: { PreToolUse: ["// later", { _comment: "later" }] } }],
    ...["description", "comment", "comments", "note", "notes"].map((key) => [
      `a group with only "${key}"`,
      { hooks: { PreToolUse: [{ matcher: "Bash", [key]: "todo" }] } },
    ]),
  ])("%s is reported and holds nothing", (_, content) => {
    expect(read(content).problems).not.toBeEmpty();
    expect(held(content)).toEqual([]);
  });
});

describe("what can never fire", () => {
  test.each([
    [guard({}, "Bash(git:*)"), "matcher-never-fires"],
    [guard({}, "Edit|write"), "matcher-never-fires"],
    [guard({}, "mcp__github"), "matcher-never-fires"],
    [guard({}, "Bsh"), "matcher-misspelt"],
    [guard({ if: "Bash" }, "", "Stop"), "rule-never-fires"],
    [guard({ if: "Bash(a *)|Bash(b *)" }, "Edit"), "rule-never-fires"],
    [guard({ if: "Edit(*.ts|*.js)" }, "Edit"), "rule-never-fires"],
    [guard({}, "", "Stpo"), "unknown-event"],
  ])("%j is a problem, and the hook stays", (content, code) => {
    const { hooks, problems } = read(content);
    expect([hooks.length, problems]).toMatchObject([1, [{ code, skipped: false }]]);
  });

  test.each([
    "run_shell_command|write_file|replace",
    "apply_patch",
    "Shell",
    "web_fetch",
    "view|create",
    "Bash|bash",
    "REPL",
    "(a+)+$",
  ])("the matcher %s is none", (matcher) => expect(read(guard({}, matcher)).problems).toEqual([]));

  test("nor is a list with one rule that can fire, or an event that may be new", () => {
    expect(read(guard({ if: "Bash(a), Write(b)" })).problems).toEqual([]);
    expect(read(guard({}, "", "PreDeploy")).problems).toEqual([]);
  });
});

describe("settings are never guessed", () => {
  test.each([{ sandbx: { backend: "bwrap" } }, { backend: "bwrap" }, { hooks: { sandbox: { backend: "bwrap" } } }])(
    "%j cannot be used",
    (content) => expect(() => read(content)).toThrow("a backend is chosen at the top"),
  );

  test("a file that cannot be used has none", () => {
    const source = { scope: "user", file: read({ sandbox: { backend: "bwrap" } }) };
    expect(settingsOf([source]).backend).toBe("bwrap");
    expect(settingsOf([{ ...source, error: new Error("broken") }])).toBeUndefined();
  });
});
