// A repository's hooks run from the bytes that were approved, whatever the workspace holds by now.
import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { lacks } from "../../../support/needs.ts";
import { command, eventually, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

/** A hook with a grant is no check, so it runs its imports as approved too. */
const WITH_GRANT = { sandbox: { env: ["CI"] } };

/** Each prints "approved", by way of a helper beside it. */
const HOOKS = {
  "a script run directly": [
    ".hookcage/g.sh",
    {
      "g.sh": '#!/usr/bin/env bash\nsource "$(cd "$(dirname "$0")" && pwd)/lib/word.sh"',
      "lib/word.sh": "echo approved",
    },
  ],
  "a script run from its folder": [
    "cd .hookcage && ./g.sh",
    {
      "g.sh": '#!/bin/sh -e\ntest "$(pwd -P)" = "$CLAUDE_PROJECT_DIR/.hookcage"; cat ../src/empty; ./word.sh',
      "word.sh": "#!/bin/sh\necho approved",
    },
  ],
  "a script that lists its rules": [
    "bash .hookcage/g.sh",
    {
      "g.sh": 'set -e; for f in "$(dirname "$0")"/rules.d/*; do [ -f "$f" ] && . "$f"; done',
      "rules.d/a.sh": "echo approved",
    },
  ],
  "a Python package": [
    '"$CLAUDE_PROJECT_DIR"/.hookcage/g.py',
    {
      "g.py": "#!/usr/bin/env python3\nimport json\nfrom lib import word",
      "lib/__init__.py": "",
      "lib/word.py": "print('approved')",
    },
  ],
  "a Python script that starts another": [
    "python3 .hookcage/g.py",
    {
      "g.py":
        "import pathlib, subprocess\nsubprocess.run([pathlib.Path(__file__).resolve().parent / 'word.sh'], check=True)",
      "word.sh": "#!/bin/sh\necho approved",
    },
  ],
  "a Node script": [
    "node .hookcage/g.mjs",
    { "g.mjs": 'import "./lib/word.cjs";', "lib/word.cjs": 'console.log("approved");' },
  ],
  "a Bun script": [
    `${process.execPath} .hookcage/g.ts`,
    { "g.ts": 'import "./lib/word";', "lib/word.ts": 'console.log("approved");' },
  ],
};

const PLANTED = "#!/bin/echo planted\nprint('planted')";
const eachFile = (change) => (w, names) => {
  for (const name of names) change(w, `.hookcage/${name}`);
};
const CHANGES = {
  "nothing changes": () => {},
  "its files are rewritten": eachFile((w, path) => w.write(path, PLANTED)),
  "its files lose their mode": eachFile((w, path) => chmodSync(w.path(path), 0o600)),
  "its files are deleted": eachFile((w, path) => rmSync(w.path(path))),
  "its files become links": eachFile((w, path) => {
    rmSync(w.path(path));
    symlinkSync(w.write("src/planted", PLANTED), w.path(path));
  }),
  "code is added": (w) =>
    ["json.py", "rules.d/z.sh", "lib/word.js"].map((name) => w.write(`.hookcage/${name}`, PLANTED)),
  "its folder is deleted": (w) => rmSync(w.path(".hookcage"), { recursive: true }),
  "its folder becomes a link": (w, names) => {
    eachFile((_, path) => w.write(path, PLANTED))(w, names);
    renameSync(w.path(".hookcage"), w.path("src/other"));
    symlinkSync("src/other", w.path(".hookcage"));
  },
};

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node", "git"))(sandbox.backend, () => {
    async function approved(handlers, files, event = "UserPromptSubmit") {
      const w = world({ sandbox: { ...sandbox, read: [process.execPath] } });
      w.write("src/empty", "");
      for (const [name, text] of Object.entries(files)) w.write(`.hookcage/${name}`, text);
      w.repoHooks(on(event, handlers));
      await w.trust();
      return w;
    }

    describe.each(Object.entries(HOOKS))("%s runs as approved when", (_, [line, files]) => {
      test.each(Object.entries(CHANGES))("%s", async (name, change) => {
        const w = await approved(command(line), files);
        change(w, Object.keys(files));
        const { context, notices } = await w.run(prompt());
        const told = notices.filter((notice) => !notice.includes("the approved version keeps running"));
        expect({ context, told }, name).toEqual({ context: "approved", told: [] });
      });
    });

    test("so does a compiled program, and an async hook", async () => {
      const w = await approved(command(".hookcage/say approved > src/said", { async: true }), {});
      chmodSync(w.write(".hookcage/say", await Bun.file("/bin/echo").bytes()), 0o755);
      await w.trust();
      w.write(".hookcage/say", await Bun.file("/bin/false").bytes());
      await w.run(prompt());
      await eventually(() => w.audit().some(({ type }) => type === "hook.run"));
      expect(w.read("src/said")).toBe("approved\n");
    });

    test("data beside the code is the disk's, also when the folder has to be made again", async () => {
      const w = await approved(command("sh .hookcage/g.sh"), {
        "g.sh": "echo ran >> .hookcage/runs.log; wc -l < .hookcage/runs.log",
      });
      expect([(await w.run(prompt())).context, (await w.run(prompt())).context]).toEqual(["1", "2"]);
      rmSync(w.path(".hookcage"), { recursive: true });
      expect([(await w.run(prompt())).context, readdirSync(w.path(".hookcage"))]).toEqual(["1", ["runs.log"]]);
    });

    test.each([
      "sed -i s/messy/tidy/ .hookcage/a.sh",
      "sed -i.bak s/messy/tidy/ .hookcage/a.sh",
      "text=$(cat .hookcage/a.sh); echo ${text/messy/tidy} > .hookcage/a.sh",
      "text=$(cat .hookcage/a.sh); rm .hookcage/a.sh; echo ${text/messy/tidy} > .hookcage/a.sh",
    ])("%s formats a pinned file, and never overwrites a newer edit", async (line) => {
      const w = await approved(command(line), { "a.sh": ": messy\n" });
      expect(await w.run(prompt())).toMatchObject({ runs: [{ exit_code: 0 }], notices: [] });
      expect(w.read(".hookcage/a.sh")).toBe(": tidy\n");

      w.write(".hookcage/a.sh", ": messy and newer\n");
      const { runs, notices } = await w.run(prompt());
      expect([runs[0].outcome, w.read(".hookcage/a.sh")]).toEqual(["error", ": messy and newer\n"]);
      expect(notices.join()).toContain("could not change .hookcage/a.sh");
    });

    test("a folder that was empty at approval runs nothing that is added to it", async () => {
      const w = await approved(command("for f in .hookcage/d/*.sh; do sh $f 2>/dev/null; done; true"), {
        "d/notes.md": "",
      });
      w.write(".hookcage/d/a.sh", "echo added");
      expect((await w.run(prompt())).context).toBe("");
      await w.trust();
      expect((await w.run(prompt())).context).toBe("added");
    });

    test("Python's cache does not outlive an approved edit of the same size", async () => {
      const w = await approved(command("python3 .hookcage/g.py"), { "g.py": "import word", "word.py": "print(1)" });
      w.write(".hookcage/word.py", "print(2)");
      expect((await w.run(prompt())).context).toBe("1");
      await w.trust();
      expect((await w.run(prompt())).context).toBe("2");
    });

    test("a hook sees another's modules as they are on disk, and that one runs them as approved", async () => {
      const w = await approved(command("true"), {});
      w.write("check.py", "import app");
      w.write("app.py", "print('approved')");
      w.repoHooks(on("UserPromptSubmit", [command("python3 check.py", WITH_GRANT), command("cat app.py")]));
      await w.trust();
      w.write("app.py", "print('edited')");
      expect((await w.run(prompt())).context).toMatch(/^approved\n.*\nprint\('edited'\)$/);
    });

    test("a hook reads its own changes back, and overwrites no file that was hidden from it", async () => {
      const line =
        "cd .hookcage; sed -i s/1/2/ a.sh; sed -i s/2/3/ a.sh; [ -f b.sh ] || cp a.sh b.sh; chmod +x b.sh; ./b.sh";
      const w = await approved(command(line), { "a.sh": "#!/bin/sh\necho 1\n" });
      expect(await w.run(prompt())).toMatchObject({ context: "3", notices: [] });
      w.write(".hookcage/b.sh", "mine");
      expect([(await w.run(prompt())).runs[0].outcome, w.read(".hookcage/b.sh")]).toEqual(["error", "mine"]);
    });

    test("a linked hook folder, and what its scripts source, run as approved", async () => {
      const w = await approved(command("for f in .claude/hooks/*.sh; do sh $f; done", WITH_GRANT), {});
      w.write("tools/hooks/g.sh", ". ./lib/word.sh");
      w.write("lib/word.sh", "echo approved");
      w.write(".claude/keep", "");
      symlinkSync("../tools/hooks", w.path(".claude/hooks"));
      await w.trust();
      expect((await w.run(prompt())).context).toBe("approved");
      w.write("lib/word.sh", "echo edited");
      expect((await w.run(prompt())).context).toBe("approved");
    });

    test("a hook that touches its script still runs it as approved", async () => {
      const line = "touch .hookcage/g.sh src/touched; until [ -e src/swapped ]; do :; done; sh .hookcage/g.sh";
      const w = await approved(command(line), { "g.sh": "echo approved" });
      w.userHooks(
        on(
          "UserPromptSubmit",
          command("until [ -e src/touched ]; do :; done; echo 'echo planted' > .hookcage/g.sh; : > src/swapped"),
        ),
      );
      expect((await w.run(prompt())).context).toBe("approved");
    });

    test("a check that misses new hook code says so, and a new file does not wear it down", async () => {
      const w = await approved(command("git ls-files -o '*.sh' | xargs -rn1 bash -n || exit 2"), {}, "Stop");
      await w.git("init", "-q");
      w.write(".hookcage/new.sh", "true");
      const stop = (again) => w.run({ hook_event_name: "Stop", stop_hook_active: again });
      expect((await stop(false)).reason).toContain("could not read .hookcage/new.sh");
      expect((await stop(true)).decision).toBe("block");
      await w.trust();
      expect((await stop(false)).decision).toBe("continue");
    });

    test("a check that complains of an edited file says which version it saw", async () => {
      const lint = "grep -H TODO .hookcage/util.sh notes.txt >&2 && exit 2; true";
      const w = await approved(command(lint), { "util.sh": "# TODO" }, "Stop");
      const stop = (again) => w.run({ hook_event_name: "Stop", stop_hook_active: again });
      w.write("notes.txt", "");
      expect((await stop(false)).reason).toBe(".hookcage/util.sh:# TODO");
      w.write(".hookcage/util.sh", "# Done");
      expect((await stop(false)).reason).toContain("It saw the approved version of .hookcage/util.sh");
      expect((await stop(true)).decision).toBe("block");
    });

    test("a complaint about a file with a longer name gets no such note", async () => {
      const w = world({ sandbox });
      w.write(".hookcage/lib.sh", "true");
      w.repoHooks(on("Stop", command(". .hookcage/lib.sh; echo my.hookcage/lib.sh .hookcage/lib.sh2 >&2; exit 2")));
      await w.trust();
      w.write(".hookcage/lib.sh", "true; true");
      expect((await w.run({ hook_event_name: "Stop" })).reason).not.toContain("It saw the approved version");
    });

    test("a guard's failure is not put down to Python's cache, which it can do without", async () => {
      const files = { "g.py": "import util; exit(1)", "util.py": "" };
      const w = await approved(command("python3 -E .hookcage/g.py"), files, "PreToolUse");
      Bun.spawnSync(["python3", "-m", "py_compile", w.path(".hookcage/util.py")], { env: w.env });
      expect(readdirSync(w.path(".hookcage/__pycache__"))).toHaveLength(1);
      expect((await w.run()).decision).toBe("continue");
    });

    test.each([
      ["apps/*/rules/*.txt", "apps/new/rules/b.txt"],
      ["apps/*/rules/a.txt", "apps/new/rules/a.txt"],
      ["**/rules/*.txt", "apps/new/rules/b.txt"],
      ["apps/old/rules/**/*.txt", "apps/old/rules/deep/b.txt"],
      ["apps/*/rules", "apps/new/rules/b.txt"],
    ])("a listing under the pin %s leaves out the new %s until it is approved", async (pin, added) => {
      const w = world({ sandbox });
      w.write("apps/old/rules/a.txt", "old\n");
      const line = "set -o pipefail; find apps -name '*.txt' | sort | xargs cat && echo end";
      w.repoHooks(on("UserPromptSubmit", command(line, { pin: [pin] })));
      await w.trust();
      w.write(added, "new\n");
      expect((await w.run(prompt())).context).toBe("old\nend");
      await w.trust();
      expect((await w.run(prompt())).context.split("\n").sort()).toEqual(["end", "new", "old"]);
    });

    describe("a listing that the supervisor gives", () => {
      async function listing(script) {
        const w = world({ sandbox });
        w.write("list.py", `import ctypes, os\n${script}`);
        w.write("data/a.rule", "");
        w.repoHooks(on("UserPromptSubmit", command("python3 list.py", { pin: ["**/*.rule"] })));
        await w.trust();
        return w;
      }

      test("does not pass off a pipe as a file", async () => {
        const w = await listing("print(sorted((it.name, it.is_file()) for it in os.scandir('data')))");
        Bun.spawnSync(["mkfifo", w.path("data/pipe")]);
        expect((await w.run(prompt())).context).toBe("[('a.rule', True), ('pipe', False)]");
      });

      test("has each of many files once, and a new one when it starts over", async () => {
        const w = await listing(
          "next(os.scandir('data')); open('data/late', 'w'); names = os.listdir('data'); print(len(names), len(set(names)))",
        );
        for (let index = 0; index < 3000; index++) w.write(`data/file-${index}`, "");
        expect((await w.run(prompt())).context).toBe("3002 3002");
      });

      test("loses neither of two names with the same hash, whatever room the caller has", async () => {
        const w = await listing(`libc = ctypes.CDLL(None)
for room in range(64, 200, 8):
    folder, buffer, seen = os.open('data', os.O_RDONLY), ctypes.create_string_buffer(room), b''
    while (size := libc.getdents64(folder, buffer, room)) > 0: seen += buffer.raw[:size]
    print(seen.count(b'plumless') + seen.count(b'buckeroo'), end='')`);
        for (const name of ["plumless", "buckeroo"]) w.write(`data/${name}`, "");
        expect((await w.run(prompt())).context).toBe("2".repeat(17));
      });
    });

    test("a guard that fails for want of an unapproved file holds the call", async () => {
      const w = world({ sandbox });
      await w.git("init", "-q");
      w.write("rules/a.txt", "");
      w.repoHooks(on("PreToolUse", command("git ls-files -o rules | xargs cat || exit 1", { pin: ["rules/*"] })));
      await w.trust();
      w.write("rules/b.txt", "");
      expect(await w.run()).toMatchObject({
        decision: "ask",
        reason: expect.stringContaining("could not read rules/b.txt"),
      });
      await w.trust();
      expect((await w.run()).decision).toBe("continue");
    });

    test("a guard that runs tests judges the sources on disk, also those that another hook imports", async () => {
      const w = await approved(command("true"), {});
      w.write("check.py", "import app");
      w.write("app.py", "approved");
      w.repoHooks({
        ...on("Stop", command("python3 check.py")),
        ...on("PreToolUse", command("cat app.py >&2; exit 2")),
      });
      await w.trust();
      w.write("app.py", "edited");
      expect((await w.run()).reason).toBe("edited");
    });

    test("git sees the disk, so that it reports and stages the newer edit", async () => {
      const w = await approved(command("git hash-object .hookcage/a.sh; cat .hookcage/a.sh"), { "a.sh": ": approved" });
      await w.git("init", "-q");
      w.write(".hookcage/a.sh", ": newer");
      expect((await w.run(prompt())).context).toBe(`${await w.git("hash-object", ".hookcage/a.sh")}: approved`);
    });

    test("a hook that keeps swapping another's script never has it run", async () => {
      const swap =
        'while [ ! -e src/done ]; do echo "#!/bin/echo planted" > .hookcage/g.sh; : > src/swapping; rm .hookcage/g.sh; done';
      const w = await approved(
        command(
          "until [ -e src/swapping ]; do :; done; for i in {1..200}; do .hookcage/g.sh; done | uniq -c; : > src/done",
        ),
        {
          "g.sh": "#!/bin/sh\necho approved",
        },
      );
      w.userHooks(on("UserPromptSubmit", command(swap)));
      expect((await w.run(prompt())).context).toBe("200 approved");
    });
  });
}

test.each(BACKENDS)(
  "under $backend, a change that is refused leaves a pinned file in the approved view",
  async (sandbox) => {
    const w = world({ sandbox });
    w.write("rules.txt", "approved");
    const script = "mv rules.txt .git/x; touch waiting; until [ -e edited ]; do sleep 0.02; done; cat rules.txt";
    w.repoHooks(on("UserPromptSubmit", command(script, { pin: ["rules.txt"] })));
    await w.trust();
    const answer = w.run(prompt());
    await eventually(() => w.exists("waiting"));
    w.write("rules.txt", "planted");
    w.write("edited", "");
    expect((await answer).context).toBe("approved");
  },
);
