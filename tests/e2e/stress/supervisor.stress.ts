import { describe, expect, onTestFinished, test } from "bun:test";
import { readdirSync } from "node:fs";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { enginesOf } from "../../support/engine.ts";
import { lacks } from "../../support/needs.ts";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, world } from "../../support/world.ts";
import { cappedRun, noTools } from "./capped.ts";
import { scaled } from "./scale.ts";

const CALLS = scaled(1_000_000, 100_000);
const CONNECTIONS = scaled(20_000, 2000);
const ROOM = { seconds: 600, mebibytes: 200 };

function python(w, source, fields = {}) {
  const name = `script-${Bun.hash(source)}.py`;
  w.write(name, `import os, socket, sys\n${source}`);
  return command(`python3 ${name}`, { timeout: 600, ...fields });
}

/** Counts the bytes of each connection, and answers with that number once it has had `length`. */
function counter(length) {
  const server = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: {
      open(socket) {
        socket.data = { bytes: 0 };
        seen.connections++;
      },
      data(socket, chunk) {
        socket.data.bytes += chunk.length;
        if (socket.data.bytes >= length) socket.end(String(socket.data.bytes));
      },
    },
  });
  onTestFinished(() => server.stop(true));
  const seen = { connections: 0, host: `127.0.0.1:${server.port}`, address: `("127.0.0.1", ${server.port})` };
  return seen;
}

for (const sandbox of BACKENDS) {
  describe.skipIf(noTools || lacks("python3") || lacksBackend(sandbox))(`under ${sandbox.backend}`, () => {
    test.each([
      ["reads", 'os.close(os.open("file", os.O_RDONLY))', 1],
      ["writes", 'os.close(os.open(f"out/{index % 100}", os.O_WRONLY | os.O_CREAT))', 1],
      ["looks for a new missing file", 'os.stat(f"out/missing-{index}")', 0],
      ["is refused a new file", "os.open(f\"{os.environ['HOME']}/new-{index}\", os.O_WRONLY | os.O_CREAT)", 0],
    ])(`a hook that %s ${CALLS} times is answered rightly in flat memory`, async (_, call, share) => {
      const w = world({ sandbox });
      for (const path of ["file", "out/0"]) w.write(path, "");
      const source = `worked = 0
for index in range(${CALLS}):
    try: ${call}; worked += 1
    except OSError: pass
sys.exit(0 if worked == ${CALLS * share} else f"{worked} calls worked")`;
      w.userHooks(on("PreToolUse", python(w, source)));
      expect(await cappedRun(w, bash(), ROOM)).toMatchObject({ runs: [{ exit_code: 0 }] });
      expect(readdirSync(w.home).filter((name) => name.startsWith("new"))).toEqual([]);
    });

    test("a supervisor that is killed mid-call takes its hook along, and nothing protected is written", async () => {
      for (let round = 0; round < scaled(100, 10); round++) {
        const w = world({ sandbox });
        const sleep = markedSleep();
        const loop = "while :; do echo x > made; echo x > .envrc; echo x > ~/outside; done 2> /dev/null";
        w.userHooks(on("PreToolUse", command(`${sleep} & (${loop}) & ${loop}`)));
        const child = w.spawn([w.executable, "run"], { stdin: w.event(bash()) });
        await eventually(() => w.exists("made"), "the hook's first write");
        await Bun.sleep(round % 10);
        process.kill(w.engine === "none" ? child.pid : enginesOf(w)[0], "SIGKILL");
        await eventually(() => processesRunning(sleep, { loosely: true }).length === 0, "the end of the hook");
        expect([w.exists(".envrc"), w.exists("~/outside")]).toEqual([false, false]);
      }
    });

    test("32 hooks at once each get their own grants and no other's", async () => {
      const w = world({ sandbox });
      const servers = Array.from({ length: 32 }, () => counter(1));
      const rounds = scaled(100, 10);
      const hooks = servers.map((own, index) => {
        const source = `def refused(action):
    try: action()
    except OSError: return True
for round in range(${rounds}):
    open(os.path.expanduser(f"~/out-${index}/{round}"), "w").close()
    assert refused(lambda: open(os.path.expanduser(f"~/out-${(index + 1) % 32}/stray"), "w"))
    with socket.create_connection(${own.address}) as peer: peer.send(b"x"); assert peer.recv(9) == b"1"
    assert refused(lambda: socket.create_connection(${servers[(index + 1) % 32].address}))`;
        w.write(`~/out-${index}/0`, "");
        return python(w, source, { sandbox: { write: [`~/out-${index}`], network: [own.host] } });
      });
      w.userHooks(on("PreToolUse", hooks));
      expect((await cappedRun(w, bash(), ROOM)).runs).toMatchObject(Array(32).fill({ exit_code: 0 }));
      const done = servers.map(({ connections }, index) => [connections, readdirSync(w.path(`~/out-${index}`)).length]);
      expect(done).toEqual(Array(32).fill([rounds, rounds]));
    });

    test.each([
      [CONNECTIONS, 1],
      [1, scaled(1e9, 1e8)],
    ])("%d connections of %d bytes reach a granted host whole, in flat memory", async (connections, bytes) => {
      const w = world({ sandbox });
      const server = counter(bytes);
      const chunk = Math.min(bytes, 1e6);
      const source = `for _ in range(${connections}):
    with socket.create_connection(${server.address}) as peer:
        for _ in range(${bytes / chunk}): peer.sendall(bytes(${chunk}))
        assert peer.recv(20) == b"${bytes}"`;
      w.userHooks(on("PreToolUse", python(w, source, { sandbox: { network: [server.host] } })));
      expect(await cappedRun(w, bash(), ROOM)).toMatchObject({ notices: [], runs: [{ exit_code: 0 }] });
      expect(server.connections).toBe(connections);
    });
  });
}
