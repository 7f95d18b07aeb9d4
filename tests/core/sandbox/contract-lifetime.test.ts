import { describe, expect, test } from "bun:test";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, eventually } from "../../support/world.ts";
import { cages } from "./matrix.ts";

/** Starts one child that stays in the hook's process group, and one that leaves it and is orphaned. */
function children() {
  const [plain, detached] = [markedSleep(), markedSleep()];
  const start = `${plain} >/dev/null & (setsid ${detached} >/dev/null &)`;
  const alive = () => [plain, detached].map((text) => processesRunning(text).length);
  return { start, detached, alive, running: () => eventually(() => alive().join() === "1,1", "the children to start") };
}

function startHook(w, line, fields) {
  w.install({ workspace: "read" }, fields);
  return w.spawn([w.executable, "run", "--json"], {
    stdin: w.event(bash("probe", { attempts: { run: ["shell", line] } })),
  });
}

const UNTIL_RELEASED = "until [ -e signals/go ]; do sleep 0.02; done";

for (const cage of cages()) {
  describe.skipIf(cage.skip)(cage.name, () => {
    test("takes all it started with it when it ends", async () => {
      const w = cage.enter();
      const { start, alive, running } = children();
      const hookcage = startHook(w, `${start}; ${UNTIL_RELEASED}`);
      await running();
      w.write("signals/go", "");
      expect((await hookcage.stdout.json()).runs[0].outcome).toBe("block");
      expect(alive()).toEqual([0, 0]);
    });

    test("is ended with all it started, and recorded, when hookcage is terminated", async () => {
      const w = cage.enter();
      const { start, alive, running } = children();
      // The shell outlives the probe, which would otherwise race the signal to print its verdict.
      const hookcage = startHook(w, `trap 'sleep 0.3; exit' TERM; ${start}; ${UNTIL_RELEASED}`);
      await running();
      hookcage.kill("SIGTERM");
      expect((await hookcage.stdout.json()).decision).toBe("ask");
      expect(alive()).toEqual([0, 0]);
      expect(w.audit()).toMatchObject([{ type: "hook.run", signal: "SIGTERM" }, { type: "hook.hold" }]);
    });

    test("dies with its process group when hookcage is killed; so does a detached child, unless nothing watches it", async () => {
      const w = cage.enter();
      const { start, detached, alive, running } = children();
      const hookcage = startHook(w, `${start}; ${UNTIL_RELEASED}`);
      await running();
      hookcage.kill("SIGKILL");
      await eventually(
        () => alive()[0] === 0 && ((cage.backend !== "bwrap" && !cage.supervised) || alive()[1] === 0),
        "the children to die",
      );
      for (const pid of processesRunning(detached)) process.kill(pid, "SIGKILL");
      await eventually(() => processesRunning(w.path("~/hooks/probe.ts"), { loosely: true }).length === 0);
      expect(alive()[0]).toBe(0);
    });
  });
}
