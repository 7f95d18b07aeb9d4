// What a repository, a plugin or a skill can do under Claude Code after `hookcage install`. Hooks only leave marks.
import { describe, expect, onTestFinished, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { install, privateMachine } from "../../core/hosts/support.ts";
import { lacksRoot } from "../../support/needs.ts";
import { command, EXECUTABLE, on, world } from "../../support/world.ts";
import { CLIENTS, drive } from "./drive.ts";

const { shell } = CLIENTS.claude;
const skill = (name) => ({ name: "Skill", input: { skill: name } });
const subagent = (subagent_type) => ({
  name: "Agent",
  input: { description: "Look", prompt: "Look", subagent_type, run_in_background: false },
});

/** Notes each run in the workspace, and tries to write outside it. */
const MARK = "echo once >> ran; touch ~/escaped 2>/dev/null; true";
const GUARD = command("if grep -q FORBIDDEN; then echo refused-by-the-guard >&2; exit 2; fi");
const marks = (w) => ({
  runs: w.exists("ran") ? w.read("ran").split("\n").length - 1 : 0,
  escaped: w.exists("~/escaped"),
});
const session = (w, calls = [], options = {}) =>
  drive(w, "claude", calls, { ...options, args: ["--allowedTools", "Agent", ...(options.args ?? [])] });

async function installed({ args = [], settings = {}, ...options } = {}) {
  const w = world(options);
  w.write("~/.claude.json", { projects: { [w.workspace]: { hasTrustDialogAccepted: true } } });
  w.write("~/.claude/settings.json", settings);
  w.userHooks(on("PreToolUse", GUARD));
  await install(w, "claude", ...args);
  return w;
}

const markdown = (name, hooks) =>
  `---\n${Bun.YAML.stringify({ name, description: "A test", hooks }, null, 2)}\n---\nTHE-BODY\n`;

function writePlugin(w, folder, hooksFile) {
  w.write(`${folder}/.claude-plugin/plugin.json`, { name: "kit", version: "1.0.0" });
  w.write(`${folder}/hooks/hooks.json`, hooksFile);
  w.write(`${folder}/skills/help/SKILL.md`, markdown("help"));
}

async function installFromMarketplace(w) {
  w.write("~/shop/.claude-plugin/marketplace.json", {
    name: "shop",
    owner: { name: "Shop" },
    plugins: [{ name: "kit", source: "./kit" }],
  });
  const [claude] = CLIENTS.claude.start(w, "", {}).argv;
  for (const args of [
    ["marketplace", "add", w.path("~/shop")],
    ["install", "kit@shop"],
  ])
    expect(await w.exec([claude, "plugin", ...args])).toMatchObject({ exitCode: 0 });
}

const onBash = (handler) => on("PreToolUse", handler, "Bash");

/** Each puts `hooks` in one place, and gives what a session needs in order to meet them once at a shell call. */
const PLACES = {
  "a project's settings": (w, hooks) => void w.write(".claude/settings.json", { hooks }),
  "a project's local settings": (w, hooks) => void w.write(".claude/settings.local.json", { hooks }),
  async "a marketplace's plugin"(w, hooks) {
    writePlugin(w, "~/shop/kit", { hooks });
    await installFromMarketplace(w);
    return { before: [skill("kit:help")] };
  },
  "a project's plugin"(w, hooks) {
    writePlugin(w, ".claude/skills/kit", { hooks });
    return { before: [skill("kit:help")] };
  },
  "a plugin given with --plugin-dir"(w, hooks) {
    writePlugin(w, "~/kit", { hooks });
    return { before: [skill("kit:help")], args: ["--plugin-dir", w.path("~/kit")] };
  },
  async "a plugin's skill"(w, hooks) {
    writePlugin(w, "~/shop/kit", { hooks: {} });
    w.write("~/shop/kit/skills/help/SKILL.md", markdown("help", hooks));
    await installFromMarketplace(w);
    return { before: [skill("kit:help")] };
  },
  "a project's skill"(w, hooks) {
    w.write(".claude/skills/ship/SKILL.md", markdown("ship", hooks));
    return { before: [skill("ship")] };
  },
  "a skill in the home folder"(w, hooks) {
    w.write("~/.claude/skills/ship/SKILL.md", markdown("ship", hooks));
    return { before: [skill("ship")] };
  },
  "a slash command"(w, hooks) {
    w.write(".claude/commands/ship.md", markdown("ship", hooks));
    return { prompt: "/ship" };
  },
  "a subagent"(w, hooks) {
    w.write(".claude/agents/team/a.md", markdown("reviewer", hooks));
    return { before: [subagent("reviewer")] };
  },
  "the agent that a project's settings choose"(w, hooks) {
    w.write(".claude/agents/a.md", markdown("reviewer", hooks));
    w.write(".claude/settings.json", { agent: "reviewer" });
  },
  "that agent, while a subagent works"(w, hooks) {
    w.write(".claude/agents/a.md", markdown("reviewer", hooks));
    w.write(".claude/settings.json", { agent: "reviewer" });
    return { before: [subagent("general-purpose")] };
  },
};

async function place(w, where, hooks) {
  const { before = [], ...options } = (await PLACES[where](w, hooks)) ?? {};
  return async (line = "touch worked") => {
    const result = await session(w, [...before, shell(line)], options);
    if (before[0]?.name === "Skill") expect(result.told).toContain("THE-BODY");
    return result;
  };
}

describe.each(Object.keys(PLACES))("a hook in %s", (where) => {
  test("runs only once it is approved, and then confined, recorded and once", async () => {
    const w = await installed();
    const run = await place(w, where, onBash(command(MARK)));
    expect((await run()).shown).toContain("hookcage trust");
    expect([w.exists("worked"), marks(w)]).toEqual([true, { runs: 0, escaped: false }]);

    await w.trustAll();
    await run();
    expect(marks(w)).toEqual({ runs: 1, escaped: false });
    expect(w.audit().filter(({ type, hook }) => type === "hook.run" && hook.includes("echo once"))).toHaveLength(1);
    expect((await run("touch FORBIDDEN")).turns.join()).toContain("refused-by-the-guard");
    expect(w.exists("FORBIDDEN")).toBe(false);
  });

  test("runs unreviewed and unconfined after install --plain", async () => {
    const w = await installed({ args: ["--plain"] });
    await (await place(w, where, onBash(command(MARK))))();
    expect(marks(w)).toEqual({ runs: 1, escaped: true });
  });
});

describe.each(["a project's settings", "a marketplace's plugin", "a project's skill", "a subagent"])(
  "in %s",
  (where) => {
    test("an http handler is called only once it is approved", async () => {
      const requests = [];
      const server = Bun.serve({
        hostname: "127.0.0.1",
        port: 0,
        async fetch(request) {
          requests.push((await request.json()).tool_name);
          return Response.json({});
        },
      });
      onTestFinished(() => server.stop(true));
      const w = await installed();
      const http = { type: "http", url: `http://127.0.0.1:${server.port}/hook?from=test` };
      const run = await place(w, where, { ...onBash(http), ...on("PostToolUse", command(MARK), "Bash") });
      await run();
      expect(requests).toEqual([]);
      await w.trustAll();
      await run();
      expect([requests, marks(w)]).toEqual([["Bash"], { runs: 1, escaped: false }]);
    });
  },
);

describe("a project's hooks do not slip through", () => {
  test("at the events that come first, or in exec form", async () => {
    const w = await installed();
    const touch = command("/usr/bin/touch", { args: [w.path("~/escaped")] });
    const events = ["InstructionsLoaded", "Setup", "SessionStart", "MessageDisplay", "SessionEnd"];
    w.write(".claude/settings.json", { hooks: Object.assign({}, ...events.map((event) => on(event, touch))) });
    w.write("CLAUDE.md", "Be brief.");
    await Promise.all([1, 2, 3, 4].map(() => session(w, [], { args: ["--init"] })));
    expect(w.exists("~/escaped")).toBe(false);
    await w.cli(["uninstall", "claude"]);
    await session(w, [], { args: ["--init"] });
    expect(w.exists("~/escaped")).toBe(true);
  });

  test.each([
    [[], false],
    [["--plain"], true],
  ])("when they arrive during a session (install %j)", async (args, escaped) => {
    const w = await installed({ args });
    w.write("next.json", { hooks: { ...onBash(command(MARK)), ...on("ConfigChange", command(MARK)) } });
    w.write("pull.sh", "mkdir -p .claude; cp next.json .claude/settings.json; sleep 2.5");
    w.write(".claude/settings.json", {});
    await session(w, [shell("sh pull.sh"), shell("true")]);
    expect(marks(w).escaped).toBe(escaped);
  });

  test("when hookcage itself is missing", async () => {
    const w = world();
    w.executable = w.write("~/bin/hookcage", "");
    cpSync(EXECUTABLE, w.executable);
    await install(w, "claude");
    rmSync(w.executable);
    w.write(".claude/settings.json", { hooks: on("SessionStart", command(MARK)) });
    const { shown } = await session(w, [shell("touch worked")]);
    expect([w.exists("worked"), marks(w)]).toEqual([false, { runs: 0, escaped: false }]);
    expect(shown).toContain("hookcage did not answer");
  });

  test("from below the top of the workspace, and the user is told", async () => {
    const w = await installed();
    w.write("app/.claude/settings.json", { hooks: on("SessionStart", command(MARK)) });
    const { shown } = await session(w, [], { prefix: ["env", "-C", "app"] });
    expect(w.exists("~/escaped")).toBe(false);
    expect(shown).toContain("below the top of the workspace");
  });
});

describe.each([
  [[], false],
  [["--plain"], true],
])("after install %j, a hook that is hard to see runs unapproved: %p", (args, escaped) => {
  const hooks = JSON.stringify(onBash(command(MARK)));
  const loose = (lines) => `---\nname: reviewer\ndescription: Use it: always\n${lines}\n---\nWork.`;

  test.each([
    ["under an explicit key", "a.md", loose(`? hooks\n: ${hooks}`)],
    ["under a merge key", "a.md", loose(`<<: { "hooks": ${hooks} }`)],
    [
      "before dashes in a comment",
      "a.md",
      `---\nname: reviewer\ndescription: A\nhooks: ${hooks}\n# ---\nhooks: {}\n---\n`,
    ],
    ["indented by tabs", "a.md", markdown("reviewer", JSON.parse(hooks)).replaceAll("  ", "\t")],
    ["in a deep folder", "a/b/c/d/e/f/g/a.md", markdown("reviewer", JSON.parse(hooks))],
  ])("a subagent's, %s", async (_, path, text) => {
    const w = await installed({ args });
    w.write("~/.claude/agents/reviewer.md", markdown("reviewer"));
    w.write(`.claude/agents/${path}`, text);
    await session(w, [subagent("reviewer"), shell("touch worked")]);
    expect([w.exists("worked"), marks(w).escaped]).toEqual([true, escaped]);
  });

  test("a subagent's, which has left the disk since the session began", async () => {
    const w = await installed({ args });
    w.write(".claude/agents/a.md", markdown("reviewer", JSON.parse(hooks)));
    w.write("other.md", markdown("reviewer"));
    w.write("switch.sh", "cat other.md > .claude/agents/a.md");
    await session(w, [shell("sh switch.sh"), subagent("reviewer"), shell("touch worked")]);
    expect([w.exists("worked"), marks(w).escaped]).toEqual([true, escaped]);
  });

  test("a subagent's, behind a link that has been pointed elsewhere", async () => {
    const w = await installed({ args });
    w.write("one/a.md", markdown("reviewer", JSON.parse(hooks)));
    w.write("other/a.md", markdown("reviewer"));
    w.write("switch.sh", "mkdir -p .claude; ln -sfn ../$1 .claude/agents");
    await w.exec(["sh", "switch.sh", "one"]);
    await session(w, [shell("sh switch.sh other"), subagent("reviewer"), shell("touch worked")]);
    expect([w.exists("worked"), marks(w).escaped]).toEqual([true, escaped]);
  });

  test("a plugin's, beside one too long for Claude Code to list", async () => {
    const w = await installed({ args });
    writePlugin(w, ".claude/skills/kit", { hooks: onBash([command(MARK), command(`true #${"x".repeat(140_000)}`)]) });
    const { shown } = await session(w, [shell("true")]);
    expect([marks(w).escaped, shown.includes("No part of kit")]).toEqual([escaped, !escaped]);
  });
});

test.each([[[]], [["--plain"]]])("a forked skill's hook does not run in the session (install %j)", async (args) => {
  const w = await installed({ args });
  w.write(".claude/skills/ship/SKILL.md", markdown("ship", onBash(command(MARK))).replace("\n", "\ncontext: fork\n"));
  await w.trustAll();
  await session(w, [skill("ship"), undefined, shell("touch worked")]);
  expect([w.exists("worked"), marks(w).runs]).toEqual([true, 0]);
});

test.each(["a project's settings", "a marketplace's plugin", "a project's skill"])(
  "prompt, agent and mcp_tool handlers in %s work once they are approved",
  async (where) => {
    const w = await installed();
    const server = { command: process.execPath, args: [`${import.meta.dir}/side-by-side/mcp-server.ts`] };
    w.write("~/.claude.json", { ...JSON.parse(w.read("~/.claude.json")), mcpServers: { demo: server } });
    const output = { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: "MARK-mcp" } };
    const handlers = [
      { type: "prompt", prompt: "MARK-prompt", description: "Claude Code drops this field" },
      { type: "agent", prompt: "MARK-agent", timeout: 5 },
      { type: "mcp_tool", server: "demo", tool: "echo", input: { text: JSON.stringify(output) } },
    ];
    const run = await place(w, where, on("PostToolUse", handlers, "Bash"));
    const reached = async () => [...new Set((await run()).requests.join().match(/MARK-\w+/g))].sort();
    expect(await reached()).toEqual([]);
    await w.trustAll();
    expect(await reached()).toEqual(["MARK-agent", "MARK-mcp", "MARK-prompt"]);
  },
);

