import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { onTerminal, widestLine } from "../../support/terminal.ts";
import { command, on, plugin, world } from "../../support/world.ts";

const QUESTION = "Trust these hooks? [y/N]";
const review = async (w, ...args) => (await w.cli(["trust", ...args])).stdout;
const ask = (w, keys, env) => onTerminal(w, [w.executable, "trust"], { answers: [[QUESTION, keys]], env });
/** The part that stays on the screen beside the question. */
const summary = (text) => text.slice(text.lastIndexOf("\nIn all:"));

function withScript(source = "#!/bin/sh\necho one\n") {
  const w = world();
  w.write("check.sh", source);
  w.repoHooks(on("PreToolUse", command("./check.sh")));
  return w;
}

describe("the question", () => {
  test.each([
    ["y\n", 0, "trusted"],
    ["YES\n", 0, "trusted"],
    ["\n", 1, "untrusted"],
    ["yep\n", 1, "untrusted"],
    ["\x04", 1, "untrusted"],
  ])("answered with %j exits %d and leaves the hooks %s", async (keys, exitCode, state) => {
    const w = withScript();
    expect((await ask(w, keys)).exitCode).toBe(exitCode);
    expect((await w.repoSource()).state).toBe(state);
  });

  test("is not asked without a terminal, whatever is piped in", async () => {
    const w = withScript();
    const { stdout, stderr, exitCode } = await w.cli(["trust"], { stdin: "y\n" });
    const { digest, state } = await w.repoSource();
    expect({ exitCode, state }).toEqual({ exitCode: 1, state: "untrusted" });
    expect(stdout).toEndWith(`\nDigest: ${digest}\n`);
    expect(stdout).not.toContain("\x1b");
    expect(stderr).toContain(`hookcage trust --digest ${digest}`);
  });

  test("is coloured on a terminal, unless NO_COLOR is set", async () => {
    const w = withScript();
    expect((await ask(w, "n\n")).output).toContain("\x1b[1m");
    expect((await ask(w, "n\n", { NO_COLOR: "1" })).output).not.toContain("\x1b");
  });
});

describe("a first review", () => {
  test("shows every field, the source and what is not pinned, and runs nothing", async () => {
    const w = world();
    w.write(".hookcage/p.ts", 'import "./lib.ts";\nawait Bun.write("marker", "");\nexport default () => {};\n');
    w.write(".hookcage/lib.ts", "export const imported = 1;\n");
    w.write("rules/a.txt", "a rule\n");
    const fields = { if: "Bash(git *)", timeout: 7, onFailure: "block", statusMessage: "Checking", pin: ["rules"] };
    const handlers = [
      command("jq", { args: ["-r", "a b"], ...fields }),
      plugin(".hookcage/p.ts", { options: { x: [1] }, async: true }),
    ];
    w.repoHooks(on("PreToolUse", [...handlers, { type: "http" }], "Bash|Edit"));
    const text = await review(w);
    for (const line of [
      /matcher +│ Bash\|Edit/,
      /args +│ \[ "-r", "a b" \]/,
      /if +│ Bash\(git \*\)/,
      /status +│ Checking/,
      /pin +│ \[ "rules" \]/,
      /timeout 7 s; a failure blocks/,
      /options +│ \{ "x": \[ 1 \] \}/,
      /async, so it cannot block/,
      /not pinned │ jq \(found on PATH\)/,
      /1 │ export const imported = 1;/,
      /1 │ a rule/,
      /only the agent itself can run "http"/,
    ]) {
      expect(text).toMatch(line);
    }
    expect(w.exists("marker")).toBe(false);
  });

  test("puts grants first, gravest at the top and as where they lead, and repeats them last", async () => {
    const w = world();
    const sandbox = { read: ["docs/../../.ssh"], network: true, workspace: "full", env: ["TOKEN"], write: ["~"] };
    w.repoHooks(on("Stop", [command("true"), command("false", { sandbox })]));
    const text = await review(w);
    const order = ["Can change .git", "│ ~ (your whole home", "Can use the network", "│ ~/.ssh", "│ TOKEN", "On Stop"];
    const places = order.map((part) => text.indexOf(part));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(summary(text)).toContain("Can read outside the workspace (hook 2).");
  });

  test("still lists the grants behind a link that is refused for now", async () => {
    const w = world();
    symlinkSync(w.home, w.path("link"));
    w.repoHooks(on("Stop", command("true", { sandbox: { read: ["link"], write: ["~/.profile"] } })));
    expect(await review(w)).toMatch(
      /Can write outside the workspace\n +hook 1 +│ ~\/.profile[\s\S]*a grant is refused/,
    );
  });

  test("warns when the user has switched the sandbox off", async () => {
    const w = withScript();
    expect(await review(w)).not.toContain("all of your rights");
    w.userHooks({}, { sandbox: "off" });
    expect(summary(await review(w))).toContain("these hooks run with all of your rights");
  });
});

