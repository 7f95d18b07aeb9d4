// The second event of a kind starts its launchers from the session's memory, which may be out of date by then.
import { describe, expect, test } from "bun:test";
import { copyFileSync, renameSync, rmSync } from "node:fs";
import { processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend, ownReason } from "./matrix.ts";

const tell = (line, fields) => command(`{ ${line}; } >&2; exit 2`, fields);
/** A hook that may rewrite the call runs before the others, and this one waits to be let go. */
const waitsFirst = command("touch waiting; until [ -e go ]; do sleep 0.02; done; rm waiting go", { canApprove: true });

/** Sends an event, and calls `meanwhile` after its launchers have been started and before the last hook is planned. */
async function runAround(w, meanwhile = () => {}) {
  const answer = w.run();
  await eventually(() => w.exists("waiting"), "the first hook");
  await meanwhile();
  w.write("go", "");
  return ownReason(await answer);
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    test("a launcher is started ahead of its turn from the second event on, and taken", async () => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", [waitsFirst, tell("cut -d' ' -f22 /proc/$$/stat")]));
      const startedEarly = async () => {
        let turn = "";
        const started = await runAround(w, async () => {
          await Bun.sleep(1000);
          turn = (await w.exec(["cut", "-d ", "-f22", "/proc/self/stat"])).stdout;
        });
        return Number(started) < Number(turn);
      };
      expect([await startedEarly(), await startedEarly()]).toEqual([false, true]);
    });

    test("a grant that has been taken away is gone at once", async () => {
      const w = world({ sandbox });
      w.write("~/notes", "private");
      const read = async (grants) => {
        w.userHooks(on("PreToolUse", tell("cat ~/notes 2>/dev/null || echo refused", { sandbox: grants })));
        return ownReason(await w.run());
      };
      const granted = { read: ["~/notes"] };
      expect([await read(granted), await read(granted), await read({})]).toEqual(["private", "private", "refused"]);
    });

    // The home folder holds hidden files, so under Landlock each of its entries has a rule.
    test.each(["~/notes", "~"])(
      "a file under the grant %s that is replaced meanwhile is read as it is now",
      async (grant) => {
        const w = world({ sandbox });
        w.write("~/notes", "old");
        w.userHooks(on("PreToolUse", [waitsFirst, tell("cat ~/notes", { sandbox: { read: [grant] } })]));
        expect([await runAround(w), await runAround(w)]).toEqual(["old", "old"]);
        expect(await runAround(w, () => renameSync(w.write("~/draft", "new"), w.path("~/notes")))).toBe("new");
      },
    );

    test.each([
      ["renamed over", (w) => renameSync(w.write("~/draft", "new"), w.path("~/bin/.env"))],
      // The new file often gets the number of the old one.
      ["removed and made again", (w) => [rmSync(w.path("~/bin/.env")), w.write("~/bin/.env", "new")]],
    ])("a hidden file that is %s meanwhile stays hidden", async (_, replace) => {
      const w = world({ sandbox });
      w.write("~/bin/.env", "old");
      w.write("~/bin/notes", "plain");
      w.env.PATH = `${w.path("~/bin")}:${w.env.PATH}`;
      w.userHooks(on("PreToolUse", [waitsFirst, tell("cat ~/bin/notes ~/bin/.env 2>/dev/null")]));
      expect(await runAround(w)).toBe("plain");
      expect(await runAround(w, () => Bun.sleep(300).then(() => replace(w)))).toBe("plain");
    });

    test("hooks with many grants start again and again under the usual limit on descriptors", async () => {
      const w = world({ sandbox });
      const read = Array.from({ length: 200 }, (_, index) => w.write(`~/notes/${index}`, ""));
      w.userHooks(
        on(
          "PreToolUse",
          ["a", "b", "c", "d"].map((word) => command(`: ${word}`, { sandbox: { read } })),
        ),
      );
      const limited = ["sh", "-c", 'ulimit -n 1024 && exec "$0" run --json', w.executable];
      for (const _ of [1, 2]) {
        const answer = JSON.parse((await w.exec(limited, { stdin: w.event(bash()) })).stdout);
        expect([answer.decision, answer.runs.length]).toEqual(["continue", 4]);
      }
    });

    test("private folders that were removed since are made again", async () => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", tell("touch $HOOKCAGE_CACHE_DIR/a && echo written")));
      await w.run();
      rmSync(`${w.state}/workspaces`, { recursive: true });
      expect(ownReason(await w.run())).toBe("written");
    });

    test("a launcher that no hook takes runs nothing, and does not outlive the event", async () => {
      const w = world({ sandbox });
      // A copy, so that its processes can be told from those of other tests.
      const executable = w.path("~/hookcage");
      copyFileSync(w.executable, executable);
      Object.assign(w, { executable, engine: "none" });
      w.repoHooks(on("PreToolUse", command("echo ran >> log", { if: "Bash(make *)" })));
      await w.trust();
      await w.run(bash("make all"));
      expect((await w.run(bash("ls"))).runs).toEqual([]);
      await w.run(bash("make all"));
      await w.cli(["revoke"]);
      expect((await w.run(bash("make all"))).runs).toEqual([]);
      expect(w.read("log")).toBe("ran\nran\n");
      expect(processesRunning(`${executable} --internal-confine`, { loosely: true })).toEqual([]);
    });

    test("a proxy's password reaches the plugin, and not the disk", async () => {
      const w = world({ sandbox });
      const path = w.write("~/hook.ts", "export default () => console.log(process.env.https_proxy);");
      w.userHooks(on("UserPromptSubmit", plugin(path, { sandbox: { network: true } })));
      const https_proxy = "me:hunter2@proxy.invalid";
      expect((await w.run(prompt(), { env: { https_proxy } })).context).toBe(https_proxy);
      expect((await w.exec(["grep", "-rq", "hunter2", w.state])).exitCode).toBe(1);
    });
  });
}

test.skipIf(lacksBackend({ backend: "landlock" }))(
  "with no supervisor, a file that becomes protected meanwhile is not written",
  async () => {
    const w = world({ sandbox: { backend: "landlock", supervisor: false } });
    for (const name of ["draft.json", "started", "go", ".claude/keep"]) w.write(name, "");
    const first = command("echo 1 > started; until [ -s go ]; do sleep 0.02; done; : > go; : > started", {
      canApprove: true,
    });
    w.userHooks(on("PreToolUse", [first, command("echo a >> draft.json; echo b >> .claude/settings.json; true")]));
    const swap = () => {
      renameSync(w.path("draft.json"), w.path(".claude/settings.json"));
      w.write("draft.json", "");
    };
    for (const meanwhile of [() => {}, swap]) {
      const answer = w.run();
      await eventually(() => w.read("started"), "the first hook");
      await Bun.sleep(200);
      meanwhile();
      w.write("go", "1");
      await answer;
    }
    expect([w.read("draft.json"), w.read(".claude/settings.json")]).toEqual(["a\n", "a\n"]);
  },
);
