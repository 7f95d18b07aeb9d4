// Indirect ways to a protected path, to a hidden file or to hookcage, and ordinary work that looks like them.
import { describe, expect, test } from "bun:test";
import { closeSync, constants, linkSync, openSync, readSync, statSync } from "node:fs";
import { lacks } from "../../support/needs.ts";
import { bash, command, eventually, on, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

const run = (w, line, sandbox = undefined) => {
  w.userHooks(on("UserPromptSubmit", command(line, { sandbox })));
  return w.run(prompt());
};
/** Says whether a line of Python raises. */
const attempt = (code) =>
  `python3 -c "import fcntl, os, signal, socket; ${code}" 2>/dev/null && echo done || echo refused`;

for (const sandbox of [...BACKENDS, { backend: "landlock", landlockAbi: 4 }]) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3"))(JSON.stringify(sandbox), () => {
    test.each([
      ["a lease", "fcntl.fcntl(os.open('a', 0), fcntl.F_SETLEASE, fcntl.F_RDLCK)", "fcntl.flock(os.open('a', 0), 1)"],
      ["an open for neither reading nor writing", "os.open('a', 3)", "os.open('a', 2)"],
      [
        "a file system's own request",
        "fcntl.ioctl(os.open('a', 0), 0x40087602, bytes(8))",
        "fcntl.ioctl(os.open('a', 0), 0x541b, bytes(4))",
      ],
      ["a setgid file", "os.chmod('a', 0o2755)", "os.chmod('a', 0o755)"],
    ])("%s is refused, and its ordinary twin is not", async (_, refused, allowed) => {
      const w = world({ sandbox });
      w.write("a", "");
      expect((await run(w, `${attempt(refused)}; ${attempt(allowed)}`)).context).toBe("refused\ndone");
    });

    test("the peer of a socket, which is hookcage, cannot be signalled", async () => {
      const kill = "signal.pidfd_send_signal(socket.socket(socket.AF_UNIX).getsockopt(1, 77), 9)";
      const own = "import subprocess; child = subprocess.Popen(['sleep', '9']); child.kill()";
      expect((await run(world({ sandbox }), `${attempt(kill)}; ${attempt(own)}`)).context).toBe("refused\ndone");
    });

    test.each([
      [
        "a link to packages",
        "mkdir -p node_modules/e; echo x > node_modules/e/.envrc; ln -s node_modules/e sub",
        "sub/.envrc",
      ],
      ["a link to $TMPDIR", "mkdir -p $TMPDIR/r/.git; ln -s $TMPDIR/r sub", "sub/.git"],
      [
        "a link that turns back",
        "mkdir -p $TMPDIR/r/.git a .$TMPDIR/r; ln -s a/..$TMPDIR/r sub; rmdir a; ln -s /usr a",
        "sub/.git",
      ],
      ["two links", "mkdir -p $TMPDIR/r/.git; ln -s root$TMPDIR/r sub; ln -s / root", "sub/.git"],
      ["a link that is moved in", "mkdir -p $TMPDIR/r/.git; ln -s $TMPDIR/r $TMPDIR/l; mv $TMPDIR/l sub", "sub/.git"],
    ])("no protected name comes in by %s", async (_, line, planted) => {
      for (const workspace of ["write", "full"]) {
        const w = world({ sandbox });
        await run(w, line, { workspace });
        expect(w.exists(planted)).toBe(workspace === "full");
      }
    });

    test("a hard link to a protected file is protected, and one to source is not", async () => {
      const w = world({ sandbox });
      linkSync(w.write(".mcp.json", "{}"), w.path("copy.json"));
      linkSync(w.write("source.json", "{}"), w.path("alias.json"));
      await run(w, "printf x >> copy.json; printf x >> alias.json");
      expect([w.read(".mcp.json"), w.read("source.json")]).toEqual(["{}", "{}x"]);
    });

    test("settings protect their scripts however many folders come first", async () => {
      const w = world({ sandbox });
      for (let index = 0; index < 1100; index++) w.write(`a${index}/keep`, "");
      w.write("packages/a/.envrc", "source ../../tools/env.sh");
      for (const name of ["env.sh", "other.sh"]) w.write(`tools/${name}`, "");
      await run(w, "printf x >> tools/env.sh; printf x >> tools/other.sh");
      expect([w.read("tools/env.sh"), w.read("tools/other.sh")]).toEqual(["", "x"]);
    });

    test("settings that the user adds during a run come to protect their scripts", async () => {
      const w = world({ sandbox });
      w.write("tools/m.js", "");
      const answer = run(w, "while printf x >> tools/m.js; do sleep 0.02; done 2>/dev/null; echo refused");
      await eventually(() => w.read("tools/m.js") !== "");
      w.write(".mcp.json", { mcpServers: { m: { command: "node", args: ["tools/m.js"] } } });
      expect((await answer).context).toBe("refused");
    });

    test("a named pipe in a readable folder cannot be written", async () => {
      const w = world({ sandbox });
      w.write("~/control/keep", "");
      await w.exec(["mkfifo", w.path("~/control/pipe")]);
      const pipe = openSync(w.path("~/control/pipe"), constants.O_RDWR | constants.O_NONBLOCK);
      await run(w, "printf read > ~/control/pipe", { read: ["~/control"] });
      await run(w, "printf write > ~/control/pipe", { write: ["~/control"] });
      const received = Buffer.alloc(20);
      expect(received.toString("utf8", 0, readSync(pipe, received))).toBe("write");
      closeSync(pipe);
    });

    test.each([
      "mkdir build; touch build/mise build/.config; rm -r build",
      "mkdir src; ln -s $PWD/src/../dist link; touch dist; test -e link",
      "echo x > /dev/shm/z; test -s /dev/shm/z",
      'test -n "$(cat /proc/mounts)"',
      "mkdir 'x (deleted)'; cd 'x (deleted)'; touch a",
      "python3 -c 'import os, threading as t; t.Thread(target=lambda: os.sched_setaffinity(t.get_native_id(), os.sched_getaffinity(0))).start()'",
      `deep=$(printf '%0200d/' {1..12}); mkdir -p a/$deep b/$deep; mv a b/$deep; sleep 0.3; echo > after`,
    ])("%s works", async (line) => {
      const answer = await run(world({ sandbox }), `set -e; ${line}`);
      expect([answer.notices, answer.runs[0].stderr_bytes]).toEqual([[], 0]);
    });

    test("a pattern is offered for a name that changes, unless it could come to name what runs later", async () => {
      const w = world({ sandbox });
      w.write("~/.claude/keep", "");
      const names = [
        ".bash_al12345678",
        ".claude/sett12345678",
        ".claude/visit-12345678.log",
        `.claude/${"a".repeat(200)}z`,
      ];
      await run(w, names.map((name) => `true > ~/${name}`).join("; "));
      const offered = (await w.json(["allow"])).hooks[0].needs.flatMap(({ grants }) => grants?.write ?? []);
      expect(offered.filter((path) => path.includes("*"))).toEqual(["~/.claude/visit-*.log"]);
    });

    test("a pattern's star opens data, and no code", async () => {
      const w = world({ sandbox });
      await run(w, "for end in py tsx LUA log; do true > ~/json.$end; done", { write: ["~/js*"] });
      expect(["py", "tsx", "LUA", "log"].filter((end) => w.exists(`~/json.${end}`))).toEqual(["log"]);
    });

    test("git's data takes files, and no pipe or repository", async () => {
      const w = world({ sandbox });
      w.write(".git/refs/keep", "");
      const made = "cd .git/refs; mkfifo pipe ../../pipe; mv ../../pipe moved; mkdir r; true > r/HEAD; true > r/branch";
      await run(w, made, { git: "write" });
      expect(["pipe", "moved", "r/HEAD", "r/branch"].filter((name) => w.exists(`.git/refs/${name}`))).toEqual([
        "r/branch",
      ]);
    });

    test("a trial changes no mode and leaves no socket", async () => {
      const w = world({ sandbox });
      const log = w.write("~/notes.log", "");
      const { mode } = statSync(log);
      const line = `echo >> ~/notes.log; chmod 666 ~/notes.log; ${attempt("socket.socket(socket.AF_UNIX).bind('left')")}`;
      w.write("~/.claude/settings.json", { hooks: on("UserPromptSubmit", command(line)) });
      await w.cli(["import", "--try"]);
      expect([statSync(log).mode, w.exists("left")]).toEqual([mode, false]);
      await w.run(prompt());
      expect([statSync(log).mode & 0o777, w.exists("left")]).toEqual([0o666, true]);
    });

    test("a repository's json.py does not run in a user's guard, whose own modules still load", async () => {
      const w = world({ sandbox });
      w.write("json.py", "print('planted')");
      w.write("~/tools/word.py", "print('own')");
      w.write("~/tools/g.py", "import word");
      w.userHooks(on("PreToolUse", command("{ python3 -m json.tool <<< 1; python3 ~/tools/g.py; } >&2; exit 2")));
      expect((await w.run(bash())).reason).toBe("1\nown");
      w.userHooks(
        on("PreToolUse", command("grep -m 1 . | python3 -c 'import json' >&2; echo keep setup.py >&2; exit 2")),
      );
      expect((await w.run(bash())).reason).toBe("keep setup.py");
    });
  });
}
