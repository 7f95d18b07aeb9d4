// A signal makes no file call fail that would not fail outside, and still interrupts one that really waits.
import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { lacks } from "../../../support/needs.ts";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend, printedBy } from "../matrix.ts";

/** Python's handlers lack SA_RESTART. */
const underTimer = (code) => `import ctypes, os, signal, socket
signal.signal(signal.SIGALRM, lambda *_: None); signal.setitimer(0, 0.0005, 0.0005)
${code}
signal.setitimer(0, 0)`;

const untilAlarm = (code) => `import os, signal, socket, sys
signal.signal(signal.SIGALRM, lambda *_: sys.exit(print("heard"))); signal.setitimer(0, 0.2, 0.2)
${code}`;

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3"))(sandbox.backend, () => {
    function python(code, grants = undefined) {
      const w = world({ sandbox });
      w.write("t.py", code);
      return printedBy(w, "python3 t.py", { sandbox: grants, timeout: 30 });
    }

    test("sh sees every file while its background jobs end", async () => {
      const w = world({ sandbox });
      for (let index = 0; index < 200; index++) w.write(`src/${index}.js`, "");
      w.write("lint.sh", '#!/bin/sh\nfor f in src/*.js; do [ -f "$f" ] || continue; echo "$f" & done; wait');
      expect(await printedBy(w, "for i in 1 2 3; do ./lint.sh | wc -l; done")).toBe("200\n200\n200");
    });

    test.each([
      ["looks", "sum(os.path.exists('t.py') for _ in range(5000))", "5000"],
      ["listings", "sum('t.py' in os.listdir('.') for _ in range(1000))", "1000"],
      [
        "changes",
        "len([(os.mkdir('a'), os.chmod('a', 0o700), os.rename('a', 'b'), os.rmdir('b')) for _ in range(500)])",
        "500",
      ],
      [
        "new files",
        "sum(os.close(ctypes.CDLL(None).open(b'%d' % n, 0o301, 0o600)) is None for n in range(500))",
        "500",
      ],
    ])("%s all work, and are made once, while a timer runs", async (_, count, expected) => {
      expect(await python(underTimer(`print(${count})`))).toBe(expected);
    });

    test("so do calls that are made again with another path", async () => {
      const w = world({ sandbox });
      w.write(".hookcage/lib/a.py", "");
      const enters =
        "top = os.getcwd(); print(len([os.chdir(top + '/.hookcage/lib') for _ in range(300)]), os.listdir())";
      w.write(".hookcage/g.py", underTimer(enters));
      w.repoHooks(on("UserPromptSubmit", command("python3 .hookcage/g.py")));
      await w.trust();
      rmSync(w.path(".hookcage/lib"), { recursive: true });
      expect((await w.run(prompt())).context).toBe("300 ['a.py']");
    });

    test.each([
      ["a pipe's reader", "os.mkfifo('p'); open('p')"],
      ["a pipe's writer", "os.mkfifo('p'); open('p', 'w')"],
      ["a writer in $TMPDIR", "os.chdir(os.environ['TMPDIR']); os.mkfifo('p'); open('p', 'w')"],
      ["a read", "os.read(os.pipe()[0], 1)"],
    ])("%s that waits is interrupted", async (_, code) => {
      expect(await python(untilAlarm(code))).toBe("heard");
    });

    test("so is a connection that waits", async () => {
      const code = `server = socket.create_server(("127.0.0.1", 0), backlog=0)
clients = [socket.create_connection(server.getsockname()) for _ in range(9)]`;
      expect(await python(untilAlarm(code), { network: true })).toBe("heard");
    });

    test.each([
      ["the end of a child does not cut a write short", "", "True"],
      ["unless it has a handler, as outside", "signal.signal(signal.SIGCHLD, lambda *_: None)", "False"],
    ])("%s", async (_, handler, isWhole) => {
      const code = `import os, signal, subprocess as s
${handler}
reader = s.Popen("sleep 0.6; cat > got", shell=True, stdin=s.PIPE)
children = [s.Popen(["sleep", delay]) for delay in ("0.2", "0.3")]
data = os.urandom(1 << 20); written = os.write(reader.stdin.fileno(), data); reader.stdin.close(); reader.wait()
print(written == len(data), open("got", "rb").read() == data[:written])`;
      expect(await python(code)).toBe(`${isWhole} True`);
    });

    test("a writer that ignores SIGPIPE ends when its reader does", async () => {
      const line = `python3 -c 'print("x" * 1000000)' 2>/dev/null | head -c 3; echo " done"`;
      expect(await printedBy(world({ sandbox }), line, { timeout: 20 })).toBe("xxx done");
    });

    test("hooks run when hookcage is started with SIGCHLD blocked", async () => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command("echo a | cat", { timeout: 20 })));
      const code =
        "import os, signal, sys; signal.pthread_sigmask(0, [signal.SIGCHLD]); os.execv(sys.argv[1], sys.argv[1:])";
      const { stdout } = await w.exec(["python3", "-c", code, w.executable, "run", "--json"], {
        stdin: w.event(prompt()),
      });
      expect(JSON.parse(stdout).context).toBe("a");
    });

    test("a process that is stopped stays so until it is continued", async () => {
      const line = "{ sleep 0.1; echo late; } & kill -STOP $!; sleep 0.4; echo early; kill -CONT $!; wait";
      expect(await printedBy(world({ sandbox }), line)).toBe("early\nlate");
    });
  });
}
