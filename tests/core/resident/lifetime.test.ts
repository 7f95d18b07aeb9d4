import { describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { enginesOf } from "../../support/engine.ts";
import { lacks } from "../../support/needs.ts";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, prompt } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";
import { endOf, naturalWorld, runnerOf, servingEngine, TELLS_RUNNER } from "./support.ts";

async function served(options, hooks = {}) {
  const w = naturalWorld(options);
  w.userHooks({ ...on("UserPromptSubmit", TELLS_RUNNER), ...hooks });
  return { w, engine: await servingEngine(w) };
}

test("the first event runs in its own process and starts one engine, which answers the next ones", async () => {
  const w = naturalWorld();
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
  const first = await Promise.all(Array.from({ length: 8 }, () => runnerOf(w)));
  const engine = await servingEngine(w);
  expect(new Set(first).size).toBeGreaterThan(1);
  expect([await runnerOf(w), await runnerOf(w), enginesOf(w)]).toEqual([engine, engine, [engine]]);
  expect((await w.cli(["doctor"])).stdout).toContain(`Process ${engine} answers the events of bun`);
});

test("an engine ends with its agent, and leaves no file", async () => {
  const w = naturalWorld();
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
  w.write("event", w.event(prompt()));
  const agent = w.spawn([
    "bash",
    w.write("agent.sh", `while :; do sh -c '"$0" run; :' "$1" < event > runner; sleep 0.1; done`),
    w.executable,
  ]);
  await eventually(() => w.exists("runner") && enginesOf(w).includes(Number(w.read("runner"))), "an engine to answer");
  agent.kill("SIGKILL");
  await eventually(() => enginesOf(w).length === 0, "the engine to end");
  expect(readdirSync(join(w.state, "engines")).filter((name) => name.startsWith(`${agent.pid}-`))).toEqual([]);
});

test.skipIf(lacks("bwrap") || lacksBackend({ backend: "bwrap" }))(
  "a container that waits for all its processes ends",
  async () => {
    const w = naturalWorld();
    w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
    const container = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", w.executable, "run"];
    expect((await w.exec(container, { stdin: w.event(prompt()) })).stdout).toBe("2\n");
  },
);

test("an engine whose executable is replaced answers no more, and a new one takes over", async () => {
  const w = naturalWorld();
  const built = w.executable;
  w.executable = w.path("~/hookcage");
  copyFileSync(built, w.executable);
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
  const engine = await servingEngine(w);
  copyFileSync(built, w.path("~/new"));
  renameSync(w.path("~/new"), w.executable);
  expect(await runnerOf(w)).not.toBe(engine);
  await endOf(w, engine);
  expect(await servingEngine(w)).not.toBe(engine);
});

test("an engine ends when the state folder is removed", async () => {
  const { w, engine } = await served();
  rmSync(w.state, { recursive: true });
  await endOf(w, engine);
  expect(await servingEngine(w)).not.toBe(engine);
});

test('"resident": false ends the engine and starts no other', async () => {
  const { w, engine } = await served();
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER), { resident: false });
  await runnerOf(w);
  await endOf(w, engine);
  expect(await runnerOf(w)).not.toBe(await runnerOf(w));
  expect([enginesOf(w), readdirSync(join(w.state, "engines"))]).toEqual([[], []]);
  expect((await w.cli(["doctor"])).stdout).toContain('"resident": false');
});

test("a killed engine is replaced, and a folder that one left behind is removed after a day", async () => {
  const { w, engine } = await served();
  process.kill(engine, "SIGKILL");
  expect(await servingEngine(w)).not.toBe(engine);
  utimesSync(join(w.write(join(w.state, "engines/1-old/socket"), ""), ".."), 1, 1);
  await w.run({ ...prompt(), session_id: "another" });
  expect(w.exists(join(w.state, "engines/1-old"))).toBe(false);
});

test("a stopped engine delays an event a little, and never runs it a second time", async () => {
  const { w, engine } = await served({}, on("PreToolUse", command("echo ran >> log")));
  process.kill(engine, "SIGSTOP");
  expect((await w.run()).decision).toBe("continue");
  process.kill(engine, "SIGCONT");
  expect([await servingEngine(w), w.read("log")]).toEqual([engine, "ran\n"]);
});

test("a large event runs in the client, with the same result", async () => {
  const { w, engine } = await served();
  const runners = [];
  for (const size of [900_000, 1_100_000]) runners.push(Number((await w.run(prompt("a".repeat(size)))).context));
  expect(runners.map((runner) => runner === engine)).toEqual([true, false]);
  expect(runners[1]).toBeGreaterThan(0);
});

test("--help, a usage error and unreadable input are answered as without an engine", async () => {
  const { w, engine } = await served();
  const answers = () =>
    Array.fromAsync(
      [["--help"], ["--hots", "claude"], ["--deadline", "0"], ["--host", "claude"]]
        .values()
        .map((args) => w.cli(["run", ...args], { stdin: "{" })),
    );
  const withEngine = await answers();
  expect(await runnerOf(w)).toBe(engine);
  w.engine = "none";
  expect(await answers()).toEqual(withEngine);
});

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(`while a hook runs under ${sandbox.backend}`, () => {
    async function duringHook(args = []) {
      const sleep = markedSleep();
      const { w, engine } = await served({ sandbox }, on("PreToolUse", command(`echo ran >> log; ${sleep}`)));
      const client = w.spawn([w.executable, "run", ...args], { stdin: w.event(bash()) });
      await eventually(() => processesRunning(sleep).length > 0, "the hook");
      const ending = async () => {
        const [stderr, exitCode] = await Promise.all([client.stderr.text(), client.exited]);
        await eventually(() => processesRunning(sleep).length === 0, "the hook to end");
        return { stderr, exitCode, log: w.read("log") };
      };
      return { w, engine, client, ending };
    }

    test("another event runs in its own process", async () => {
      const { w, engine, client, ending } = await duringHook();
      expect(await runnerOf(w)).not.toBe(engine);
      client.kill();
      await ending();
      expect([await servingEngine(w), enginesOf(w)]).toEqual([engine, [engine]]);
    });

    test("the engine's death ends the hook and stops the tool call", async () => {
      const { engine, ending } = await duringHook();
      process.kill(engine, "SIGKILL");
      expect(await ending()).toEqual({ exitCode: 2, stderr: expect.stringContaining("engine ended"), log: "ran\n" });
    });

    test("an engine that hangs past the deadline is killed, and the tool call is stopped", async () => {
      const { engine, ending } = await duringHook(["--deadline", "2"]);
      process.kill(engine, "SIGSTOP");
      expect(await ending()).toEqual({ exitCode: 2, stderr: expect.stringContaining("in time"), log: "ran\n" });
    });

    test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s to the client ends the hook and holds the call", async (signal) => {
      const { w, engine, client, ending } = await duringHook();
      client.kill(signal);
      expect(await ending()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("told to stop") });
      expect(await servingEngine(w)).toBe(engine);
    });

    test("the client's death ends the hook, and the run is recorded", async () => {
      const { w, engine, client, ending } = await duringHook();
      client.kill("SIGKILL");
      await ending();
      expect(await servingEngine(w)).toBe(engine);
      expect(w.audit().filter(({ event, type }) => event === "PreToolUse" && type === "hook.run")).toHaveLength(1);
    });
  });
}
