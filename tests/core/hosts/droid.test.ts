import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { droid } from "../../../lib/core/hosts/droid/adapter.ts";
import { command, on, ROOT, toolCall, world } from "../../support/world.ts";
import { captured, capturedFrom, install, says, USER_FILES } from "./support.ts";

const MINE = on("PreToolUse", command("echo mine"), "Execute");
const fileAt = (w, path) => Bun.JSONC.parse(w.read(path));
const doctor = async (w) => (await w.cli(["doctor"])).stdout.replace(/\s+/g, " ");

function send(w, name, changes = {}, options = {}) {
  return w.cli(["run", "--host", "droid"], {
    stdin: { ...captured("droid", name, w.workspace), ...changes },
    ...options,
  });
}

test.each([...readdirSync(join(ROOT, "tests/fixtures/events")), "cursor", "vscode"])(
  "whether Droid is calling is told from each event of %s",
  (host) => {
    const answers = capturedFrom(host).map((name) => droid.isCalling(captured(host, name)));
    expect(new Set(answers)).toEqual(new Set([host === "droid"]));
  },
);

test("a rewrite goes back under Droid's field names", async () => {
  const w = world();
  const updatedInput = { file_path: w.path("notes.txt"), old_string: "one", new_string: "three" };
  w.userHooks(on("PreToolUse", says({ hookSpecificOutput: { updatedInput } }, { canApprove: true })));
  expect(JSON.parse((await send(w, "PreToolUse-Edit")).stdout).hookSpecificOutput).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { file_path: w.path("notes.txt"), old_str: "one", new_str: "three" },
  });
});

test("a replaced result is held back, and an untouched one is not", async () => {
  const w = world();
  w.userHooks(on("PostToolUse", { type: "plugin", name: "redact" }));
  const token = `ghp_${"a1".repeat(18)}`;
  const held = await send(w, "PostToolUse-Read", { tool_response: token });
  expect(held).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("ending the turn") });
  expect(held.stdout).not.toContain(token);
  expect(await send(w, "PostToolUse-Read")).toMatchObject({ exitCode: 0, stdout: "" });
});

test("the event's fields in the environment do not keep a hook from running, and do not reach it", async () => {
  const w = world();
  w.userHooks(on("UserPromptSubmit", command('echo "[$prompt]"')));
  for (const prompt of ["short", "x".repeat(130_000), "other"]) {
    const { stdout } = await send(w, "UserPromptSubmit", { prompt }, { env: { prompt, cwd: w.workspace } });
    expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toBe("[]");
  }
});

test("a notice before a tool waits for an event at which Droid shows it", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", says({ systemMessage: "look here" })));
  await send(w, "PreToolUse-Execute");
  expect((await send(w, "PostToolUse-Execute")).stdout).toContain("look here");
});

