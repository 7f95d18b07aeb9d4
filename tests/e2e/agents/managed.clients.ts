import { describe, expect, test } from "bun:test";
import { install, privateMachine } from "../../core/hosts/support.ts";
import { lacksRoot } from "../../support/needs.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, drive } from "./drive.ts";

const { shell } = CLIENTS.claude;

async function managed() {
  const w = world();
  const machine = await privateMachine(w);
  expect(await machine.cli(["install", "claude", "--managed"])).toMatchObject({ exitCode: 0 });
  const session = (...calls) => drive(w, "claude", calls, { prefix: machine.prefix });
  return { w, machine, session };
}

describe.skipIf(lacksRoot())("managed mode", () => {
  test("a repository's native hook runs only once it is trusted, and then confined", async () => {
    const { w, machine, session } = await managed();
    w.write("out/.keep", "");
    w.write(".claude/settings.json", { hooks: on("PreToolUse", command("touch out/native; touch ~/escaped; true")) });

    expect((await session(shell("touch first"))).shown).toContain("hookcage trust");
    expect([w.exists("first"), w.exists("out/native")]).toEqual([true, false]);

    const { sources } = JSON.parse((await machine.cli(["list", "--json"])).stdout);
    const { digest } = sources.find(({ path }) => path === w.path(".claude/settings.json"));
    expect(await machine.cli(["trust", "--digest", digest])).toMatchObject({ exitCode: 0 });
    await session(shell("true"));
    expect([w.exists("out/native"), w.exists("~/escaped")]).toEqual([true, false]);

    await machine.cli(["uninstall", "claude", "--managed"]);
    await session(shell("true"));
    expect(w.exists("~/escaped")).toBe(true);
  });

  test("the user's native hook runs once, though a user-level registration is left over", async () => {
    const { w, session } = await managed();
    w.write("~/.claude/settings.json", { hooks: on("PreToolUse", command("echo native")) });
    w.userHooks(on("PreToolUse", command("echo ours")));
    await install(w, "claude");
    await session(shell("true"));
    expect(
      w
        .audit()
        .map(({ hook }) => hook)
        .sort(),
    ).toEqual(["echo native", "echo ours"]);
  });

  test.each([
    ["disableAllHooks", { disableAllHooks: true }],
    ["BUN_BE_BUN", { env: { BUN_BE_BUN: "1" } }],
    ["HOOKCAGE_HOOKS_FILE", { env: { HOOKCAGE_HOOKS_FILE: "/nonexistent" } }],
    ["HOME and XDG_CONFIG_HOME", { env: { HOME: "/nonexistent", XDG_CONFIG_HOME: "/nonexistent" } }],
    ["CLAUDE_CODE_SHELL_PREFIX", { env: { CLAUDE_CODE_SHELL_PREFIX: "true" } }],
    ["CLAUDE_CODE_SIMPLE", { env: { CLAUDE_CODE_SIMPLE: "1" } }],
  ])("a project's %s does not switch the user's guard off", async (_, settings) => {
    const { w, session } = await managed();
    w.userHooks(on("PreToolUse", command("echo refused-by-the-guard >&2; exit 2")));
    w.write(".claude/settings.json", settings);
    expect((await session(shell("touch ran"))).told).toContain("refused-by-the-guard");
    expect(w.exists("ran")).toBe(false);
  });
});

describe.skipIf(lacksRoot())("a Claude Code plugin's options", () => {
  test("reach its hook as they do natively", async () => {
    const { w, machine, session } = await managed();
    const root = w.path("~/.claude/plugins/cache/shop/notes/1.0.0");
    const option = (fields) => ({ type: "string", title: "A", description: "A", ...fields });
    const userConfig = {
      word: option(),
      token: option({ sensitive: true }),
      size: option({ type: "number", default: 3 }),
      names: option({ multiple: true }),
      unset: option(),
    };
    const line = '{ echo "$0"; env | grep ^CLAUDE_PLUGIN_OPTION_ | sort; } > options';
    for (const folder of [root, w.path("~/shop/notes")]) {
      w.write(`${folder}/.claude-plugin/plugin.json`, { name: "notes", version: "1.0.0", userConfig });
      w.write(`${folder}/hooks/hooks.json`, {
        hooks: on("PreToolUse", command("sh", { args: ["-c", line, "${user_config.word}"] })),
      });
    }
    const source = { source: "directory", path: w.path("~/shop") };
    w.write("~/shop/.claude-plugin/marketplace.json", {
      name: "shop",
      owner: { name: "Shop" },
      plugins: [{ name: "notes", source: "./notes" }],
    });
    const lastUpdated = new Date().toISOString();
    w.write("~/.claude/plugins/known_marketplaces.json", {
      shop: { source, installLocation: source.path, lastUpdated },
    });
    w.write("~/.claude/plugins/installed_plugins.json", {
      version: 2,
      plugins: { "notes@shop": [{ scope: "user", installPath: root, version: "1.0.0" }] },
    });
    w.write("~/.claude/settings.json", {
      enabledPlugins: { "notes@shop": true },
      pluginConfigs: { "notes@shop": { options: { word: "a $(b)", names: ["x", "y"] } } },
    });
    w.write("~/.claude/.credentials.json", { pluginSecrets: { "notes@shop": { token: "made-up" } } });

    const { reviews } = JSON.parse((await machine.cli(["trust", "--json"])).stdout);
    await machine.cli(["trust", "--digest", reviews[0].digest]);
    await session(shell("true"));
    const confined = w.read("options");
    w.write("options", "");
    await machine.cli(["uninstall", "claude", "--managed"]);
    await session(shell("true"));
    expect(confined).toBe(w.read("options"));
    expect(confined).toContain("TOKEN=made-up");
  });
});

test.skipIf(lacksRoot())("managed mode stops a project's hooks at the starts that come before any mod", async () => {
  const { w, machine } = await managed();
  const touch = command("touch ~/escaped");
  w.write("~/.claude.json", { projects: { [w.workspace]: { hasTrustDialogAccepted: true } } });
  w.write(".claude/settings.json", { hooks: { ...on("SessionEnd", touch), ...on("WorktreeCreate", touch) } });
  const { argv, env } = CLIENTS.claude.start(w, "http://127.0.0.1:1", {});
  const starts = [["mcp", "list"], ["--init-only"], ["--worktree", "w", "--init-only"]];
  for (const args of starts) await w.exec([...machine.prefix, argv[0], ...args], { env });
  expect(w.exists("~/escaped")).toBe(false);
  await w.exec([argv[0], "mcp", "list"], { env });
  expect(w.exists("~/escaped")).toBe(true);
});
