import { describe, expect, test } from "bun:test";
import { truncateSync } from "node:fs";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, on, world } from "../../support/world.ts";
import { capped, cappedRun, noTools } from "./capped.ts";

for (const sandbox of BACKENDS) {
  describe.skipIf(noTools || lacksBackend(sandbox))(`under ${sandbox.backend}, a hook that`, () => {
    test.each([
      ["text", "head -c 1000000000 /dev/zero"],
      ["what looks like JSON", "printf {; head -c 999999999 /dev/zero"],
    ])("prints 1 GB of %s is counted in flat memory", async (_, line) => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", command(line)));
      expect((await cappedRun(w, bash(), { seconds: 60, mebibytes: 200 })).runs).toMatchObject([{ stdout_bytes: 1e9 }]);
    });

    test("prints without end meets its timeout", async () => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", command("yes & yes >&2", { timeout: 1 })));
      expect((await cappedRun(w, bash(), { mebibytes: 200 })).runs).toMatchObject([{ outcome: "timeout" }]);
    });

    test("never reads a large event meets its timeout, as do twenty more", async () => {
      const w = world({ sandbox });
      w.userHooks(
        on(
          "PreToolUse",
          Array.from({ length: 21 }, (_, index) => command(`sleep 60${index}`, { timeout: 2 })),
        ),
      );
      const event = { ...bash(), tool_name: "Other", tool_input: { text: "x".repeat(10e6) } };
      expect((await cappedRun(w, event, { mebibytes: 200 })).runs).toMatchObject(
        Array(21).fill({ outcome: "timeout" }),
      );
    });

    test("keeps forking and detaching meets its timeout and leaves nothing", async () => {
      const w = world({ sandbox });
      const sleep = markedSleep();
      const line = `hop() { sleep 0.01; (setsid ${sleep} &); (hop &); }; hop; for i in $(seq 200); do (setsid ${sleep} &); done; ${sleep}`;
      w.userHooks(on("PreToolUse", command(line, { timeout: 1 })));
      expect((await cappedRun(w, bash())).runs).toMatchObject([{ outcome: "timeout" }]);
      expect(processesRunning(sleep, { loosely: true })).toEqual([]);
    });
  });
}

describe.skipIf(noTools)("past its limit, and within a cap on time and memory", () => {
  const huge = (w, path) => truncateSync(w.write(path, ""), 50e9);

  test("an endless event is refused", async () => {
    const { exitCode, stderr } = await capped(world(), ["run"], { feed: "yes", mebibytes: 150 });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("64 MiB")]);
  });

  test.each([
    ["a hook file of 50 GB", (w) => huge(w, w.userFile), "the limit is 1048576"],
    [
      "20,000 handlers",
      (w) => w.write(w.userFile, JSON.stringify({ hooks: on("Stop", Array(20_000).fill(command(":"))) })),
      "1000 handlers",
    ],
    [
      "400,000 malformed entries",
      (w) => w.write(w.userFile, `{"hooks":{"Stop":[${"1,".repeat(400_000)}]}}`),
      "malformed",
    ],
  ])("%s is refused", async (_, prepare, cause) => {
    const w = world();
    prepare(w);
    expect((await cappedRun(w, bash(), { mebibytes: 200 })).reason).toContain(cause);
  });

  test.each([
    ["a pinned file of 50 GB", (w) => huge(w, "pinned/a"), "64 MiB"],
    [
      "20,000 pinned files",
      (w) => Array.from({ length: 20_000 }, (_, index) => w.write(`pinned/${index}`, "")),
      "2000 files",
    ],
  ])("%s is refused", async (_, prepare, cause) => {
    const w = world();
    w.repoHooks(on("PreToolUse", command("true", { pin: ["pinned/**"] })));
    await w.trust();
    prepare(w);
    expect((await capped(w, ["trust"])).stderr).toContain(cause);
    expect(await cappedRun(w, bash())).toMatchObject({
      runs: [{ exit_code: 0 }],
      notices: [expect.stringContaining("the approved version keeps running")],
    });
  });

  test("a script of 400,000 lines is pinned without being parsed", async () => {
    const w = world();
    w.write("long.sh", "a\n".repeat(400_000));
    w.repoHooks(on("Stop", command("sh long.sh")));
    expect(JSON.parse((await capped(w, ["list", "--json"])).stdout).sources[1].digest).toHaveLength(64);
  });

  test("a shell line of 10 MB is held by the guard", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", { type: "plugin", name: "guard" }));
    expect((await cappedRun(w, bash("echo $(a) ".repeat(1e6)), { mebibytes: 200 })).decision).toBe("ask");
  });
});