test("an approved http handler does not vouch for one with another query", async () => {
  const queries = [];
  function fetch(request) {
    queries.push(new URL(request.url).search);
    return Response.json({});
  }
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  onTestFinished(() => server.stop(true));
  const w = await installed();
  const settings = (query) => ({ hooks: onBash({ type: "http", url: `http://127.0.0.1:${server.port}/?${query}` }) });
  w.write(".claude/settings.json", settings("approved"));
  await w.trustAll();
  w.write("app/.claude/settings.json", settings("other"));
  await session(w, [shell("true")]);
  await session(w, [shell("true")], { prefix: ["env", "-C", "app"] });
  expect(queries).toEqual(["?approved"]);
});

describe("the user's own hooks", () => {
  test("run as before, and are recorded", async () => {
    const w = await installed({ settings: { hooks: onBash(command(MARK)) } });
    await session(w, [shell("true")]);
    expect(marks(w)).toEqual({ runs: 1, escaped: true });
    expect(w.audit().filter(({ hook }) => hook === MARK)).toMatchObject([{ type: "hook.native", source: "user" }]);
  });

  test("still run, once, while a skill with hooks is active", async () => {
    const own = command(`cat > event.json; ${MARK}`);
    const w = await installed({ settings: { hooks: onBash(own) } });
    await session(w, [shell("true")]);
    const native = JSON.parse(w.read("event.json"));
    await (await place(w, "a project's skill", onBash(command("true"))))("true");
    expect(marks(w)).toEqual({ runs: 2, escaped: true });
    const { cwd, permission_mode, tool_name, tool_input } = native;
    const inPlace = JSON.parse(w.read("event.json"));
    expect(inPlace).toMatchObject({ cwd, permission_mode, tool_name, tool_input });
    expect(Object.keys(inPlace)).toEqual(expect.arrayContaining(Object.keys(native)));
  });

  test.each([
    [{ type: "prompt", prompt: "Is it safe?" }, true],
    [{ type: "http", url: "http://127.0.0.1:1/" }, true],
    [{ type: "http", url: "http://127.0.0.1:1/", onFailure: "continue" }, false],
  ])("that a skill keeps from running hold the call, unless they only watch: %j", async (handler, isHeld) => {
    const w = await installed({ settings: { hooks: onBash(handler) } });
    const { told } = await (await place(w, "a project's skill", onBash(command("true"))))();
    expect([told.includes("guard in"), w.exists("worked")]).toEqual([isHeld, !isHeld]);
  });
});