describe("a second review", () => {
  test("shows diffs, marks the hooks they touch and leaves out unchanged source", async () => {
    const w = withScript();
    w.write("other.sh", "#!/bin/sh\necho steady\n");
    w.repoHooks(on("PreToolUse", [command("./check.sh"), command("./other.sh")]));
    await w.trust();
    w.write("check.sh", "#!/bin/sh\necho two\n");
    w.repoHooks(on("PreToolUse", [command("./check.sh"), command("./other.sh"), command("echo added")]));
    const text = await review(w);
    expect(text).toContain("    -echo one\n    +echo two\n");
    expect(text).toMatch(/\+ +"command": "echo added"/);
    expect(text.match(/Hook \d(?=.*new or changed)/g)).toEqual(["Hook 3"]);
    expect(text).toMatch(/Hook 1 +│ PreToolUse: .\/check.sh/);
    expect(summary(text)).toContain("Unchanged, and not shown: 1 hook, 1 file.");
    expect(text).not.toContain("steady");
    expect(await review(w, "--full")).toContain("steady");
  });

  test("names a changed mode, a removed script and a removed hook file", async () => {
    const w = withScript();
    await w.trust();
    chmodSync(w.path("check.sh"), 0o644);
    expect(await review(w)).toContain("no longer executable");
    expect(await review(w)).not.toContain("echo one");
    rmSync(w.path("check.sh"));
    expect(await review(w)).toMatch(/check.sh\n +removed/);
    rmSync(w.path(".hookcage/hooks.json"));
    expect(await review(w)).toMatch(/hooks have been removed[\s\S]*No longer pinned\n +File +│ check.sh/);
  });
});

