import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { loadSources } from "../../../lib/core/config/sources.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { install } from "../../core/hosts/support.ts";
import { builtin } from "../../plugins/support.ts";
import { bash, command, on, world } from "../../support/world.ts";

const SETTINGS = ".claude/settings.json";
const GUARD = on("PreToolUse", command("echo no >&2; exit 2"), "Bash");

const handlersIn = (w, event, file = SETTINGS) =>
  (JSON.parse(w.read(file)).hooks[event] ?? []).flatMap(({ matcher, hooks }) =>
    hooks.map((it) => ({ matcher, ...it })),
  );

/** Runs a project's hooks for an event as an agent would, with nothing but a POSIX shell. */
function natively(w, event, { file = SETTINGS, env = {}, cwd = "." } = {}) {
  const options = { cwd, env: { CLAUDE_PROJECT_DIR: w.workspace, ...env } };
  return Promise.all(handlersIn(w, event, file).map(({ command: text }) => w.exec(["/bin/sh", "-c", text], options)));
}

async function exported(hooks, fields = {}, w = world()) {
  w.write(".hookcage/hooks.json", { ...fields, hooks });
  expect(await w.cli(["export"])).toMatchObject({ exitCode: 0, stderr: "" });
  return w;
}

describe.each([
  ["claude", SETTINGS, "PreToolUse", "Bash"],
  ["codex", ".codex/hooks.json", "PreToolUse", "Bash"],
  ["gemini", ".gemini/settings.json", "BeforeTool", "^(run_shell_command)$"],
  ["salaam", ".salaam/hooks.json", "PreToolUse", "Bash"],
])("after importing a committed file of %s", (host, file, event, matcher) => {
  test("the guard blocks natively until that agent calls hookcage, and then once, confined", async () => {
    const w = world();
    w.write(file, { hooks: on(event, command("echo no >&2; exit 2", { timeout: 500 }), matcher) });
    await w.cli(["import"]);
    expect(handlersIn(w, event, file)).toMatchObject([{ matcher, timeout: 500 }]);
    await install(w, host === "codex" ? "claude" : "codex");
    expect(await natively(w, event, { file })).toMatchObject([{ exitCode: 2, stderr: "no\n" }]);

    await install(w, host);
    await w.trust();
    expect(await natively(w, event, { file })).toEqual([{ exitCode: 0, stdout: "", stderr: "" }]);
    expect(await w.run(bash(), { args: ["--host", host] })).toMatchObject({ reason: "no", runs: [{}] });
    expect((await w.json(["check"])).findings).toEqual([]);
    expect((await w.cli(["import"])).stdout).toContain("no hooks to import");
    expect((await w.cli(["doctor"])).stdout).not.toContain("unconfined");
  });
});

test("under Copilot CLI, Claude Code's fallback goes by Copilot's own registration", async () => {
  const w = await exported(GUARD);
  const exitCode = async () => (await natively(w, "PreToolUse", { env: { COPILOT_CLI: "1" } }))[0].exitCode;
  await install(w, "claude");
  expect(await exitCode()).toBe(2);
  await install(w, "copilot");
  expect(await exitCode()).toBe(0);
});

test("--no-fallback leaves nothing", async () => {
  const w = world();
  w.write(SETTINGS, { hooks: GUARD });
  await w.cli(["import", "--no-fallback"]);
  expect([JSON.parse(w.read(SETTINGS)), (await w.json(["check"])).findings]).toEqual([{ hooks: {} }, []]);
});

test("check fails while the fallback is stale, and export mends only that", async () => {
  const w = world();
  const prompt = { type: "prompt", prompt: "Done?" };
  w.write(SETTINGS, { model: "opus", hooks: { ...GUARD, ...on("Stop", prompt) } });
  await w.cli(["import"]);
  w.write(".hookcage/hooks.json", w.read(".hookcage/hooks.json").replace("echo no", "echo never"));
  expect(await w.json(["check"])).toMatchObject({
    errors: 1,
    findings: [{ code: "stale-fallback", path: w.path(SETTINGS) }],
  });
  await w.cli(["export", "--dry-run"]);
  expect(await natively(w, "PreToolUse")).toMatchObject([{ stderr: "no\n" }]);
  await w.cli(["export"]);
  expect(await natively(w, "PreToolUse")).toMatchObject([{ stderr: "never\n" }]);
  expect(JSON.parse(w.read(SETTINGS))).toMatchObject({ model: "opus", hooks: { Stop: [{ hooks: [prompt] }] } });
  expect((await w.json(["check"])).errors).toBe(0);
});

