import { describe, expect, test } from "bun:test";
import { command, on, plugin, world } from "../../support/world.ts";

const FILE = ".hookcage/hooks.json";
const guard = (fields, matcher = "Bash") => ({ hooks: on("PreToolUse", command("true", fields), matcher) });
const builtin = (name, options = undefined) => ({ type: "plugin", name, options });
const running = (text, fields = {}) => guard({ command: text, ...fields });

async function findingsIn(content, { file = FILE, files = {} } = {}) {
  const w = world();
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  return (await w.json(["check", w.write(file, content)])).findings;
}

const one = (severity, code, fix) => [expect.objectContaining({ severity, code, fix: expect.stringContaining(fix) })];

test.each([
  ["apps/*/rules", []],
  ["apps/*/rule/*", one("warning", "empty-pin", "workspace's root")],
  ["$CLAUDE_PROJECT_DIR/apps/*/rules", one("warning", "empty-pin", "no variable")],
  ["apps/*", one("warning", "empty-pin", "end it in /")],
  ["../rules", one("error", "unusable-pin", "cannot be approved")],
])("the pin %s", async (pin, expected) => {
  expect(await findingsIn(guard({ pin: [pin] }), { files: { "apps/a/rules/b.txt": "" } })).toEqual(expected);
});

describe("errors, each with its fix", () => {
  test.each([
    ["a misspelt event", { hooks: on("PreToolUes", command("true")) }, "unknown-event", '"PreToolUse"'],
    ["Gemini's event", { hooks: on("BeforeTool", command("true")) }, "unknown-event", '"PreToolUse"'],
    ["an invented event", { hooks: on("pre-commit", command("true")) }, "unknown-event", "matcher"],
    ["an event outside hooks", on("Stop", command("true")), "misnested", '{ "hooks": {'],
    ["hooks as a list", { hooks: [] }, "misnested", '{ "hooks": {'],
    ["a misspelt hooks", { hoks: {} }, "unknown-field", '"hooks"'],
    [
      "a flat handler",
      { hooks: { Stop: [command("make")] } },
      "misnested",
      '[{ "type": "command", "command": "make" }]',
    ],
    ["a bare command", { hooks: { Stop: "make" } }, "misnested", '"command": "make"'],
    ["a group without its list", { hooks: { Stop: { hooks: [] } } }, "misnested", "in a list"],
    ["a string for a handler", { hooks: on("Stop", "make") }, "misnested", '"command": "make"'],
    ["a group in a group", { hooks: on("Stop", { hooks: [] }) }, "invalid-field", "group inside a group"],
    ["no type", guard({ type: undefined }), "invalid-field", '"type": "command"'],
    ["a misspelt type", guard({ type: "comand" }), "invalid-field", '"command"'],
    ["no command", guard({ command: undefined }), "invalid-field", 'Add "command"'],
    ["a list for a command", guard({ command: ["make"] }), "invalid-field", '"args"'],
    ["a list for a matcher", guard({}, ["Bash"]), "invalid-field", "Edit|Write"],
    ["a plugin with no file", { hooks: on("Stop", { type: "plugin" }) }, "invalid-field", '"path"'],
    ["a misspelt built-in", { hooks: on("PreToolUse", builtin("gaurd")) }, "invalid-field", '"guard"'],
    ["a built-in on the wrong event", { hooks: on("Stop", builtin("guard")) }, "wrong-event", "PreToolUse"],
    ["a built-in's options", { hooks: on("PreToolUse", builtin("guard", { rule: [] })) }, "invalid-options", "options"],
    ["a misspelt field", guard({ onFailur: "block" }), "unknown-field", '"onFailure"'],
    ["a misspelt grant", guard({ sandbox: { netwrok: true } }), "unknown-field", '"network"'],
    ["a grant outside sandbox", guard({ network: true }), "misplaced-field", '"sandbox"'],
    ["a matcher on a handler", guard({ matcher: "Bash" }), "misplaced-field", "Move it up"],
    ["a timeout on a group", { hooks: { Stop: [{ timeout: 5, hooks: [] }] } }, "misplaced-field", "each handler"],
    ["a host-only handler", { hooks: on("Stop", { type: "prompt", prompt: "?" }) }, "host-only", "agent's own"],
    ["a rule for a matcher", guard({}, "Bash(git:*)"), "matcher-never-fires", '"if": "Bash(git:*)"'],
    ["a glob for a matcher", guard({}, "*.py"), "matcher-never-fires", '"if": "Edit(*.py)"'],
    ["a file pattern for a matcher", guard({}, "\\.ts$"), "matcher-never-fires", '"if": "Edit(*.ts)"'],
    ["an expression for a matcher", guard({}, 'tool == "Bash"'), "matcher-never-fires", '"if"'],
    ["the wrong case", guard({}, "Edit|write"), "matcher-never-fires", '"Write"'],
    ["the wrong case in a pattern", guard({}, "^bash$"), "matcher-never-fires", '"Bash"'],
    ["a server's name as a prefix", guard({}, "mcp__github"), "matcher-never-fires", '"mcp__github__.*"'],
    [
      "a tool on SessionStart",
      { hooks: on("SessionStart", command("true"), "Bash") },
      "matcher-never-fires",
      "startup",
    ],
    ["a broken pattern", guard({}, "Edit|(Write"), "matcher-invalid", "regular expression"],
    ["a rule on Stop", { hooks: on("Stop", command("true", { if: "Bash" })) }, "rule-never-fires", 'Remove "if"'],
    ["a rule outside its matcher", guard({ if: "Bash(git *)" }, "Edit"), "rule-never-fires", "Add Bash"],
    ["a missing script", running('bash "$CLAUDE_PROJECT_DIR/gone.sh"'), "missing-script", "Correct the path"],
    ["a missing plugin", { hooks: on("Stop", plugin("gone.ts")) }, "missing-script", "root of the workspace"],
    ["a variable no agent sets", running("wc $CLAUDE_FILE_PATHS"), "unset-variable", ".tool_input.file_path"],
    ["the same behind bash -c", running("bash -c 'echo $TOOL_NAME'"), "unset-variable", ".tool_name"],
    ["a plugin's root", running('cat "${CLAUDE_PLUGIN_ROOT}/a"'), "unset-variable", "real path"],
    ["a repeated field", '{"hooks":{"Stop":[{"hooks":[],"hooks":[]}]}}', "duplicate-key", "Merge"],
    ["broken JSON", '{ "hooks": { ', "syntax", "no hook in this file runs"],
  ])("%s", async (_, content, code, fix) => {
    expect(await findingsIn(content)).toEqual(one("error", code, fix));
  });

  test.each([
    ["a missing interpreter", "#!/no/such/python3\n", "missing-interpreter", "/usr/bin/env python3"],
    ["Windows line endings", "#!/bin/sh\r\ntrue\r\n", "missing-interpreter", "LF"],
    ["no executable bit", "true\n", "not-executable", "chmod +x"],
  ])("a script with %s", async (_, text, code, fix) => {
    expect(await findingsIn(running("./a.sh"), { files: { "a.sh": text } })).toEqual(one("error", code, fix));
  });

  test("a plugin's import that leads nowhere", async () => {
    const files = { "p.ts": 'import "hookcage"; import "./gone.ts";' };
    expect(await findingsIn({ hooks: on("Stop", plugin("p.ts")) }, { files })).toEqual(
      one("error", "missing-import", "Install or create"),
    );
  });

  test.each([
    ["export default () => {};", []],
    ["export default ( => {", ["syntax"]],
    ['import "../outside.ts";', ["missing-import"]],
  ])("check and trust find the same faults in the plugin %s", async (source, codes) => {
    const w = world();
    w.write("~/outside.ts", "");
    w.write("p.ts", source);
    w.repoHooks(on("Stop", plugin("p.ts")));
    const [{ findings }, { unapprovable }] = [await w.json(["check"]), await w.repoSource()];
    expect(findings.map(({ code }) => code)).toEqual(codes);
    expect(unapprovable).toEqual(findings.map(({ message }) => expect.stringContaining(message.split("loaded: ")[1])));
  });

  test.each([
    ['import "../../outside.ts";', []],
    ['import "./gone.ts";', one("error", "missing-import", "Install or create")],
    ["export default ( => {", one("error", "syntax", "Fix")],
  ])("the user's plugin %s", async (source, expected) => {
    const files = { "~/.config/hookcage/p.ts": source, "~/outside.ts": "" };
    const file = "~/.config/hookcage/hooks.json";
    expect(await findingsIn({ hooks: on("Stop", plugin("p.ts")) }, { file, files })).toEqual(expected);
  });
});