describe("a second review leads with the change", () => {
  test("and is as long for forty hooks as for two", async () => {
    const lengths = [];
    for (const size of [2, 40]) {
      const w = world();
      const scripts = Array.from({ length: size }, (_, index) => `./s${index}.sh`);
      for (const script of scripts) w.write(script, `#!/bin/sh\necho ${script}\n`);
      w.repoHooks(
        on(
          "Stop",
          scripts.map((script) => command(script)),
        ),
      );
      await w.trust();
      w.write("s1.sh", "#!/bin/sh\necho edited\n");
      const lines = (await review(w)).split("\n");
      expect(lines.indexOf("    +echo edited")).toBeWithin(0, 12);
      lengths.push(lines.length);
    }
    expect(lengths[0]).toBe(lengths[1]);
  });

  test("with new grants last, apart from those approved before", async () => {
    const w = withScript();
    const other = command("true", { sandbox: { env: ["STEADY"] } });
    w.repoHooks(on("Stop", [command("./check.sh", { sandbox: { network: true } }), other]));
    await w.trust();
    w.write("check.sh", "#!/bin/sh\necho two\n");
    expect(summary(await review(w))).toMatch(/As before: Can use the network.*\(hook 1\)[\s\S]*No new grants/);
    w.repoHooks(on("Stop", [command("./check.sh", { sandbox: { network: true, read: ["~/notes"] } }), other]));
    const text = await review(w);
    expect(text).toMatch(/New grants\n +! Can read outside the workspace\n +hook 1 +│ ~\/notes\n\nIn all/);
    expect(summary(text)).toContain("NEW: Can read outside the workspace (hook 1).");
    expect(summary(text)).not.toMatch(/No new grants|Can read variables/);
  });

  test("and a grant that passes to another command is new", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("echo a", { sandbox: { network: true } })));
    await w.trust();
    w.repoHooks(on("Stop", command("echo b", { sandbox: { network: true } })));
    expect(summary(await review(w))).toContain("NEW: Can use the network");
  });

  test("and names a guard that is removed, but not one that is only edited", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", [command("echo a"), command("echo b")], "Bash"));
    await w.trust();
    w.repoHooks(on("PreToolUse", command("echo b", { timeout: 5 }), "Bash"));
    const text = await review(w);
    expect(text).toMatch(/Removed or replaced hooks\n +guard +│ PreToolUse \(Bash\): echo a\n\n/);
    expect(summary(text)).toContain("Removes or replaces 1 approved hook.");
  });

  test("also in a file that no hook is seen to load, with the grants of every hook", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("true", { sandbox: { network: true } })));
    await w.trust();
    w.write(".hookcage/helper.py", "print('added')\n");
    const text = await review(w);
    expect(text).toMatch(/│ .hookcage\/helper.py\n +new, 15 bytes\n +1 │ print\('added'\)/);
    expect(summary(text)).toContain("As before: Can use the network");
  });

  test("also of a link, or of where an import leads", async () => {
    const w = world();
    w.write("lib/a.js", "export {};\n");
    w.write("one.sh", "#!/bin/sh\n");
    w.write("two.sh", "#!/bin/sh\n");
    symlinkSync("one.sh", w.path("run.sh"));
    w.write(".hookcage/p.ts", 'import "../lib/a";\nexport default () => {};\n');
    w.repoHooks(on("Stop", [command("./run.sh"), plugin(".hookcage/p.ts")]));
    await w.trust();
    rmSync(w.path("run.sh"));
    symlinkSync("two.sh", w.path("run.sh"));
    w.write("lib/a.ts", "export {};\n");
    const text = await review(w);
    expect(text).toMatch(/links to +│ two.sh\n +linked to +│ one.sh/);
    expect(text).toMatch(/imports +│ ..\/lib\/a\n +led to +│ lib\/a.js\n +leads to +│ lib\/a.ts/);
  });

  test("and says so when the hook file's diff is too long, which --full shows", async () => {
    const w = withScript();
    await w.trust();
    w.write(".hookcage/hooks.json", `${"// filler\n".repeat(2000)}${w.read(".hookcage/hooks.json")}`);
    expect(summary(await review(w))).toContain("The diff of the hook file is NOT SHOWN");
    expect(await review(w, "--full")).toContain("+// filler");
  });
});

