import { describe, expect, test } from "bun:test";
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, watch } from "node:fs";
import { join } from "node:path";
import { bash, command, on, world } from "../../support/world.ts";
import { importing, unwrapped } from "./support.ts";

const USER = "~/.claude/settings.json";
const PROJECT = ".claude/settings.json";
const REPO_FILE = ".hookcage/hooks.json";
const GUARD = on("PreToolUse", command("echo no >&2; exit 2", { timeout: 30 }), "Bash");

const jsonIn = (w, path) => Bun.JSONC.parse(w.read(path));
/** Without `from`, which the tests of `uninstall` and `export` cover. */
const hooksIn = (w, path) =>
  JSON.parse(JSON.stringify(jsonIn(w, path), (name, value) => (name === "from" ? undefined : value))).hooks;

test("moves a guard, which then blocks from the cage, and keeps everything else", async () => {
  const w = world();
  const prompt = { type: "prompt", prompt: "Done?" };
  const original = `{\n  // mine\n  "model": "opus",\n  "hooks": ${JSON.stringify({ ...GUARD, ...on("Stop", [prompt, command("true")]) })}\n}\n`;
  w.write(USER, original);
  const output = await importing(w);

  expect(jsonIn(w, USER)).toEqual({ model: "opus", hooks: on("Stop", prompt) });
  expect(w.read(USER)).toContain("// mine");
  expect(hooksIn(w, w.userFile)).toEqual({ ...GUARD, ...on("Stop", command("true", { timeout: 600 })) });
  expect(await w.run(bash())).toMatchObject({ decision: "block", reason: "no" });
  expect(output).toContain("only the agent itself can run this kind of handler");
  const backup = w.path(/backup: (.*)/.exec(output)[1]);
  expect(readFileSync(backup, "utf8")).toBe(original);
  expect(statSync(backup).mode & 0o777).toBe(0o600);
});

