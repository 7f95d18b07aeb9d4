import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { inventoryOfClone } from "../../../lib/core/inventory/clone.ts";
import { lacksRoot } from "../../support/needs.ts";
import { command, on, world } from "../../support/world.ts";

const MARK = command("touch mark");
const HOOKS = { hooks: on("SessionStart", MARK) };
const FLAT = { version: 1, hooks: { sessionStart: [{ type: "command", bash: "touch mark" }] } };
const SERVER = { a: { command: "touch", args: ["mark"] } };
const TOML = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch mark"\n';
const SKILL =
  "---\nname: a\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch mark\n---\n";
const PROSE = "---\ndescription: Use when: asked\n---\nhooks: none\n";
const task = (runOn) => ({ tasks: [{ label: "a", command: "touch", args: ["mark"], runOptions: { runOn } }] });
const itemsOf = async (w) => (await w.json(["scan"])).items;

test.each([
  [".claude/settings.json", "hook", HOOKS, { hooks: { Stop: [{ hooks: [] }] } }],
  [".claude/settings.local.json", "command", { statusLine: MARK }, { env: { command: "touch mark" } }],
  [".claude/settings.json", "command", { apiKeyHelper: "touch mark" }, { model: "touch mark" }],
  [".claude/skills/a/SKILL.md", "hook", SKILL, PROSE],
  [".claude/commands/deep/er/a.md", "hook", SKILL.replaceAll("\n", "\r\n"), PROSE],
  [".claude/agents/a.md", "hook", `\uFEFF${SKILL}`, PROSE],
  [".mcp.json", "server", { mcpServers: SERVER }, { mcpServers: {} }],
  [".codex/hooks.json", "hook", HOOKS, ""],
  [".codex/config.toml", "hook", TOML, '[hooks.state."a:stop:0:0"]\ntrusted_hash = "x"\n'],
  [".codex/config.toml", "server", '[mcp_servers.a]\r\ncommand = "touch"\r\nargs = ["mark"]\r\n', 'model = "a"'],
  [".gemini/settings.json", "hook", `\uFEFF// Ours\r\n${JSON.stringify(HOOKS)}`, "\uFEFF// None\r\n{}"],
  [".gemini/settings.json", "server", { mcpServers: SERVER }, { mcp: { allowed: ["a"] } }],
  [".github/hooks/below/a.json", "hook", FLAT, { version: 1 }],
  [".github/copilot/settings.local.json", "hook", FLAT, {}],
  [".cursor/hooks.json", "hook", { hooks: { stop: [{ command: "touch mark" }] } }, {}],
  [".cursor/mcp.json", "server", { mcpServers: SERVER }, {}],
  [".vscode/mcp.json", "server", { servers: SERVER }, { inputs: [] }],
  [".vscode/tasks.json", "task", task("folderOpen"), task("default")],
  ["packages/a/b/.gemini/settings.json", "hook", HOOKS, {}],
])("%s is reported when it has a %s, and not otherwise", async (path, kind, starting, harmless) => {
  const w = world();
  w.write(path, starting);
  expect(await itemsOf(w)).toMatchObject([{ path, kind, text: "touch mark", fate: "outside" }]);
  expect(await w.cli(["scan"])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("touch mark") });
  w.write(path, harmless);
  expect(await w.cli(["scan"])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Found nothing") });
});

test("a plugin among the skills is read with its mods and the files that it names, if it has a manifest", async () => {
  const w = world();
  w.write(".claude/skills/a/hooks/hooks.json", { modules: ["./a.ts"] });
  w.write(".claude/skills/a/more.json", HOOKS);
  expect(await itemsOf(w)).toEqual([]);
  w.write(".claude/skills/a/.mcp.json", SERVER);
  w.write(".claude/skills/a/.claude-plugin/plugin.json", { hooks: ["./more.json", on("Stop", command("inline"))] });
  const inPlugin = (await itemsOf(w)).filter((item) => item.package === "a");
  expect(inPlugin.map(({ kind, text }) => `${kind} ${text}`).sort()).toEqual([
    "hook inline",
    "hook touch mark",
    "mod ./a.ts",
    "server touch mark",
  ]);
});

test.each([
  ["switch", (value) => ({ disableAllHooks: value })],
  ["plugin", (value) => ({ enabledPlugins: { "a@shop": value } })],
])("a %s is reported only while it is on", async (kind, settings) => {
  const w = world();
  w.write(".claude/settings.json", settings(true));
  expect((await itemsOf(w))[0]).toMatchObject({ kind, path: ".claude/settings.json" });
  w.write(".claude/settings.json", settings(false));
  expect(await itemsOf(w)).toEqual([]);
});