describe("warnings", () => {
  test.each([
    ["milliseconds", guard({ timeout: 5000 }), "timeout-unit", "Write 5."],
    ["a long timeout", guard({ timeout: 900 }), "timeout-clamped", "600"],
    ["an event that may be new", { hooks: on("PreDeploy", command("true")) }, "unknown-event", "matcher"],
    [
      "an event hookcage is not called for",
      { hooks: on("FileChanged", command("true")) },
      "unserved-event",
      "agent's own",
    ],
    ["a nearly known tool", guard({}, "Wirte"), "matcher-misspelt", '"Write"'],
    ["a matcher on Stop", { hooks: on("Stop", command("true"), "Bash") }, "matcher-ignored", "Remove"],
    ["an async guard", guard({ async: true, onFailure: "block" }), "cannot-block", '"async"'],
    ["a repository that approves", guard({ canApprove: true }), "user-only", "your own hook file"],
    ["a program that is not installed", running("no-such-linter ."), "missing-program", "Install"],
    ["a repeated event", '{"hooks":{"Stop":[],"Stop":[]}}', "duplicate-key", "Merge"],
    ["a repeated hooks block", '{"hooks":{},"hooks":{}}', "duplicate-key", "Merge"],
    ["an empty file", "", "empty", "delete"],
  ])("%s", async (_, content, code, fix) => {
    expect(await findingsIn(content)).toEqual(one("warning", code, fix));
  });
});

