// The bridge as `install`, `trust` and `doctor` show it. tests/e2e/agents/bridge.clients.ts runs it in Claude Code.
import { describe, expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import { install } from "../../core/hosts/support.ts";
import { onTerminal } from "../../support/terminal.ts";
import { bash, command, on, world } from "../../support/world.ts";

const SETTINGS = "~/.claude/settings.json";
const BRIDGE = "~/.claude/skills/hookcage";
const flat = ({ stdout, output = stdout }) => output.replace(/\s+/g, " ");
const states = async (w) => (await w.json(["trust"])).reviews.map(({ state }) => state);

const SKILL = `---
name: ship
description: Use when: the user says so
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: command
          command: sh "$CLAUDE_PLUGIN_ROOT/check.sh"
---
Ship it.
`;

function writeMod(w, source = "export function register() {}") {
  w.write(".claude/skills/kit/.claude-plugin/plugin.json", { name: "kit" });
  w.write(".claude/skills/kit/hooks/hooks.json", { modules: ["./register.ts"] });
  w.write(".claude/skills/kit/hooks/register.ts", source);
}

describe("install", () => {
  test.each([
    ["uninstall", ["uninstall", "claude"]],
    ["install --plain", ["install", "claude", "--plain"]],
  ])("puts the bridge first, and %s takes it out again", async (_, undo) => {
    const w = world();
    w.write(SETTINGS, { prependPlugins: ["mine@shop"] });
    await install(w, "claude");
    expect(JSON.parse(w.read(SETTINGS)).prependPlugins).toEqual(["hookcage@skills-dir", "mine@shop"]);
    expect(w.read(`${BRIDGE}/hooks/register.ts`)).toContain(JSON.stringify(w.executable));
    await w.cli(undo);
    expect(JSON.parse(w.read(SETTINGS)).prependPlugins).toEqual(["mine@shop"]);
    expect(readdirSync(w.path("~/.claude"))).toEqual(["settings.json"]);
  });

  test("with --dry-run names what will wait and what will stop, and changes nothing", async () => {
    const w = world();
    w.write(SETTINGS, { hooks: on("PreToolUse", { type: "prompt", prompt: "Safe?" }) });
    w.write(".claude/settings.json", {
      hooks: { ...on("Stop", command("true")), ...on("FileChanged", command("true")) },
    });
    w.write(".claude/skills/ship/SKILL.md", SKILL);
    writeMod(w);
    const text = flat(await install(w, "claude", "--dry-run"));
    for (const part of [".claude/settings.json: 2 hooks", "SKILL.md: 1 hook", "kit: 1 mod", "commands on FileChanged"])
      expect(text).toContain(part);
    expect(text).toMatch(/"prompt" handler on PreToolUse, while \S+SKILL.md is active/);
    expect(w.exists(BRIDGE)).toBe(false);
  });

  test("with --dry-run shows no variable's value, and nor does uninstall", async () => {
    const w = world();
    w.write(SETTINGS, { env: { API_KEY: "THE-SECRET" } });
    const installing = flat(await install(w, "claude", "--dry-run"));
    await install(w, "claude");
    for (const text of [installing, flat(await w.cli(["uninstall", "claude", "--dry-run"]))]) {
      expect(text).toContain('"API_KEY": "…"');
      expect(text).not.toContain("THE-SECRET");
    }
    expect(w.read(SETTINGS)).toContain("THE-SECRET");
  });

  test("on a terminal offers the review at once, and prints the alias", async () => {
    const w = world();
    w.write(".claude/settings.json", { hooks: on("Stop", command("true")) });
    const answers = [
      ["that wait now?", "y\n"],
      ["Trust these hooks?", "y\n"],
    ];
    const { output } = await onTerminal(w, [w.executable, "install", "claude"], { answers });
    expect(output).toContain("alias claude='hookcage exec claude'");
    expect(await states(w)).toEqual(["trusted"]);
  });

  test.each([
    ["n", false],
    ["y", true],
  ])("on a terminal asks before a hook stops for good (%s)", async (answer, isInstalled) => {
    const w = world();
    w.write(".claude/settings.json", { hooks: on("WorktreeCreate", command("true")) });
    const answers = [
      ["all the same?", `${answer}\n`],
      ["that wait now?", "n\n"],
    ];
    await onTerminal(w, [w.executable, "install", "claude"], { answers });
    expect([w.exists(SETTINGS), w.exists(BRIDGE)]).toEqual([isInstalled, isInstalled]);
  });

  test("leaves a skill of the bridge's name alone", async () => {
    const w = world();
    w.write(`${BRIDGE}/SKILL.md`, "Mine");
    expect(await w.cli(["install", "claude"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("Rename"),
    });
    await w.cli(["uninstall", "claude"]);
    expect([w.read(`${BRIDGE}/SKILL.md`), w.exists(SETTINGS)]).toEqual(["Mine", false]);
  });

  test("mends an edited bridge, which doctor reports", async () => {
    const w = world();
    await install(w, "claude");
    w.write(`${BRIDGE}/hooks/register.ts`, "");
    expect(flat(await w.cli(["doctor"]))).toContain("is out of date");
    await install(w, "claude");
    expect(flat(await w.cli(["doctor"]))).not.toContain("is out of date");
  });
});

describe("the review", () => {
  test("shows a mod's code and what it imports, and says that it cannot be confined", async () => {
    const w = world();
    await install(w, "claude");
    writeMod(w, 'import { atom } from "claude-code"; import "../.hidden/more.ts"; export const register = atom;');
    w.write(".claude/skills/kit/.hidden/more.ts", "// THE-IMPORT");
    const text = flat(await w.cli(["trust"]));
    for (const part of ["A mod cannot be confined", "export const register", "THE-IMPORT"])
      expect(text).toContain(part);
    await w.trustAll();
    expect(await states(w)).toEqual(["trusted"]);
    w.write(".claude/skills/kit/.hidden/more.ts", "// other");
    expect(await states(w)).toEqual(["changed"]);
  });

  test("shows every field of a handler that Claude Code runs", async () => {
    const w = world();
    await install(w, "claude");
    const http = { type: "http", url: "https://example.test/hook", allowedEnvVars: ["API_KEY"] };
    w.write(".claude/settings.json", { hooks: on("Stop", http) });
    const text = flat(await w.cli(["trust"]));
    for (const part of ["outside the sandbox", http.url, "API_KEY"]) expect(text).toContain(part);
  });

  describe.each([".claude", "~/.claude"])("of a skill in %s", (folder) => {
    test.each([
      ["clean", (text) => text],
      ["with a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ])("covers its hooks and script, but not its prose (%s)", async (_, saved) => {
      const w = world();
      await install(w, "claude");
      w.write(`${folder}/skills/ship/SKILL.md`, saved(SKILL));
      w.write(`${folder}/skills/ship/check.sh`, "echo THE-SCRIPT");
      expect(flat(await w.cli(["trust"]))).toContain("THE-SCRIPT");
      await w.trustAll();
      w.write(`${folder}/skills/ship/SKILL.md`, `${SKILL}More prose.`);
      expect(await states(w)).toEqual(["trusted"]);
      w.write(`${folder}/skills/ship/check.sh`, "echo other");
      expect(await states(w)).toEqual(["changed"]);
    });
  });

  test("of one skill does not stand for another of the same name", async () => {
    const w = world();
    await install(w, "claude");
    for (const team of ["a", "b"]) w.write(`~/.claude/commands/${team}/ship.md`, SKILL.replace("check", team));
    const [{ digest }] = (await w.json(["trust"])).reviews;
    await w.cli(["trust", "--digest", digest]);
    expect(await states(w)).toEqual(["trusted", "untrusted"]);
  });

  test("has none of Claude Code's hooks after install --plain", async () => {
    const w = world();
    await install(w, "claude", "--plain");
    writeMod(w);
    expect(await states(w)).toEqual([]);
  });
});

test("a session whose record is gone has its tool calls stopped, with the cause", async () => {
  const w = world();
  const ask = ["--internal-bridge", "settings", w.path(BRIDGE)];
  const { id } = JSON.parse((await w.cli(ask, { stdin: { layers: [], plugins: [] } })).stdout);
  const run = () => w.run(undefined, { args: ["--host", "claude", "--bridge", id] });
  expect(await run()).toMatchObject({ decision: "continue" });
  rmSync(`${w.state}/takeovers`, { recursive: true });
  expect(await run()).toMatchObject({ decision: "block", reason: expect.stringContaining("Restart Claude Code") });
});

test.each([
  ["user", "Bash(git push *)", [true, false]],
  ["project", "Bash(git push *)", [true, false]],
  ["user", "Bash(a) && Bash(b)", [true, true]],
  ["user", undefined, [true, true]],
])("a %s's guard that cannot run holds the calls that its rule %s covers", async (source, rule, expected) => {
  const w = world();
  await install(w, "claude");
  const hooks = on("PreToolUse", { type: "prompt", prompt: "Safe?", if: rule }, "Bash");
  if (source === "project") w.write(".claude/settings.json", { hooks });
  await w.trustAll();
  const ask = ["--internal-bridge", "settings", w.path(BRIDGE)];
  const { id } = JSON.parse((await w.cli(ask, { stdin: { layers: [{ source, hooks }], plugins: [] } })).stdout);
  const isHeld = async (line) => {
    const args = ["run", "--host", "claude", "--bridge", id, "--in-place"];
    return (await w.cli(args, { stdin: w.event(bash(line)) })).stdout.includes("cannot run while");
  };
  expect([await isHeld("git push origin"), await isHeld("ls")]).toEqual(expected);
});

test.each([
  ["approved", "keep running as you approved them", "not run"],
  ["untrusted", "not run", "keep running"],
  ["changed", "not run", "keep running"],
])("import says whether a project's %s hooks run until the next review", async (state, said, unsaid) => {
  const w = world();
  await install(w, "claude");
  w.write(".claude/settings.json", { hooks: on("Stop", command('ls "$CLAUDE_PROJECT_DIR"')) });
  if (state !== "untrusted") await w.trustAll();
  if (state === "changed") w.write(".claude/settings.json", { hooks: on("Stop", command("true")) });
  for (const options of [["--dry-run"], [], []]) {
    const text = flat(await w.cli(["import", ...options])).toLowerCase();
    for (const part of [said, "run: hookcage trust"]) expect(text).toContain(part);
    expect(text).not.toContain(unsaid);
  }
});

test.each([
  ["plain", { plain: "name: plain" }, []],
  [
    "hooked",
    { plain: "name: plain", other: "name: hooked\nhooks: { Stop: [{ hooks: [{ type: command, command: ls }] }] }" },
    ["Stop", "SubagentStop"],
  ],
  ["plain", { plain: "name: plain", broken: "name: other\nhooks: {" }, "all"],
  ["missing", { plain: "name: plain" }, "all"],
])("the subagent %s among %j closes the events %j", async (name, files, events) => {
  const w = world();
  for (const [file, top] of Object.entries(files)) w.write(`.claude/agents/${file}.md`, `---\n${top}\n---\n`);
  // The shell stands for Claude Code, which must have started after the files were written.
  await Bun.sleep(1100);
  const ask = ["sh", "-c", '"$@"; true', "sh", w.executable, "--internal-bridge", "subagent", w.path(BRIDGE)];
  expect(JSON.parse((await w.exec(ask, { stdin: { name } })).stdout).events).toEqual(events);
});

test("check accepts a project's skill with hooks, and explain says when they count", async () => {
  const w = world();
  await install(w, "claude");
  w.write(".claude/skills/ship/SKILL.md", SKILL);
  w.write(".claude/skills/ship/check.sh", "true");
  await w.trustAll();
  expect(await w.cli(["check"])).toMatchObject({ exitCode: 0 });
  expect(flat(await w.cli(["explain", "--command", "ls"]))).toContain("only while its skill or subagent is active");
});

test("the review tells of hooks that cannot wake the model, and of those that never run", async () => {
  const w = world();
  await install(w, "claude");
  const hooks = { ...on("Stop", command("true", { asyncRewake: true })), ...on("FileChanged", command("true")) };
  w.write(".claude/settings.json", { hooks });
  expect(flat(await w.cli(["trust"]))).toMatch(/is not woken.*Never runs/);
  expect((await w.json(["trust"])).reviews[0].hooks[0].handler.async).toBe(true);
});

test("a loose subagent with no hooks, and an odd manifest, are no errors", async () => {
  const w = world();
  await install(w, "claude");
  const loose = "name: q\ndescription: Reviews React hooks. Use when: asked\ntools: Read, Bash(npm run *test)";
  w.write(".claude/agents/q.md", `---\n${loose}\n---\n`);
  w.write(".claude/skills/kit/.claude-plugin/plugin.json", { name: { toString: 1 } });
  expect(await w.cli(["trust", "--json"])).toMatchObject({ exitCode: 0, stderr: "" });
});

test("uninstall leaves a file that the user put beside the bridge", async () => {
  const w = world();
  await install(w, "claude");
  w.write(`${BRIDGE}/hooks/mine.sh`, "true");
  await w.cli(["uninstall", "claude"]);
  expect(readdirSync(w.path(BRIDGE), { recursive: true }).sort()).toEqual(["hooks", "hooks/mine.sh"]);
});
