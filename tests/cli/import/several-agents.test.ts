// Hooks from one agent run under every agent. Where several have hooks for one hook file, each keeps its own.
import { describe, expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";
import { CLAUDE, CODEX, GEMINI, handlersIn, importing, unwrapped } from "./support.ts";

const FILES = { claude: CLAUDE, codex: CODEX, gemini: GEMINI, salaam: "~/.config/salaam/hooks.json" };
const HOSTS = ["claude", "copilot", "codex", "gemini", "salaam"];

const guard = (word, fields = {}) => command(`echo ${word} >&2; exit 2`, fields);
const give = (w, agent, handler = guard(agent), file = FILES[agent]) =>
  w.write(file, { hooks: on(agent === "gemini" ? "BeforeTool" : "PreToolUse", handler) });

/** The word of each guard that runs, by agent. */
async function running(w) {
  const entries = [];
  for (const host of HOSTS) {
    const { runs } = await w.run(bash(), { args: ["--host", host] });
    const words = runs.map((run) => /echo (\w+)/.exec(JSON.stringify(run))[1]);
    if (words.length > 0) entries.push([host, words.sort().join()]);
  }
  return Object.fromEntries(entries);
}
const everywhere = (word) => Object.fromEntries(HOSTS.map((host) => [host, word]));
const EACH_ITS_OWN = { claude: "claude", copilot: "claude", codex: "codex" };

test.each(Object.keys(FILES))("hooks from %s alone run under every agent", async (agent) => {
  const w = world();
  give(w, agent);
  expect(await importing(w)).not.toContain('"hosts"');
  expect(await running(w)).toEqual(everywhere(agent));
});

describe("in one import", () => {
  test("each agent keeps its own, and Claude Code's also run where its settings do", async () => {
    const w = world();
    for (const agent of ["claude", "codex", "gemini"]) give(w, agent);
    expect(unwrapped(await importing(w))).toContain('only under their own: "hosts": ["codex"]');
    expect(handlersIn(w).map(({ hosts }) => hosts.toSorted())).toEqual([
      ["claude", "copilot", "cursor", "vscode"],
      ["codex"],
      ["gemini"],
    ]);
    expect(await running(w)).toEqual({ ...EACH_ITS_OWN, gemini: "gemini" });
  });

  test("one command that every agent has runs once under each, with that agent's timeout", async () => {
    const w = world();
    const timeouts = { claude: 3, codex: 9, gemini: 5000, salaam: 7 };
    for (const [agent, timeout] of Object.entries(timeouts)) give(w, agent, guard("same", { timeout }));
    expect(await importing(w)).toContain("Moved 4 hooks");
    expect(await running(w)).toEqual(everywhere("same"));
    expect(Object.fromEntries(handlersIn(w).map(({ from, timeout }) => [from, timeout]))).toEqual({
      ...timeouts,
      gemini: 5,
    });
  });

  test("a repository's hooks follow the same rule", async () => {
    const w = world();
    give(w, "claude", undefined, ".claude/settings.json");
    give(w, "codex", undefined, ".codex/hooks.json");
    await importing(w);
    await w.trust();
    expect([await running(w), (await w.json(["check"])).findings]).toEqual([EACH_ITS_OWN, []]);
  });

  test("agents whose hooks go to different hook files do not limit each other", async () => {
    const w = world();
    give(w, "claude");
    give(w, "codex", undefined, ".codex/hooks.json");
    await importing(w);
    await w.trust();
    expect(await running(w)).toEqual(everywhere("claude,codex"));
  });

  test("--dry-run shows the limits of both", async () => {
    const w = world();
    for (const agent of ["claude", "codex"]) give(w, agent);
    expect((await importing(w, "--dry-run")).match(/^ +\+ +"hosts":/gm)).toHaveLength(2);
  });
});

describe("in two imports", () => {
  async function oneAfterTheOther(first, second) {
    const w = world();
    give(w, "claude", first);
    await importing(w);
    give(w, "codex", second);
    await importing(w);
    return w;
  }

  test("the later agent keeps its own, and the earlier hook stops nowhere", async () => {
    expect(await running(await oneAfterTheOther())).toEqual({ ...everywhere("claude"), codex: "claude,codex" });
  });

  test.each([
    [5, 5],
    [9, 5],
  ])("one command with %d s and then %d s becomes one hook of both", async (first, second) => {
    const w = await oneAfterTheOther(guard("same", { timeout: first }), guard("same", { timeout: second }));
    expect(await running(w)).toEqual(everywhere("same"));
    expect(handlersIn(w)).toMatchObject([{ from: ["claude", "codex"], timeout: first }]);
  });

  test("one command that the later agent gives more time keeps that time", async () => {
    const w = await oneAfterTheOther(guard("same", { timeout: 5 }), guard("same", { timeout: 9 }));
    expect(handlersIn(w)).toMatchObject([{ timeout: 5 }, { hosts: ["codex"], timeout: 9 }]);
  });

  test("a hook is not taken for one that has been switched to another agent", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", guard("claude", { timeout: 600, from: ["claude"], hosts: ["gemini"] })));
    give(w, "claude");
    await importing(w);
    expect((await running(w)).claude).toBe("claude");
  });

  test("a later hook of one of several agents is that agent's alone", async () => {
    const w = world();
    for (const agent of ["claude", "codex"]) give(w, agent);
    await importing(w);
    give(w, "codex", guard("later"));
    await importing(w);
    expect(await running(w)).toEqual({ ...EACH_ITS_OWN, codex: "codex,later" });
  });
});

describe.each([
  ["different commands", guard],
  ["one command", () => guard("same")],
])("after an import of %s that was interrupted", (_, guardOf) => {
  /** Each is the agents whose hooks are in the hook file, and those whose settings still have them. */
  const STAGES = [
    [["claude"], ["claude", "codex"]],
    [["claude"], ["codex"]],
    [["claude", "codex"], ["codex"]],
  ];

  describe.each([
    ["another import", () => [[]]],
    ["an import of each file", (w, agents) => agents.map((agent) => [w.path(FILES[agent])])],
  ])("%s finishes the job", (_how, importsOf) => {
    test.each(STAGES)("with %j copied and %j not yet removed", async (copied, left) => {
      const w = world();
      for (const agent of ["claude", "codex"]) give(w, agent, guardOf(agent));
      await importing(w);
      const finished = handlersIn(w);
      const written = finished.filter(({ from }) => copied.includes(from[0]));
      w.userHooks(on("PreToolUse", written));
      for (const agent of left) give(w, agent, guardOf(agent));

      for (const args of importsOf(w, left)) await importing(w, ...args);
      expect([handlersIn(w), handlersIn(w, CLAUDE), handlersIn(w, CODEX)]).toEqual([finished, [], []]);
    });
  });
});