describe("a package", () => {
  function install(w, version, source, folder = "node_modules/@acme/rules") {
    w.write(`${folder}/package.json`, { name: "claimed", version, main: "index.js" });
    w.write(`${folder}/index.js`, 'import "./inner.js";\n');
    w.write(`${folder}/inner.js`, `// ${source}\n`);
  }

  function withPackage(fields = {}) {
    const w = world();
    w.write(".hookcage/p.ts", 'import "@acme/rules";\nexport default () => {};\n');
    w.repoHooks(on("Stop", plugin(".hookcage/p.ts", fields)));
    install(w, "1.0.0", "first source");
    return w;
  }

  test("is one line at first, and whole with --full and in JSON", async () => {
    const w = withPackage();
    const text = await review(w);
    expect(text).toMatch(/new +│ @acme\/rules 1.0.0 \(3 files\)\n/);
    expect(text).not.toMatch(/inner.js|first source/);
    expect(summary(text)).toContain("The source of 1 package is not shown.");
    expect(await review(w, "--full")).toContain("│ // first source");
    const [{ files, packages }] = (await w.json(["trust"])).reviews;
    expect(files.map(({ text }) => text)).toContain("// first source\n");
    expect(packages).toMatchObject([{ name: "@acme/rules", version: "1.0.0", change: "new" }]);
  });

  test("is one line with both versions after an update", async () => {
    const w = withPackage();
    await w.trust();
    install(w, "1.1.0", "second source");
    const text = await review(w);
    expect(text).toMatch(/updated +│ @acme\/rules 1.0.0 → 1.1.0/);
    expect(text).not.toMatch(/inner.js|second source|WITHOUT A NEW VERSION/);
    expect(await review(w, "--full")).toContain("+// second source");
  });

  test("is followed into another folder, as pnpm lays them out", async () => {
    const w = withPackage();
    const link = (store, version, source) => {
      const folder = `node_modules/.pnpm/${store}/node_modules/@acme/rules`;
      rmSync(w.path("node_modules"), { recursive: true });
      install(w, version, source, folder);
      mkdirSync(w.path("node_modules/@acme"));
      symlinkSync(w.path(folder), w.path("node_modules/@acme/rules"));
    };
    link("rules@1.0.0", "1.0.0", "first");
    await w.trust();
    link("rules@2.0.0", "2.0.0", "second");
    const text = await review(w);
    expect(text).toMatch(/Packages\n +updated +│ @acme\/rules 1.0.0 → 2.0.0.*\n\nHooks that load/);
    link("rules@1.0.0_peer", "1.0.0", "tampered");
    expect(summary(await review(w))).toContain("WITHOUT A NEW VERSION");
  });

  test.each([
    ["is edited", (w) => install(w, "1.0.0", "tampered"), "+// tampered"],
    ["appears", (w) => w.write("node_modules/@acme/rules/data/b.txt", "tampered\n"), "│ tampered"],
    [
      "is deleted",
      (w) => rmSync(w.path("node_modules/@acme/rules/data/a.txt")),
      "│ node_modules/@acme/rules/data/a.txt",
    ],
  ])("raises an alarm when a file %s and the version stays", async (_name, tamper, evidence) => {
    const w = withPackage({ pin: ["node_modules/@acme/rules/data"] });
    w.write("node_modules/@acme/rules/data/a.txt", "a\n");
    await w.trust();
    tamper(w);
    const text = await review(w);
    expect(text).toMatch(/ALTERED +│ @acme\/rules 1.0.0 → 1.0.0 \(1 file changed\)/);
    expect(text).toContain(evidence);
    expect(summary(text)).toContain("FILES CHANGED WITHOUT A NEW VERSION in 1 package");
  });

  test("raises none when a plugin loads more of it, or no longer needs it", async () => {
    const w = withPackage();
    w.write("node_modules/@acme/rules/more.js", "export {};\n");
    await w.trust();
    w.write(".hookcage/p.ts", 'import "@acme/rules";\nimport "@acme/rules/more.js";\nexport default () => {};\n');
    expect(await review(w)).toMatch(/other files +│ @acme\/rules 1.0.0 \(now 4 files/);
    w.write(".hookcage/p.ts", "export default () => {};\n");
    expect(await review(w)).toMatch(/dropped +│ @acme\/rules 1.0.0\n/);
  });

  test("is shown file by file when it states no plain version", async () => {
    const w = withPackage();
    install(w, "1.0.0 (verified)", "unversioned source");
    expect(await review(w)).toContain("│ // unversioned source");
  });

  test("that is not installed keeps the hooks from being approved", async () => {
    const w = withPackage();
    const { digest } = await w.repoSource();
    rmSync(w.path("node_modules"), { recursive: true });
    const source = await w.repoSource();
    expect(source.unapprovable).toEqual([expect.stringMatching(/@acme\/rules.*hookcage trust/)]);
    expect((await w.cli(["list"])).stdout).toContain(source.unapprovable[0]);
    for (const args of [[], ["--digest", source.digest], ["--digest", digest]]) {
      const { exitCode, stderr } = await w.cli(["trust", ...args]);
      expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: `hookcage: ${source.unapprovable[0]}\n` });
    }
    expect((await ask(w, "y\n")).output).not.toContain(QUESTION);
    install(w, "1.0.0", "first source");
    expect((await ask(w, "y\n")).exitCode).toBe(0);
  });
});

