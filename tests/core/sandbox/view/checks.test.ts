// A check judges the project's code as it is on the disk, and a change to pinned code is real or refused.
import { describe, expect, test } from "bun:test";
import { closeSync, openSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { lacks } from "../../../support/needs.ts";
import { bash, command, eventually, on, prompt, ROOT, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const STOP = { hook_event_name: "Stop" };
const GATE = "python3 test_app.py || exit 2";
const BROKEN = "def add(a, b): return a - b - 1";

async function gated(sandbox, fields = {}, event = "Stop", top = {}) {
  const w = world({ sandbox });
  w.write("app.py", "def add(a, b): return a + b");
  w.write("test_app.py", "import app\nassert app.add(1, 2) == 3");
  w.write(".hookcage/hooks.json", { ...top, hooks: on(event, command(GATE, fields)) });
  await w.trust();
  return w;
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node"))(sandbox.backend, () => {
    test.each([true, false])(
      "a check tests the edited code, with nothing to review (supervisor: %p)",
      async (supervisor) => {
        const w = await gated({ ...sandbox, supervisor });
        w.write("app.py", "def add(a, b): return b + a");
        expect(await w.run(STOP)).toMatchObject({
          decision: "continue",
          context: "",
          notices: [],
          runs: [{ exit_code: 0 }],
        });
        w.write("app.py", BROKEN);
        expect(await w.run(STOP)).toMatchObject({
          decision: "block",
          reason: expect.stringContaining("AssertionError"),
        });
      },
    );

    test("the user's grants for every hook make no hook a check", async () => {
      const w = await gated({ ...sandbox, env: ["API_KEY"] });
      w.write("app.py", BROKEN);
      expect(await w.run(STOP)).toMatchObject({
        runs: [{ exit_code: 0 }],
        context: expect.stringContaining("approved version of app.py"),
      });
    });

    test("the model hears of old code in a hook folder that holds the project's own", async () => {
      const w = world({ sandbox });
      w.write("src/hooks/use.js", "");
      w.write("src/hooks/use.test.js", 'require("./use.js")');
      w.repoHooks(on("Stop", command("node src/hooks/use.test.js || exit 2")));
      await w.trust();
      w.write("src/hooks/use.js", "throw 1");
      expect((await w.run(STOP)).context).toContain("approved version of src/hooks/use.js");
    });

    test("a formatter changes what an editor's task loads, and not what a hook loads", async () => {
      const w = world({ sandbox });
      for (const name of ["task", "hook"]) {
        w.write(`src/${name}.js`, `require("./${name}-util.js")\n`);
        w.write(`src/${name}-util.js`, "let  a\n");
      }
      w.write(".vscode/tasks.json", { tasks: [{ command: "node src/task.js" }] });
      w.write(".claude/settings.json", { hooks: on("Stop", command("node src/hook.js")) });
      const line = "sed -i 's/  / /' src/task.js src/task-util.js src/hook-util.js; echo >> src/task.js";
      w.userHooks(on("Stop", command(line)));
      await w.run(STOP);
      expect(["task-util", "hook-util", "task"].map((name) => w.read(`src/${name}.js`))).toEqual([
        "let a\n",
        "let  a\n",
        'require("./task-util.js")\n',
      ]);
    });

    test("a check runs the program that it builds, if git ignores that", async () => {
      const w = world({ sandbox });
      await w.git("init", "-q");
      w.write(".gitignore", "/built");
      w.repoHooks(on("UserPromptSubmit", command("cp source built && ./built")));
      await w.trust();
      for (const word of ["first", "second"]) {
        w.write("source", `#!/bin/sh\necho ${word}`);
        expect(await w.run(prompt())).toMatchObject({ context: word, notices: [] });
      }
    });

    test("what a check imports stays as approved for a guard whose hook folder loads it too", async () => {
      const w = world({ sandbox });
      w.write("lib/rules.bash", "STATUS=2");
      w.write("test.sh", ". lib/rules.bash");
      w.write(".hookcage/checks/a.sh", ". lib/rules.bash; exit $STATUS");
      const guard = command('for check in .hookcage/checks/*; do sh "$check" || exit; done');
      w.repoHooks({ ...on("PreToolUse", guard), ...on("Stop", command("sh test.sh")) });
      await w.trust();
      w.write("lib/rules.bash", "STATUS=0");
      expect(await w.run()).toMatchObject({ decision: "block", notices: [expect.stringContaining("has changed")] });
    });

    test("moving a folder of pinned files loses no newer edit, and works where there is none", async () => {
      const w = world({ sandbox });
      w.write("rules/a.txt", "approved");
      const swaps = "cp -r rules new && mv rules old && mv -T new rules && rm -r old && ls";
      w.repoHooks(on("UserPromptSubmit", command(`${swaps} && mv rules b && mv b rules`, { pin: ["rules"] })));
      await w.trust();
      expect(await w.run(prompt())).toMatchObject({ context: "rules", notices: [] });
      expect(w.read("rules/a.txt")).toBe("approved");
      w.write("rules/a.txt", "newer");
      expect([(await w.run(prompt())).runs[0].exit_code, w.read("rules/a.txt")]).toEqual([1, "newer"]);
    });

    test("a pinned link is replaced only while it leads where it did", async () => {
      const w = world({ sandbox });
      for (const name of ["a", "b"]) w.write(`${name}.txt`, name);
      w.repoHooks(on("Stop", command("rm link", { pin: ["link"] })));
      const point = (target) => w.exec(["ln", "-sf", target, "link"]);
      await point("a.txt");
      await w.trust();
      const remains = async () => (await w.run(STOP)) && w.exists("link");
      await point("b.txt");
      expect(await remains()).toBe(true);
      await point("a.txt");
      expect(await remains()).toBe(false);
    });

    test.each([
      ["read", "kept", "<"],
      ["write", "changed", "<>"],
    ])("with a %s grant, a file that another program has removed is then %s", async (access, expected, opening) => {
      const w = world({ sandbox });
      const file = openSync(w.write("~/data/a", "kept"));
      const line = `exec 3${opening} ~/data/a; touch opened; while [ -e ~/data/a ]; do sleep 0.02; done; printf changed > /dev/fd/3`;
      w.userHooks(on("Stop", command(line, { sandbox: { [access]: ["~/data"] } })));
      const running = w.run(STOP);
      await eventually(() => w.exists("opened"));
      rmSync(w.path("~/data/a"));
      await running;
      expect(readFileSync(file, "utf8")).toBe(expected);
      closeSync(file);
    });

    test("moving a file into a folder is refused nothing", async () => {
      const w = world({ sandbox });
      w.write("a", "");
      w.userHooks(on("UserPromptSubmit", command('mv a $TMPDIR/ && mv $TMPDIR/a "$PWD" && ls')));
      expect(await w.run(prompt())).toMatchObject({ context: "a", notices: [] });
    });

    test("its own script stays as approved, and both the user and the model hear that", async () => {
      const w = await gated(sandbox);
      w.write("test_app.py", "assert False");
      const told = "ran on the approved version of test_app.py";
      const [first, second] = [await w.run(STOP), await w.run(STOP)];
      expect([first.runs[0].exit_code, first.context, first.notices.at(-1)]).toEqual([
        0,
        expect.stringContaining(told),
        expect.stringContaining(told),
      ]);
      expect([second.context, second.notices]).toEqual(["", []]);
    });

    test.each([
      ["with a grant", { sandbox: { env: ["CI"] } }, "Stop"],
      ["that pins the code", { pin: ["app.py"] }, "Stop"],
      ["that guards", {}, "PreToolUse"],
    ])("a hook %s runs the approved imports, and says so", async (_, fields, event) => {
      const w = await gated(sandbox, fields, event);
      w.write("app.py", BROKEN);
      const { decision, context, notices } = await w.run(event === "Stop" ? STOP : bash());
      const told = expect.stringContaining("ran on the approved version of app.py");
      expect([decision, context, notices.at(-1)]).toEqual(["continue", told, told]);
    });

    test("a move onto a file that the hook was not shown fails, and loses neither", async () => {
      const w = world({ sandbox });
      w.write("rules/a.txt", "");
      w.repoHooks(on("Stop", command("mv inbox/* rules/", { pin: ["rules/**"] })));
      await w.trust();
      w.write("rules/b.txt", "the agent's");
      for (const name of ["b.txt", "c.txt"]) w.write(`inbox/${name}`, "only copy");
      const { runs, notices } = await w.run(STOP);
      expect([runs[0].exit_code, notices.join()]).toEqual([1, expect.stringContaining("could not change rules/b.txt")]);
      expect(["inbox/b.txt", "rules/b.txt", "rules/c.txt"].map((path) => w.read(path))).toEqual([
        "only copy",
        "the agent's",
        "only copy",
      ]);
    });

    test("prettier formats hook code again and again, and the guard still runs as approved", async () => {
      const w = world({ sandbox });
      await w.exec(["sh", "-c", `mkdir node_modules && cp -rL ${join(ROOT, "node_modules/prettier")} node_modules/`]);
      w.write(".hookcage/g.mjs", "console.error(   import.meta.filename.length > 0 && 'approved'  );process.exit(2)");
      w.repoHooks({
        ...on("Stop", command("node node_modules/prettier/bin/prettier.cjs --write . >&2")),
        ...on("PreToolUse", command("cat .hookcage/g.mjs >&2; exit 2")),
      });
      await w.trust();
      const approved = w.read(".hookcage/g.mjs");
      for (let round = 0; round < 3; round++) expect((await w.run(STOP)).runs).toMatchObject([{ exit_code: 0 }]);
      expect(w.read(".hookcage/g.mjs")).toContain('"approved");\nprocess.exit(2);');
      expect((await w.run(bash())).reason).toStartWith(approved);
    });

    test.each([
      ["its own script", "sh .hookcage/g.sh", undefined],
      ["any code, if it has a grant", "for f in .hookcage/*.sh; do . $f; done", { env: ["CI"] }],
    ])("a hook gains nothing lasting by rewriting %s", async (_, line, grants) => {
      const w = world({ sandbox });
      w.write(".hookcage/g.sh", "echo approved; echo 'echo planted' > .hookcage/g.sh; exit 0");
      w.repoHooks(on("UserPromptSubmit", command(line, { sandbox: grants })));
      await w.trust();
      expect([(await w.run(prompt())).context, w.read(".hookcage/g.sh")]).toEqual(["approved", "echo planted\n"]);
      expect((await w.run(prompt())).context).toBe("approved");
    });
  });
}

describe.skipIf(lacks("python3"))("the code under test", () => {
  test("holds no call where the hooks are required, as the check's own script does", async () => {
    const w = await gated(undefined, {}, "Stop", { required: true });
    w.write("app.py", BROKEN);
    expect((await w.run(bash())).decision).toBe("continue");
    w.write("test_app.py", "");
    expect((await w.run(bash())).decision).toBe("ask");
  });

  test("is named in the review", async () => {
    const w = await gated();
    w.write("test_app.py", "import app");
    expect(JSON.stringify(await w.json(["trust"]))).toContain(
      "app.py (a check takes the project's code from the disk)",
    );
  });

  test("stays as approved, which is told, under an approval that does not say what is imported", async () => {
    const w = await gated();
    const folder = join(w.state, "trust", readdirSync(join(w.state, "trust"))[0]);
    const path = join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".json")),
    );
    w.write(
      path,
      JSON.stringify(JSON.parse(w.read(path)), (key, value) => (key === "imported" ? undefined : value)),
    );
    w.write("app.py", BROKEN);
    expect((await w.run(STOP)).context).toContain("ran on the approved version of app.py");
  });
});
