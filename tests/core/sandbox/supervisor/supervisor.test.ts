import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { lacks } from "../../../support/needs.ts";
import { processesRunning } from "../../../support/processes.ts";
import { bash, command, eventually, on, prompt, World, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

/** Takes the one seccomp listener that a process can have, as WSL 2 does, and runs its arguments. */
const TAKES_LISTENER = `import ctypes, os, platform, struct, sys
libc = ctypes.CDLL(None)
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7fff0000))
libc.prctl(38, 1, 0, 0, 0)
listener = libc.syscall(317 if platform.machine() == "x86_64" else 277, 1, 8, struct.pack("HP", 1, ctypes.addressof(allow)))
assert listener > 0
sys.exit(os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]))`;

const workshop = new World();
const RACER = workshop.path("racer");
beforeAll(() => Bun.which("gcc") && workshop.exec(["gcc", "-pthread", join(import.meta.dir, "racer.c"), "-o", RACER]));
afterAll(() => workshop.remove());

const run = (w, line, sandbox = undefined) => {
  w.userHooks(on("UserPromptSubmit", command(line, { sandbox })));
  return w.run(prompt());
};

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("gcc", "python3"))(sandbox.backend, () => {
    describe.each(["open", "chmod", "rename"])("%s changes nothing that is refused, while another thread", (call) => {
      test.each([
        ["rewrites its path", "text", "src/config .git/config"],
        ["rewrites its path to lead outside", "text", "src/config ../out/config"],
        ["swaps a folder for a link", "link", "plain linked"],
        ["swaps a folder in $TMPDIR, with no supervisor between", "link", "$TMPDIR/plain $TMPDIR/linked"],
      ])("%s", async (_, kind, paths) => {
        const w = world({ sandbox });
        const kept = [w.write(".git/config", "\n"), w.write("~/out/config", "\n")];
        for (const path of ["src/config", "plain/config"]) w.write(path, "");
        symlinkSync(".git", w.path("linked"));
        const states = () =>
          kept.map((path) => statSync(path)).map(({ ino, mode, ctimeMs }) => ({ ino, mode, ctimeMs }));
        const before = states();
        const setUp = "cp -r plain $TMPDIR; ln -s $PWD/.git $TMPDIR/linked";
        const { context } = await run(w, `${setUp}; ${RACER} ${kind} ${call} ${paths}`, { read: [RACER, "~/out"] });
        expect(context, "both outcomes were seen, so the race was real").toMatch(/^[1-9]\d* [1-9]\d*$/);
        expect(states()).toEqual(before);
      });
    });

    test.each([
      ["from $TMPDIR", "mkdir $TMPDIR/d; echo x > $TMPDIR/d/.envrc; mv $TMPDIR/d made", "made/.envrc"],
      [
        "from node_modules",
        "mkdir -p node_modules/d; echo x > node_modules/d/.envrc; mv node_modules/d made",
        "made/.envrc",
      ],
      ["by renaming its folder", "mkdir d; echo x > d/settings.json; mv d .claude", ".claude/settings.json"],
      ["behind a link", "mkdir d; echo x > d/tasks.json; ln -s d .vscode", ".vscode/tasks.json"],
      ["through /proc/self", "exec 3< .; echo x > /proc/self/fd/3/.envrc", ".envrc"],
    ])("no protected name comes in %s", async (_, line, planted) => {
      for (const workspace of ["write", "full"]) {
        const w = world({ sandbox });
        await run(w, line, { workspace });
        expect(w.exists(planted)).toBe(workspace === "full");
      }
    });

    test("a grant opens a data folder inside a protected one, and nothing beside it", async () => {
      const w = world({ sandbox });
      w.write(".claude/hooks/guard.sh", "kept");
      w.write(".claude/hooks/logs/old.log", "");
      const line = "cd .claude/hooks; echo 1 > logs/new.log; echo x > guard.sh; echo x > logs/.envrc";
      await run(w, line);
      expect(readdirSync(w.path(".claude/hooks/logs"))).toEqual(["old.log"]);
      await run(w, line, { write: [".claude/hooks/logs", ".claude/hooks"] });
      expect([readdirSync(w.path(".claude/hooks/logs")).sort(), w.read(".claude/hooks/guard.sh")]).toEqual([
        ["new.log", "old.log"],
        "kept",
      ]);
    });

    test("when hookcage is killed, a process that outlives it can change nothing", async () => {
      const w = world({ sandbox });
      w.write("src/file", "");
      const survivor =
        "import os, time\nos.setsid(); open('src/up', 'w')\nwhile os.path.exists('src/up'): time.sleep(0.02)\nos.chmod('src/file', 0o777)";
      w.userHooks(on("PreToolUse", command(`python3 -c "${survivor}" ${w.root} & wait`)));
      const hookcage = w.spawn([w.executable, "run"], { stdin: w.event(bash()) });
      await eventually(() => w.exists("src/up"));
      hookcage.kill("SIGKILL");
      await hookcage.exited;
      await w.exec(["rm", "src/up"]);
      await eventually(() => processesRunning(`0o777) ${w.root}`, { loosely: true }).length === 0);
      expect(statSync(w.path("src/file")).mode & 0o777).toBe(0o644);
    });

    test("where the listener is taken, hooks run once and stricter, and doctor says why", async () => {
      const w = world({ sandbox });
      w.write("src/file", "");
      const line = "echo run >> $TMPDIR/runs; cat $TMPDIR/runs; echo > .envrc; echo > new; echo written > src/file";
      w.userHooks(on("UserPromptSubmit", command(line)));
      const beneath = async (args, stdin) =>
        JSON.parse(
          (await w.exec(["python3", "-c", TAKES_LISTENER, w.executable, ...args, "--json"], { stdin })).stdout,
        );
      const { runs, notices } = await beneath(["run"], w.event(prompt()));
      expect(runs).toMatchObject([{ stdout_bytes: 4, sandbox: { backend: sandbox.backend, supervised: false } }]);
      expect(notices.join()).toContain("hookcage doctor");
      expect([w.exists(".envrc"), w.exists("new"), w.read("src/file")]).toEqual([
        false,
        false,
        sandbox.backend === "landlock" ? "written\n" : "",
      ]);
      expect(JSON.stringify((await beneath(["doctor"])).findings)).toContain("another program supervises this process");

      w.session = "elsewhere";
      expect([(await w.run(prompt())).runs[0].sandbox.supervised, w.exists("new")]).toEqual([true, true]);
    });
  });
}

