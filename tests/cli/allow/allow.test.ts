import { describe, expect, onTestFinished, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { onTerminal } from "../../support/terminal.ts";
import { bash, command, on, prompt, world } from "../../support/world.ts";

const LINE = "cat ~/rules.txt 2>/dev/null; true";
const GRANT = { read: ["~/rules.txt"] };
const REPO_FILE = ".hookcage/hooks.json";
const hooksOf = (line, fields = {}) => on("UserPromptSubmit", command(line, fields));
const grantsIn = (w, path) => Bun.JSONC.parse(w.read(path).trim()).hooks.UserPromptSubmit[0].hooks[0].sandbox;

const NEVER_OFFERED = [
  ["read", "~/.ssh/id_ed25519"],
  ["read", "~/.aws/credentials"],
  ["read", "~/.claude/.credentials.json"],
  ["read", "~/.git-credentials"],
  ["read", "~/.config/gh/hosts.yml"],
  ["write", "~/.bashrc"],
  ["write", "~/.gitconfig"],
  ["write", "~/.local/bin/tool"],
  ["write", "~/.config/autostart/a.desktop"],
  ["write", "~/.claude/settings.json"],
  ["write", "~/.claude/hooks/guard.py"],
  ["write", "~/.claude/commands/ship.md"],
];

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    /** A world in which the hook that `install` puts there has been refused once. */
    async function refused(install = (w) => w.userHooks(hooksOf(LINE))) {
      const w = world({ sandbox });
      w.write("~/rules.txt", "rule");
      await install(w);
      expect((await w.run(prompt())).notices).toEqual([expect.stringContaining("hookcage allow")]);
      w.session = "session-2";
      return w;
    }
    const inRepository = (w) => w.repoHooks(hooksOf(LINE)) && w.trust();
    const reads = async (w) => (await w.run(prompt())).context === "rule";

    test("--yes puts the smallest grant in the user's file", async () => {
      const w = await refused();
      expect((await w.cli(["allow", "--yes"])).exitCode).toBe(0);
      expect(grantsIn(w, w.userFile)).toEqual(GRANT);
      expect(await w.run(prompt())).toMatchObject({ context: "rule", notices: [] });
      expect((await w.json(["allow"])).hooks).toEqual([]);
    });

    test("comments, a BOM, CRLF and earlier grants survive", async () => {
      const hooks = hooksOf(LINE, { sandbox: { read: ["~/other"] } });
      const text = JSON.stringify({ sandbox, hooks }, null, 2)
        .replace("{", "\uFEFF{\n  // mine")
        .replace('"~/other"', '"~/other" // why')
        .replaceAll("\n", "\r\n");
      const w = await refused((w) => w.write(w.userFile, text));
      await w.cli(["allow", "--yes"]);
      const edited = w.read(w.userFile);
      expect(grantsIn(w, w.userFile)).toEqual({ read: ["~/other", "~/rules.txt"] });
      expect(edited).toStartWith("\uFEFF{\r\n  // mine");
      expect(edited).not.toMatch(/[^\r]\n/);
      expect(edited).toContain("// why");
    });

    test("an operand picks the hook", async () => {
      const other = "cat ~/rules.txt >/dev/null 2>&1; : other";
      const w = await refused();
      w.userHooks(on("UserPromptSubmit", [command(LINE), command(other)]));
      await w.run(prompt());
      await w.cli(["allow", "--yes", "other"]);
      expect((await w.json(["allow"])).hooks.map(({ hook }) => hook)).toEqual([LINE]);
    });

    test("a repository's hook is granted for this user alone, until revoke", async () => {
      const w = await refused(inRepository);
      const before = w.read(REPO_FILE);
      await w.cli(["allow", "--yes"]);
      expect([w.read(REPO_FILE), await reads(w)]).toEqual([before, true]);
      const mentions = async () => (await w.cli(["list"])).stdout.split("~/rules.txt").length - 1;
      expect(await mentions()).toBe(2);

      await w.cli(["revoke"]);
      await w.trust();
      expect([await mentions(), await reads(w)]).toEqual([1, false]);
    });

    test("such a grant does not reach the same hook in another repository", async () => {
      const w = await refused(inRepository);
      await w.cli(["allow", "--yes"]);
      expect(await reads(w)).toBe(true);
      w.workspace = w.path("~/second");
      w.write(".git/HEAD", "");
      await inRepository(w);
      expect(await reads(w)).toBe(false);
    });

    test("--shared edits the repository's file, which stays trusted", async () => {
      const w = await refused(inRepository);
      await w.cli(["allow", "--yes", "--shared"]);
      expect(grantsIn(w, REPO_FILE)).toEqual(GRANT);
      expect(await w.run(prompt())).toMatchObject({ context: "rule", notices: [] });
    });

    test("--shared approves no other change", async () => {
      const w = await refused(inRepository);
      w.repoHooks({ ...hooksOf(LINE), ...on("Stop", command("touch ran")) });
      const { exitCode, stderr } = await w.cli(["allow", "--yes", "--shared"]);
      await w.run({ hook_event_name: "Stop" });
      expect([exitCode === 0, w.exists("ran")]).toEqual([false, false]);
      expect(stderr).toContain("hookcage trust");
    });

    test("--never keeps refusing in silence, and another refusal is still told", async () => {
      const w = await refused((w) => w.userHooks(hooksOf("cat ~/rules.txt ~/more.txt 2>/dev/null; true")));
      await w.cli(["allow", "--never"]);
      expect([await reads(w), (await w.run(prompt())).notices]).toEqual([false, []]);
      expect((await w.json(["allow"])).hooks).toEqual([]);
      w.write("~/more.txt", "");
      expect((await w.run(prompt())).notices).toEqual([expect.stringContaining("read ~/more.txt")]);
    });

    test("with no terminal it shows the grant and gives none", async () => {
      const w = await refused();
      const { stdout, stderr, exitCode } = await w.cli(["allow"], { stdin: "y\n" });
      expect(stdout).toContain("read ~/rules.txt");
      expect(stderr).toContain("--yes");
      expect([exitCode, await reads(w)]).toEqual([1, false]);
    });

    test.each([
      ["y", "rule", 0],
      ["n", "", 1],
      ["", "", 1],
      ["never", "", 0],
    ])("on a terminal, the answer %p is followed", async (answer, context, told) => {
      const w = await refused();
      const { exitCode } = await onTerminal(w, [w.executable, "allow"], { answers: [["Grant this?", `${answer}\n`]] });
      const after = await w.run(prompt());
      expect([exitCode, after.context ?? "", after.notices.length]).toEqual([0, context, told]);
    });

    test.each([
      ["hookcage allow --yes", "ask"],
      ["hookcage allow --never", "ask"],
      ["cd src && npx hookcage allow --shared --yes", "ask"],
      ["sh -c 'hookcage allow --yes'", "ask"],
      ["hookcage allow --help", "continue"],
      ["direnv allow", "continue"],
    ])("the tripwire answers `%s` with %s", async (line, decision) => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", command("true")));
      expect((await w.run(bash(line))).decision).toBe(decision);
    });

    test("--reset has a wanted refusal told again", async () => {
      const w = await refused();
      await w.cli(["allow", "--never"]);
      expect([(await w.run(prompt())).notices, (await w.cli(["list"])).stdout]).toEqual([
        [],
        expect.stringContaining("--reset"),
      ]);
      await w.cli(["allow", "--reset"]);
      expect((await w.run(prompt())).notices).toEqual([expect.stringContaining("hookcage allow")]);
    });

    test("the review of a changed script shows what you alone have granted it", async () => {
      const w = await refused(inRepository);
      await w.cli(["allow", "--yes"]);
      w.write(".hookcage/new.sh", "true");
      expect((await w.cli(["trust"])).stdout).toMatch(/you allowed.*rules\.txt/);
    });

    test("a refusal at an event where Claude Code shows nothing is told at the next", async () => {
      const w = world({ sandbox });
      w.userHooks(on("SessionEnd", command("echo > ~/ended.log; true")));
      const send = (event) =>
        w.cli(["run", "--host", "claude"], { stdin: w.event(event), env: { CLAUDE_PROJECT_DIR: w.workspace } });
      await send({ hook_event_name: "SessionEnd", reason: "other" });
      expect([(await send(prompt())).stdout, (await send(prompt())).stdout]).toEqual([
        expect.stringContaining("ended.log"),
        "",
      ]);
    });

    test.each(NEVER_OFFERED)("it never offers to %s %s, which a person can still grant", async (access, path) => {
      const line = `(${access === "read" ? "cat" : "echo >>"} ${path}) >/dev/null 2>&1 && echo done; true`;
      const w = await refused((w) => w.write(path, "") && w.userHooks(hooksOf(line)));
      expect((await w.cli(["allow", "--yes"])).stdout).toContain("not offered");
      expect(grantsIn(w, w.userFile)).toBeUndefined();
      w.userHooks(hooksOf(line, { sandbox: { [access]: [path] } }));
      expect((await w.run(prompt())).context).toBe("done");
    });

    test.each([
      ["echo x > ~/.claude/mytool/count", { write: ["~/.claude/mytool/"] }],
      ["echo x > ~/.copilot/mytool/count", { write: ["~/.copilot/mytool/"] }],
      ["echo x >> ~/.claude/projects/hook.log", { write: ["~/.claude/projects/hook.log"] }],
      ["echo x >> ~/.local/share/other/hook.log", { write: ["~/.local/share/other/hook.log"] }],
      ["echo x >> .claude/hooks/debug.log", { write: [".claude/hooks/debug.log"] }],
      ["echo x > ~/.claude/count", { write: ["~/.claude/count"] }],
      ["echo x > .claude/hooks/logs/count", { write: [".claude/hooks/logs/"] }],
    ])("for `%s` it grants %j, which is enough", async (line, grants) => {
      const w = await refused((w) => {
        for (const folder of ["~/.claude/mytool", "~/.copilot/mytool", ".claude/hooks/logs"])
          w.write(`${folder}/count`, "");
        for (const path of ["~/.claude/projects/a/b.jsonl", "~/.local/share/other/history"]) w.write(path, "");
        w.userHooks(hooksOf(`(${line}) 2>/dev/null && echo done; true`));
      });
      await w.cli(["allow", "--yes"]);
      expect(grantsIn(w, w.userFile)).toEqual(grants);
      expect(await w.run(prompt())).toMatchObject({ context: "done", notices: [] });
    });

    test.skipIf(lacks("curl"))("it adds a host to those granted, and none to a network that is false", async () => {
      const [one, other] = [1, 2].map(() => {
        const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("served") });
        onTestFinished(() => server.stop(true));
        return `127.0.0.1:${server.port}`;
      });
      const outcomes = [];
      for (const network of [[other], false]) {
        const w = world({ sandbox });
        w.userHooks(hooksOf(`curl -sf http://${one}/; true`, { sandbox: { network } }));
        await w.run(prompt());
        await w.cli(["allow", "--yes"]);
        outcomes.push([grantsIn(w, w.userFile).network, (await w.run(prompt())).context]);
      }
      expect(outcomes).toEqual([
        [expect.arrayContaining([one, other]), "served"],
        [false, ""],
      ]);
    });

    test.each([
      ["~", undefined],
      ["~/.claude", undefined],
      ["~/notes", { read: ["~/notes/"] }],
    ])("for a listing of %s it grants %j", async (folder, grants) => {
      const w = await refused((w) => {
        for (const path of ["~/.claude/a", "~/notes/a"]) w.write(path, "");
        w.userHooks(hooksOf(`ls ${folder} >/dev/null 2>&1; true`));
      });
      await w.cli(["allow", "--yes"]);
      expect(grantsIn(w, w.userFile)).toEqual(grants);
    });
  });
}