describe("the files that hide each other", () => {
  test("install adds to hooks.json, and uninstall gives back its text", async () => {
    const w = world();
    const text = `{\n  // Mine.\n  "showHookOutput": true,\n  "PreToolUse": ${JSON.stringify(MINE.PreToolUse)}\n}\n`;
    w.write(USER_FILES.droid, text);
    expect((await install(w, "droid")).stdout).not.toContain("plain JSON");
    expect(fileAt(w, USER_FILES.droid).PreToolUse).toHaveLength(2);
    await w.cli(["uninstall", "droid"]);
    expect(w.read(USER_FILES.droid)).toBe(text);
  });

  test.each([
    ["settings.json", { hooks: MINE }],
    ["hooks/hooks.json", MINE],
  ])("install does not hide the hooks in %s, and works once they are imported", async (name, content) => {
    const w = world();
    const path = w.write(`~/.factory/${name}`, content);
    expect(await w.cli(["install", "droid"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(path) });
    expect(w.exists(USER_FILES.droid)).toBe(false);
    await w.cli(["import"]);
    expect(fileAt(w, w.userFile).hooks.PreToolUse).toMatchObject([{ matcher: "Bash", hooks: [{ from: ["droid"] }] }]);
    await install(w, "droid");
  });

  test("doctor and check name hooks that are hidden later, and import does not switch them on", async () => {
    const w = world();
    await install(w, "droid");
    const path = w.write("~/.factory/settings.json", { hooks: MINE });
    expect(await doctor(w)).toContain(`stopped: 1 hook in ${path}`);
    expect((await w.json(["check", path])).findings).toMatchObject([{ code: "unread-file" }]);
    expect((await w.cli(["import"])).stdout).toContain("from another file");
    expect(fileAt(w, path)).toEqual({ hooks: MINE });
  });

  test("an import leaves the empty list that keeps another file's hooks hidden", async () => {
    const w = world();
    w.write(USER_FILES.droid, MINE);
    w.write("~/.factory/settings.json", { hooks: on("PreToolUse", command("echo dead")) });
    await w.cli(["import"]);
    expect(fileAt(w, USER_FILES.droid)).toEqual({ PreToolUse: [] });
    expect(w.read(w.userFile)).not.toContain("dead");
  });

  test.each([
    ["settings.json", { hooks: { PreToolUse: [{ hooks: [command("hookcage run --host droid")] }] } }],
    ["hooks.json", { hooks: { PreToolUse: [{ hooks: [command("hookcage run --host droid")] }] } }],
  ])("an entry under hooks in %s is not taken for the registration", async (name, content) => {
    const w = world();
    w.write(`~/.factory/${name}`, content);
    expect(await doctor(w)).toContain("Factory Droid does not call hookcage");
  });

  test("doctor notices a trailing comma, for which Droid ignores the registration", async () => {
    const w = world();
    await install(w, "droid");
    expect(await doctor(w)).not.toContain("Factory Droid ignores");
    w.write(USER_FILES.droid, w.read(USER_FILES.droid).replace(/\]\s*\}\s*$/, "],}"));
    expect(await doctor(w)).toContain("Factory Droid ignores all of");
  });

  test("a fallback joins a project's other hooks, and never hides any", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", command("echo ours"), "Bash"));
    w.write(".factory/settings.json", { hooks: MINE });
    await w.cli(["export", "droid"]);
    expect(fileAt(w, ".factory/settings.json").hooks.PreToolUse.map((it) => it.matcher)).toEqual([
      "Execute",
      "^(Execute)$",
    ]);
    w.write(".factory/hooks.json", on("Stop", command("true")));
    expect(await w.cli(["export", "droid"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("skip") });
    expect((await w.cli(["import", ".factory/settings.json"])).stderr).toContain("--no-fallback");
  });
});

test.each([
  [{ matcher: "Create|Edit|ApplyPatch" }, "true", "^(Write|Edit)$|(ApplyPatch)"],
  [{ matcher: "demo___.*" }, "true", "demo___.*"],
  [{ matcher: "Execute", commandRegex: "^git" }, "true", undefined],
  [{ matcher: "Edit" }, "jq .tool_input.new_str", undefined],
])("a group with %j and the command %j is imported with the matcher %p", async (group, text, matcher) => {
  const w = world();
  w.userHooks({});
  w.write(USER_FILES.droid, { PreToolUse: [{ ...group, hooks: [command(text)] }] });
  await w.cli(["import"]);
  expect(fileAt(w, w.userFile).hooks.PreToolUse?.[0].matcher).toBe(matcher);
  expect(fileAt(w, USER_FILES.droid).PreToolUse).toHaveLength(matcher ? 0 : 1);
});

test.each([
  [{ hooksDisabled: false, ...on("PreToolUse", command("true"), "Edit|Create") }, []],
  [on("PreToolUse", command("true"), "Bash"), ["matcher-never-fires"]],
  [on("PermissionRequest", command("true")), ["unknown-event"]],
  [{ hooks: MINE }, ["misnested"]],
])("check of a hooks.json with %j finds %j", async (content, codes) => {
  const w = world();
  const { findings } = await w.json(["check", w.write(".factory/hooks.json", content)]);
  expect([...new Set(findings.map(({ code }) => code))]).toEqual(codes);
});

test("scan finds a project's hooks, servers, commands and switches", async () => {
  const w = world();
  w.write(".factory/hooks.json", { hooksDisabled: true, ...on("Stop", command("./one")) });
  w.write(".factory/hooks/hooks.json", on("Stop", command("./two")));
  w.write(".factory/settings.json", { hooks: on("Stop", command("./three")), statusLine: { command: "./four" } });
  w.write(".factory/settings.local.json", { sandbox: { enabled: true } });
  w.write(".factory/mcp.json", { mcpServers: { demo: { command: "./five" } } });
  const { stdout } = await w.cli(["scan"]);
  for (const text of ["./one", "./two", "./three", "./four", "./five", "hooksDisabled", "sandbox"])
    expect(stdout).toContain(text);
});