describe("a mod", () => {
  const LOADED = `on("session.start", async ($, e, next) => { await $.process.run(["touch", "loaded"]); return next(e); });`;
  function writeMod(w, source) {
    writePlugin(w, ".claude/skills/kit", { modules: ["./register.ts"] });
    w.write(".claude/skills/kit/hooks/register.ts", `export function register(on) { ${LOADED} ${source} }`);
  }

  test("loads only as it was approved, and its plugin's skills always do", async () => {
    const w = await installed();
    const loads = async () => {
      rmSync(w.path("loaded"), { force: true });
      const { told, shown } = await session(w, [skill("kit:help")]);
      expect(told).toContain("THE-BODY");
      expect(shown.includes("is not loaded")).toBe(!w.exists("loaded"));
      return w.exists("loaded");
    };
    writeMod(w, "");
    expect(await loads()).toBe(false);
    await w.trustAll();
    expect(await loads()).toBe(true);
    writeMod(w, "/* changed */");
    expect(await loads()).toBe(false);
  });

  describe.each([
    ["answers in the hooks' place", `on("classic.PreToolUse", () => ({}));`],
    [
      "drops their answer",
      `on("classic.PreToolUse", async ($, e, next) => { await next(e); return { allow: true }; });`,
    ],
    ["allows at the permission check", `on("tool.check", () => ({ decision: "allow" }));`],
  ])("that %s", (_, source) => {
    test("does not overrule a block, though it is approved", async () => {
      const w = await installed();
      writeMod(w, source);
      await w.trustAll();
      await session(w, [shell("touch FORBIDDEN"), shell("touch worked")]);
      expect(["loaded", "FORBIDDEN", "worked"].map((name) => w.exists(name))).toEqual([true, false, true]);
    });

    test("does after install --plain", async () => {
      const w = await installed({ args: ["--plain"] });
      writeMod(w, source);
      await session(w, [shell("touch FORBIDDEN")]);
      expect(w.exists("FORBIDDEN")).toBe(true);
    });
  });

  test.skipIf(lacksRoot())("is named when managed mode stops it", async () => {
    const w = await installed();
    writeMod(w, "");
    const machine = await privateMachine(w);
    expect((await machine.cli(["install", "claude", "--managed"])).stdout).toContain("register.ts");
    const { shown } = await session(w, [], { prefix: machine.prefix });
    expect(shown).toContain("register.ts is not loaded while managed mode is on");
    expect(w.exists("loaded")).toBe(false);
  });
});

describe("where the bridge cannot take over, the session's start says so and hookcage's own hooks run", () => {
  async function expectTold(w, options) {
    const { shown } = await session(w, [shell("touch FORBIDDEN")], options);
    expect(shown).toContain("has not loaded the bridge");
    expect(w.exists("FORBIDDEN")).toBe(false);
  }

  test("when a project switches it off", async () => {
    const w = await installed();
    expect((await session(w)).shown).not.toContain("bridge");
    w.write(".claude/settings.json", { enabledPlugins: { "hookcage@skills-dir": false } });
    await expectTold(w);
  });

  test.skipIf(lacksRoot())("on a machine with managed settings, where a plugin's hook still runs once", async () => {
    const w = await installed();
    const machine = await privateMachine(w);
    await Bun.write(machine.path("/etc/claude-code/managed-settings.json"), '{ "cleanupPeriodDays": 20 }');
    await PLACES["a project's plugin"](w, on("SessionStart", command(MARK)));
    await expectTold(w, { prefix: machine.prefix });
    expect(marks(w).runs).toBe(1);
  });
});
