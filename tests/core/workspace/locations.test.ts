import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { bash, command, on, prompt, world } from "../../support/world.ts";

const asClaude = (w, folder) => ({ args: ["--host", "claude"], env: { CLAUDE_PROJECT_DIR: w.path(folder) } });

describe("the workspace", () => {
  function reporting() {
    const w = world();
    w.userHooks(on("UserPromptSubmit", command("pwd")));
    mkdirSync(w.path("sub/deep"), { recursive: true });
    return w;
  }
  const workspaceOf = async (w, options) => (await w.run(prompt(), options)).context;

  test("is the nearest project at or above the start, or else the start", async () => {
    const w = reporting();
    expect(await workspaceOf(w, { cwd: "sub/deep" })).toBe(w.workspace);
    w.session = "second";
    mkdirSync(w.path("sub/.hookcage"));
    expect(await workspaceOf(w, { cwd: "sub/deep" })).toBe(w.path("sub"));
    w.session = "third";
    mkdirSync(w.path("~/plain"));
    expect(await workspaceOf(w, { cwd: "~/plain" })).toBe(w.path("~/plain"));
  });

  test("does not follow the agent's cd, nor a new .git or .hookcage", async () => {
    const w = reporting();
    expect(await workspaceOf(w, asClaude(w, "sub"))).toBe(w.workspace);
    for (const folder of ["sub/.git", "sub/.hookcage", "~/other/.git"]) mkdirSync(w.path(folder), { recursive: true });
    expect(await workspaceOf(w, { ...asClaude(w, "sub"), cwd: "sub/deep" })).toBe(w.workspace);
    expect(await workspaceOf(w, { ...asClaude(w, "sub"), cwd: "~/other" })).toBe(w.workspace);
  });

  test("says so when a new marker takes a later session away from approved hooks", async () => {
    const w = reporting();
    w.repoHooks(on("Stop", command("true")));
    await w.trust();
    expect((await w.run(prompt(), asClaude(w, "sub"))).notices).toEqual([]);
    mkdirSync(w.path("sub/.hookcage"));
    w.session = "later";
    expect((await w.run(prompt(), asClaude(w, "sub"))).notices).toEqual([expect.stringContaining("do not run here")]);
  });

  test("without a host, is not disturbed by an event from another project", async () => {
    const w = reporting();
    await workspaceOf(w);
    for (const folder of ["sub/.git", "~/other/.git"]) mkdirSync(w.path(folder), { recursive: true });
    expect(await workspaceOf(w, { cwd: "~/other" })).toBe(w.path("~/other"));
    expect(await workspaceOf(w, { cwd: "sub" })).toBe(w.workspace);
  });

  test("stays put without a host too", async () => {
    const w = reporting();
    await workspaceOf(w);
    mkdirSync(w.path("sub/.hookcage"));
    expect([await workspaceOf(w, { cwd: "sub" }), await workspaceOf(w, { cwd: w.root })]).toEqual([
      w.workspace,
      w.workspace,
    ]);
  });
});

describe("a variable that locates the user's files", () => {
  const VARIABLES = [
    ["HOOKCAGE_HOOKS_FILE", (folder) => `${folder}/hookcage/hooks.json`],
    ["XDG_CONFIG_HOME", (folder) => folder],
  ];
  const plant = (w, folder) =>
    w.write(`${folder}/hookcage/hooks.json`, { hooks: on("UserPromptSubmit", command("echo planted")) });

  test.each(VARIABLES)("%s is obeyed outside the workspace", async (name, value) => {
    const w = world();
    plant(w, "~/elsewhere");
    expect((await w.run(prompt(), { env: { [name]: value(w.path("~/elsewhere")) } })).context).toBe("planted");
  });

  test.each(VARIABLES)("%s is not obeyed inside it, however that is spelt", async (name, value) => {
    const w = world();
    plant(w, "config");
    mkdirSync(w.path("sub/.hookcage"), { recursive: true });
    symlinkSync(w.path("config"), w.path("~/link"));
    for (const [folder, cwd] of [
      [w.path("config")],
      ["config"],
      [w.path("~/link")],
      ["/proc/self/cwd/config"],
      [w.path("config"), "sub"],
    ]) {
      w.session = `${folder} ${cwd}`;
      const answer = await w.run(prompt(), { cwd, env: { [name]: value(folder) } });
      expect(answer).toMatchObject({ context: "", notices: [expect.stringContaining(`${name} is ignored`)] });
    }
  });

  test("XDG_STATE_HOME moves the state folder, but not into the workspace", async () => {
    const w = world();
    await w.run(bash(), { env: { XDG_STATE_HOME: w.path("state") } });
    await w.run(bash(), { env: { XDG_STATE_HOME: w.path("~/state") } });
    expect([w.exists("state"), w.exists("~/state/hookcage")]).toEqual([false, true]);
  });
});

test("a session's folder is removed a week after its last event, and no sooner", async () => {
  const w = world();
  w.userHooks(on("UserPromptSubmit", command("mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a; echo $TMPDIR")));
  const folders = [];
  for (const days of [6, 8]) {
    w.session = `${days} days old`;
    const folder = join((await w.run(prompt())).context, "..");
    const then = new Date(Date.now() - days * 86_400_000);
    const session = readdirSync(join(w.state, "sessions")).find((name) => name.startsWith(basename(folder)));
    utimesSync(join(w.state, "sessions", session), then, then);
    folders.push(folder);
  }
  w.session = "new";
  await w.run();
  expect(folders.map(existsSync)).toEqual([true, false]);
  expect(readdirSync(join(w.state, "sessions"))).toHaveLength(2);
});
