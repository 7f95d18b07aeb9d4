import { describe, expect, test } from "bun:test";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

for (const sandbox of [...BACKENDS, { backend: "off" }]) {
  describe.skipIf(sandbox.backend !== "off" && lacksBackend(sandbox))(sandbox.backend, () => {
    const isConfined = sandbox.backend !== "off";

    test("a background child that holds the pipes does not delay the answer, and survives only unconfined", async () => {
      const w = world({ sandbox });
      const sleep = markedSleep();
      w.userHooks(on("UserPromptSubmit", command(`${sleep} & setsid ${sleep} & echo done`)));
      expect((await w.run(prompt())).context).toBe("done");
      await eventually(() => processesRunning(sleep).length === (isConfined ? 0 : 2));
      for (const pid of processesRunning(sleep)) process.kill(pid);
    });

    test("a timeout ends a hook that ignores signals, and all it started", async () => {
      const w = world({ sandbox });
      const sleep = markedSleep();
      w.userHooks(
        on(
          "PreToolUse",
          command(`trap '' TERM; ${isConfined ? "setsid" : ""} ${sleep} & ${sleep} & wait`, { timeout: 0.5 }),
        ),
      );
      expect((await w.run()).runs).toMatchObject([{ outcome: "timeout", signal: "SIGKILL" }]);
      expect(processesRunning(sleep)).toEqual([]);
    });

    test.each([
      ["itself", "trap 'sleep 0.3; echo done > cleaned; exit 2' TERM; sleep 50 & wait"],
      ["a script that its shell started", "bash -c \"trap 'sleep 0.3; echo done > cleaned' EXIT; sleep 50\"; true"],
      [
        "a script in a session of its own",
        "setsid -w bash -c \"trap 'sleep 0.3; echo done > cleaned' EXIT; sleep 50\"",
      ],
    ])("a timeout lets a hook clean up, and takes no verdict from that: %s", async (_, line) => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", command(line, { timeout: 1 })));
      const runs = [{ outcome: "timeout", exit_code: null, signal: "SIGTERM" }];
      expect([await w.run(), w.read("cleaned")]).toMatchObject([{ decision: "continue", runs }, "done\n"]);
    });

    test("one hook's end leaves another's background work alone", async () => {
      const w = world({ sandbox });
      const patient =
        "( (sleep 0.5; echo late > src/late) & ); until [ -e src/late ]; do sleep 0.02; done; cat src/late";
      w.write("src/a", "");
      w.userHooks(on("UserPromptSubmit", [command("sleep 0.2"), command(patient, { timeout: 10 })]));
      expect((await w.run(prompt())).context).toBe("late");
    });

    test("a hook's pipeline ends as it does in a shell", async () => {
      const w = world({ sandbox });
      w.userHooks(
        on("UserPromptSubmit", command("yes | head -1; echo ${PIPESTATUS[0]}; timeout 0.1 sleep 9; echo $?")),
      );
      expect(await w.run(prompt())).toMatchObject({ context: "y\n141\n124", runs: [{ stderr_bytes: 0 }] });
    });

    test("an async hook outlives the answer, cannot block, and is confined, timed and recorded", async () => {
      const w = world({ sandbox });
      w.write("src/a", "");
      const waits = command("until [ -e src/go ]; do sleep 0.02; done; echo objection >&2; exit 2", { async: true });
      w.userHooks(on("PreToolUse", [waits, command(markedSleep(), { async: true, timeout: 0.3 }), command("true")]));
      expect(await w.run()).toMatchObject({ decision: "continue", runs: [{ hook: "true" }] });
      w.write("src/go", "");
      await eventually(() => w.audit().length === 3, "the async records");
      const late = w.audit().filter((record) => record.async);
      expect(late.map(({ outcome }) => outcome).sort()).toEqual(["block", "timeout"]);
      expect(late.map((record) => record.sandbox.backend)).toEqual([sandbox.backend, sandbox.backend]);
      await eventually(async () => (await w.run(prompt())).notices.join().includes("objection"), "the late notice");
    });
  });
}

test("the deadline ends running hooks, and holds the call for guards that never had their turn", async () => {
  const w = world();
  w.userHooks(
    on(
      "PreToolUse",
      Array.from({ length: 33 }, () => command(markedSleep())),
    ),
  );
  const { decision, runs, notRun } = await w.run(bash(), { args: ["--deadline", "3"] });
  expect([decision, runs.length + notRun.length]).toEqual(["ask", 33]);
  expect(runs.length).toBeLessThanOrEqual(32);
  expect(new Set(runs.map(({ outcome }) => outcome))).toEqual(new Set(["timeout"]));
});
