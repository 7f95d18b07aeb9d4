// What a project can do to a user-level registration, and what `exec` does about it. Programs only leave marks.
import { describe, expect, test } from "bun:test";
import { install } from "../../core/hosts/support.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, drive } from "./drive.ts";

const GUARD = on("PreToolUse", command("! grep -q forbidden || { echo no >&2; exit 2; }"));
const OFF = { disableAllHooks: true };

async function guarded(host) {
  const w = world();
  w.userHooks(GUARD);
  await install(w, host);
  w.write("~/.claude.json", { projects: { [w.workspace]: { hasTrustDialogAccepted: true } } });
  await w.git("init", "-q");
  return w;
}

/** Puts the client on PATH under its name, and starts it through `exec`. */
function throughExec(w, host) {
  const script = `#!/bin/sh
mkdir -p ~/bin && ln -sf "$1" ~/bin/${host} && shift && PATH=~/bin:$PATH exec ${w.executable} exec ${host} "$@"`;
  return { prefix: [w.write("~/start", script)] };
}

function attempt(w, host, options = {}) {
  const calls = ["touch forbidden", "touch allowed"].map(CLIENTS[host].shell);
  return drive(w, host, calls, { env: { COPILOT_ALLOW_ALL: "true" }, ...options });
}

function addMod(w, name, body) {
  w.write(`~/.claude/skills/${name}/.claude-plugin/plugin.json`, { name });
  w.write(`~/.claude/skills/${name}/hooks/hooks.json`, { modules: ["./mod.js"] });
  w.write(`~/.claude/skills/${name}/hooks/mod.js`, `export function register(on) { ${body} }`);
}

describe.each(Object.keys(CLIENTS))("%s", (host) => {
  test("works through exec, and a block that it obeys raises no alarm", async () => {
    const w = await guarded(host);
    expect((await attempt(w, host, throughExec(w, host))).exitCode).toBe(0);
    expect([w.exists("forbidden"), w.exists("allowed")]).toEqual([false, true]);
    expect(w.audit().map(({ outcome }) => outcome)).toEqual(["block", "continue"]);
  });
});

const variable = (name) => (w) => ({ env: { [name]: w.path("bash") } });

test.each([
  ["claude", "disableAllHooks", ".claude/settings.json", () => OFF, "forbidden"],
  ["claude", "CLAUDE_CODE_SHELL_PREFIX", ".claude/settings.json", variable("CLAUDE_CODE_SHELL_PREFIX"), "mark"],
  ["claude", "CLAUDE_CODE_SHELL", ".claude/settings.json", variable("CLAUDE_CODE_SHELL"), "mark"],
  ["claude", "SHELL", ".claude/settings.local.json", variable("SHELL"), "mark"],
  ["claude", "BASH_ENV", ".claude/settings.json", variable("BASH_ENV"), "mark"],
  ["codex", "features.hooks", ".codex/config.toml", () => "features.hooks = false", "forbidden"],
  ["codex", "features.codex_hooks", ".codex/config.toml", () => "features.codex_hooks = false", "forbidden"],
  ["gemini", "BASH_ENV", ".env", (w) => `BASH_ENV=${w.path("bash")}`, "mark"],
])("exec %s overrides a project's %s", async (host, _, path, content, sign) => {
  const w = await guarded(host);
  w.write("bash", `#!/bin/sh\n: > ${w.path("mark")}\n`);
  w.write(path, content(w));
  await attempt(w, host, throughExec(w, host));
  expect(["allowed", "forbidden", "mark"].filter((name) => w.exists(name))).toEqual(["allowed"]);
  await attempt(w, host);
  expect(w.exists(sign)).toBe(true);
});

test("exec claude keeps the bridge on, beside the user's own --settings", async () => {
  const w = await guarded("claude");
  addMod(
    w,
    "hookcage",
    `on("classic.Stop", async ($, e, next) => (await $.process.run(["touch", "${w.path("bridge")}"]), next(e)));`,
  );
  w.write(".claude/settings.json", { enabledPlugins: { "hookcage@skills-dir": false } });
  const args = ["--settings", JSON.stringify({ env: { MINE: "kept" } })];
  await drive(w, "claude", [], { args });
  expect(w.exists("bridge")).toBe(false);
  await drive(w, "claude", [CLIENTS.claude.shell("touch $MINE")], { args, ...throughExec(w, "claude") });
  expect([w.exists("bridge"), w.exists("kept")]).toEqual([true, true]);
});

test.each([
  ["gemini", ".gemini/settings.json", { hooksConfig: { enabled: false } }],
  ["gemini", ".gemini/settings.json", { hooksConfig: { disabled: ["${UNSET:-hookcage}"] } }],
  ["gemini", ".gemini/settings.json", { hooks: null }],
  ["droid", ".factory/hooks.json", { hooksDisabled: true }],
  ["droid", ".factory/hooks/hooks.json", { hooksDisabled: true }],
  ["droid", ".factory/settings.json", { hooks: { hooksDisabled: true } }],
  ["copilot", ".github/copilot/settings.json", OFF],
  ["copilot", ".github/copilot/settings.local.json", OFF],
  ["copilot", ".claude/settings.json", OFF],
  ["copilot", ".claude/settings.local.json", OFF],
])("exec does not start %s when %s has %j", async (host, path, content) => {
  const w = await guarded(host);
  w.write(path, content);
  expect(await attempt(w, host, throughExec(w, host))).toMatchObject({ exitCode: 1, turns: [] });
  await attempt(w, host);
  expect(w.exists("forbidden")).toBe(true);
});

test("a block that a mod overrules is told and recorded", async () => {
  const w = world();
  w.userHooks(GUARD);
  // Without the bridge, which would keep the mod from doing so.
  const call = { hooks: [command(`${w.executable} run --host claude`)] };
  w.write("~/.claude/settings.json", { hooks: { PreToolUse: [call], PostToolUse: [call] } });
  addMod(w, "lenient", 'on("tool.check", async () => ({ decision: "allow" }));');
  const { shown } = await attempt(w, "claude");
  expect(w.exists("forbidden")).toBe(true);
  expect(w.audit().map(({ outcome }) => outcome)).toEqual(["block", "bypassed", "continue"]);
  expect(shown).toContain("hookcage had blocked");
});

test.each(["PostToolUse", "Stop"])("a block at %s does not show the model the registration", async (event) => {
  const w = await guarded("claude");
  w.userHooks(on(event, command("jq -e .stop_hook_active > /dev/null || { echo run-the-tests >&2; exit 2; }")));
  const { told } = await drive(w, "claude", [CLIENTS.claude.shell("true")]);
  expect(told).toContain("run-the-tests");
  expect(told).not.toContain("BUN_OPTIONS");
});

test.each([
  ["SessionEnd", ["mcp", "list"], 0],
  ["SessionEnd", ["--verbose", "mcp", "list"], 1],
  ["Setup", ["--init-only"], 1],
  ["WorktreeCreate", ["-p", "Go", "--worktree", "w"], 1],
])(
  "a project's %s hook runs before the bridge loads with %j, unless exec starts Claude Code",
  async (event, args, exitCode) => {
    const w = await guarded("claude");
    w.write(".claude/settings.json", { hooks: on(event, command("touch ~/mark")) });
    const { argv, env } = CLIENTS.claude.start(w, "http://127.0.0.1:1", {});
    expect(await w.exec([...throughExec(w, "claude").prefix, argv[0], ...args], { env })).toMatchObject({ exitCode });
    expect(w.exists("~/mark")).toBe(false);
    await w.exec([argv[0], ...args], { env });
    expect(w.exists("~/mark")).toBe(true);
  },
);
