// What a `network` grant opens, for real clients and real servers.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { lacks } from "../../../support/needs.ts";
import { command, on, plugin, prompt, world } from "../../../support/world.ts";
import { lacksInternet, PASSWORD, PROXY, startInternet } from "../internet.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const BIG = randomBytes(24 << 20);
const BIG_SUM = createHash("sha256").update(BIG).digest("hex");
const COMPANY = { http_proxy: PROXY, https_proxy: PROXY };

const curl = (words) => `curl -gfsS -m 20 ${words}`;
const python = (code) => `python3 - <<'END'\n${code}\nEND`;
const reached = (url, way = "directly") => `reached ${new URL(url).host} ${way}`;
const FETCHES = (url) => `
  import { context, defineHook } from "hookcage";
  export default defineHook("UserPromptSubmit", async () =>
    context(await fetch("${url}").then((reply) => reply.text(), String)));`;

const CLIENTS = [
  { client: "curl", line: curl },
  {
    client: "Python",
    line: (url) => python(`import urllib.request\nprint(urllib.request.urlopen("${url}").read().decode())`),
  },
  {
    client: "Node",
    needs: ["node"],
    line: (url) => `node -e 'fetch("${url}").then((reply) => reply.text()).then(console.log)'`,
  },
  { client: "a plugin", line: (url, w) => plugin(w.write("hooks/fetches.ts", FETCHES(url))) },
];

const HALF_CLOSES = python(`import socket
s = socket.create_connection(("one.test", 7000), 20)
lines = s.makefile()
print(lines.readline(), end="")
s.sendall(bytes(1000000)); s.shutdown(socket.SHUT_WR)
print(lines.read())`);