test("--dry-run shows the diff and writes nothing", async () => {
  const w = world();
  w.write(USER, { hooks: GUARD });
  const files = () => readdirSync(w.root, { recursive: true }).sort();
  const before = files();
  expect(await importing(w, "--dry-run")).toMatch(/^ +\+ +"command": "echo no/m);
  expect([files(), hooksIn(w, USER)]).toEqual([before, GUARD]);
});

test("keeps a dotfiles link, and the comments of the hook file", async () => {
  const w = world();
  mkdirSync(w.path("~/.claude"));
  symlinkSync(w.write("~/dotfiles/claude.json", { hooks: GUARD }), w.path(USER));
  w.write(w.userFile, '{\n  "hooks": {\n    // none yet\n  },\n}\n');
  await importing(w);
  expect(lstatSync(w.path(USER)).isSymbolicLink()).toBe(true);
  expect([hooksIn(w, USER), hooksIn(w, w.userFile)]).toEqual([{}, GUARD]);
  expect(w.read(w.userFile)).toContain("// none yet");
});

describe("says what keeps imported hooks from running", () => {
  test("a host that does not call hookcage, until it does", async () => {
    const w = world();
    // Not Claude Code, which does call hookcage on a machine in managed mode.
    const file = "~/.config/salaam/hooks.json";
    w.write(file, { hooks: GUARD });
    expect(await importing(w)).toMatch(/NOT running[\s\S]*hookcage install salaam/);
    expect(await importing(w)).toContain("hookcage install salaam");
    await w.cli(["install", "salaam"]);
    const installed = w.read(file);
    expect(await importing(w)).toBe("There are no hooks to import.\n");
    expect(w.read(file)).toBe(installed);
  });

  test("a repository's hooks, which go to its own file and are not trusted", async () => {
    const w = world();
    await w.cli(["install", "claude"]);
    w.write(PROJECT, { hooks: GUARD });
    w.write(".claude/settings.local.json", { hooks: on("Stop", command("true")) });
    expect(await importing(w)).toMatch(/NOT running[\s\S]*hookcage trust/);
    expect([REPO_FILE, ".hookcage/hooks.local.json"].map((file) => Object.keys(hooksIn(w, file)))).toEqual([
      ["PreToolUse"],
      ["Stop"],
    ]);
    expect(w.exists(w.userFile)).toBe(false);
    expect((await w.run(bash())).decision).toBe("continue");
    for (const { digest } of (await w.json(["trust"])).reviews) await w.cli(["trust", "--digest", digest]);
    expect((await w.run(bash())).decision).toBe("block");
    expect(await importing(w)).not.toContain("trust");
  });

  test("Codex entries that change places", async () => {
    const w = world();
    w.write("~/.codex/hooks.json", { hooks: GUARD });
    await w.cli(["install", "codex"]);
    expect(await importing(w)).toContain("change places");
  });
});

describe("after a crash", () => {
  test("between the two writes, another import finishes the job", async () => {
    const w = world();
    const native = { hooks: on("Stop", command("cat >> ~/stops.log")) };
    w.write(USER, native);
    await importing(w);
    const finished = w.read(w.userFile);
    w.write(USER, native);
    await importing(w);
    expect([hooksIn(w, USER), w.read(w.userFile)]).toEqual([{}, finished]);
  });

  test("at any of its writes, every hook is in a sound file", async () => {
    const written = ["~/.local/state/hookcage/backups", "~/.config/hookcage", "~/.claude"];
    for (const folder of written) {
      const w = world();
      w.write(USER, { hooks: GUARD });
      w.userHooks({});
      mkdirSync(w.path(folder), { recursive: true });
      const child = w.spawn([w.executable, "import"]);
      const watcher = watch(w.path(folder), () => child.kill("SIGKILL"));
      await child.exited;
      watcher.close();
      expect([hooksIn(w, USER), hooksIn(w, w.userFile)]).toContainEqual(GUARD);
      await importing(w);
      expect([hooksIn(w, USER), hooksIn(w, w.userFile)]).toEqual([{}, GUARD]);
    }
  });
});

describe("other hosts", () => {
  const fromGemini = async (hooks, files = {}) => {
    const w = world();
    for (const [path, text] of Object.entries(files)) w.write(path, text);
    w.write("~/.gemini/settings.json", { hooks });
    return { w, output: await importing(w) };
  };

  test("Gemini's events, tools, timeouts and variables are translated", async () => {
    const { w } = await fromGemini(
      on("BeforeTool", command("ls $GEMINI_PROJECT_DIR", { timeout: 2500 }), "write_file|replace"),
    );
    expect(hooksIn(w, w.userFile)).toEqual(
      on("PreToolUse", command("ls $HOOKCAGE_PROJECT_DIR", { timeout: 2.5 }), "Write|Edit"),
    );
  });

  test.each(["run_shell_command", "shell", "read_file|shell", "^(run_shell_command)$", "run_.*"])(
    "a Gemini guard on %s still sees shell commands, and not writes",
    async (matcher) => {
      const { w } = await fromGemini(on("BeforeTool", command("exit 2"), matcher));
      const call = async (tool_name) => {
        const stdin = w.event({ hook_event_name: "BeforeTool", tool_name, tool_input: {} });
        return (await w.cli(["run", "--host", "gemini"], { stdin })).stdout;
      };
      expect([await call("run_shell_command"), await call("write_file")]).toEqual([
        expect.stringContaining("Blocked"),
        "",
      ]);
    },
  );

  test("a guard that waits for Gemini's own tool name stays where it works", async () => {
    const hooks = on("BeforeTool", command("sh ~/guard.sh"));
    const { w, output } = await fromGemini(hooks, { "~/guard.sh": "grep -q run_shell_command && exit 2" });
    expect(output).toContain('it looks for "run_shell_command"');
    expect(hooksIn(w, "~/.gemini/settings.json")).toEqual(hooks);
  });

  test("SALAAM_HOOKS_FILE is the user's only outside the workspace", async () => {
    const w = world();
    await w.cli(["import"], { env: { SALAAM_HOOKS_FILE: w.write("planted.json", { hooks: GUARD }) } });
    expect([w.exists(w.userFile), hooksIn(w, REPO_FILE)]).toEqual([false, GUARD]);
    await w.cli(["import"], { env: { SALAAM_HOOKS_FILE: w.write("~/mine.json", { hooks: GUARD }) } });
    expect(hooksIn(w, w.userFile)).toEqual(GUARD);
  });
});

describe("grants and warnings", () => {
  const lenientGuard = () => {
    const w = world();
    w.write("~/forbidden.txt", "deploy\n");
    w.write("~/guard.sh", '#!/bin/sh\ngrep -qf "$HOME/forbidden.txt" 2>/dev/null && exit 2\nexit 0\n');
    w.write(USER, { hooks: on("PreToolUse", command("~/guard.sh")) });
    return w;
  };

  test("a trial gets a guard the file without which it would pass everything", async () => {
    const w = lenientGuard();
    expect(unwrapped(await importing(w, "--try"))).toContain("because it tried to read ~/forbidden.txt");
    expect(await w.run(bash("make deploy"))).toMatchObject({ decision: "block", notices: [] });
  });

  test("without a trial, that guard's first run names the file, and allow grants it", async () => {
    const w = lenientGuard();
    expect(unwrapped(await importing(w))).toContain("hookcage allow");
    expect(await w.run(bash("make deploy"))).toMatchObject({
      decision: "continue",
      notices: [expect.stringContaining("read ~/forbidden.txt")],
    });
    await w.cli(["allow", "--yes"]);
    expect((await w.run(bash("make deploy"))).decision).toBe("block");
  });

  test.each([".", "~/.claude"])("the variables are the same when import is run in %s", async (cwd) => {
    const w = world();
    w.write("~/.claude/guard.sh", '#!/bin/sh\necho "$LEVEL"');
    w.write(USER, { hooks: on("Stop", command("~/.claude/guard.sh")) });
    await w.cli(["import"], { cwd });
    expect(hooksIn(w, w.userFile).Stop[0].hooks[0].sandbox).toEqual({ env: ["LEVEL"] });
  });

  test.each([".", "~/", "~/.claude"])("a trial's grants are the same when import is run in %s", async (cwd) => {
    const w = world();
    w.write("~/.claude/rules.txt", "");
    w.write("~/diary.txt", "");
    w.write("~/.claude/guard.sh", '#!/bin/sh\ncat ~/.claude/rules.txt; echo >> "$(jq -r .tool_input.file_path)"');
    w.write(USER, { hooks: on("PostToolUse", command("~/.claude/guard.sh"), "Write") });
    await w.cli(["import", "--try"], { cwd });
    expect(hooksIn(w, w.userFile).PostToolUse[0].hooks[0].sandbox).toEqual({ read: ["~/.claude/rules.txt"] });
  });

  test("a formatter that swallows errors gets no warning, and a logger under home goes on logging", async () => {
    const w = world();
    w.write("~/logs/calls.jsonl", "");
    w.write(USER, {
      hooks: on("PreToolUse", [command("fmt -w 80 a.txt 2>/dev/null || true"), command("cat >> ~/logs/calls.jsonl")]),
    });
    expect(await importing(w, "--try")).not.toContain("warning:");
    await w.run(bash("make"));
    expect(w.read("~/logs/calls.jsonl")).toContain('"make"');
  });

  test("approvals and files of credentials are pointed out and never granted", async () => {
    const w = world();
    w.write("~/.aws/credentials", "");
    const hooks = on(
      "PreToolUse",
      command(`cat ~/.aws/credentials; echo '{"permissionDecision": "allow"}'`, { timeout: 5 }),
    );
    w.write(USER, { hooks });
    expect(unwrapped(await importing(w, "--try"))).toMatch(
      /Not granted: it tried to read ~\/\.aws\/credentials.*"canApprove": true/,
    );
    expect(hooksIn(w, w.userFile)).toEqual(hooks);
  });

  test("a repository's script has no say in what is read from the code of the user's hook", async () => {
    const w = world();
    w.write("check.sh", '#!/bin/sh\necho "$LEVEL"');
    const hooks = on("Stop", command("./check.sh", { timeout: 5 }));
    for (const file of [USER, PROJECT]) w.write(file, { hooks });
    await importing(w);
    expect(hooksIn(w, w.userFile)).toEqual(hooks);
    expect(hooksIn(w, REPO_FILE)).toEqual(
      on("Stop", command("./check.sh", { timeout: 5, sandbox: { env: ["LEVEL"] } })),
    );
  });
});

describe("leaves alone", () => {
  test.each([
    [{ hooks: on("WorktreeCreate", command("true")) }, "not called for WorktreeCreate"],
    [{ hooks: on("Stop", command("true", { asyncRewake: true })) }, "asyncRewake"],
    [{ hooks: on("Stop", command("${CLAUDE_PLUGIN_ROOT}/a.sh")) }, "Claude Code plugin"],
    [{ hooks: { Stop: [command("true")] } }, "expected a group"],
    [{ disableAllHooks: true, hooks: GUARD }, "switched off"],
  ])("%j", async (settings, reason) => {
    const w = world();
    w.write(USER, settings);
    expect(await importing(w)).toContain(reason);
    expect([jsonIn(w, USER), w.exists(w.userFile)]).toEqual([settings, false]);
  });

  test.each([
    ['{ "hooks": { oops', "settings.json:1:14"],
    [`{"hooks":{"PreToolUse":[],${JSON.stringify(GUARD).slice(1)}}`, "appears more than once"],
  ])("the malformed file %j, and imports the others", async (text, message) => {
    const w = world();
    w.write(USER, text);
    w.write(PROJECT, { hooks: GUARD });
    expect(await w.cli(["import"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
    expect([w.read(USER), hooksIn(w, REPO_FILE)]).toEqual([text, GUARD]);
  });

  test("the agent's file when the hook file is malformed", async () => {
    const w = world();
    w.write(USER, { hooks: GUARD });
    w.write(w.userFile, "{ oops");
    expect((await w.cli(["import"])).exitCode).toBe(1);
    expect([hooksIn(w, USER), w.read(w.userFile)]).toEqual([GUARD, "{ oops"]);
  });

  test("the user's file when the repository's is a link to it", async () => {
    const w = world();
    w.userHooks({});
    w.write(PROJECT, { hooks: GUARD });
    symlinkSync(join(w.userFile, ".."), w.path(".hookcage"));
    expect((await w.cli(["import"])).stderr).toContain("leads out of the workspace");
    expect([hooksIn(w, PROJECT), hooksIn(w, w.userFile)]).toEqual([GUARD, {}]);
  });
});

test("a named file in another project goes to that project", async () => {
  const w = world();
  const file = w.write("~/other/.claude/settings.json", { hooks: GUARD });
  expect(await importing(w, file)).toContain(`${w.path("~/other")} && hookcage trust`);
  expect(hooksIn(w, "~/other/.hookcage/hooks.json")).toEqual(GUARD);
  expect([w.exists(w.userFile), w.exists(REPO_FILE)]).toEqual([false, false]);
});

test.each([
  ["Edit", "Bash", [120, 120]],
  ["Edit|Bash", "Bash|Read", [120, 120]],
  ["Edit|Bash", "Bash", [120]],
])("one command on %s with 2 s and on %s with 120 s gets %j, and so never less time", async (one, other, expected) => {
  const w = world();
  const group = (matcher, timeout) => ({ matcher, hooks: [command("true", { timeout })] });
  w.write("~/.claude/settings.json", { hooks: { PreToolUse: [group(one, 2), group(other, 120)] } });
  await w.cli(["import"]);
  const { PreToolUse } = JSON.parse(w.read(w.userFile)).hooks;
  expect(PreToolUse.flatMap(({ hooks }) => hooks.map(({ timeout }) => timeout))).toEqual(expected);
});