describe.skipIf(lacksBackend({ backend: "bwrap" }))("a private /tmp", () => {
  const flag = `/tmp/hookcage-flag-${process.pid}`;

  test("lasts for the session, and is not the real one", async () => {
    const w = world();
    expect((await run(w, `echo set > ${flag}; chmod 600 ${flag}; stat -c %a ${flag}`)).context).toBe("600");
    expect([(await run(w, `cat ${flag}`)).context, existsSync(flag)]).toEqual(["set", false]);
    w.session = "another";
    expect((await run(w, `test -e ${flag} || echo absent`)).context).toBe("absent");
  });

  // This world lies in the real /tmp, so it would be mounted inside the private one.
  test.each([
    ["0.11.0", "closed"],
    ["0.12.0", "open"],
  ])("is not mounted into by a bwrap that follows links: %s leaves it %s", async (version, state) => {
    const w = world();
    w.write(
      "~/bin/bwrap",
      `#!/bin/sh\n[ "$1" = --version ] && echo bubblewrap ${version} || exec ${Bun.which("bwrap")} "$@"`,
    );
    w.env.PATH = `${w.path("~/bin")}:${w.env.PATH}`;
    const { context, runs } = await run(w, `touch ${flag} 2>/dev/null && echo open || echo closed`);
    expect([context, runs[0].sandbox.backend]).toEqual([state, "bwrap"]);
  });
});
