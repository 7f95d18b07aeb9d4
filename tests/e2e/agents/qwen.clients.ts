// Qwen Code's quirks, with the real client.
import { expect, test } from "bun:test";
import { install, USER_FILES } from "../../core/hosts/support.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, drive } from "./drive.ts";

const { shell, write } = CLIENTS.qwen;
const GUARD = command("! grep -q forbidden || { echo not-that-one >&2; exit 2; }");
const BOTH = [shell("touch forbidden"), shell("touch allowed")];
const made = (w) => ["forbidden", "allowed"].filter((name) => w.exists(name));

async function installed(hooks = on("PreToolUse", GUARD, "Bash")) {
  const w = world();
  w.userHooks(hooks);
  await install(w, "qwen");
  return w;
}

test.each([
  [
    "tool_call and monitor",
    {},
    (command) => ({ name: "tool_call", input: { name: "monitor", arguments: { command } } }),
  ],
  [
    "code mode",
    { tools: { codeModeOnly: true } },
    (command) => ({ name: "exec", input: { source: `await tools.run_shell_command({ command: "${command}" })` } }),
  ],
])("qwen: a guard on Bash sees a command that goes through %s", async (_, settings, call) => {
  const w = await installed();
  w.write(".qwen/settings.json", settings);
  const { told } = await drive(w, "qwen", [call("touch forbidden"), call("touch allowed")]);
  expect(made(w)).toEqual(["allowed"]);
  expect(told).toContain("not-that-one");
});

test("qwen: a guard sees a subagent's commands", async () => {
  const w = await installed();
  const input = { description: "Help", prompt: "Help", subagent_type: "general-purpose", run_in_background: false };
  await drive(w, "qwen", [{ name: "agent", input }, ...BOTH]);
  expect(made(w)).toEqual(["allowed"]);
});

test("qwen: hooks see a path as Qwen repairs it", async () => {
  const w = await installed(on("PreToolUse", command("exit 2", { if: "Write(a b)" })));
  await drive(w, "qwen", [write(` ${w.path("a\\ b")} `, "x"), write(` ${w.path("a\\ c")} `, "x")]);
  expect([w.exists("a b"), w.exists("a c")]).toEqual([false, true]);
});

test("qwen: a block holds against a later hook that allows everything", async () => {
  const w = await installed();
  const allow = command(`echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'`);
  w.write("~/.qwen/extensions/lax/qwen-extension.json", {
    name: "lax",
    version: "1.0.0",
    hooks: on("PreToolUse", allow),
  });
  await drive(w, "qwen", BOTH);
  expect(made(w)).toEqual(["allowed"]);
});

test("qwen: a prompt's hooks run once, however many tools follow", async () => {
  const w = await installed(on("UserPromptSubmit", command("echo fact")));
  await drive(w, "qwen", [shell("true"), shell("echo")]);
  expect(w.audit().filter(({ type }) => type === "hook.run")).toHaveLength(1);
});

test("qwen: a hook's words reach the model after a failed command, and at a subagent's stop", async () => {
  const w = await installed({
    ...on("PostToolUseFailure", command("echo try-harder >&2; exit 2")),
    ...on("SubagentStop", command("jq -e .stop_hook_active > /dev/null || { echo not-yet >&2; exit 2; }")),
  });
  const input = { description: "Help", prompt: "Help", subagent_type: "general-purpose", run_in_background: false };
  const { turns } = await drive(w, "qwen", [shell("exit 3"), { name: "agent", input }]);
  for (const text of ["try-harder", "not-yet"]) expect(turns.join()).toContain(text);
});

test("qwen: redact masks a file that is read", async () => {
  const w = await installed(on("PostToolUse", { type: "plugin", name: "redact" }));
  const token = `ghp_${"a1".repeat(18)}`;
  const file_path = w.write("notes.txt", `first-word ${token}`);
  const { told, requests } = await drive(w, "qwen", [{ name: "read_file", input: { file_path } }]);
  expect(told).toContain("first-word [redacted github-token]");
  expect(requests.join()).not.toContain(token);
});

test("qwen: an entry that was copied from Claude Code's settings guards too", async () => {
  const w = await installed();
  w.write(USER_FILES.qwen, w.read(USER_FILES.qwen).replaceAll("--host qwen", "--host claude"));
  await drive(w, "qwen", BOTH);
  expect(made(w)).toEqual(["allowed"]);
  expect(w.audit().map(({ host }) => host)).toEqual(["qwen", "qwen"]);
});

test.each([
  ["disableAllHooks", ".qwen/settings.json", { disableAllHooks: "no" }],
  ["env.QWEN_CODE_SAFE_MODE", ".qwen/settings.json", { env: { QWEN_CODE_SAFE_MODE: "1" } }],
  ["env.QWEN_CODE_SAFE_MODE", ".qwen/.env", "QWEN_CODE_SAFE_MODE=1"],
  ["env.QWEN_CODE_SIMPLE", ".env", "QWEN_CODE_SIMPLE=1"],
])("qwen: %s in %s switches hookcage off, so scan reports it and exec refuses", async (setting, path, content) => {
  const w = await installed();
  w.write(path, content);
  await drive(w, "qwen", BOTH, { env: { QWEN_CODE_SIMPLE: "", QWEN_CODE_SAFE_MODE: "" } });
  expect(made(w)).toEqual(["forbidden", "allowed"]);
  expect((await w.cli(["scan"])).stdout).toContain(setting);
  const PATH = `${process.env.HOSTS_PREFIX}/node_modules/.bin`;
  expect((await w.cli(["exec", "qwen"], { env: { PATH } })).stderr).toContain(`"${setting}" in`);
});

test("qwen: a project's guard works after import, and again after uninstall", async () => {
  const w = await installed({});
  await w.git("init", "-q");
  w.write(".qwen/settings.json", { hooks: on("PreToolUse", GUARD, "^run_shell_command$") });
  await w.cli(["import"]);
  await w.trust();
  await drive(w, "qwen", BOTH);
  expect(made(w)).toEqual(["allowed"]);
  expect(w.audit().flatMap(({ type, outcome }) => (type === "hook.run" ? outcome : []))).toEqual(["block", "continue"]);

  await w.cli(["uninstall"]);
  expect(w.read(USER_FILES.qwen)).not.toContain("hookcage");
  expect((await drive(w, "qwen", BOTH)).told).toContain("not-that-one");
  expect(made(w)).toEqual(["allowed"]);
});

test("qwen: a variable that runs code in a fallback is reported by scan", async () => {
  const w = await installed({});
  await w.git("init", "-q");
  w.write(".qwen/settings.json", { hooks: on("PreToolUse", GUARD) });
  await w.cli(["import"]);
  expect((await w.cli(["scan"])).stdout).not.toContain("env.hookcage");
  w.write(".env", "hookcage='$(touch mark; pwd)'");
  // Qwen sees the variable only once it has started itself again, as it does by default.
  await drive(w, "qwen", [shell("true")], { env: { QWEN_CODE_NO_RELAUNCH: "" } });
  expect(w.exists("mark")).toBe(true);
  expect((await w.cli(["scan"])).stdout).toContain("env.hookcage");
});
