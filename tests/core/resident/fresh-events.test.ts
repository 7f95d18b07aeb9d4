// Nothing of one event may reach the next, although both run in one process.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SOURCES } from "../../e2e/imports.ts";
import { lacks, lacksRoot } from "../../support/needs.ts";
import { processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, plugin, prompt, ROOT } from "../../support/world.ts";
import { BACKENDS, lacksBackend, ownReason } from "../sandbox/matrix.ts";
import { naturalWorld, runnerOf, servingEngine, TELLS_RUNNER } from "./support.ts";

/** The variables that outlast an event, and why each may. Anything else belongs in `perEvent`. */
const LASTING = {
  "the same for the whole process": "loaded held build byNumber bunsLoop neighboursModule answered events",
  "emptied by the event that filled it": "watchers running quietTurns wanted trees",
  "only keeps buffers from being collected": "inFlight installing inUse",
  "used only in a plugin's own process": "byPath served isUpdating",
  "the bridge's, which runs inside Claude Code":
    "isFirst plugins settingsId hasTakenSettings hasGivenUp skills subagents providers usualFields callers stopped",
  "the mechanism itself": "forgetters startedAt",
};

test("every variable that a module can change is known", () => {
  const STATE =
    /^(?:export )?(?:let (\w+)|const (\w+)(?:: .+?)? = (?:new (?:Map|Set)(?:<.*>)?\(\)|\[\]|\{\});)|^ +static #?(\w+) *[:=]/gm;
  const found = SOURCES.filter((file) => /^(lib\/(base|core|roles|cli\/(run|common))|plugins)\//.test(file)).flatMap(
    (file) => [...readFileSync(join(ROOT, file), "utf8").matchAll(STATE)].map((match) => match.slice(1).join("")),
  );
  expect(found.sort()).toEqual(Object.values(LASTING).join(" ").split(" ").sort());
});

async function served(options, handlers) {
  const w = naturalWorld(options);
  w.install = (list) => w.userHooks({ ...on("UserPromptSubmit", TELLS_RUNNER), ...on("PreToolUse", list) });
  w.install(handlers);
  return { w, engine: await servingEngine(w) };
}

const tell = (line, fields) => command(`{ ${line}; } >&2; exit 2`, fields);

