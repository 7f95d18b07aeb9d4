import { describe, expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { BACKENDS } from "../../core/sandbox/matrix.ts";
import { enginesOf } from "../../support/engine.ts";
import { lacks, lacksRoot } from "../../support/needs.ts";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, plugin, prompt, world } from "../../support/world.ts";
import { scaled } from "./scale.ts";

const MOMENTS = await fc.sample(fc.noBias(fc.integer({ min: 100, max: 1100 })), { seed: 7, numRuns: scaled(200, 20) });

/** Kills a command at seeded moments spread over its usual duration, with `reset` before and `check` after each. */
async function killRepeatedly(w, args, { reset = () => {}, check, stdin }) {
  await reset();
  const started = performance.now();
  await w.cli(args, { stdin });
  const usual = performance.now() - started;
  let killed = 0;
  for (const moment of MOMENTS) {
    await reset();
    const child = w.spawn([w.executable, ...args], { stdin });
    await Bun.sleep((usual * moment) / 1000);
    child.kill("SIGKILL");
    await child.exited;
    if (child.signalCode) killed++;
    await check();
  }
  expect(killed).toBeGreaterThan(0);
}

const SETTINGS = { model: "kept", hooks: on("Stop", command("echo native")) };
const commandsIn = (w, path) => (w.exists(path) ? JSON.stringify(Bun.JSONC.parse(w.read(path))) : "");

describe("kill -9 at random moments", () => {
  test.each(BACKENDS)("of run leaves no process and a whole log under $backend", async (sandbox) => {
    const w = world({ sandbox });
    const sleep = markedSleep();
    const starter = w.write("~/a.ts", `export default () => void Bun.spawn("${sleep}".split(" "));`);
    w.userHooks(on("PreToolUse", [command(`${sleep} & sleep 0.01`), command("exit 2"), plugin(starter)]));
    const leftovers = () =>
      [sleep, `${w.executable} --internal-confine`].flatMap((text) => processesRunning(text, { loosely: true }));
    await killRepeatedly(w, ["run"], {
      stdin: w.event(bash()),
      check: () => expect(w.audit().length).toBeGreaterThan(0),
    });
    // An engine keeps sandboxes waiting for as long as it lives.
    rmSync(join(w.state, "engines"), { recursive: true, force: true });
    await eventually(() => leftovers().length === 0, "the hooks to end");
    const { decision, notices } = await w.run();
    expect([decision, notices.filter((notice) => !notice.includes("in the background"))]).toEqual(["block", []]);
  });

  test.each(BACKENDS)(
    "of the engine lets no blocked call pass, and runs no hook twice, under $backend",
    async (sandbox) => {
      const w = Object.assign(world({ sandbox }), { engine: "resident" });
      w.userHooks(on("PreToolUse", command("grep -o 'call-[0-9]*' >> log; exit 2")));
      for (const [index, moment] of MOMENTS.entries()) {
        const answer = w.run(bash("ls", { tool_use_id: `call-${index}` }));
        const engines = enginesOf(w);
        await Bun.sleep(moment / 15);
        for (const pid of engines) process.kill(pid, "SIGKILL");
        expect((await answer).decision).toBe("block");
        await eventually(() => !enginesOf(w).some((pid) => engines.includes(pid)), "the engine to end");
        rmSync(join(w.state, "engines"), { recursive: true, force: true });
      }
      await w.run();
      const calls = w.read("log").trim().split("\n").slice(0, -1);
      expect(new Set(calls).size).toBe(calls.length);
    },
  );

  test("of trust approves that digest or nothing", async () => {
    const w = world();
    w.write("a.sh", "#!/bin/sh\necho approved");
    w.repoHooks(on("UserPromptSubmit", command("./a.sh")));
    const { digest } = await w.repoSource();
    await killRepeatedly(w, ["trust", "--digest", digest], {
      reset: () => rmSync(join(w.state, "trust"), { recursive: true, force: true }),
      async check() {
        const { state, error } = await w.repoSource();
        expect({ state, error }).toEqual({ state: expect.stringMatching(/^(un)?trusted$/), error: null });
        w.write("a.sh", "#!/bin/sh\necho edited");
        expect((await w.run(prompt())).context).toBe(state === "trusted" ? "approved" : "");
        w.write("a.sh", "#!/bin/sh\necho approved");
      },
    });
  });

  test("of revoke drops all approvals or none", async () => {
    const w = world();
    const versions = ["one", "two"].map((word) => on("Stop", command(`echo ${word}`)));
    const eachVersion = async (action) => {
      const results = [];
      for (const hooks of versions) results.push(w.repoHooks(hooks) && (await action()));
      return results;
    };
    await killRepeatedly(w, ["revoke"], {
      reset: () => eachVersion(() => w.trust()),
      check: async () =>
        expect((await eachVersion(async () => (await w.repoSource()).state)).join()).toMatch(
          /^(trusted,trusted|untrusted,untrusted)$/,
        ),
    });
  });

  test("of install leaves the settings as they were or as they should be", async () => {
    const w = world();
    const path = w.write("~/.claude/settings.json", SETTINGS);
    const before = w.read(path);
    await w.cli(["install", "claude"]);
    const after = w.read(path);
    expect(after).not.toBe(before);
    await killRepeatedly(w, ["install", "claude"], {
      reset: () => w.write(path, before),
      check: () => expect([before, after]).toContain(w.read(path)),
    });
  });

  test("of import loses no hook, and running it again finishes the job", async () => {
    const w = world();
    const path = "~/.claude/settings.json";
    await killRepeatedly(w, ["import", w.path(path)], {
      reset: () => [w.write(path, SETTINGS), rmSync(w.userFile, { force: true })],
      async check() {
        expect(commandsIn(w, path) + commandsIn(w, w.userFile)).toContain("echo native");
        await w.cli(["import", w.path(path)]);
        expect(commandsIn(w, path)).toContain("kept");
        expect(
          [commandsIn(w, path), commandsIn(w, w.userFile)].map((text) => text.split("echo native").length - 1),
        ).toEqual([0, 1]);
      },
    });
  });
});

