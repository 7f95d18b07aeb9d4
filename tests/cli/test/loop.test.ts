import { describe, expect, onTestFinished, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { bash, command, eventually, on, plugin, prompt, world } from "../../support/world.ts";

const oneCase = (expected, event = bash(), name = "the case") => ({ cases: [{ name, event, expect: expected }] });
const BLOCKED = oneCase({ decision: "block" });
const firstRun = async (w, ...args) => (await w.json(["test", ...args])).cases[0].runs[0];

for (const sandbox of BACKENDS)
  describe.skipIf(lacksBackend(sandbox))(`working copies under ${sandbox.backend}`, () => {
    const reader = (word) => `#!/bin/sh\necho ${word}; cat ~/one ~/two; true`;
    const hooks = (read) => ({
      ...on("UserPromptSubmit", command(".hookcage/a.sh", { sandbox: { read } })),
      ...on("Stop", command(".hookcage/b.sh")),
    });
    async function approved() {
      const w = world({ sandbox });
      for (const name of ["one", "two"]) w.write(`~/${name}`, `${name}\n`);
      w.write(".hookcage/a.sh", reader("old"));
      w.write(".hookcage/b.sh", "#!/bin/sh\n");
      w.write(".hookcage/a.cases.json", oneCase({ decision: "continue" }, prompt()));
      w.repoHooks(hooks(["~/one"]));
      return [w, await w.trust()];
    }

    test("an edit to another hook, or to its entry, leaves a hook its grants", async () => {
      const [w, digest] = await approved();
      w.write(".hookcage/b.sh", "#!/bin/sh\ntrue");
      w.repoHooks({ ...hooks(["~/one"]), ...on("SessionEnd", command("true")) });
      expect((await firstRun(w)).stdout).toBe("old\none\n");
      expect(w.audit().at(-1).trust_digest).toBe(digest);
    });

    test("an edited hook gets its approved grants only by the option, and never new ones", async () => {
      const [w] = await approved();
      w.write(".hookcage/a.sh", reader("new"));
      expect(await firstRun(w)).toMatchObject({ stdout: "new\n", withheld: { read: ["~/one"] } });
      expect((await firstRun(w, "--with-grants")).stdout).toBe("new\none\n");
      expect(w.audit().at(-1).trust_digest).toBeNull();
      w.repoHooks(hooks(["~/one", "~/two"]));
      expect(await firstRun(w, "--with-grants")).toMatchObject({
        stdout: "new\none\n",
        withheld: { read: ["~/one", "~/two"] },
      });
      expect((await w.repoSource()).state).toBe("changed");
    });

    test("a new hook borrows no other hook's grants", async () => {
      const [w] = await approved();
      w.repoHooks(on("UserPromptSubmit", command("cat ~/one; true", { sandbox: { read: ["~/one"] } })));
      expect((await firstRun(w, "--with-grants")).stdout).toBe("");
    });

    test("an edited hook cannot leave files for an approved one, except by the option", async () => {
      const w = world({ sandbox });
      w.write(".hookcage/a.sh", "#!/bin/sh\n");
      w.repoHooks({
        ...on("Stop", command(".hookcage/a.sh")),
        ...on("UserPromptSubmit", command('cat "$HOOKCAGE_STATE_DIR/note"; true')),
      });
      await w.trust();
      w.write(".hookcage/a.sh", '#!/bin/sh\necho left > "$HOOKCAGE_STATE_DIR/note"');
      const steps = [{ event: { hook_event_name: "Stop" } }, { event: prompt(), expect: { context: "left" } }];
      w.write(".hookcage/a.cases.json", { cases: [{ name: "shares", steps }] });
      expect((await w.json(["test"])).failed).toBe(1);
      expect((await w.json(["test", "--with-grants"])).failed).toBe(0);
    });
  });

test("an edited hook stays confined by the option while the sandbox is off", async () => {
  const w = world({ sandbox: { backend: "off" } });
  w.write(".hookcage/a.sh", "#!/bin/sh\nexit 2");
  w.repoHooks(on("PreToolUse", command(".hookcage/a.sh")));
  w.write(".hookcage/a.cases.json", BLOCKED);
  await w.trust();
  expect((await firstRun(w, "--with-grants")).sandbox.backend).toBe("off");
  w.write(".hookcage/a.sh", "#!/bin/sh\n\nexit 2");
  expect((await firstRun(w, "--with-grants")).sandbox.backend).toMatch(/landlock|bwrap/);
});

test("a case that passed on an approved helper says so", async () => {
  const w = world();
  w.write(".hookcage/helper.sh", "exit 2");
  w.repoHooks(on("PreToolUse", command('sh "$(echo .hookcage/HELPER.sh | tr A-Z a-z)"')));
  w.write(".hookcage/a.cases.json", BLOCKED);
  await w.trust();
  w.write(".hookcage/helper.sh", "exit 0");
  expect((await w.cli(["test"])).stdout).toContain("did not see the working copy of .hookcage/helper.sh");
  expect((await w.json(["test", "--with-grants"])).failed).toBe(1);
});

describe("whose hooks", () => {
  const writePack = (w, folder) => {
    w.write(`${folder}/hooks.json`, { hooks: on("PreToolUse", command("echo pack >&2; exit 2")) });
    w.write(`${folder}/a.cases.json`, oneCase({ decision: "block", reason: "pack" }));
    w.write(`${folder}/word.ts`, 'export default "pack";');
    w.write(
      `${folder}/a.test.ts`,
      'import { expect, test } from "bun:test"; import word from "./word.ts"; test("a", () => expect(word).toBe("pack"));',
    );
  };

  test("personal hooks are tested, with or without a shared file", async () => {
    const w = world();
    w.write(".hookcage/hooks.local.json", { hooks: on("PreToolUse", command("exit 2")) });
    w.write(".hookcage/a.cases.json", BLOCKED);
    expect((await w.json(["test"])).passed).toBe(1);
    w.repoHooks(on("PreToolUse", command("true")));
    expect((await w.json(["test"])).cases[0]).toMatchObject({ failures: [], runs: [{}, {}] });
  });

  test("a pack's cases run against that pack alone, and an installed pack's only on request", async () => {
    const w = world();
    for (const folder of ["packs/own", "node_modules/theirs"]) writePack(w, folder);
    w.write(".hookcage/hooks.json", { extends: ["./packs/own", "theirs"], hooks: on("PreToolUse", command("true")) });
    expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0, cases: [{ runs: [{}] }] });
    const { cases } = await w.json(["test", "node_modules/theirs"]);
    expect(cases).toMatchObject([{ failures: [], runs: [{ hook: expect.stringMatching(/^theirs/) }] }]);
  });

  test("a pack is tested in its own repository, and as one of the user's", async () => {
    const w = world();
    for (const folder of [".", "~/pack"]) writePack(w, folder);
    w.userHooks({}, { extends: ["~/pack"] });
    expect(await w.json(["test", "."])).toMatchObject({ trusted: false, passed: 2, failed: 0 });
    expect(await w.json(["test", "--user"])).toMatchObject({ trusted: false, passed: 2, failed: 0 });
    expect((await w.cli(["test", ".git"])).stderr).toContain("neither a test file nor a pack's folder");
  });
});

