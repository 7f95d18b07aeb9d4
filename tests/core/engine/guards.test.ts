// A guard that never got its turn holds the call. One that crashed or timed out by itself is a notice.
import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { lacks } from "../../support/needs.ts";
import { bash, command, on, plugin, prompt, toolCall, world } from "../../support/world.ts";

function furnished() {
  const w = world();
  chmodSync(w.write("~/tools/plain.sh", "#!/bin/sh\nexit 2\n"), 0o644);
  w.write("~/my tools/g.sh", "#!/bin/bash\nno-such-jq | grep -q reset && exit 2; exit 0");
  w.write("~/tools/crlf.sh", "#!/bin/bash\r\nexit 2\r\n");
  w.write("~/tools/crlf-env.sh", "#!/usr/bin/env bash\r\nexit 2\r\n");
  w.write("~/tools/unparsed.ts", "export default (");
  w.write("~/tools/imports.ts", 'import "nonesuch"; export default () => {};');
  w.write("~/tools/throws.ts", 'export default () => { throw new Error("own fault"); };');
  return w;
}

async function decision(w, handler, options = {}) {
  w.userHooks(on("PreToolUse", handler, "Bash"));
  return (await w.run(bash(), options)).decision;
}

describe.skipIf(lacks("node", "python3"))("a guard holds the call when it is", () => {
  test.each([
    ["a missing script", command("~/tools/gone.sh")],
    ["a missing script of Node's", command("node ~/tools/gone.js")],
    ["a missing script of Python's", command("python3 ~/tools/gone.py")],
    ["a missing script of sh's", command("sh ~/tools/gone.sh")],
    ["not executable", command("~/tools/plain.sh")],
    ["saved with CRLF", command("~/tools/crlf.sh")],
    ["saved with CRLF, behind env", command("~/tools/crlf-env.sh")],
    ["a missing program", command("no-such-program")],
    ["a missing program in a pipe", command("no-such-jq -r .a | grep -q reset && exit 2; exit 0")],
    ["a missing script in a pipe", command("~/tools/gone.sh | cat")],
    ["a missing program in a script whose path has a space", command('"$HOME/my tools/g.sh"')],
    ["not executable, in a pipe", command("~/tools/plain.sh | cat")],
    ["saved with CRLF, in a pipe", command("~/tools/crlf.sh | cat")],
    ["a missing script of Python's, in a pipe", command("python3 ~/tools/gone.py | cat")],
    ["a missing program behind a wrapper", command("timeout 5 no-such-jq | cat")],
    ["a missing module of Python's", command("python3 -m nonesuch")],
    ["a script without its package", command("node -e 'require(\"nonesuch\")'")],
    ["in a missing folder", command("cd ~/gone && ./g.sh")],
    ["kept from entering its folder", command("cd gone || exit 1; grep -q npm && exit 2")],
    ["a missing plugin", plugin("~/tools/gone.ts")],
    ["a plugin that does not parse", plugin("~/tools/unparsed.ts")],
    ["a plugin with a missing import", plugin("~/tools/imports.ts")],
    ["malformed", command("exit 2", { timeout: "soon" })],
  ])("%s, unless it says otherwise", async (_, handler) => {
    const w = furnished();
    expect(await decision(w, handler)).toBe("ask");
    expect(w.audit().at(-1).type).toBe("hook.hold");
    expect((await w.run(toolCall("Read", { file_path: "a" }))).decision).toBe("continue");
    expect(await decision(w, { ...handler, onFailure: "continue" })).toBe("continue");
  });
});

test.each([
  command("exit 1"),
  command("cat gone.txt"),
  command("sleep 9", { timeout: 0.2 }),
  plugin("~/tools/throws.ts"),
])("a guard's own failure is a notice: %j", async (handler) => {
  expect(await decision(furnished(), handler)).toBe("continue");
});

test("under salaam, a guard that cannot start is a failure like any other", async () => {
  const options = { args: ["--host", "salaam"] };
  expect(await decision(furnished(), command("no-such-program"), options)).toBe("continue");
  expect(await decision(furnished(), command("exit 2", { timeout: "soon" }), options)).toBe("continue");
  expect(await decision(furnished(), command("exit 2"), options)).toBe("block");
});

test("a repository's malformed guard holds only once it is approved", async () => {
  const w = world();
  w.repoHooks(on("PreToolUse", [command("true"), { type: "command" }]));
  expect((await w.run()).decision).toBe("continue");
  await w.trust();
  expect((await w.run()).reason).toMatch(/hooks\.json:\d+:\d+: a guard is malformed/);
});

