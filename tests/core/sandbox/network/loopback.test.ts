// A hook reaches its own listeners and no others, and nobody else reaches them.
import { describe, expect, onTestFinished, test } from "bun:test";
import { connect } from "node:net";
import { lacks } from "../../../support/needs.ts";
import { command, eventually, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend, ordinaryWorlds } from "../matrix.ts";

const USERS = { "this user": world, "an ordinary user": ordinaryWorlds() };

function outsider(port = 0) {
  const server = Bun.serve({ hostname: "127.0.0.1", port, fetch: () => new Response("outsider") });
  onTestFinished(() => server.stop(true));
  return server;
}

/** Whether a connection from outside the sandbox gets through. A private listener does not even refuse it. */
function canConnect(port) {
  const socket = connect(port, "127.0.0.1");
  const connected = new Promise((resolve) =>
    socket.on("connect", () => resolve(true)).on("error", () => resolve(false)),
  );
  return Promise.race([connected, Bun.sleep(300).then(() => false)]).finally(() => socket.destroy());
}

function python(w, code, sandbox = undefined) {
  w.write("t.py", `import errno, os, socket, time\nfrom socket import create_connection, create_server\n${code}\n`);
  w.userHooks(on("UserPromptSubmit", command("python3 t.py", { sandbox, timeout: 20 })));
  return w.run(prompt());
}