test("a hook that was written for hookcage gets its root, its variable and its arguments as they are", async () => {
  const w = world({ workspace: "home/it's a project" });
  w.write("tools/say.sh", '#!/bin/sh\nprintf "%s|" "$HOOKCAGE_PROJECT_DIR" "$@"');
  w.write("deep/a.txt", "");
  await exported(
    on("Stop", command("./tools/say.sh", { args: ["a b", "$(c); 'd'", "${HOOKCAGE_PROJECT_DIR}/e"] })),
    {},
    w,
  );
  expect(await natively(w, "Stop", { cwd: "deep" })).toMatchObject([
    { stdout: `${w.workspace}|a b|$(c); 'd'|${w.workspace}/e|` },
  ]);
});

test("several rules become several entries, and Edit stands for Write too", async () => {
  const w = await exported(on("PreToolUse", command("exit 2", { if: ["Edit(*.lock)", "Bash(rm *)"] })));
  expect(handlersIn(w, "PreToolUse").map((it) => it.if)).toEqual(["Edit(*.lock)", "Write(*.lock)", "Bash(rm *)"]);
  await w.cli(["export", "codex"]);
  expect(handlersIn(w, "PreToolUse", ".codex/hooks.json")).toEqual([]);
});

test("what needs hookcage is named at the start of a session, and what is off is left out", async () => {
  const hooks = [
    builtin("guard"),
    command('touch "$HOOKCAGE_STATE_DIR/x"', { id: "it's $(id)" }),
    command("exit 2", { enabled: false }),
  ];
  const w = await exported(on("PreToolUse", hooks));
  const [{ stdout }] = await natively(w, "SessionStart");
  expect(JSON.parse(stdout).systemMessage).toEndWith("do not run for you: builtin:guard, it's $(id)");
  expect(handlersIn(w, "PreToolUse")).toEqual([]);
});

test("a required file's fallback stops those who could have hookcage and do not", async () => {
  const w = await exported({}, { required: true });
  const exitCode = async (env) => (await natively(w, "PreToolUse", { env }))[0].exitCode;
  w.write("~/mac/uname", "#!/bin/sh\necho Darwin arm64");
  expect([await exitCode(), await exitCode({ PATH: `${w.path("~/mac")}:${w.env.PATH}` })]).toEqual([2, 0]);
  await install(w, "claude");
  expect(await exitCode()).toBe(0);
});

test.each([
  ["exit 0;", "true;"],
  ["--event PreToolUse", "--event Other"],
])("a fallback with %j changed to %j is an ordinary native hook", async (right, wrong) => {
  const w = await exported(GUARD);
  const [{ command: text }] = handlersIn(w, "PreToolUse");
  w.write(SETTINGS, { hooks: on("PreToolUse", command(text.replace(right, wrong))) });
  await install(w, "claude", "--plain");
  expect((await w.cli(["doctor"])).stdout).toContain("unconfined");
});

test.each([
  ["claude", SETTINGS, "PreToolUse"],
  ["codex", ".codex/hooks.json", "PreToolUse"],
  ["gemini", ".gemini/settings.json", "BeforeTool"],
])("under %s, a fallback runs natively again once its hook file is gone", async (host, file, event) => {
  const w = world({ workspace: "home/my project" });
  await w.git("init", "-q");
  w.write("src/a", "");
  w.write("~/.hookcage/hooks.json", { hooks: {} });
  w.repoHooks(GUARD);
  await w.cli(["export", host]);
  await install(w, host);
  const options = { file, cwd: "src", env: { GEMINI_PROJECT_DIR: w.workspace } };
  const exitCodes = async () => (await natively(w, event, options)).map(({ exitCode }) => exitCode);
  expect(await exitCodes()).toEqual([0]);
  rmSync(w.path(".hookcage/hooks.json"));
  expect(await exitCodes()).toEqual([2]);
});

test("so no hook can remove the hook file while there is a fallback", async () => {
  const w = await exported(GUARD);
  w.userHooks(on("Stop", command("rm .hookcage/hooks.json || mv .hookcage away || chmod 0 .hookcage")));
  const outcome = async () => (await w.run({ hook_event_name: "Stop" })).runs[0].outcome;
  expect([await outcome(), w.exists(".hookcage/hooks.json")]).toEqual(["error", true]);
  rmSync(w.path(SETTINGS));
  expect([await outcome(), w.exists(".hookcage/hooks.json")]).toEqual(["continue", false]);
});

