// What is told although no file was refused: system calls, sockets, variables, and files in the real /tmp.
import { describe, expect, onTestFinished, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { lacks } from "../../../support/needs.ts";
import { bash, command, on, plugin, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const python = (code) => `python3 -c 'import ctypes, os, socket; ${code}'`;

function listener(path) {
  const server = Bun.listen({ unix: path, socket: { data: (socket, text) => socket.end(`got ${text}`) } });
  onTestFinished(() => server.stop(true));
  return python(
    `s = socket.socket(socket.AF_UNIX); s.connect("${path.replace("\0", "\\0")}"); s.send(b"hi"); print(s.recv(9).decode())`,
  );
}

function inRealTmp() {
  const folder = mkdtempSync("/tmp/hookcage-outside-");
  onTestFinished(() => [folder, `${folder}.txt`].map((path) => rmSync(path, { recursive: true, force: true })));
  return folder;
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "git", "node"))(sandbox.backend, () => {
    test("a grant in the real /tmp is found by a relative path", async () => {
      const [w, folder] = [world({ sandbox }), inRealTmp()];
      writeFileSync(`${folder}/a`, "found ");
      const line = `cd /tmp; cat ${basename(folder)}/a; mkdir sub; cd sub; cat ../${basename(folder)}/a`;
      w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { read: [folder] } })));
      expect((await w.run(prompt())).context).toBe("found found");
    });

    test.each([
      ["trace a process", "print(ctypes.CDLL(None).ptrace(0, 0, 0, 0))"],
      ["use a Unix datagram socket", "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)"],
      ["open a socket for a protocol other than", "socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, 15)"],
    ])("an attempt to %s is told, and works with the sandbox off", async (action, code) => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command(`${python(code)} 2>/dev/null; true`)));
      expect(await w.run(prompt())).toMatchObject({
        notices: [expect.stringContaining(action)],
        runs: [{ refused: { calls: 1 } }],
      });
      w.userHooks(on("UserPromptSubmit", command(python(code), { sandbox: "off" })));
      expect(await w.run(prompt())).toMatchObject({ notices: [], context: expect.not.stringContaining("-1") });
    });

    test.each([
      ["in the home folder", (w) => w.path("~/pane.sock")],
      ["in the workspace", (w) => w.path("pane.sock")],
      ["in the real /tmp", () => `${inRealTmp()}/pane.sock`],
    ])("a socket %s is refused, told and granted", async (_, place) => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command(`${listener(place(w))} 2>/dev/null; true`)));
      expect(await w.run(prompt())).toMatchObject({
        context: "",
        notices: [expect.stringMatching(/the socket \S*pane.sock/)],
      });
      await w.cli(["allow", "--yes"]);
      expect(await w.run(prompt())).toMatchObject({ context: "got hi", notices: [] });
    });

    test("a grant opens only that socket, and no folder", async () => {
      const w = world({ sandbox });
      w.write("~/run/note.txt", "private");
      const [first, second] = ["a", "b"].map((name) => listener(w.path(`~/run/${name}.sock`)));
      const grants = { sockets: ["~/run/a.sock", "~/run"] };
      w.userHooks(
        on("UserPromptSubmit", command(`${first}; ${second}; cat ~/run/note.txt; true`, { sandbox: grants })),
      );
      expect((await w.run(prompt())).context).toBe("got hi");
    });

    test("a socket with no path is told", async () => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command(`${listener(`\0${basename(w.root)}`)}; true`)));
      expect(await w.run(prompt())).toMatchObject({ context: "", notices: [expect.stringContaining("has no path")] });
    });

    test.each(["/tmp", "$TMPDIR"])(
      "a file of the real /tmp that is sought in %s is told and granted",
      async (folder) => {
        const [w, name] = [world({ sandbox }), inRealTmp()];
        writeFileSync(`${name}.txt`, "95");
        writeFileSync(`${name}/level`, "96");
        const [flat, deep] = [`${folder}/${basename(name)}.txt`, `${folder}/${basename(name)}/level`];
        w.userHooks(on("UserPromptSubmit", command(`for f in ${flat} ${deep}; do test -e $f && cat $f; done; true`)));
        const { context, notices } = await w.run(prompt());
        expect([context, notices]).toEqual(["", [expect.stringContaining(`read ${name}.txt or read ${name}/level`)]]);
        await w.cli(["allow", "--yes"]);
        expect(await w.run(prompt())).toMatchObject({ context: "9596", notices: [] });
      },
    );

    test("a grant covers such a file in the next session, though its name has the session's id", async () => {
      const [w, name] = [world({ sandbox }), inRealTmp()];
      w.userHooks(on("UserPromptSubmit", command(`cat ${name}/level-$(jq -r .session_id).json; true`)));
      for (const session of ["first-session", "second-session"])
        writeFileSync(`${name}/level-${session}.json`, session);
      await w.run({ ...prompt(), session_id: "first-session" });
      await w.cli(["allow", "--yes"]);
      expect((await w.run({ ...prompt(), session_id: "second-session" })).context).toBe("second-session");
    });

    test("a tool that makes its own folder in /tmp misses nothing in the real one", async () => {
      const [w, name] = [world({ sandbox }), inRealTmp()];
      writeFileSync(`${name}/cache`, "old");
      w.userHooks(
        on(
          "UserPromptSubmit",
          command(`test -e ${name}/cache || { mkdir -p ${name} && echo new > ${name}/cache; }; cat ${name}/cache`),
        ),
      );
      expect(await w.run(prompt())).toMatchObject({ context: "new", notices: [] });
    });

    test("a guard that cannot read its rules in ~/.config holds the call", async () => {
      const w = world({ sandbox });
      w.write("~/.config/tiny/rules", "destroy");
      const guard = python(
        'import sys; sys.exit(2 * (open(os.path.expanduser("~/.config/tiny/rules")).read() in input()))',
      );
      w.userHooks(on("PreToolUse", command(guard)));
      expect(await w.run(bash("destroy"))).toMatchObject({
        decision: "ask",
        reason: expect.stringContaining("~/.config/tiny/rules"),
      });
      await w.cli(["allow", "--yes"]);
      expect([(await w.run(bash("destroy"))).decision, (await w.run(bash("ls"))).decision]).toEqual([
        "block",
        "continue",
      ]);
    });

    test("a routine lookup excuses a guard only if that did not fail", async () => {
      const w = world({ sandbox });
      w.write("~/.gitconfig", "[user]\nname = a\n");
      const line = "env -u GIT_CONFIG_GLOBAL git config user.name >/dev/null 2>&1";
      w.userHooks(on("PreToolUse", command(`${line}; true`)));
      expect(await w.run()).toMatchObject({ decision: "continue", notices: [] });
      w.userHooks(on("PreToolUse", command(`${line} || exit 1`)));
      expect(await w.run()).toMatchObject({ decision: "ask", reason: expect.stringContaining("~/.gitconfig") });
    });
  });
}

