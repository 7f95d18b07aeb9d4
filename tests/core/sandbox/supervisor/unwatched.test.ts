// After one clean run, a hook's reads may be left to the kernel. That may change what is told, and nothing else.
import { describe, expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { lacks, lacksRoot } from "../../../support/needs.ts";
import { bash, command, eventually, on, plugin, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

/** A hook that does whatever the prompt says, so that its own code names nothing. */
const OBEYS = 'read -r event; line=${event#*\'"prompt":"\'}; eval "$(echo "${line%%\'"\'*}" | base64 -d)"';

async function ask(w, line, fields = {}) {
  const { context, notices, runs } = await w.run({ ...prompt(btoa(line)), ...fields });
  return { context, notices, watched: runs[0].sandbox.watched !== false };
}

async function warmedUp(options, fields = {}, prepare = () => {}) {
  const w = world(options);
  await prepare(w);
  w.userHooks(on("UserPromptSubmit", command(OBEYS, fields)));
  expect((await ask(w, "true")).watched).toBe(true);
  return w;
}

/** Starts a line that waits, calls `meanwhile`, and lets the line go on. */
async function askAround(w, line, meanwhile) {
  const answer = ask(w, `touch waiting; until [ -e go ]; do sleep 0.02; done; rm waiting go; ${line}`);
  await eventually(() => w.exists("waiting"), "the hook");
  meanwhile();
  w.write("go", "");
  return answer;
}

const SAME_EITHER_WAY = [
  "cat /etc/hosts /etc/resolv.conf; getent hosts localhost",
  "cat ~/secret /etc/shadow 2>/dev/null; ls ~ 2>/dev/null; head -c5 /etc/passwd",
  "grep -c . /proc/self/status /proc/self/maps | cut -d: -f1; ls /proc/self/fd",
  "test -w . && echo a; test -w /etc || echo b; test -r notes && echo c; stat -c %s notes",
  "mkdir -p a/b; echo 1 > a/b/c; ln -sf b/c a/l; readlink a/l; cat a/l; realpath a/l; find a | sort; rm -r a",
  "echo 1 > $TMPDIR/a; test -f $TMPDIR/a && cat $TMPDIR/a",
  "printf '#!/bin/sh\\necho new' > new.sh; chmod +x new.sh; ./new.sh; rm new.sh",
];

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    test("a refused read is told at the first run of a session, and at the run after a failure", async () => {
      const w = await warmedUp({ sandbox }, {}, (it) => it.write("~/secret", "a"));
      const told = [expect.stringContaining("~/secret")];
      const swallowed = "cat ~/secret 2>/dev/null; true";
      expect(await ask(w, "true")).toMatchObject({ watched: false });
      expect(await ask(w, swallowed, { session_id: "another" })).toMatchObject({ watched: true, notices: told });
      expect(await ask(w, "true", { session_id: "another" })).toMatchObject({ watched: true });
      expect(await ask(w, "exit 1")).toMatchObject({ watched: false });
      expect(await ask(w, swallowed)).toMatchObject({ watched: true, notices: told, context: "" });
    });

    test("a refused write and a refused host are told at once", async () => {
      for (const [line, told] of [
        ["echo 1 > ~/out", "~/out"],
        ["echo 1 > /dev/tcp/api.invalid/443", "api.invalid"],
      ]) {
        const w = await warmedUp({ sandbox });
        expect(await ask(w, `${line}; true`)).toMatchObject({
          watched: false,
          notices: [expect.stringContaining(told)],
        });
      }
    });

    test("a guard, and an event without a session, are always watched", async () => {
      const w = world({ sandbox });
      w.userHooks({ ...on("PreToolUse", command("true")), ...on("UserPromptSubmit", command("true")) });
      for (const event of [bash(), bash(), ...Array(2).fill({ ...prompt(), session_id: undefined })])
        expect((await w.run(event)).runs.map((run) => run.sandbox.watched)).toEqual([undefined]);
    });

    test.each(SAME_EITHER_WAY)("%s", async (line) => {
      const w = await warmedUp({ sandbox }, {}, (it) => [it.write("~/secret", "a"), it.write("notes", "abc")]);
      const [later, first] = [await ask(w, line), await ask(w, line, { session_id: "another" })];
      expect(first.context).not.toBe("");
      expect(later.context).toBe(first.context);
      expect(later.watched).toBe(false);
    });

    test.skipIf(lacks("python3"))("a signal still interrupts an open that really waits", async () => {
      const w = await warmedUp({ sandbox });
      const code = `import ctypes, os, signal; os.mkfifo("pipe"); signal.signal(14, lambda *_: 0); signal.setitimer(0, 0.2); print(ctypes.CDLL(None).open(b"pipe", 0))`;
      expect(await ask(w, `python3 -c '${code}'`)).toMatchObject({ watched: false, context: "-1" });
    });

    const withCache = (w) => w.write("~/.npm/_npx/abc/package.json", "borrowed");
    const BORROWS = "cat $npm_config_cache/_npx/abc/package.json";
    const USES_SHM = "echo 1 > /dev/shm/a; test -f /dev/shm/a && cat /dev/shm/a";

    test.each([
      [BORROWS, "borrowed"],
      [USES_SHM, "1"],
    ])("a script that gets to `%s` only in a later run is watched", async (line, context) => {
      const w = world({ sandbox });
      withCache(w);
      w.userHooks(on("UserPromptSubmit", command(`sh ${w.write("~/hooks/a.sh", `[ -e now ] || exit 0; ${line}`)}`)));
      for (const _ of [1, 2]) await ask(w, "");
      w.write("now", "");
      expect(await ask(w, "")).toMatchObject({ watched: true, context });
    });

    test.each([
      ["its second line", () => command("exit 0\nnpx greet")],
      ["a script on PATH", (w) => w.write("~/bin/mine", "#!/bin/sh\nexit 0; npx greet") && command("mine")],
      ["a script in the workspace", (w) => w.write("a.sh", "exit 0; uvx greet") && command("sh ./a.sh")],
      ["a plugin", (w) => plugin(w.write("~/a.ts", "export default () => void 'npx';"))],
    ])("a hook that names a package manager in %s is watched, if there is a cache", async (_, make) => {
      const w = world({ sandbox });
      w.env.PATH = `${w.path("~/bin")}:${w.env.PATH}`;
      const handler = make(w);
      w.userHooks(on("UserPromptSubmit", handler));
      const secondRun = async (session_id) => (await ask(w, "", { session_id })) && ask(w, "", { session_id });
      expect((await secondRun("a")).watched).toBe(handler.type === "plugin" && sandbox.backend === "landlock");
      withCache(w);
      expect((await secondRun("b")).watched).toBe(true);
    });

    test("a hook that has once borrowed a package stays watched", async () => {
      const w = await warmedUp({ sandbox }, {}, withCache);
      expect((await ask(w, "true")).watched).toBe(false);
      w.session = "another";
      expect((await ask(w, BORROWS)).context).toBe("borrowed");
      expect([(await ask(w, "true")).watched, (await ask(w, "true")).watched]).toEqual([true, true]);
    });

    test("a block that is given in JSON makes the next run watched", async () => {
      const w = await warmedUp({ sandbox }, {}, (it) => it.write("~/secret", "a"));
      const line = `cat ~/secret 2>/dev/null || echo '{"decision":"block","reason":"no"}'`;
      const [first, second] = [await ask(w, line), await ask(w, line)];
      expect([first.watched, second.watched]).toEqual([false, true]);
      expect([...first.notices, ...second.notices]).toEqual([expect.stringContaining("~/secret")]);
    });

    test("a hook stays watched where a grant hides a file, or names one that may not exist yet", async () => {
      for (const grants of [{ read: ["~"] }, { write: ["~/later.txt"] }]) {
        const w = await warmedUp({ sandbox }, { sandbox: grants });
        expect((await ask(w, "true")).watched).toBe(true);
      }
    });

    test("a hidden file that is replaced while the hook runs stays hidden", async () => {
      const w = await warmedUp({ sandbox }, {}, (it) => {
        for (const name of [".env", "notes"]) it.write(`~/bin/${name}`, name);
        it.env.PATH = `${it.path("~/bin")}:${it.env.PATH}`;
      });
      const replace = () => renameSync(w.write("~/draft", "new"), w.path("~/bin/.env"));
      expect(await askAround(w, "cat ~/bin/notes ~/bin/.env 2>/dev/null; true", replace)).toMatchObject({
        watched: false,
        context: "notes",
      });
    });

    test.skipIf(lacksRoot())("root's secret in /etc stays hidden when it is replaced while the hook runs", async () => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command(OBEYS)));
      const line =
        "touch waiting; until [ -e go ]; do sleep 0.02; done; cat /etc/shadow 2>/dev/null; head -c4 /etc/passwd";
      w.write("first", w.event(prompt(btoa("true"))));
      w.write("second", w.event(prompt(btoa(line))));
      const agent = `mkdir upper work; mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work none /etc
        "$1" run < first; "$1" run --json < second & until [ -e waiting ]; do sleep 0.02; done
        echo secret > /etc/draft; mv /etc/draft /etc/shadow; touch go; wait`;
      const { stdout } = await w.exec(["unshare", "--mount", "bash", w.write("agent.sh", agent), w.executable]);
      expect(JSON.parse(stdout)).toMatchObject({ context: "root", runs: [{ sandbox: { watched: false } }] });
    });

    describe("a repository's hook", () => {
      async function approved(handler) {
        const w = world({ sandbox });
        w.write(".hookcage/helper.sh", "echo approved");
        w.write(".hookcage/helper.py", "");
        w.repoHooks(on("UserPromptSubmit", handler));
        await w.trust();
        await ask(w, "true");
        return w;
      }

      test.each([
        ["a script of its own", command(`. .hookcage/helper.sh > /dev/null; ${OBEYS}`)],
        ["a computed path in a hook folder", command(`[ -z "$NAME" ] || sh .hookcage/$NAME; ${OBEYS}`)],
        ["a pin", command(OBEYS, { pin: [".hookcage/helper.sh"] })],
        ["a grant", command(OBEYS, { sandbox: { env: ["TOKEN"] } })],
      ])("with %s stays watched, and runs approved code whatever changes meanwhile", async (_, handler) => {
        const w = await approved(handler);
        const edit = () => w.write(".hookcage/helper.sh", "echo edited");
        expect(await askAround(w, "sh .hookcage/helper.sh", edit)).toMatchObject({
          watched: true,
          context: "approved",
        });
      });

      test.each([
        ["an edit", ".hookcage/helper.sh"],
        ["a new script", ".hookcage/new.sh"],
        ["bytecode", ".hookcage/__pycache__/helper.cpython-311.pyc"],
      ])("with no code of its own is watched again after %s in a hook folder", async (_, path) => {
        const w = await approved(command(OBEYS));
        expect((await ask(w, "true")).watched).toBe(false);
        w.write(path, "planted");
        const { watched, context } = await ask(w, `cat ${path} 2>/dev/null; true`);
        expect([watched, context.includes("planted")]).toEqual([true, false]);
      });

      test("that has once read approved code stays watched", async () => {
        const w = await approved(command(OBEYS));
        w.session = "another";
        expect((await ask(w, "sh .hookcage/helper.sh")).context).toBe("approved");
        expect([(await ask(w, "true")).watched, (await ask(w, "true")).watched]).toEqual([true, true]);
      });
    });
  });
}