describe("options and output", () => {
  function twoCases() {
    const w = world();
    w.write(".hookcage/a.sh", "#!/bin/sh\nseq 30 >&2; exit 2");
    w.repoHooks(on("PreToolUse", command(".hookcage/a.sh")));
    w.write(".hookcage/first.cases.json", oneCase({ decision: "block" }, bash(), "apples"));
    w.write(".hookcage/second.cases.json", oneCase({ decision: "block" }, bash(), "pears"));
    return w;
  }

  test("--filter picks by name or by file, and fails if it picks nothing", async () => {
    const w = twoCases();
    expect((await w.json(["test", "--filter", "pear"])).cases).toMatchObject([{ name: "pears" }]);
    expect((await w.json(["test", "--filter", "first"])).cases).toMatchObject([{ name: "apples" }]);
    expect(await w.cli(["test", "--filter", "plums"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("plums"),
    });
  });

  test("--debug shows all the output of a case that passes", async () => {
    const w = twoCases();
    expect((await w.cli(["test"])).stdout).not.toContain("stderr");
    expect((await w.cli(["test", "--debug"])).stdout).toMatch(/stderr +1\n(.*\n)* +30\n/);
  });

  test("--watch runs again after each edit, outlasts a broken file, and ends on a signal", async () => {
    const w = twoCases();
    const child = w.spawn([w.executable, "test", "--watch", "--filter", "apples"]);
    onTestFinished(() => child.kill());
    let text = "";
    const write = (chunk) => {
      text += Buffer.from(chunk);
    };
    for (const stream of [child.stdout, child.stderr]) void stream.pipeTo(new WritableStream({ write }));
    const round = async (expected) => {
      await eventually(() => text.includes(expected) && text.includes("Waiting for a change"), expected);
      text = "";
    };
    await round("1 passed, 0 failed");
    w.write(".hookcage/a.sh", "#!/bin/sh\n");
    await round("0 passed, 1 failed");
    w.write(".hookcage/hooks.json", "{");
    await round("hookcage check");
    w.repoHooks(on("PreToolUse", command("exit 2")));
    await round("1 passed, 0 failed");
    child.kill();
    expect(await child.exited).toBe(0);
  });

  test("an approval that would be ignored is explained, even in a case that passes", async () => {
    const w = world();
    w.write("~/.config/hookcage/ok.ts", 'import { allow } from "hookcage"; export default () => allow("safe");');
    w.write("~/.config/hookcage/ok.cases.json", oneCase({ decision: "continue" }));
    w.userHooks(on("PreToolUse", plugin("./ok.ts")));
    expect(await w.cli(["test", "--user"])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("canApprove"),
    });
    w.userHooks(on("PreToolUse", plugin("./ok.ts", { canApprove: true })));
    expect((await firstRun(w, "--user")).warnings).toEqual([]);
  });

  test("the log marks test runs, and counts them only on request", async () => {
    const w = twoCases();
    await w.cli(["test"]);
    await w.trust();
    await w.run();
    const rows = (await w.cli(["log", "--outcome", "block"])).stdout.split("\n").filter((row) => / block /.test(row));
    expect(rows.map((row) => row.includes("[test]"))).toEqual([true, true, false]);
    expect((await w.json(["log", "--stats"])).hooks).toMatchObject([{ blocks: 1 }]);
    expect((await w.json(["log", "--stats", "--host", "test"])).hooks).toMatchObject([{ blocks: 2 }]);
  });
});