test("while the user's file is broken, no hook runs in a sandbox that was guessed", async () => {
  const w = world();
  w.repoHooks(on("UserPromptSubmit", command("echo ran")));
  await w.trust();
  expect((await w.run(prompt())).context).toBe("ran");
  w.write(w.userFile, '{ "sandbox": { "backend": "bwrap" }, "hooks": {},, }');
  expect(await w.run(prompt())).toMatchObject({
    runs: [],
    notRun: [{ cause: expect.stringContaining("hookcage check") }],
  });
});

test.each([
  ["git status", "allow"],
  ["git status; touch x", "continue"],
  ["$X y", "continue"],
  ['echo "a', "continue"],
])("an approval under the rule Bash(git status) gives %s: %s", async (line, expected) => {
  const w = world();
  const allow = JSON.stringify({ hookSpecificOutput: { permissionDecision: "allow" } });
  w.userHooks(on("PreToolUse", command(`echo '${allow}'`, { canApprove: true, if: "Bash(git status)" })));
  const ignored = expected === "allow" ? [] : ["allow"];
  expect(await w.run(bash(line))).toMatchObject({ decision: expected, runs: [{ ignored }] });
});

test.each([
  "/usr/bin/grep -q secret src/new.py; exit 0",
  "n=$(wc -l < src/new.py); exit 0",
  "python3 -c 'import nonesuch' || true",
  "echo 'src/a.sh: line 3: warning: key: not found' >&2",
  "cat >&2",
])("a guard that works is not held for what it prints: %s", async (line) => {
  const w = world();
  w.userHooks(on("PreToolUse", command(line)));
  const call = toolCall("Write", { file_path: w.path("src/new.py"), content: "a/b: 1: x ".repeat(2000) });
  expect(await w.run(call)).toMatchObject({ decision: "continue", runs: [{ exit_code: 0 }] });
});

describe.each([[{}], [{ supervisor: false }], [{ backend: "off" }]])("with the sandbox %j", (sandbox) => {
  async function decisionIn(language, line) {
    const w = furnished();
    w.sandbox = sandbox;
    w.write("~/tools/plain-sh.sh", "#!/bin/sh\nno-such-jq .a > /dev/null; exit 0");
    return decision(w, command(line), { env: { LANGUAGE: language } });
  }

  test.each([
    "no-such-jq -r .a | grep -q reset && exit 2; exit 0",
    '"$HOME/my tools/g.sh"',
    "~/tools/plain-sh.sh",
    "~/tools/crlf.sh | cat",
    "source ~/tools/gone.sh; exit 0",
    "timeout 5 no-such-jq | cat",
    'python3 "$(cat /dev/null)/tools/gone.py" | cat',
    'folder=$(cat /dev/null); source "$folder/gone.sh"; exit 0',
  ])("%s holds in any language", async (line) => {
    for (const language of ["en", "de", "fr", "zh_CN"])
      expect([language, await decisionIn(language, line)]).toEqual([language, "ask"]);
  });

  test.each([
    ["echo 'bash: line 1: no-such-jq: command not found' >&2", "continue"],
    ["echo 'sh: 1: no-such-jq: not found' >&2", "continue"],
    ["command -v no-such-jq || echo 'no-such-jq is not installed' >&2", "continue"],
    [`echo "note: 'no-such-jq' is absent: using grep" >&2; command -v no-such-jq && no-such-jq; true`, "continue"],
    ["no-such-jq --version 2>/dev/null || echo 'going on without it' >&2", "continue"],
    ["echo 'saw: grep \"No module named x\"' >&2; grep -q x /dev/null; exit 0", "continue"],
    ["echo 'refused: danger # extra.sh' >&2; exit 2; [ ! -f extra.sh ] || sh extra.sh", "block"],
    [`echo "python3: can't open file 'a.py': [Errno 2] No such file or directory" >&2; exit 2`, "block"],
  ])("the words of %s change nothing", async (line, expected) => {
    expect(await decisionIn("en", line)).toBe(expected);
  });
});

test("a missing program holds also when its name is computed", async () => {
  expect(await decision(furnished(), command("$(echo qj-hcus-on | rev) | cat"), { env: { LANGUAGE: "de" } })).toBe(
    "ask",
  );
});
