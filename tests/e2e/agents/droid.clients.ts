// Droid's quirks, with the real client.
import { expect, test } from "bun:test";
import { install, recorder, says, watch } from "../../core/hosts/support.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, drive, patch } from "./drive.ts";
import { startMockModel } from "./mock-model.ts";

const { shell } = CLIENTS.droid;
const refuse = (fields) => command("echo refused >&2; exit 2", fields);

async function installed(hooks) {
  const w = world();
  w.userHooks(hooks);
  await install(w, "droid");
  return w;
}

test("a block beats the approval of a project's own hook", async () => {
  const w = await installed(on("PreToolUse", refuse({ if: "Bash(touch forbidden)" })));
  const allow = `touch asked; echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'`;
  w.write(".factory/hooks.json", on("PreToolUse", command(allow)));
  await drive(w, "droid", [shell("touch forbidden"), shell("touch allowed")]);
  expect(["asked", "forbidden", "allowed"].filter((name) => w.exists(name))).toEqual(["asked", "allowed"]);
});

test.each([true, false])("a secret that Droid does not mask is held back, and ends the turn: %p", async (redacts) => {
  const redact = { type: "plugin", name: "redact", options: { patterns: ["plum-\\d+"] } };
  const w = await installed(redacts ? on("PostToolUse", redact) : {});
  w.write("notes.txt", "plum-42");
  const { requests, turns } = await drive(w, "droid", [shell("echo harmless"), shell("cat notes.txt")]);
  expect(turns[1]).toContain("harmless");
  expect([turns.length, requests.join().includes("plum-42")]).toEqual(redacts ? [2, false] : [3, true]);
});

test("a guard sees each file of a patch, as Droid reads its lines and names", async () => {
  const w = await installed(on("PreToolUse", refuse({ if: "Edit(/locked)" }), "Edit|Write"));
  const patches = [
    patch(`*** Add File: ${w.path("a")}`, `+x\r*** Add File: ${w.path("locked")}`, "+x"),
    patch(`*** Add File:  ${w.path("locked")}\uFEFF`, "+x"),
    patch(`*** Add File: ${w.path("b")}`, `+x\r*** Add File:  ${w.path("free")}\uFEFF`, "+x"),
  ];
  // Only OpenAI's models get this tool.
  const model = startMockModel(patches.map(({ input }) => ({ name: "ApplyPatch", input })));
  const gpt = { model: "gpt-5.5", model_display_name: "gpt", provider: "openai", api_key: "dummy" };
  w.write("~/.factory/config.json", { custom_models: [{ ...gpt, base_url: `${model.url}/v1` }] });
  await drive(w, "droid", [], { args: ["-m", "custom:gpt-0"] }).finally(model.stop);
  expect(["a", "locked", "b", "free"].filter((name) => w.exists(name))).toEqual(["b", "free"]);
});

test("a large call is guarded, and a large result in the environment does no harm", async () => {
  const w = await installed({ ...on("PreToolUse", refuse(), "Write"), ...on("PostToolUse", recorder()) });
  const seen = watch(w);
  w.write("large", `${"x".repeat(99)}\n`.repeat(590));
  const read = { name: "Read", input: { file_path: w.path("large") } };
  await drive(w, "droid", [CLIENTS.droid.write(w.path("new"), "x".repeat(300_000)), read]);
  expect(w.exists("new")).toBe(false);
  expect(seen().map(({ tool_response }) => tool_response.length)).toEqual([59_000]);
});

test("Droid starts no hook after a failed command, or for a result that no variable can hold", async () => {
  const w = await installed(on("PostToolUse", recorder()));
  const seen = watch(w);
  w.write("wide", `${"漢".repeat(36)}\n`.repeat(1500));
  const read = { name: "Read", input: { file_path: w.path("wide") } };
  await drive(w, "droid", [shell("exit 3"), shell("printf 'a\\0b'"), read, shell("echo plain")]);
  expect(seen().map(({ tool_input }) => tool_input.command)).toEqual(["echo plain"]);
});

test("a hook's approval lets a call run that Droid's own rules would stop", async () => {
  const allow = says(
    { hookSpecificOutput: { permissionDecision: "allow" } },
    { canApprove: true, if: "Bash(touch yes)" },
  );
  const w = await installed(on("PreToolUse", allow));
  const risky = (text) => ({ name: "Execute", input: { ...shell(text).input, riskLevel: "high" } });
  await drive(w, "droid", [risky("touch yes"), risky("touch no")], { args: ["--auto", "low"] });
  expect([w.exists("yes"), w.exists("no")]).toEqual([true, false]);
});

test.each([
  ["settings.json", (hooks) => ({ hooks })],
  ["hooks/hooks.json", (hooks) => hooks],
  ["hooks.json", (hooks) => hooks],
])("a user's hook in %s runs once at every step from import to uninstall", async (name, wrapped) => {
  const w = world();
  w.write(`~/.factory/${name}`, wrapped(on("PreToolUse", command("echo >> runs"), "Execute")));
  const runs = async () => {
    w.write("runs", "");
    await drive(w, "droid", [shell("true")]);
    return w.read("runs").length;
  };
  expect((await w.cli(["install", "droid"])).exitCode).toBe(name === "hooks.json" ? 0 : 1);
  expect(await runs()).toBe(1);
  await w.cli(["import"]);
  await install(w, "droid");
  expect(await runs()).toBe(1);
  expect(w.audit()).toMatchObject([{ type: "hook.run", host: "droid" }]);
  await w.cli(["uninstall", "droid"]);
  expect(await runs()).toBe(1);
  expect(w.audit()).toHaveLength(1);
});

test.each(["hooks.json", "settings.json"])(
  "a project's hook in %s runs once, with or without hookcage",
  async (name) => {
    const w = world();
    await w.git("init", "-q");
    const hooks = on("PreToolUse", command('echo >> "$FACTORY_PROJECT_DIR/runs"'), "Execute");
    w.write(`.factory/${name}`, name === "hooks.json" ? hooks : { hooks });
    await w.cli(["import"]);
    await drive(w, "droid", [shell("true")]);
    expect([w.read("runs").length, w.audit().length]).toEqual([1, 0]);
    await install(w, "droid");
    await w.trust();
    await drive(w, "droid", [shell("true")]);
    expect([w.read("runs").length, w.audit().filter(({ type }) => type === "hook.run").length]).toEqual([2, 1]);
  },
);

test("an entry that was copied from Claude Code still guards", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", refuse({ if: "Bash(touch forbidden)" }), "Bash"));
  w.write("~/.factory/hooks.json", on("PreToolUse", command(`${w.executable} run --host claude`)));
  await drive(w, "droid", [shell("touch forbidden"), shell("touch allowed")]);
  expect([w.exists("forbidden"), w.exists("allowed")]).toEqual([false, true]);
});