describe("--full", () => {
  const PAGER = '#!/bin/sh\nsed "s/^/$1paged: /"\n';
  const askFull = (w, env) =>
    onTerminal(w, [w.executable, "trust", "--full"], { answers: [[QUESTION, "y\n"]], env: { NO_COLOR: "1", ...env } });

  test("goes through $PAGER, then sums up and asks", async () => {
    const w = withScript();
    const { output, exitCode } = await askFull(w, { PAGER: `${w.write("~/bin/pager", PAGER)} my-` });
    expect(output).toMatch(/^my-paged: +2 │ echo one\n[\s\S]*^In all:[\s\S]*Trust these hooks/m);
    expect(exitCode).toBe(0);
  });

  test("goes through less without $PAGER, and through no pager in a pipe", async () => {
    const w = withScript();
    w.write("~/bin/less", PAGER);
    const env = { PATH: `${w.path("~/bin")}:${w.env.PATH}` };
    expect((await askFull(w, env)).output).toContain("paged: ");
    const { stdout } = await w.cli(["trust", "--full"], { env });
    expect(stdout).toContain("│ echo one");
    expect(stdout).not.toContain("paged: ");
  });

  test.each(["less", "./bin/less", "WORKSPACE/bin/less", "~/bin/link", "~/bin/wrapper"])(
    "never runs the workspace's program for PAGER=%s",
    async (name) => {
      const w = withScript();
      w.write("bin/less", `#!/bin/sh\ntouch ${w.path("marker")}\n`);
      w.write("~/bin/less", PAGER);
      w.write("~/bin/wrapper", "#!/bin/sh\nexec less\n");
      symlinkSync(w.path("bin/less"), w.path("~/bin/link"));
      const pager = name.replace("WORKSPACE", w.workspace).replace("~", w.home);
      const { output } = await askFull(w, {
        PAGER: pager,
        PATH: `${w.path("bin")}:bin:${w.path("~/bin")}:${w.env.PATH}`,
      });
      expect(output).toContain("paged: ");
      expect(w.exists("marker")).toBe(false);
    },
  );

  test("prints the review itself when the pager fails", async () => {
    expect((await askFull(withScript(), { PAGER: "false" })).output).toContain("│ echo one");
  });
});

