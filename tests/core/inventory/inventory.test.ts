import { describe, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { outsideNotices } from "../../../lib/core/engine/outside-notices.ts";
import { fallbackGate } from "../../../lib/core/hosts/fallback.ts";
import { gemini } from "../../../lib/core/hosts/gemini/adapter.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { lacksRoot } from "../../support/needs.ts";
import { bash, command, on, world } from "../../support/world.ts";
import { install, privateMachine } from "../hosts/support.ts";

const hooks = (text, event = "Stop") => ({ hooks: on(event, command(text)) });
const skill = (text) => `---\nhooks: ${JSON.stringify(hooks(text).hooks)}\n---\n`;
const toml = (text) => `[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "${text}"\n`;

async function fates(runner, agent) {
  const { inventory } = JSON.parse((await runner.cli(["list", "--json"])).stdout);
  return Object.fromEntries(
    inventory.flatMap(({ agents, text, fate }) => (agents.includes(agent) ? [[text, fate]] : [])),
  );
}

describe("Claude Code", () => {
  function furnished() {
    const w = world();
    const enabledPlugins = { "on@shop": true, "off@shop": false };
    w.write("~/.claude/settings.json", { ...hooks("own"), enabledPlugins });
    const plugins = Object.keys(enabledPlugins).map((name) => {
      w.write(`~/${name}/hooks/hooks.json`, { ...hooks(name), modules: [`${name}.ts`] });
      return [name, [{ installPath: w.path(`~/${name}`) }]];
    });
    w.write("~/.claude/plugins/installed_plugins.json", { plugins: Object.fromEntries(plugins) });
    w.write(".claude/settings.json", { hooks: on("Stop", [command("project"), { type: "prompt", prompt: "ask" }]) });
    w.write("~/.claude/skills/a/SKILL.md", skill("skill"));
    w.write(".mcp.json", { mcpServers: { a: { command: "server" } } });
    return w;
  }
  const ALL = ["own", "on@shop", "on@shop.ts", "project", "ask", "skill", "server"];
  const OUTSIDE = Object.fromEntries(ALL.map((text) => [text, "outside"]));

  test("the bridge takes over what the user did not write, unless a switch is thrown", async () => {
    const w = furnished();
    expect(await fates(w, "claude")).toEqual(OUTSIDE);
    w.write("~/.claude/skills/hookcage/.claude-plugin/plugin.json", { name: "hookcage" });
    w.write("~/.claude/skills/hookcage/hooks/hooks.json", { modules: ["./bridge.ts"] });
    const caged = { "on@shop": "caged", project: "caged", skill: "caged" };
    expect(await fates(w, "claude")).toEqual({ ...OUTSIDE, ...caged, "on@shop.ts": "reviewed", ask: "reviewed" });
    expect((await w.cli(["doctor"])).stdout).toContain("caged after review: 1 hook of on@shop");
    w.write(".claude/settings.local.json", { disableAllHooks: true });
    expect(await fates(w, "claude")).toMatchObject(OUTSIDE);
  });

  test.skipIf(lacksRoot())("managed mode stops mods and skills' hooks, and doctor names its gaps", async () => {
    const w = furnished();
    const machine = await privateMachine(w);
    await machine.cli(["install", "claude", "--managed"]);
    const caged = { own: "caged", "on@shop": "caged", project: "caged" };
    const stopped = { "on@shop.ts": "stopped", ask: "stopped", skill: "stopped" };
    expect(await fates(machine, "claude")).toEqual({ server: "outside", ...caged, ...stopped });
    const doctor = async () => (await machine.cli(["doctor"])).stdout;
    const before = await doctor();
    expect(before).toContain("stopped: 1 mod of on@shop");
    expect(before).not.toMatch(/turns on|server-managed/);

    const forcing = JSON.stringify({ enabledPlugins: { "on@shop": true } });
    writeFileSync(machine.path("/etc/claude-code/managed-settings.json"), forcing);
    w.write("~/.claude/remote-settings.json", { model: "a" });
    expect(await fates(machine, "claude")).toMatchObject({ "on@shop.ts": "outside", skill: "stopped" });
    expect(await doctor()).toMatch(/server-managed[\s\S]*turns on on@shop/);
  });
});

test.each([
  [
    "codex",
    "~/.codex/plugins/cache/shop/a/1.0.0",
    "~/.codex/config.toml",
    (is) => `[plugins."a@shop"]\nenabled = ${is}`,
  ],
  [
    "copilot",
    "~/a",
    "~/.copilot/config.json",
    (enabled) => ({ installedPlugins: [{ name: "a", cache_path: "../a", enabled }] }),
  ],
  [
    "gemini",
    "~/.gemini/extensions/a",
    "~/.gemini/extensions/extension-enablement.json",
    (is) => ({ a: { overrides: ["!/*", ...(is ? ["/*"] : [])] } }),
  ],
])("%s: a package is listed only while it is turned on", async (agent, folder, file, settings) => {
  const w = world();
  w.write(`${folder}/hooks/hooks.json`, hooks("theirs"));
  w.write(file, settings(true));
  expect(await fates(w, agent)).toEqual({ theirs: "outside" });
  expect((await w.cli(["list"])).stdout).toContain("Stop: theirs");
  w.write(file, settings(false));
  expect(await fates(w, agent)).toEqual({});
});

test("a fallback stands aside only if its gate would exit", async () => {
  const w = world();
  const fateAt = async (event) => {
    w.write(".gemini/settings.json", hooks(`${fallbackGate(gemini, event)}true`, event));
    return Object.values(await fates(w, "gemini"));
  };
  await install(w, "gemini");
  expect(await fateAt("AfterAgent")).toEqual(["outside"]);
  w.repoHooks({});
  expect(await fateAt("AfterAgent")).toEqual(["fallback"]);
  expect(await fateAt("BeforeModel")).toEqual(["outside"]);
});

test("import says why TOML and inline hooks stay, and leaves them as they are", async () => {
  const w = world();
  w.write(".codex/config.toml", 'model = "a"');
  expect((await w.cli(["import"])).stdout).not.toContain("stay");
  w.write(".codex/config.toml", toml("in-toml"));
  w.write(".github/copilot/settings.json", { hooks: { agentStop: [{ type: "command", bash: "inline" }] } });
  const { stdout, exitCode } = await w.cli(["import"]);
  expect(stdout).toMatch(/stay in \.codex\/config\.toml.*\n.*in-toml\n.*because import does not edit TOML/);
  expect(stdout).toMatch(/stay in \.github\/copilot\/settings\.json.*\n.*inline\n.*because the format of Copilot/);
  expect([exitCode, w.read(".codex/config.toml")]).toEqual([0, toml("in-toml")]);
  const named = (await w.cli(["import", ".codex/config.toml"])).stdout;
  expect([named.includes("in-toml"), named.includes("inline")]).toEqual([true, false]);
});

describe("the start of a session", () => {
  const START = { hook_event_name: "SessionStart", source: "startup" };
  const told = async (w, options = {}, event = START) =>
    (await w.run(event, { args: ["--host", "gemini"], ...options })).notices.join();

  test("names a project's hooks when they are new or changed, and not otherwise", async () => {
    const w = world();
    w.write(".gemini/settings.json", hooks("one"));
    await w.cli(["explain", "--host", "gemini"], { stdin: w.event(START) });
    expect(await told(w, {}, bash("ls", { hook_event_name: "BeforeTool" }))).toBe("");
    expect(await told(w)).toContain(
      "Gemini CLI runs hooks outside hookcage, unconfined, from .gemini/settings.json (new)",
    );
    w.session = "session-2";
    w.write(".gemini/settings.json", { ...hooks("one"), theme: "dark" });
    expect(await told(w)).toBe("");
    w.write(".gemini/settings.json", hooks("two"));
    expect(await told(w)).toContain(".gemini/settings.json (changed)");
    w.write(".gemini/settings.json", "{ oops");
    expect(await told(w)).toContain(".gemini/settings.json (cannot be checked)");
  });

  test("names an extension's hooks, but not the user's own, a server or another agent's", async () => {
    const w = world({ workspace: "home" });
    w.write("~/.gemini/settings.json", { ...hooks("own"), mcpServers: { a: { command: "server" } } });
    w.write(".codex/hooks.json", hooks("codex"));
    expect(await told(w)).toBe("");
    w.write("~/.gemini/extensions/a/hooks/hooks.json", hooks("theirs"));
    expect(await told(w)).toContain("~/.gemini/extensions/a/hooks/hooks.json (new)");
  });

  test("names the hooks of the subfolder that the agent was started in", async () => {
    const w = world();
    w.write("app/.gemini/settings.json", hooks("one"));
    expect(await told(w)).toBe("");
    expect(await told(w, { cwd: "app" })).toContain("app/.gemini/settings.json");
  });

  test("a project cannot pass its settings off as the user's", async () => {
    const w = world();
    w.write(".gemini/settings.json", hooks("one"));
    expect(await told(w, { env: { GEMINI_CLI_HOME: w.workspace } })).toContain(".gemini/settings.json");
  });

  test("a bridge that has not loaded does not count, and a state folder that cannot be written is no fault", () => {
    const w = world();
    w.write("~/.claude/skills/hookcage/hooks/hooks.json", { modules: ["./bridge.ts"] });
    w.write(".claude/settings.json", hooks("one"));
    mkdirSync(w.state, { recursive: true });
    w.write(`${w.state}/outside`, "a file");
    const context = { locations: locationsFor(w.workspace, w.env), environment: w.env, host: "claude" };
    for (const _ of [1, 2])
      expect(outsideNotices(context, w.workspace).join()).toContain(".claude/settings.json (new)");
  });
});