test.each([
  ["HOOKCAGE", undefined, false],
  ["CLAUDE", undefined, false],
  ["GEMINI", undefined, true],
  ["SALAAM", undefined, true],
  ["SALAAM", ["salaam"], false],
  ["SALAAM", ["salaam", "claude"], true],
])("whether $%s_PROJECT_DIR may be unset for the hosts %j: %p", async (prefix, hosts, isUnset) => {
  expect(await findingsIn(running(`echo "$${prefix}_PROJECT_DIR"`, { hosts }))).toEqual(
    isUnset ? one("error", "unset-variable", "$HOOKCAGE_PROJECT_DIR") : [],
  );
});

test("sound hooks raise nothing", async () => {
  const matchers = [
    "",
    "*",
    ".*",
    "Edit, Write",
    "mcp__a__b",
    "mcp__a__.*",
    "Task(Create|Update)",
    "Bash(Output)?",
    "NewTool",
  ];
  const commands = [
    "bash plain.sh",
    '"${CLAUDE_PROJECT_DIR:-.}"/run.sh 2>/dev/null',
    "[ -x ./optional.sh ] && ./optional.sh",
    "command -v no-such-linter && no-such-linter",
    'FILE_PATH=$(cat); say() { echo "$FILE_PATH"; }; say > "$TMPDIR/a"',
    "awk '{ print $NF }' /etc/hostname; echo ~/.ssh",
  ];
  const hooks = {
    PreToolUse: matchers.map((matcher) => ({
      matcher,
      hooks: [builtin("guard"), ...commands.map((text) => command(text))],
    })),
  };
  const files = { "plain.sh": "true", "run.sh": "#!/usr/bin/env bash\n" };
  expect(await findingsIn({ $schema: "a.json", hooks }, { files })).toEqual([]);
});

describe("an agent's own file", () => {
  const gemini = {
    hooks: { enabled: true, ...on("BeforeModel", command("true", { name: "a", timeout: 5000 }), "shell") },
  };
  const cursor = { version: 1, hooks: { afterFileEdit: [{ command: "true" }] } };
  test.each([
    [".claude/settings.json", { sandbox: { enabled: true }, hooks: on("Stop", { type: "prompt", prompt: "?" }) }],
    [".codex/hooks.json", guard({ timeout: 900, commandWindows: "x" }, "(?i)bash|apply_patch")],
    [".gemini/settings.json", gemini],
    [".cursor/hooks.json", cursor],
    [".github/hooks/hooks.json", { version: 1, hooks: { preToolUse: [{ type: "command", bash: "true" }] } }],
    ["plugin/hooks/hooks.json", running("${CLAUDE_PLUGIN_ROOT}/a.sh")],
    ["copy-of-gemini.json", gemini],
    ["copy-of-cursor.json", cursor],
    ["copy-of-claude.json", { permissions: {}, ...running("cat ~/notes") }],
  ])("%s raises no false alarm", async (file, content) => {
    expect(await findingsIn(content, { file })).toEqual([]);
  });

  test.each([
    [".claude/settings.json", '{"hooks":{"Stop":[],"Stop":[]}}', "error", "duplicate-key", "Merge"],
    [".claude/settings.json", guard({ sandbox: {} }), "warning", "hookcage-only", "hookcage import"],
    [".claude/settings.json", guard({ timeout: "30" }), "error", "invalid-field", "Correct the field"],
    [".claude/hooks.json", guard({}), "warning", "unread-file", "settings.json"],
    [".gemini/settings.json", guard({}, "replace"), "error", "unknown-event", '"BeforeTool"'],
    [
      ".gemini/settings.json",
      { hooks: on("AfterTool", command("true", { timeout: 30 })) },
      "warning",
      "timeout-unit",
      "30000",
    ],
    [".codex/hooks.json", running('echo "$CLAUDE_PROJECT_DIR"'), "error", "unset-variable", "git rev-parse"],
    [".cursor/hooks.json", { hooks: { stop: [{}] } }, "error", "invalid-field", "command"],
  ])("%s is held to its own rules: %j", async (file, content, severity, code, fix) => {
    expect(await findingsIn(content, { file })).toEqual(one(severity, code, fix));
  });
});

test("notify works only from the user's file", async () => {
  const content = { hooks: on("Notification", builtin("notify")) };
  expect(await findingsIn(content)).toEqual(one("warning", "user-only", "your own hook file"));
  expect(await findingsIn(content, { file: "~/.config/hookcage/hooks.json" })).toBeEmpty();
});