describe.skipIf(lacksInternet())("in a private network", () => {
  let internet = null;
  beforeAll(async () => {
    internet = await startInternet();
    const { site } = internet;
    site.write("big", BIG);
    site.write("file", "cloned");
    for (const args of ["init -q", "add file", "commit -qm First", "clone -q --bare . repo.git"]) {
      await site.git(...args.split(" "));
    }
    await site.git("-C", "repo.git", "update-server-info");
  });
  afterAll(() => internet.stop());

  for (const sandbox of BACKENDS) {
    describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
      const enter = () => internet.connect(world({ sandbox }));

      /** Runs a line or a handler, and gives all that it printed and all that the user was told. */
      async function hook(network, line, env = {}, w = enter()) {
        const handler = typeof line === "string" ? command(`echo output; {\n${line}\n} 2>&1; true`) : line;
        w.userHooks(on("UserPromptSubmit", { ...handler, timeout: 40, sandbox: { network } }));
        const { context, notices, runs } = await w.run(prompt(), { env });
        expect(runs, notices.join()).toMatchObject([{ sandbox: { backend: sandbox.backend } }]);
        return { output: context.replace(/^output/, "").trim(), told: notices.join("\n") };
      }
      async function expectOutput(output, ...args) {
        expect(await hook(...args)).toEqual({ output, told: "" });
      }
      async function expectRefusal(target, ...args) {
        const { output, told } = await hook(...args);
        expect(output).not.toMatch(/reached|cloned/);
        expect(told, output).toContain(`connect to ${target}`);
        expect(told).toContain("hookcage allow");
      }

      // The address, a list that opens it, a list that does not, and what the user then hears of.
      test.each([
        ["http://two.test/", ["two.test"], ["one.test"], "two.test"],
        ["https://two.test/", ["one.test", "TWO.test"], undefined, "two.test"],
        ["http://two.test/", true, [], "two.test"],
        // Only /etc/hosts knows this one.
        ["http://listed.test/", ["listed.test"], ["one.test"], "listed.test"],
        ["http://listed.test/", ["listed.test"], undefined, "listed.test"],
        ["https://twin.test/", ["twin.test"], ["one.test"], "twin.test"],
        ["https://a.wild.test/", ["*.wild.test"], ["wild.test"], "a.wild.test"],
        ["http://b.a.wild.test/", ["*.wild.test"], ["a.wild.test"], "b.a.wild.test"],
        ["http://wild.test/", ["wild.test"], ["*.wild.test"], "wild.test"],
        ["http://notwild.test/", ["*.test"], ["*.wild.test"], "notwild.test"],
        ["http://one.test:8080/", ["one.test:8080"], ["one.test:80"], "one.test:8080"],
        ["https://one.test/", ["one.test:443"], ["one.test:80", "two.test:443"], "one.test:443"],
        ["https://203.0.113.7/", ["203.0.113.7"], ["one.test"], "203.0.113.7:443"],
        ["http://203.0.113.7:8080/", ["203.0.113.7:8080"], ["203.0.113.7:80"], "203.0.113.7:8080"],
        ["http://127.0.0.1:8080/", ["127.0.0.1:8080"], ["127.0.0.1:80"], "127.0.0.1:8080"],
        ["http://127.0.0.1:8080/", ["localhost:8080"], undefined, "127.0.0.1:8080"],
        ["http://localhost:8080/", ["localhost:8080"], ["localhost:80"], ""],
        ["http://localhost:8080/", ["127.0.0.1:8080"], ["one.test"], ""],
        ["http://[::1]:8080/", ["[::1]:8080"], ["[::1]:80"], "[::1]:8080"],
        ["http://[::1]:8080/", ["localhost:8080"], ["127.0.0.1:8080"], "[::1]:8080"],
        ["https://six.test/", ["six.test"], ["one.test"], "six.test"],
        ["https://[2001:db8::7]/", ["[2001:db8::7]:443"], ["six.test"], "[2001:db8::7]:443"],
        ["http://loop.test/", ["loop.test", "127.0.0.1:80"], ["loop.test"], "127.0.0.1:80"],
        ["https://inside.test/", ["inside.test", "10.0.0.7"], ["*.test"], "10.0.0.7:443"],
        ["http://inside6.test/", ["inside6.test", "[fd00::7]"], ["inside6.test"], "[fd00::7]:80"],
      ])("%s is opened by %j and not by %j", async (url, open, closed, target) => {
        await expectOutput(reached(url), open, curl(url));
        await expectRefusal(target, closed, curl(url));
      });

      for (const { client, line, needs = [] } of CLIENTS) {
        describe.skipIf(lacks(...needs))(client, () => {
          const get = (url, env = {}, w = enter()) => [line(url, w), env, w];

          test.each(["http://one.test/", "https://one.test/", "https://six.test/"])("gets %s", async (url) => {
            const { host } = new URL(url);
            await expectOutput(reached(url), [host], ...get(url));
            await expectRefusal(host, ["two.test"], ...get(url));
          });

          test("with no grant, is refused by name", async () => {
            await expectOutput(reached("https://one.test"), true, ...get("https://one.test/"));
            await expectRefusal("one.test", undefined, ...get("https://one.test/"));
          });

          test("gets localhost", async () => {
            const url = "http://localhost:8080/";
            await expectOutput(reached(url), ["localhost:8080"], ...get(url));
          });

          test.each(["http://outside.test/", "https://outside.test/"])("gets %s by the proxy", async (url) => {
            await expectOutput(reached(url, "by proxy"), ["outside.test"], ...get(url, COMPANY));
            await expectRefusal("outside.test", ["one.test"], ...get(url, COMPANY));
          });

          // Node's own fetch heeds no proxy unless it is told to.
          if (client === "Node") return;
          test.each(["http://outside.test/", "https://outside.test/"])("gets %s by the proxy with true", (url) =>
            expectOutput(reached(url, "by proxy"), true, ...get(url, COMPANY)),
          );
        });
      }

      test.each([
        ["http://one.test", {}],
        ["https://one.test", {}],
        ["http://outside.test", COMPANY],
        ["https://outside.test", COMPANY],
      ])("git clones from %s", async (url, env) => {
        const [line, { host }] = [`git clone -q ${url}/repo.git "$TMPDIR/a" && cat "$TMPDIR/a/file"`, new URL(url)];
        await expectOutput("cloned", [host], line, env);
        await expectRefusal(host, ["two.test"], line, env);
      });

      test("a plugin in the home folder fetches with no notice", () => {
        const w = enter();
        const handler = plugin(w.write("~/hooks/fetches.ts", FETCHES("http://one.test/")));
        return expectOutput(reached("http://one.test"), ["one.test"], handler, {}, w);
      });

      test("an authority is trusted only if the user trusts it", async () => {
        const none = { SSL_CERT_FILE: undefined, CURL_CA_BUNDLE: undefined };
        expect((await hook(["one.test"], curl("https://one.test/"), none)).output).toContain("certificate");
      });

      test("a granted name does not open another on the same address", async () => {
        const line = `${curl("-o /dev/null http://one.test/")}; ${curl("http://twin.test/")}`;
        await expectOutput(reached("http://twin.test"), ["one.test", "twin.test"], line);
        await expectRefusal("twin.test", ["one.test"], line);
      });

      test.each([
        ["http://two.test/", {}],
        ["http://localhost:8080/", {}],
        ["http://[2001:db8::7]/", {}],
        ["https://outside.test/", COMPANY],
      ])("one allow --yes opens %s", async (url, env) => {
        const w = enter();
        expect((await hook(["one.test"], curl(url), env, w)).told).toContain("hookcage allow");
        expect(await w.cli(["allow", "--yes"], { env })).toMatchObject({ exitCode: 0 });
        const { context, notices } = await w.run(prompt(), { env });
        expect([context, notices]).toEqual([expect.stringContaining(`reached ${new URL(url).host}`), []]);
      });

      test("listening for other programs needs true", async () => {
        const line = python(`import socket\nsocket.create_server(("127.0.0.1", 9000))\nprint("up")`);
        await expectOutput("up", true, line);
        for (const network of [undefined, ["127.0.0.1:9000"]])
          expect((await hook(network, line)).told).toContain("accept connections from other programs");
      });

      test("a granted port with no server refuses the connection, which is no news", () =>
        expectOutput("7", ["one.test"], "curl -s http://one.test:81/; echo $?"));

      test("a connection is kept alive", async () => {
        const { output } = await hook(["one.test"], `${curl("'http://one.test/port' 'http://one.test/port'")}`);
        expect(output).toMatch(/^(\d+)\n\1$/);
      });

      describe.each([
        ["directly", {}],
        ["by proxy", COMPANY],
      ])("%s", (way, env) => {
        describe.each(["http://one.test", "https://one.test"])("%s", (url) => {
          const expectOfSite = (output, line, w = enter()) => expectOutput(output, ["one.test"], line, env, w);

          test("a big download", () => expectOfSite(`${BIG_SUM}  -`, `${curl(`${url}/big`)} | sha256sum`));

          test.each([
            ["of a known length", "--data-binary @big"],
            ["in chunks", "-X POST -T - <big"],
          ])("a big upload %s", (_, words) => {
            const w = enter();
            w.write("big", BIG);
            return expectOfSite(BIG_SUM, curl(`${url}/sum ${words}`), w);
          });

          test("parallel connections", () => {
            const line = curl(`--no-progress-meter -Z --parallel-immediate ${`${url}/ `.repeat(60)}`);
            return expectOfSite(`60 ${reached(url, way)}`, `${line} | uniq -c`);
          });

          test("several requests from a client that keeps its connection", () => {
            const line = python(`import http.client
c = http.client.${url.startsWith("https") ? "HTTPS" : "HTTP"}Connection("one.test", timeout=20)
for _ in range(3):
    c.request("GET", "/"); print(c.getresponse().read().decode(), end="")`);
            return expectOfSite(Array(3).fill(reached(url, way)).join("\n"), line);
          });
        });

        test("a server that speaks first answers after a half-close", () =>
          expectOutput("hello\n1000000 bytes", ["one.test:7000"], HALF_CLOSES, env));

        test("a redirect leads only to granted hosts", async () => {
          const line = curl("-L http://one.test/to/two.test");
          await expectOutput(reached("http://two.test", way), ["one.test", "two.test"], line, env);
          await expectRefusal("two.test", ["one.test"], line, env);
        });
      });

      describe("behind a proxy", () => {
        test.each([[true], [["one.test", "*.wild.test"]]])("no_proxy is heeded with %j", async (network) => {
          const output = `${reached("https://a.wild.test")}\n${reached("https://one.test", "by proxy")}`;
          const line = curl("https://a.wild.test/ https://one.test/");
          await expectOutput(output, network, line, { ...COMPANY, no_proxy: "localhost,.wild.test" });
        });

        test.each([[true], [["one.test"]]])("HTTPS_PROXY alone leaves HTTP direct with %j", (network) => {
          const output = `${reached("http://one.test")}\n${reached("https://one.test", "by proxy")}`;
          return expectOutput(output, network, curl("http://one.test/ https://one.test/"), { HTTPS_PROXY: PROXY });
        });

        test("only a hook with true sees the password", async () => {
          const line = `env; cat /proc/self/environ | tr '\\0' '\\n'; ${curl("-v http://one.test/headers")}`;
          expect((await hook(true, line, COMPANY)).output).toContain(PASSWORD);
          const w = enter();
          const seen = await hook(["one.test"], line, COMPANY, w);
          expect(seen.output).toContain("200 OK");
          expect(JSON.stringify([seen, w.audit()])).not.toMatch(new RegExp(`${PASSWORD}|Proxy-Auth`, "i"));
        });

        test("the proxy itself is closed to a list", async () => {
          const line = curl(`-x ${PROXY} http://two.test/`);
          await expectOutput(reached("http://two.test", "by proxy"), true, line, COMPANY);
          await expectRefusal("proxy.test", ["one.test"], line, COMPANY);
        });

        test.each(["-H 'Host: two.test' http://one.test/", "-x one.test:80 http://two.test/"])(
          "curl %s is not carried to the second host",
          async (words) => {
            const carried = reached("http://two.test", "by proxy");
            await expectOutput(carried, ["one.test", "two.test"], curl("http://two.test/"), COMPANY);
            expect((await hook(["one.test"], curl(words), COMPANY)).output).not.toContain(carried);
          },
        );

        test("a port and a private address stay closed", async () => {
          const [port, inside] = ["http://one.test:8080/", "http://inside.test/"];
          await expectOutput(reached(port, "by proxy"), ["one.test:8080"], curl(port), COMPANY);
          await expectRefusal("one.test:8080", ["one.test:80"], curl(port), COMPANY);
          await expectOutput(reached(inside, "by proxy"), ["inside.test", "10.0.0.7"], curl(inside), COMPANY);
          await expectRefusal("10.0.0.7:80", ["inside.test"], curl(inside), COMPANY);
        });

        test("no_proxy exempts localhost by its name", () => {
          const [url, env] = ["http://localhost:8080/", { ...COMPANY, no_proxy: "localhost" }];
          return expectOutput(reached(url), ["localhost:8080"], curl(url), env);
        });

        test("no_proxy exempts a granted private host by its name", () => {
          const [url, env] = ["http://inside.test/", { ...COMPANY, no_proxy: "inside.test" }];
          return expectOutput(reached(url), ["inside.test", "10.0.0.7"], curl(url), env);
        });

        test.each([
          ["rejects the password", "http://me:wrong@proxy.test:3128"],
          ["is down", "http://proxy.test:3129"],
          ["speaks SOCKS", "socks5://proxy.test:1080"],
        ])("someone hears of a proxy that %s", async (_, https_proxy) => {
          const { output, told } = await hook(["one.test"], curl("https://one.test/"), { https_proxy });
          expect(output).not.toContain("reached");
          expect(output + told).toMatch(/proxy|407/i);
        });
      });
    });
  }
});