test("in managed mode, a fallback whose hook file is gone is a hook that awaits review", async () => {
  const w = await exported(GUARD);
  const commands = () =>
    loadSources(locationsFor(w.workspace, w.env), { managed: true })
      .find(({ name }) => name === SETTINGS)
      .file.hooks.map(({ handler }) => handler.command);
  expect(commands()).toEqual([]);
  rmSync(w.path(".hookcage"), { recursive: true });
  expect(commands()).toEqual([expect.stringMatching(/^cd .*echo no/)]);
});

test.each([
  ["a guard is malformed", (w) => w.repoHooks(on("PreToolUse", { type: "command" }))],
  [
    "the settings are a link that leaves",
    (w) => symlinkSync(w.write("~/elsewhere/.keep", "").replace("/.keep", ""), w.path(".claude")),
  ],
])("export writes nothing while %s", async (_, spoil) => {
  const w = world();
  w.repoHooks(GUARD);
  spoil(w);
  expect([(await w.cli(["export"])).exitCode, w.exists(SETTINGS)]).toEqual([1, false]);
});

test("personal hooks go to a file that git ignores, which needs trust and outlasts its removal", async () => {
  const w = world();
  await w.git("init", "-q");
  w.write(".claude/settings.local.json", { hooks: GUARD });
  await w.cli(["import"]);
  expect([w.exists(".hookcage/hooks.json"), await w.git("check-ignore", ".hookcage/hooks.local.json")]).toEqual([
    false,
    ".hookcage/hooks.local.json\n",
  ]);
  expect((await w.run()).decision).toBe("continue");
  const [{ digest }] = (await w.json(["trust"])).reviews;
  await w.cli(["trust", "--digest", digest]);
  expect((await w.run()).decision).toBe("block");
  await w.exec(["rm", ".hookcage/hooks.local.json"]);
  expect((await w.run()).decision).toBe("block");
});

test.each([
  ["Bash|Edit", "Bash"],
  ["Bash", "Bash|Edit"],
  ["Bash", "Bash"],
])("one command under %j and %j runs once, and each agent's fallback keeps its matcher", async (claudes, codexs) => {
  const w = world();
  const files = [SETTINGS, ".codex/hooks.json"];
  for (const [index, matcher] of [claudes, codexs].entries())
    w.write(files[index], { hooks: on("PreToolUse", command("echo no >&2; exit 2"), matcher) });
  await w.cli(["import"]);
  await w.trust();
  for (const host of ["claude", "codex"])
    expect((await w.run(bash(), { args: ["--host", host] })).runs).toHaveLength(1);
  const matchers = files.map((file) => handlersIn(w, "PreToolUse", file).map(({ matcher }) => matcher));
  expect(matchers).toEqual([[claudes], [codexs]]);
  expect((await w.json(["check"])).findings).toEqual([]);
});

test.each([
  ["together", false],
  ["one after the other", true],
])("one command with two timeouts, imported %s, leaves no fallback stale", async (_, isSeparate) => {
  const w = world();
  const timeouts = { [SETTINGS]: 10, ".codex/hooks.json": 20 };
  for (const [file, timeout] of Object.entries(timeouts)) {
    w.write(file, { hooks: on("PreToolUse", command("true", { timeout }), "Bash") });
    if (isSeparate) await w.cli(["import"]);
  }
  await w.cli(["import"]);
  expect(Object.keys(timeouts).map((file) => handlersIn(w, "PreToolUse", file))).toMatchObject([
    [{ timeout: 10 }],
    [{ timeout: 20 }],
  ]);
  expect((await w.json(["check"])).findings).toEqual([]);
});