describe("a variable that the agent has and the hook's code names", () => {
  const env = { DIGEST_LEVEL: "high", DIGEST_TOKEN: "secret", UNNAMED: "1" };

  test.each([
    ["a command", () => command('echo "$DIGEST_LEVEL" # $UNNAMED')],
    [
      "a script",
      (w) =>
        command(`node ${w.write("~/d.js", "console.log(process.env.DIGEST_LEVEL ?? '', process.env.UNSET ?? '')")}`),
    ],
    ["a plugin", (w) => plugin(w.write("~/d.ts", "export default () => console.log(process.env.DIGEST_LEVEL ?? '');"))],
  ])("is told once for %s, and granted", async (_, handler) => {
    const w = world();
    w.userHooks(on("UserPromptSubmit", handler(w)));
    const told = { context: "", notices: [expect.stringMatching(/` read \$DIGEST_LEVEL\. /)] };
    expect([await w.run(prompt(), { env }), await w.run(prompt(), { env })]).toMatchObject([told, { notices: [] }]);
    await w.cli(["allow", "--yes"]);
    expect((await w.run(prompt(), { env })).context).toBe("high");
  });

  test("is given only by a separate choice if it may be a credential", async () => {
    const w = world();
    w.userHooks(on("UserPromptSubmit", command('echo "$DIGEST_LEVEL $DIGEST_TOKEN"')));
    await w.run(prompt(), { env });
    await w.cli(["allow", "--yes"]);
    expect((await w.run(prompt(), { env })).context).toBe("high");
    await w.cli(["allow", "--also", "env"]);
    expect((await w.run(prompt(), { env })).context).toBe("high secret");
  });

  test("changes no verdict", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", command('test -n "$DIGEST_LEVEL"')));
    expect((await w.run(bash(), { env })).decision).toBe("continue");
  });
});