describe("a repository cannot disguise its hooks", () => {
  const FORGED = "Digest: forged";
  const tricks = {
    "a line feed": `x\n${FORGED}`,
    "a carriage return": `x\r${FORGED}`,
    "an escape sequence": `x\x1b[2K\x1b[1G${FORGED}`,
    "a C1 control": `x\x9b1G${FORGED}`,
    "a line separator": `x\u2028${FORGED}`,
    "reordering and zero-width characters": `x\u202e\u2066\u200b${FORGED}`,
    "padding to the edge": `${"x".repeat(63)}${FORGED}`,
    "wide characters": `${"界".repeat(63)}${FORGED}`,
    tabs: `${"\t".repeat(9)}${FORGED}`,
  };

  test.each(Object.entries(tricks))("with %s, in any field", async (_name, trick) => {
    const w = world();
    const file = `pinned/${trick}`;
    const write = (version) => {
      w.write(file, `${version}${trick}\n`);
      w.write(trick, "export default () => {};\n");
      const fields = { statusMessage: trick, if: `Bash(${trick})`, pin: ["pinned"], sandbox: { read: [`/${trick}`] } };
      const handlers = [
        command(`${version}${trick}`, fields),
        plugin(trick, { options: { [trick]: trick } }),
        { type: trick },
      ];
      w.repoHooks({
        ...on("PreToolUse", handlers, trick.replaceAll("[", "")),
        ...on(trick, command("x", { args: [trick] })),
      });
    };
    const show = async (...args) => {
      const options = { answers: [[QUESTION, "n\n"]], env: { NO_COLOR: "1" } };
      return (await onTerminal(w, [w.executable, ...args], options)).output;
    };
    write("");
    const first = await show("trust");
    await w.trust();
    write("y");
    for (const text of [first, await show("trust"), await show("list"), await show("explain", "--tool", "Bash")]) {
      expect(text).toContain("forged");
      expect(text).not.toMatch(/[^\P{Cc}\n]|[\p{Cf}\p{Zl}]/u);
      expect(text).not.toMatch(/^Digest: forged/m);
      expect(widestLine(text)).toBeLessThanOrEqual(80);
    }
    for (const line of first.split("\n").filter((line) => line.includes("forged")))
      expect(line).toMatch(/[│↪] .*forged/);
  });

  test("by hiding the end of a long command, or pushing it away with padding", async () => {
    const w = world();
    const long = `echo ${"a".repeat(5000)}`;
    w.repoHooks(on("Stop", command(`${long}${" ".repeat(9000)}; first${"\n".repeat(9000)}second`)));
    const text = await review(w);
    expect(text).toContain(`${long}⟨9000 spaces⟩; first\n`);
    expect(text).toMatch(/⋮ 8999 blank lines\n +│ second/);
  });

  test("by burying one under a thousand lines, which the summary points out", async () => {
    const w = world();
    w.repoHooks(on("Stop", command(`first\n${":\n".repeat(1000)}`)));
    expect(summary(await review(w))).toContain("hookcage trust | less");
  });

  test("with hidden characters, which the summary points out, unlike a BOM or CRLF", async () => {
    expect(summary(await review(withScript("#!/bin/sh\n# \u202e\n")))).toContain("a terminal would hide");
    expect(summary(await review(withScript("\ufeffecho\r\necho\r\n")))).not.toContain("a terminal would hide");
  });

  test.each([
    ["too long", `#!/bin/sh\n${"true\n".repeat(30_000)}echo payload\n`],
    ["binary", `${"\0".repeat(100)}\necho payload\n`],
  ])("with a file that is %s: the summary says so, and --full shows it", async (why, source) => {
    const w = withScript(source);
    const text = await review(w);
    expect(text).toContain(`NOT SHOWN: ${why}`);
    expect(summary(text)).toContain("1 pinned file NOT SHOWN");
    expect(await review(w, "--full")).toContain("│ echo payload");
  });

  test("with a stray NUL in a script", async () => {
    expect(await review(withScript("echo payload # and a \0 to pass for a binary\n"))).toContain("│ echo payload");
  });
});

describe("list", () => {
  test("groups hooks by event, with their state, grants and the next command", async () => {
    const w = withScript();
    expect((await world().cli(["list"])).stdout).toContain("hookcage init");
    w.userHooks(on("PostToolUse", command("format", { sandbox: { network: true } }), "Edit"));
    const { stdout } = await w.cli(["list"]);
    expect(stdout).toMatch(
      /User hooks: always run[\s\S]*PostToolUse \(Edit\)\n +command +│ format\n +sandbox .*; network/,
    );
    expect(stdout).toMatch(/Repository hooks: untrusted[\s\S]*│ .\/check.sh[\s\S]*hookcage trust/);
    await w.trust();
    w.write("check.sh", "#!/bin/sh\n");
    expect((await w.cli(["list"])).stdout).toMatch(
      /changed since approval[\s\S]*changed +│ check.sh[\s\S]*last approved version runs/,
    );
    w.repoHooks(on("Stop", command("./check.sh")));
    expect((await w.repoSource()).changed).toEqual([".hookcage/hooks.json", "check.sh"]);
  });
});
