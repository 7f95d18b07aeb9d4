import { describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../../lib/core/hosts/claude/drop-in.ts";
import { install, privateMachine } from "../../core/hosts/support.ts";
import { lacksRoot } from "../../support/needs.ts";
import { bash, command, EXECUTABLE, on, world } from "../../support/world.ts";

const MANAGED = ["claude", "--managed"];
const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const refuse = command("echo no >&2; exit 2");

describe("run --managed", () => {
  const run = (w) => w.run(bash(), { args: ["--host", ...MANAGED] });

  test("runs the user's native hooks, but not hookcage's own registration", async () => {
    const w = world();
    w.write("~/.claude/settings.json", { hooks: on("PreToolUse", refuse) });
    await install(w, "claude");
    expect(await run(w)).toMatchObject({
      decision: "block",
      notices: [],
      runs: [{ source: "user", hook: refuse.command }],
    });
    expect((await w.run(bash(), { args: ["--host", "claude"] })).runs).toBeEmpty();
  });

  test("says that a handler which only Claude Code can run does not run", async () => {
    const w = world();
    w.write("~/.claude/settings.json", { hooks: on("PreToolUse", { type: "prompt", prompt: "Safe?" }) });
    expect((await run(w)).notices).toEqual([expect.stringContaining("does not run while managed mode is on")]);
  });
});

describe.skipIf(lacksRoot())("install --managed", () => {
  test("explain shows the adopted hooks, unless it is asked about another agent", async () => {
    const w = world();
    w.write("~/.claude/settings.json", { hooks: on("PreToolUse", refuse) });
    const machine = await privateMachine(w);
    await machine.cli(["install", ...MANAGED]);
    const explain = async (...args) => (await machine.cli(["explain", "--command", "ls", ...args])).stdout;
    expect(await explain()).toContain(refuse.command);
    expect(await explain("--host", "codex")).not.toContain(refuse.command);
  });

  test.each(["~/.claude/settings.json", ".claude/settings.json"])(
    "allow --shared writes a grant into %s",
    async (file) => {
      const w = world();
      w.write("~/rules.txt", "");
      w.write(file, { model: "kept", hooks: on("PreToolUse", command("cat ~/rules.txt")) });
      const machine = await privateMachine(w);
      await machine.cli(["install", ...MANAGED]);
      const decide = async () =>
        JSON.parse((await machine.cli(["run", "--host", ...MANAGED, "--json"], { stdin: w.event(bash()) })).stdout)
          .decision;
      const { sources } = JSON.parse((await machine.cli(["list", "--json"])).stdout);
      for (const { digest } of sources.filter((source) => source.digest))
        await machine.cli(["trust", "--digest", digest]);
      expect(await decide()).toBe("ask");
      expect((await machine.cli(["allow", "--yes", "--shared"])).exitCode).toBe(0);
      expect([await decide(), JSON.parse(w.read(file)).model]).toEqual(["continue", "kept"]);
    },
  );

  test("writes a drop-in and a copy that every user can run and only root can change; uninstall removes both", async () => {
    const w = world();
    const machine = await privateMachine(w);
    const present = () => [DROP_IN, MANAGED_EXECUTABLE].map((path) => existsSync(machine.path(path)));
    expect((await machine.cli(["install", ...MANAGED, "--dry-run"])).stdout).toContain("allowManagedHooksOnly");
    expect(present()).toEqual([false, false]);

    const { stdout } = await machine.exec([
      "sh",
      "-c",
      'umask 077; exec "$@"',
      "sh",
      EXECUTABLE,
      "install",
      ...MANAGED,
    ]);
    expect(stdout).toContain("These stop running");
    const stats = [DROP_IN, MANAGED_EXECUTABLE].map((path) => statSync(machine.path(path)));
    expect(stats.map(({ uid, mode }) => [uid, mode & 0o777])).toEqual([
      [0, 0o644],
      [0, 0o755],
    ]);
    expect(readFileSync(machine.path(DROP_IN), "utf8")).not.toContain(w.home);
    expect(
      (await machine.exec([...AS_NOBODY, "sh", "-c", `cd /; cat ${DROP_IN} && ${MANAGED_EXECUTABLE} -V`])).exitCode,
    ).toBe(0);

    await machine.cli(["install", ...MANAGED]);
    expect(statSync(machine.path(MANAGED_EXECUTABLE)).ino).toBe(stats[1].ino);
    expect((await machine.cli(["uninstall"])).stdout).toContain("uninstall claude --managed");
    await machine.cli(["uninstall", ...MANAGED]);
    expect(present()).toEqual([false, false]);
  });

  test("is refused for anyone but root, and in a folder that others can write", async () => {
    const w = world();
    const machine = await privateMachine(w);
    copyFileSync(EXECUTABLE, machine.path("/opt/download"));
    const unprivileged = await machine.exec(["env", "-C", "/", ...AS_NOBODY, "/opt/download", "install", ...MANAGED]);
    expect(unprivileged).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("sudo") });
    chmodSync(machine.path("/opt"), 0o777);
    expect((await machine.cli(["install", ...MANAGED])).stderr).toContain("Others than root can write /opt");
    expect(existsSync(machine.path(DROP_IN))).toBe(false);
  });

  test.each([".claude/settings.json", ".claude/settings.local.json"])(
    "%s needs trust, which covers only its hooks",
    async (file) => {
      const w = world();
      const machine = await privateMachine(w);
      const json = async (args, options) => JSON.parse((await machine.cli([...args, "--json"], options)).stdout);
      const listed = async () => (await json(["list"])).sources.find(({ path }) => path === w.path(file));
      const run = () => json(["run", "--host", ...MANAGED], { stdin: w.event(bash()) });
      w.write(file, { hooks: on("PreToolUse", refuse) });
      expect(await listed()).toBeUndefined();

      await machine.cli(["install", ...MANAGED]);
      expect(await run()).toMatchObject({ decision: "continue", runs: [] });
      await machine.cli(["trust", "--digest", (await listed()).digest]);
      w.write(file, { permissions: { allow: ["Bash(ls)"] }, hooks: on("PreToolUse", refuse) });
      expect(await run()).toMatchObject({ decision: "block", notices: [], runs: [{ source: "repo" }] });

      w.write(file, {});
      expect((await listed()).state).toBe("changed");
      expect((await run()).decision).toBe("block");
    },
  );
});
