import { expect, test } from "bun:test";
import { NAMEABLE_HOSTS } from "../../../lib/core/hosts/index.ts";
import { command, on, prompt, toolCall, world } from "../../support/world.ts";
import { says } from "./support.ts";

const refuse = command("echo no >&2; exit 2");
const shell = toolCall("salaam_local", { command: "ls" });
const send = (w, event, ...args) => w.cli(["run", "--host", "salaam", ...args], { stdin: w.event(event) });

test.each([
  ["salaam_web_search", { query: "x" }, ["WebSearch"]],
  ["salaam_web_fetch", { url: "x" }, ["WebFetch"]],
  ["salaam_local", { command: "ls" }, ["Bash"]],
  ["salaam_local", { path: "a", old_string: "b", new_string: "c" }, ["Edit", "Write"]],
  ["salaam_local", { action: "write", path: "a", content: "b" }, ["Write", "Edit"]],
  ["salaam_local", { action: "read", path: "a" }, ["Read"]],
  ["salaam_local", { file_path: "a" }, ["Read"]],
  ["salaam_local", { something: "new" }, ["Edit", "Bash", "Write", "Read"]],
])("%s with %j matches as %j", (name, input, names) => {
  const [{ event, toolNames }] = NAMEABLE_HOSTS.salaam.normalise(toolCall(name, input)).views;
  expect(event.tool_name).toBe(names[0]);
  expect(toolNames.toSorted()).toEqual([name, ...names].sort());
});

test.each([
  [shell, 2],
  [prompt(), 2],
  [{ ...shell, hook_event_name: "PostToolUse" }, 0],
  [{ hook_event_name: "Stop" }, 0],
  [{ hook_event_name: "Notification" }, 0],
])("a block at %j is exit %d", async (event, exitCode) => {
  const w = world();
  w.userHooks(on(event.hook_event_name, refuse));
  expect(await send(w, event)).toEqual({ exitCode, stdout: "", stderr: exitCode ? "no\n" : "hookcage: no\n" });
});

test.each(["allow", "ask"])("%s is recorded as ignored, even with canApprove", async (permissionDecision) => {
  const w = world();
  w.userHooks(on("PreToolUse", says({ hookSpecificOutput: { permissionDecision } }, { canApprove: true })));
  expect(await send(w, shell)).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  expect(w.audit()).toMatchObject([{ outcome: "continue", ignored: [permissionDecision] }]);
});

test("hooks get SALAAM_PROJECT_DIR, and their output on a prompt is context", async () => {
  const w = world();
  w.userHooks(on("UserPromptSubmit", command("printenv SALAAM_PROJECT_DIR")));
  expect((await send(w, prompt())).stdout).toBe(`${w.workspace}\n`);
});

test("a changed repository file runs nothing until it is trusted again", async () => {
  const w = world();
  const runs = () => w.audit().filter(({ type }) => type === "hook.run").length;
  w.repoHooks(on("PreToolUse", command("true")));
  await w.trust();
  w.repoHooks({ ...on("PreToolUse", command("true")), ...on("Stop", command("true")) });
  expect(await send(w, shell)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("hookcage trust") });
  expect(runs()).toBe(0);
  await w.trust();
  expect((await send(w, shell)).exitCode).toBe(0);
  expect(runs()).toBe(1);
});

test.each([
  [["--session-kind", "desk"], "hook.run", 2],
  [["--session-kind", "board"], "hook.skip", 0],
  [["--session-kind", "station"], "hook.skip", 0],
  [["--session-kind", "child"], "hook.skip", 0],
  [["--tools-user"], "hook.skip", 0],
])("%j gives a %s", async (args, type, exitCode) => {
  const w = world();
  w.userHooks(on("PreToolUse", refuse));
  expect((await send(w, shell, ...args)).exitCode).toBe(exitCode);
  expect(w.audit()).toMatchObject([{ type }]);
});