test("the hooks of a plugin are listed only while it is on", async () => {
  const w = world();
  w.write("~/kept/hooks/hooks.json", on("Stop", command("./of-the-plugin")));
  const record = { pluginId: "one@shop", entry: { installPath: w.path("~/kept") } };
  w.write("~/.factory/plugins/installed_plugins/one.json", record);
  for (const isOn of [true, false]) {
    w.write("~/.factory/settings.json", { enabledPlugins: { "one@shop": isOn } });
    expect((await w.cli(["list"])).stdout.includes("./of-the-plugin")).toBe(isOn);
  }
});

test.each([
  [USER_FILES.droid, "{}", 2],
  [".factory/hooks.json", JSON.stringify(MINE), 2],
  ["~/.factory/hooks/hooks.json", JSON.stringify(MINE), 2],
  [".factory/settings.json", '{ "model": "other" }', 0],
])("the agent's write to %s of %s exits with %d", async (path, content, exitCode) => {
  const w = world();
  await install(w, "droid");
  const tool_input = { file_path: w.path(path), content };
  expect((await send(w, "PreToolUse-Create", { tool_input })).exitCode).toBe(exitCode);
});

describe("what Droid alone does with a hook", () => {
  const FILE = "~/.factory/hooks.json";
  const group = (command, fields) => [{ hooks: [{ type: "command", command, ...fields }] }];

  test.each([
    [{ Stop: group("true", { timeout: "30" }) }, 1],
    [{ Stop: [{ type: "command", command: "true" }] }, 1],
    [{ Stop: group("true", { timeout: 30 }), showHookOutput: true }, 0],
  ])("with %j in the file, doctor exits %d", async (settings, exitCode) => {
    const w = world();
    w.write(FILE, settings);
    await w.cli(["install", "droid"]);
    expect((await w.cli(["doctor"])).exitCode).toBe(exitCode);
  });

  test.each([
    ['[ "$tool_name" != Read ] || exit 2', undefined],
    [
      'tool_name=$(jq -r .tool_name); [ "$tool_name" != Read ]',
      'tool_name=$(jq -r .tool_name); [ "$tool_name" != Read ]',
    ],
    ['echo "tool_name=$tool_name"', undefined],
    ["node -e 'console.log(process.env.cwd)'", undefined],
    ["node ~/own.js", "node ~/own.js"],
    ['ls "$DROID_PROJECT_DIR"', 'ls "$HOOKCAGE_PROJECT_DIR"'],
  ])("import of %s gives %p", async (command, imported) => {
    const w = world();
    w.userHooks({});
    w.write("~/own.js", "const { cwd } = JSON.parse(input); console.log(`in ${cwd}`);");
    w.write(FILE, { PreToolUse: group(command) });
    await w.cli(["import"]);
    expect(JSON.parse(w.read(w.userFile)).hooks.PreToolUse?.[0].hooks[0].command).toBe(imported);
  });

  test("import does not switch on the hooks of a file that Droid ignores", async () => {
    const w = world();
    w.write(FILE, { PreToolUse: group("exit 2"), Stop: group("true", { timeout: "5" }) });
    expect([(await w.cli(["import"])).exitCode, w.exists(w.userFile)]).toEqual([1, false]);
  });

  test("import says that events inside hooks belong at the top", async () => {
    const w = world();
    w.write(FILE, { hooks: { Stop: group("true") } });
    expect((await w.cli(["import"])).stderr).toMatch(/Move\s+the\s+events\s+up/);
  });

  test("the tripwire passes a change of model in settings with a comment", async () => {
    const w = world();
    const file_path = w.write("~/.factory/settings.json", '{ // mine\n "model": "a" }');
    const edit = (new_string) => w.run(toolCall("Edit", { file_path, old_string: '"a"', new_string }));
    expect([(await edit('"b"')).decision, (await edit('"b",')).decision]).toEqual(["continue", "ask"]);
  });
});