test.skipIf(lacksRoot() || lacks("unshare"))("the organisation's file is read again for each event", async () => {
  const w = naturalWorld();
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
  w.write("prompt", w.event(prompt()));
  w.write("call", w.event(bash()));
  w.write("org.json", { hooks: on("PreToolUse", command("exit 2")) });
  const agent = `mkdir upper work; mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work none /etc
    until "$1" run < prompt > last && grep -qs internal-resident /proc/$(cat last)/cmdline; do :; done
    serve() { "$1" run < prompt >> runners; "$1" run < call 2> /dev/null; echo $?; }
    serve "$1"; install -D -m 644 org.json /etc/hookcage/hooks.json; serve "$1"; rm -r /etc/hookcage; serve "$1"`;
  const script = w.write("agent.sh", agent);
  const { stdout, stderr } = await w.exec(["unshare", "--mount", "bash", script, w.executable]);
  expect([stdout, stderr, new Set(w.read("runners").trim().split("\n")).size]).toEqual(["0\n2\n0\n", "", 1]);
});

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    test("variables and the working folder are each event's own", async () => {
      const { w, engine } = await served(
        { sandbox },
        tell('echo "${TOKEN-unset} ${PWD##*/}"', { sandbox: { env: ["TOKEN"] } }),
      );
      w.write("~/other/.git/HEAD", "");
      const reason = async (options) => ownReason(await w.json(["run"], { stdin: bash(), ...options }));
      expect(await reason({ env: { TOKEN: "a=é\n b" } })).toBe("a=é\n b project");
      expect(await reason({ cwd: "~/other" })).toBe("unset other");
      expect(await reason({ env: { TOKEN: "" } })).toBe("project");
      expect(await runnerOf(w)).toBe(engine);
    });

    test("a plugin gets a fresh process with this event's variables", async () => {
      const { w, engine } = await served({ sandbox }, []);
      const code =
        "export default () => ({ decision: 'block', reason: `${(globalThis.runs = (globalThis.runs ?? 0) + 1)} ${process.env.LANG}` });";
      w.install(plugin(w.write("~/hook.ts", code)));
      const reasons = [];
      for (const LANG of ["C", "C", "C", "POSIX"]) reasons.push((await w.run(bash(), { env: { LANG } })).reason);
      expect([reasons, await runnerOf(w)]).toEqual([["1 C", "1 C", "1 C", "1 POSIX"], engine]);
    });

    test("trust is checked against the disk each time", async () => {
      const { w, engine } = await served({ sandbox }, []);
      w.write("guard.sh", "echo approved >&2; exit 2");
      w.repoHooks(on("PreToolUse", command("sh guard.sh")));
      await w.trust();
      const reasons = [await w.run(), await w.run()].map(ownReason);
      w.write("guard.sh", "echo replaced >&2; exit 2");
      reasons.push(ownReason(await w.run()));
      await w.cli(["revoke"]);
      expect([reasons, (await w.run()).runs]).toEqual([Array(3).fill("approved"), []]);
      expect(await runnerOf(w)).toBe(engine);
    });

    test("a waiting launcher that was killed is not used", async () => {
      const { w, engine } = await served({ sandbox }, tell("echo ran"));
      await w.run();
      const children = () => readFileSync(`/proc/${engine}/task/${engine}/children`, "utf8").split(" ").filter(Boolean);
      for (const pid of await eventually(() => children().length > 0 && children(), "a launcher"))
        process.kill(Number(pid), "SIGKILL");
      expect(await w.run()).toMatchObject({ reason: "ran", runs: [{ sandbox }] });
    });

    test("descriptors and waiting launchers do not pile up, and end with the engine", async () => {
      const { w, engine } = await served({ sandbox }, []);
      const counts = [];
      for (let round = 0; round < 24; round++) {
        w.install(tell("true", { sandbox: { read: [w.write(`~/notes/${round}`, "")] } }));
        await w.run();
        await runnerOf(w);
        counts.push(readdirSync(`/proc/${engine}/fd`).length);
      }
      expect(Math.max(...counts.slice(18))).toBeLessThanOrEqual(Math.max(...counts.slice(8, 14)) + 2);
      const launchers = readFileSync(`/proc/${engine}/task/${engine}/children`, "utf8").trim().split(" ").map(Number);
      expect(launchers.length).toBeWithin(1, 7);
      process.kill(engine, "SIGKILL");
      await eventually(
        () => !processesRunning("--internal-confine", { loosely: true }).some((pid) => launchers.includes(pid)),
      );
    });
  });
}

test.skipIf(lacksBackend({ backend: "bwrap" }))("a granted folder that was made anew is mounted anew", async () => {
  const sandbox = { read: ["~/data"], write: ["~/data/out"] };
  const { w } = await served(
    { sandbox: { backend: "bwrap", supervisor: false } },
    tell("echo 1 > ~/data/out/a && echo written", { sandbox }),
  );
  for (const _ of [1, 2, 3]) {
    rmSync(w.path("~/data/out"), { recursive: true, force: true });
    w.write("~/data/out/a", "");
    expect(ownReason(await w.run())).toBe("written");
    await Bun.sleep(100);
  }
});

test.skipIf(lacksRoot() || lacksBackend({ backend: "bwrap" }))(
  "a launcher that waited misses no new mount, and keeps none busy",
  async () => {
    const w = naturalWorld({ sandbox: { backend: "bwrap" } });
    w.userHooks(on("UserPromptSubmit", command("cat data/file", { sandbox: { read: ["~/disk"] } })));
    w.write("~/disk/file", "");
    w.write("data/file", "disk");
    w.write("prompt", w.event(prompt()));
    const agent = `for _ in 1 2 3; do "$1" run < prompt; sleep 0.3; done
    mount -t tmpfs none data; echo mounted > data/file; "$1" run < prompt
    mount -t tmpfs none ~/disk; "$1" run < prompt; sleep 0.3; umount ~/disk && echo unmounted`;
    const { stdout } = await w.exec(["unshare", "--mount", "bash", w.write("agent.sh", agent), w.executable]);
    expect(stdout).toBe("disk\ndisk\ndisk\nmounted\nmounted\nunmounted\n");
  },
);
