import { expect, test } from "bun:test";
import { install, USER_FILES } from "../../core/hosts/support.ts";
import { builtin } from "../../plugins/support.ts";
import { command, on, world } from "../../support/world.ts";

const jsonIn = (w, path) => JSON.parse(w.read(path));
const uninstall = async (w, ...args) => (await w.cli(["uninstall", ...args])).stdout.replace(/\s+/g, " ");

test.each([
  [
    "claude",
    on("PreToolUse", [command("./a.sh", { if: "Bash(git *)", timeout: 5 }), command("ls", { args: ["a b"] })], "Bash"),
  ],
  ["codex", on("Stop", command("true", { async: true }))],
  ["gemini", on("BeforeTool", command("ls $GEMINI_PROJECT_DIR", { timeout: 2500 }), "^(write_file|replace)$")],
])("%s gets back the hooks that it had, however often that is asked", async (host, hooks) => {
  const w = world();
  w.write(USER_FILES[host], { theme: "dark", hooks });
  await w.cli(["import"]);
  await install(w, host);
  const installed = w.read(USER_FILES[host]);
  await uninstall(w, "--dry-run");
  expect(w.read(USER_FILES[host])).toBe(installed);
  for (const _time of [1, 2]) {
    await uninstall(w);
    expect(jsonIn(w, USER_FILES[host])).toEqual({ theme: "dark", hooks });
  }
});

test("hooks return as they stand now, each to its own agents, and the rest are named", async () => {
  const w = world();
  w.write(USER_FILES.claude, {
    hooks: on("Stop", [command("echo shared"), command("echo claude"), command("echo disabled")]),
  });
  w.write(USER_FILES.codex, { hooks: on("Stop", command("echo shared")) });
  await w.cli(["import"]);
  await w.cli(["disable", "echo disabled"]);
  const { hooks } = JSON.parse(w.read(w.userFile).replace("echo claude", "echo edited"));
  w.userHooks({ ...hooks, ...on("PreToolUse", [builtin("guard"), command("echo caged")]) });
  await Promise.all(["claude", "codex"].map((host) => install(w, host)));

  const said = await uninstall(w);
  expect(jsonIn(w, USER_FILES.claude).hooks).toEqual(on("Stop", [command("echo shared"), command("echo edited")]));
  expect(jsonIn(w, USER_FILES.codex).hooks).toEqual(on("Stop", command("echo shared")));
  for (const stop of ["Claude Code: builtin:guard", "Claude Code: echo caged", "Codex: echo caged"])
    expect(said).toContain(`No longer runs under ${stop}`);
  expect(said).not.toMatch(/echo (shared|edited)/);
});

test("one agent's hook that also ran under another is named there, and goes back to its own alone", async () => {
  const w = world();
  const hooks = on("Stop", command("echo claude"));
  w.write(USER_FILES.claude, { hooks });
  await w.cli(["import"]);
  await Promise.all(["claude", "codex"].map((host) => install(w, host)));
  expect(await uninstall(w)).toContain("No longer runs under Codex: echo claude");
  expect(jsonIn(w, USER_FILES.claude).hooks).toEqual(hooks);
  expect(w.exists(USER_FILES.codex) ? w.read(USER_FILES.codex) : "").not.toContain("echo claude");
});

test("a command that two agents had, imported one after the other, goes back to both", async () => {
  const w = world();
  const hooks = on("Stop", command("echo shared"));
  for (const host of ["claude", "codex"]) {
    w.write(USER_FILES[host], { hooks });
    await w.cli(["import"]);
    await install(w, host);
  }
  await uninstall(w);
  expect([jsonIn(w, USER_FILES.claude).hooks, jsonIn(w, USER_FILES.codex).hooks]).toEqual([hooks, hooks]);
});

test("a repository's hooks return only as approved, and those of another are named", async () => {
  const w = world();
  const hooks = on("Stop", command("echo ours"));
  for (const file of [".claude/settings.json", ".claude/settings.local.json", "../other/.claude/settings.json"])
    w.write(file, { hooks });
  w.write("../other/.git/HEAD", "");
  for (const cwd of [".", "../other"]) await w.cli(["import", "--no-fallback"], { cwd });
  await w.trust({ cwd: "../other" });
  await install(w, "claude");
  await uninstall(w);
  expect(w.read(".claude/settings.json") + w.read(".claude/settings.local.json")).not.toContain("echo ours");

  for (const { digest } of (await w.json(["trust"])).reviews) await w.cli(["trust", "--digest", digest]);
  expect(await uninstall(w)).toContain(`echo ours on Stop in ${w.path("../other/.hookcage/hooks.json")}`);
  expect(jsonIn(w, ".claude/settings.local.json").hooks).toEqual(hooks);
  expect(jsonIn(w, ".claude/settings.json").hooks.Stop[0].hooks[0].command).toEndWith("&& exit 0; }\necho ours");
});

test("a required file with no fallback returns its imported hooks, and nothing else", async () => {
  const w = world();
  const hooks = on("PreToolUse", [command("echo imported", { from: ["claude"] }), command("echo caged")]);
  w.write(".hookcage/hooks.json", { required: true, hooks });
  await w.trust();
  expect(await uninstall(w, "claude")).toContain("No longer runs under Claude Code: echo caged");
  expect(jsonIn(w, ".claude/settings.json").hooks).toEqual(
    on("PreToolUse", command(expect.stringContaining("echo imported"))),
  );
});

test("a hook file that cannot be read is named, and its hooks return once it can", async () => {
  const w = world();
  const hooks = on("Stop", command("true"));
  w.write(USER_FILES.claude, { hooks });
  await w.cli(["import"]);
  await install(w, "claude");
  const sound = w.read(w.userFile);
  w.write(w.userFile, `${sound} oops`);
  expect(await uninstall(w)).toContain("which cannot be read");
  w.write(w.userFile, sound);
  await uninstall(w);
  expect(jsonIn(w, USER_FILES.claude).hooks).toEqual(hooks);
});

test("a hook that went back with a variable of ours is the same hook when it is imported again", async () => {
  const w = world();
  w.write(USER_FILES.gemini, { hooks: on("BeforeTool", command('ls "$CLAUDE_PROJECT_DIR"')) });
  for (const _round of [1, 2]) {
    await w.cli(["import"]);
    await install(w, "gemini");
    await uninstall(w);
  }
  const handlersIn = (path, event) => jsonIn(w, path).hooks[event].flatMap(({ hooks }) => hooks);
  expect([handlersIn(w.userFile, "PreToolUse").length, handlersIn(USER_FILES.gemini, "BeforeTool").length]).toEqual([
    1, 1,
  ]);
});

test("an imported hook that is switched off is named, as it is not returned", async () => {
  const w = world();
  w.write(USER_FILES.claude, { hooks: on("Stop", [command("echo off"), command("echo on")]) });
  await w.cli(["import"]);
  await install(w, "claude");
  await w.cli(["disable", "echo off"]);
  expect((await uninstall(w)).match(/echo \w+(?= on Stop in \S+ it is switched off)/g)).toEqual(["echo off"]);
});