describe.skipIf(lacksRoot() || lacks("unshare", "mount")).each([
  ["full", "{ cat /dev/zero > ~/filler || true; } 2>/dev/null"],
  ["read-only", "mount -o remount,ro ~"],
])("with a %s disk under the home folder", (_, spoil) => {
  /** Runs hookcage in a private mount namespace, on a spoilt copy of the home folder, and copies that back. */
  const onBadDisk = (w, args, stdin) => {
    const script = `set -e; cp -a ~ "$0/copy"; mount -t tmpfs -o size=1m tmpfs ~; cp -a "$0/copy/." ~; ${spoil}
      status=0; "$@" || status=$?; rm -rf "$0/copy"; cp -a ~ "$0/copy"; umount --lazy ~
      rm -rf ~ "$0/copy/filler"; mv "$0/copy" ~; exit $status`;
    return w.exec(["unshare", "--mount", "bash", "-c", script, w.root, w.executable, ...args], { stdin });
  };
  const outside = () => world({ workspace: "project" });

  test("verdicts stand, with a notice, and the log stays whole", async () => {
    const w = outside();
    w.repoHooks(on("PreToolUse", command("if grep -q forbidden; then exit 2; fi")));
    await w.trust();
    w.write(join(w.state, "audit.jsonl"), `${" ".repeat(4000)}{}\n`);
    for (const [line, decision] of [
      ["forbidden", "block"],
      ["fine", "continue"],
    ]) {
      const answer = JSON.parse((await onBadDisk(w, ["run", "--json"], w.event(bash(line)))).stdout);
      expect(answer).toMatchObject({
        decision,
        notices: expect.arrayContaining([expect.stringContaining("audit log")]),
      });
    }
    expect(w.audit()).toEqual([{}]);
  });

  test("trust fails and approves nothing", async () => {
    const w = outside();
    w.repoHooks(on("Stop", command("true")));
    const { exitCode, stderr } = await onBadDisk(w, ["trust", "--digest", (await w.repoSource()).digest]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Cannot change the trust store")]);
    expect(await w.repoSource()).toMatchObject({ state: "untrusted", error: null });
  });

  test.each(["install claude", "import"])("%s fails and damages nothing", async (line) => {
    const w = outside();
    const path = w.write("~/.claude/settings.json", SETTINGS);
    const before = w.read(path);
    const { exitCode, stderr } = await onBadDisk(w, line.split(" "));
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/ENOSPC|EROFS|no space|read-only/i)]);
    expect([w.read(path), existsSync(w.userFile)]).toEqual([before, false]);
  });
});