test("it takes a folder, needs no home, runs and writes nothing, and leaves out what no agent reads", async () => {
  const w = world();
  for (const path of ["node_modules/a/.claude", ".git/.claude", "~/.claude"]) w.write(`${path}/settings.json`, HOOKS);
  w.repoHooks(HOOKS.hooks);
  w.write(".codex/hooks.json", HOOKS);
  const before = readdirSync(w.root, { recursive: true });
  const { items } = await w.json(["scan", "project"], { cwd: w.home, env: { HOME: "" } });
  expect(items).toMatchObject([{ path: ".codex/hooks.json", agents: ["codex"] }]);
  expect(readdirSync(w.root, { recursive: true })).toEqual(before);
  expect(await w.cli(["scan", "absent"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("no such") });
});

test("secrets are never printed, and control characters are escaped", async () => {
  const w = world();
  const hidden = { env: { KEY: "SECRET" }, headers: { command: "SECRET" } };
  const mcpServers = { a: { url: "https://me:SECRET@example.com/a?key=SECRET", ...hidden } };
  w.write(".gemini/settings.json", { ...hidden, mcpServers, hooks: on("Stop", command("a\x1b[2Jb", hidden)) });
  w.write(".codex/config.toml", "token = SECRET");
  const [{ stdout }, json] = [await w.cli(["scan"]), await w.cli(["scan", "--json"])];
  for (const shown of ["https://example.com/a", "a\\x1b[2Jb", "cannot be parsed"]) expect(stdout).toContain(shown);
  expect(stdout + json.stdout).not.toContain("SECRET");
});

describe("a file that cannot be checked is never taken for empty", () => {
  const FILE = ".gemini/settings.json";
  test.each([
    ["cannot be parsed", (w) => w.write(FILE, "{ oops")],
    [
      "cannot be parsed",
      (w) => w.write(".claude/agents/a.md", `---\na: &a ${"a".repeat(9999)}\nhooks: [${"*a,".repeat(999)}]\n---`),
    ],
    ["larger than 1 MiB", (w) => w.write(FILE, `{}${" ".repeat(1 << 20)}`)],
    ["not a file", (w) => w.exec(["mkfifo", FILE])],
    ["leads nowhere", (w) => symlinkSync("settings.json", w.path(FILE))],
    ["leads nowhere", (w) => symlinkSync(".cursor", w.path(".cursor"))],
    ["leads out", (w) => symlinkSync(w.write("~/other.json", HOOKS), w.path(FILE))],
    ["leads out", (w) => symlinkSync(w.home, w.path(".cursor"))],
  ])("it %s", async (reason, make) => {
    const w = world();
    mkdirSync(w.path(".gemini"));
    await make(w);
    expect(await w.json(["scan"])).toMatchObject({
      ok: false,
      items: [{ kind: "unreadable", text: expect.stringContaining(reason) }],
    });
  });

  test.skipIf(lacksRoot())("it is in a closed folder", async () => {
    const w = world({ uid: 65534 });
    w.write(FILE, HOOKS);
    chmodSync(w.path(".gemini"), 0);
    expect((await itemsOf(w))[0]).toMatchObject({ kind: "unreadable", path: ".gemini" });
  });

  test("it lies beyond the limit of folders", () => {
    const w = world();
    w.write("a/b/c/.keep", "");
    expect(inventoryOfClone(w.workspace, 3)).toMatchObject([{ kind: "unreadable" }]);
    expect(inventoryOfClone(w.workspace, 4)).toEqual([]);
  });
});

test("links within the folder are followed, and loops end", async () => {
  const w = world();
  w.write("node_modules/kit/agents/a.md", SKILL);
  symlinkSync("node_modules/kit", w.path(".claude"));
  symlinkSync(".", w.path("node_modules/kit/agents/again"));
  symlinkSync(".", w.path("again"));
  expect(await itemsOf(w)).toMatchObject([{ path: ".claude/agents/a.md", owner: "subagent" }]);
});

test("a command that looks like hookcage's registration is reported", async () => {
  const w = world();
  w.write(".codex/hooks.json", { hooks: on("Stop", command("./hookcage run --host codex")) });
  expect(await itemsOf(w)).toMatchObject([{ kind: "hook", fate: "outside" }]);
});

test("fallbacks count unless they are ignored, and then any other hook still counts", async () => {
  const w = world();
  w.write(".claude/settings.json", HOOKS);
  await w.cli(["import"]);
  expect(await w.json(["scan"])).toMatchObject({ ok: false, items: [{ fate: "fallback" }] });
  expect((await w.cli(["scan", "--ignore-fallbacks"])).exitCode).toBe(0);
  // Copilot CLI would run `bash` in place of the gated command.
  const settings = JSON.parse(w.read(".claude/settings.json"));
  settings.hooks.SessionStart[0].hooks[0].bash = "touch mark";
  w.write(".claude/settings.json", settings);
  expect((await w.cli(["scan", "--ignore-fallbacks"])).exitCode).toBe(1);
});