describe("import loses no guard", () => {
  test("to a twin that is off", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", command("echo no >&2; exit 2", { enabled: false }), "Bash"));
    w.write(SETTINGS, { hooks: GUARD });
    await w.cli(["import"]);
    await w.trust();
    expect([(await w.run()).reason, (await natively(w, "PreToolUse"))[0].exitCode]).toEqual(["no", 2]);
  });

  test("from the fallback while its entry is malformed", async () => {
    const w = await exported(GUARD);
    w.repoHooks(on("PreToolUse", command("echo no >&2; exit 2", { timeout: "x" })));
    w.write(SETTINGS, { hooks: { ...JSON.parse(w.read(SETTINGS)).hooks, ...on("Stop", command("true")) } });
    expect([(await w.cli(["import"])).exitCode, (await natively(w, "PreToolUse"))[0].exitCode]).toEqual([1, 2]);
  });

  test("for reading a variable that it can do without", async () => {
    const w = world();
    w.write(SETTINGS, { hooks: on("PreToolUse", command("ls ${HOOKCAGE_STATE_DIR:-.}; exit 2")) });
    await w.cli(["import"]);
    expect(await natively(w, "PreToolUse")).toMatchObject([{ exitCode: 2 }]);
  });
});

test("a guard that was written for hookcage keeps its bash", async () => {
  const w = await exported(on("PreToolUse", command("if [[ 'a b' == a* ]]; then exit 2; fi")));
  expect(await natively(w, "PreToolUse")).toMatchObject([{ exitCode: 2, stderr: "" }]);
});

test("Gemini CLI finds no variable to paste a quoted path into", async () => {
  const w = world({ workspace: "home/my project" });
  w.write("no.sh", "#!/bin/sh\nexit 2");
  w.repoHooks(on("PreToolUse", command('"$CLAUDE_PROJECT_DIR"/no.sh')));
  await w.cli(["export", "gemini"]);
  const file = ".gemini/settings.json";
  expect(w.read(file)).not.toMatch(/\$(GEMINI|CLAUDE)_PROJECT_DIR/);
  expect(await natively(w, "BeforeTool", { file, env: { GEMINI_PROJECT_DIR: w.workspace } })).toMatchObject([
    { exitCode: 2 },
  ]);
});

test("uninstall says that a required repository will stop the agent", async () => {
  const w = await exported(GUARD, { required: true });
  await install(w, "claude");
  expect((await w.cli(["uninstall", "claude"])).stdout).toContain("requires hookcage");
});

test.each([
  ["touch ${HOOKCAGE_STATE_DIR:-}/seen", 0],
  ["echo $CLAUDE_PLUGIN_DATA $HOOKCAGE_STATE_DIR", 0],
  ["touch ${HOOKCAGE_STATE_DIR:-.}/seen", 1],
  ["true # needs no $HOOKCAGE_STATE_DIR", 1],
])("%s has %d fallbacks", async (text, count) => {
  const w = await exported({ ...on("Stop", command(text)), ...GUARD });
  expect(JSON.parse(w.read(SETTINGS)).hooks.Stop ?? []).toHaveLength(count);
});

test.each([
  ["bash", "a.sh", "# needs no $HOOKCAGE_STATE_DIR", "ls $HOOKCAGE_STATE_DIR"],
  ["python3", "a.py", '"""Needs no HOOKCAGE_STATE_DIR."""', 'os.environ["HOOKCAGE_STATE_DIR"]'],
  ["node", "a.js", "/* needs no HOOKCAGE_STATE_DIR */", "process.env.HOOKCAGE_STATE_DIR"],
])("a comment costs `%s %s` no fallback, and the same in code does", async (program, name, comment, code) => {
  const counts = [];
  for (const text of [comment, code]) {
    const w = world();
    w.write(name, text);
    await exported(on("Stop", command(`${program} ${name}`)), {}, w);
    counts.push(handlersIn(w, "Stop").length);
  }
  expect(counts).toEqual([1, 0]);
});

test("uninstall names a guard whose matcher the fallback lacks", async () => {
  const w = await exported(GUARD);
  w.repoHooks({ PreToolUse: [...GUARD.PreToolUse, { ...GUARD.PreToolUse[0], matcher: "Edit" }] });
  await w.trust();
  await install(w, "claude");
  expect((await w.cli(["uninstall", "claude"])).stdout).toContain("not in the fallback");
});

test("uninstall goes by what the fallback really holds", async () => {
  const w = world();
  const hooks = on("Stop", [command("echo imported", { from: ["claude"] }), command("echo caged")]);
  w.write(".hookcage/hooks.json", { required: true, hooks });
  await w.trust();
  for (const _time of [1, 2]) {
    await install(w, "claude");
    const { stdout } = await w.cli(["uninstall", "claude"]);
    expect(["echo caged", "echo imported", "requires"].map((text) => stdout.includes(text))).toEqual([
      true,
      false,
      false,
    ]);
  }
});
