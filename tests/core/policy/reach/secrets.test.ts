// Secrets that lie among what a hook may read.
import { describe, expect, test } from "bun:test";
import { lacks } from "../../../support/needs.ts";
import { command, eventually, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend, printedBy } from "../../sandbox/matrix.ts";

const TOKEN = "MADE-UP-WORDS";

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("git", "python3"))(sandbox.backend, () => {
    async function repository(options = {}) {
      const w = world({ sandbox: { ...sandbox, ...options } });
      await w.git("init", "-q");
      return w;
    }

    test.each([
      ["config", "remote.origin.url", `https://user:${TOKEN}@git.example.test/a.git`],
      ["config", "http.https://git.example.test/.extraheader", `X-Login: ${TOKEN}`],
      ["config", `url.https://${TOKEN}@git.example.test/.insteadof`, "short:"],
      ["config", "credential.helper", `!echo password=${TOKEN} #`],
      ["config", "github.token", TOKEN],
      ["included", "http.proxy", `user:${TOKEN}@proxy.example.test:8080`],
      ["modules/libs/a/config", "remote.origin.url", `https://${TOKEN}@git.example.test/b.git`],
    ])("a login in .git/%s under %s is hidden unless granted", async (file, key, value) => {
      const w = await repository();
      w.write(".git/modules/libs/a/HEAD", "");
      await w.git("config", "include.path", "included");
      await w.git("config", "-f", `.git/${file}`, key, value);
      await w.git("config", "-f", `.git/${file}`, "branch.fix-token.remote", "kept");
      const line = `git config -f .git/${file} branch.fix-token.remote; git config -l; cat .git/${file}; grep -r MADE .git; true`;
      const printed = await printedBy(w, line);
      expect([printed.split("\n")[0], printed.includes(TOKEN)]).toEqual(["kept", false]);
      expect(await printedBy(w, line, { sandbox: { read: [`.git/${file}`] } })).toContain(TOKEN);
    });

    test("beside a hidden login, the workspace works as ever", async () => {
      const w = await repository();
      w.write("old.sh", "#!/bin/sh\necho old");
      await w.git("remote", "add", "origin", `https://user:${TOKEN}@git.example.test/a.git`);
      const line =
        "git remote get-url origin; mkdir out; cp /bin/echo out/; out/echo new; sed -i s/old/edited/ old.sh; ./old.sh; ls; git add old.sh; git ls-files";
      w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { git: "write" } })));
      expect(await w.run(prompt())).toMatchObject({
        context: "https://git.example.test/a.git\nnew\nedited\nold.sh\nout\nold.sh",
        notices: [],
      });
    });

    test("a switch and an SSH user are no logins, whatever they are called", async () => {
      const w = await repository();
      await w.git("config", "github.token", TOKEN);
      await w.git("config", "hooks.blockSecrets", "true");
      await w.git("remote", "add", "origin", "ssh://deploy@git.example.test/a.git");
      const line = "git config hooks.blockSecrets; git remote get-url origin; git config github.token; true";
      expect(await printedBy(w, line)).toBe("true\nssh://deploy@git.example.test/a.git");
    });

    test("a neighbour's file that is committed during the session is no secret from then on", async () => {
      const w = await repository();
      w.write("a/.hookcage/hooks.json", { hooks: {} });
      w.userHooks(on("UserPromptSubmit", command("cat ../b/.env.example; true")));
      const read = async () => (await w.run(prompt(), { cwd: "a" })).context;
      await read();
      w.write("b/.env.example", "example");
      expect(await read()).toBe("");
      await w.git("add", "b");
      expect(await read()).toBe("example");
    });

    test("the kernel hides it too, so that it is hidden with no supervisor", async () => {
      const w = await repository({ supervisor: false });
      await w.git("config", "github.token", TOKEN);
      expect(await printedBy(w, "cat .git/config; echo end")).toBe("end");
    });

    test("a hook with a network that fails is told of the logins", async () => {
      const w = await repository();
      await w.git("config", "github.token", TOKEN);
      w.userHooks(
        on("UserPromptSubmit", command("git config github.token", { sandbox: { network: ["git.example.test"] } })),
      );
      expect((await w.run(prompt())).notices.join()).toContain("shown .git/config without its logins");
    });

    test("a workspace in a subfolder reads its neighbours' files, but their untracked secrets only if granted", async () => {
      const w = await repository();
      const open = ["b/.env.example", "b/built.js", "a/.env", "node_modules/p/test.pem"];
      const secrets = ["b/.env", ".env.local", "b/secrets/db.txt", "b/later.key"];
      w.write("a/.hookcage/hooks.json", { hooks: {} });
      for (const path of [...open, ...secrets.slice(0, -1)]) w.write(path, `${path}\n`);
      await w.git("add", "b/.env.example");
      const read = async (grants) => {
        w.userHooks(
          on("UserPromptSubmit", command(`cd ..; cat ${[...open, ...secrets].join(" ")}; true`, { sandbox: grants })),
        );
        return w.run(prompt(), { cwd: "a" });
      };
      expect((await read()).notices.join()).toContain("b/.env");
      w.write("b/later.key", "b/later.key\n");
      expect((await read()).context.split("\n")).toEqual(open);
      expect((await read({ read: [".."] })).context.split("\n")).toEqual([...open, ...secrets]);
    });

    test.each([
      [undefined, "nothing"],
      [{ read: ["~/.ssh"] }, "private-name"],
    ])("with the grants %j, inotify shows %s in a hidden folder", async (grants, seen) => {
      const w = world({ sandbox });
      w.write("~/.ssh/id", "");
      w.write(
        "watch.py",
        `import ctypes, os, select, time
libc = ctypes.CDLL(None); watch = libc.inotify_init()
libc.inotify_add_watch(watch, os.path.expanduser(b"~/.ssh"), 0x100); open("ready", "w")
while not os.path.exists("made"): time.sleep(0.02)
print(os.read(watch, 99)[16:].strip(b"\\0").decode() if select.select([watch], [], [], 0)[0] else "nothing")`,
      );
      const printed = printedBy(w, "python3 watch.py", { sandbox: grants });
      await eventually(() => w.exists("ready"));
      for (const path of ["~/.ssh/private-name", "made"]) w.write(path, "");
      expect(await printed).toBe(seen);
    });

    test.each(["write", "full"])(
      "other agents' hooks, and the scripts they name, can be written only in full: %s",
      async (workspace) => {
        const w = world({ sandbox });
        w.write("sub/.qwen/settings.json", { hooks: on("Stop", command("./named.sh")) });
        const paths = `.opencode/plugins/a.js opencode.json .pi/extensions/a.js .qwen/settings.json .factory/hooks.json
        .cline/hooks/PreToolUse .windsurf/hooks.json .augment/settings.json crush.json sub/named.sh`.split(/\s+/);
        const line = `for f in ${paths.join(" ")}; do mkdir -p $(dirname $f); echo > $f; done; true`;
        await printedBy(w, line, { sandbox: { workspace } });
        expect(paths.filter((path) => w.exists(path))).toEqual(workspace === "full" ? paths : []);
      },
    );

    test("a path that git's settings mark as optional is readable, and protected while absent", async () => {
      const w = await repository();
      w.write("~/ignored", "listed");
      w.write("~/.gitconfig", "[core]\nexcludesfile = :(optional)~/ignored\n");
      await w.git("config", "core.hooksPath", ":(optional)githooks");
      const line = "cat ~/ignored; for f in githooks other; do mkdir $f; echo > $f/pre-commit; done; true";
      expect([await printedBy(w, line), w.exists("githooks/pre-commit"), w.exists("other/pre-commit")]).toEqual([
        "listed",
        false,
        true,
      ]);
    });
  });
}