const UNTIL_RELEASED = "while not os.path.exists('go'): time.sleep(0.02)";

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node")).each(Object.keys(USERS))(
    `${sandbox.backend}, %s`,
    (user) => {
      const enter = () => USERS[user]({ sandbox });

      test.each([
        ["127.0.0.1", 0, "127.0.0.1"],
        ["0.0.0.0", 8080, "localhost"],
        ["127.0.0.1", 80, "127.0.0.1"],
      ])("a server on %s:%d gets a megabyte from a client of %s", async (host, port, name) => {
        const answer = await python(
          enter(),
          `import threading
server = create_server(("${host}", ${port}))
host, port = server.getsockname()
send = lambda: create_connection(("${name}", port)).sendall(bytes(1 << 20))
threading.Thread(target=send).start()
peer, (address, _) = server.accept()
print(host, port == (${port} or port), address, len(peer.makefile("rb").read()))`,
        );
        expect(answer).toMatchObject({ context: `${host} True 127.0.0.1 1048576`, notices: [] });
      });

      test("Node's tests can start many servers, and list the machine's addresses", async () => {
        const w = enter();
        w.write(
          "t.mjs",
          `import http from "node:http"; import os from "node:os"; import { once } from "node:events";
let answers = 0;
for (let count = 0; count < 300; count++) {
  const server = http.createServer((_, reply) => reply.end("1")).listen(0);
  await once(server, "listening");
  answers += Number(await (await fetch("http://localhost:" + server.address().port)).text());
  server.close().closeAllConnections();
}
console.log(answers, "lo" in os.networkInterfaces());`,
        );
        w.userHooks(on("UserPromptSubmit", command("node t.mjs")));
        expect(await w.run(prompt())).toMatchObject({ context: "300 true", notices: [] });
      });

      test("a port is taken while its listener is open, and a client may try it early", async () => {
        const answer = await python(
          enter(),
          `def attempt(act):
    try: return act() and "done"
    except OSError as error: return errno.errorcode[error.errno]
place = ("127.0.0.1", 8080)
early = attempt(lambda: create_connection(place))
server = create_server(place)
during = attempt(lambda: create_server(place)), attempt(lambda: create_connection(place))
server.close()
print(early, *during, attempt(lambda: create_connection(place)), attempt(lambda: create_server(place)))`,
        );
        expect(answer).toMatchObject({ context: "ECONNREFUSED EADDRINUSE done ECONNREFUSED done", notices: [] });
      });

      test("another program's port is free for the hook, and that program is reached only if granted", async () => {
        const { port } = outsider();
        const code = `place = ("127.0.0.1", ${port})
print(socket.socket().connect_ex(place) == 0)
server = create_server(place)
create_connection(place).send(b"own")
print(server.accept()[0].recv(9))`;
        expect((await python(enter(), code)).context).toBe("False\nb'own'");
        expect((await python(enter(), code, { network: [`127.0.0.1:${port}`] })).context).toBe("True\nb'own'");
      });

      test.each([
        ["nobody else reaches a listener, and the user is told", undefined, false],
        ["with the whole network, anyone does", { network: true }, true],
      ])("%s", async (_, grants, isOpen) => {
        const w = enter();
        const code = `server = create_server(("0.0.0.0", 0))
try: server.setsockopt(socket.IPPROTO_TCP, 32, bytes([2] + [0] * 127 + [1] + [0] * 87))
except OSError: pass
open("draft", "w").write(str(server.getsockname()[1])); os.rename("draft", "port")
${UNTIL_RELEASED}`;
        const answer = python(w, code, grants);
        await eventually(() => w.exists("port"));
        expect(await canConnect(Number(w.read("port")))).toBe(isOpen);
        w.write("go", "");
        expect((await answer).notices).toEqual(
          isOpen ? [] : [expect.stringContaining("accept connections from other")],
        );
      });

      test("a port that the hook has closed does not lead to the program that takes it next", async () => {
        const w = enter();
        const code = `with create_server(("127.0.0.1", 0)) as server: place = server.getsockname()
open("draft", "w").write(str(place[1])); os.rename("draft", "port")
${UNTIL_RELEASED}
print(errno.errorcode[socket.socket().connect_ex(place)])`;
        const answer = python(w, code);
        await eventually(() => w.exists("port"));
        outsider(Number(w.read("port")));
        w.write("go", "");
        expect((await answer).context).toBe("ECONNREFUSED");
      });

      test("a UDP socket neither sends nor receives without the whole network", async () => {
        const received = [];
        const other = await Bun.udpSocket({
          hostname: "127.0.0.1",
          socket: { data: (_, data) => received.push(`${data}`) },
        });
        onTestFinished(() => other.close());
        // The supervisor does not see `sendmsg` on descriptor 3, so the socket itself has to refuse.
        const code = `udp = socket.socket(type=socket.SOCK_DGRAM); udp.bind(("127.0.0.1", 0)); place = ("127.0.0.1", ${other.port})
for send in lambda: udp.sendto(b"to", place), lambda: udp.sendmsg([b"msg"], [], 0, place):
    try: send()
    except OSError: print("refused", udp.fileno())`;
        expect(await python(enter(), code)).toMatchObject({
          context: "refused 3\nrefused 3",
          notices: [expect.stringContaining("send a UDP packet")],
        });
        expect(await python(enter(), code, { network: true })).toMatchObject({ context: "", notices: [] });
        await eventually(() => received.length === 2);
        expect(received).toEqual(["to", "msg"]);
      });

      test("granted loopback does not go to the proxy", async () => {
        const [target, proxy] = [
          outsider(),
          Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("proxy") }),
        ];
        onTestFinished(() => proxy.stop(true));
        const w = enter();
        w.env.http_proxy = `http://127.0.0.1:${proxy.port}`;
        const code = `import urllib.request; print(urllib.request.urlopen("http://localhost:${target.port}").read().decode())`;
        expect((await python(w, code, { network: [`localhost:${target.port}`] })).context).toBe("outsider");
      });
    },
  );
}

test.skipIf(lacks("python3"))("a check's listener never answers in place of a granted server", async () => {
  const w = world();
  const { port } = outsider();
  w.write(
    "t.py",
    `import os, socket, time\nserver = socket.create_server(("127.0.0.1", ${port}))\nopen("up", "w")\n${UNTIL_RELEASED}`,
  );
  const ask = `import urllib.request as u; print(u.urlopen("http://127.0.0.1:${port}", timeout=5).read().decode())`;
  const client = `until test -e up; do sleep 0.02; done; python3 -c '${ask}'; touch go`;
  const sandbox = { network: [`127.0.0.1:${port}`] };
  w.userHooks(on("UserPromptSubmit", [command("python3 t.py"), command(client, { sandbox })]));
  expect((await w.run(prompt())).context).toBe("outsider");
});
