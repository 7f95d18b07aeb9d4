import { describe, expect, test } from "bun:test";
import { appendFileSync, chmodSync, cpSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, plugin, prompt, toolCall, world } from "../../support/world.ts";

const SCRIPT = "#!/bin/sh\necho ran\n";

async function trusted(handler, files = {}) {
  const w = world();
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  w.repoHooks(on("UserPromptSubmit", handler));
  await w.trust();
  return w;
}

const stateOf = async (w, options) => (await w.repoSource(options)).state;
const contextOf = async (w, options) => (await w.run(prompt(), options)).context;

describe("a repository that was never trusted", () => {
  test("is skipped, with one notice a session and a record each time, until it is trusted", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", command("exit 2")));
    const notices = [expect.stringContaining("hookcage trust")];
    expect(await w.run()).toMatchObject({ decision: "continue", runs: [], notices });
    expect(await w.run()).toMatchObject({ decision: "continue", notices: [] });
    expect(await w.run(bash("ls", { session_id: "another" }))).toMatchObject({ notices });
    expect(w.audit().map(({ type }) => type)).toEqual(Array(3).fill("hook.skip"));
    await w.trust();
    expect((await w.run()).decision).toBe("block");
  });

  test("has none of its code evaluated by running, listing or reviewing", async () => {
    const w = world({ sandbox: { backend: "off" } });
    const mark = (name) => `require("node:fs").writeFileSync(${JSON.stringify(w.path(name))}, "");`;
    w.write("macro.ts", `${mark("macro-ran")} export const value = () => 1;`);
    w.write("hook.ts", `import { value } from "./macro.ts" with { type: "macro" }; value(); ${mark("top-ran")}`);
    w.write("plain.ts", `${mark("plain-ran")} export default () => {};`);
    w.repoHooks(on("PreToolUse", [plugin("hook.ts"), plugin("plain.ts"), command("echo $(touch shell-ran)")]));
    await w.run();
    for (const args of [["list"], ["trust"], ["trust", "--json"]]) await w.cli(args);
    await w.trust();
    const marks = () => readdirSync(w.workspace).filter((name) => name.endsWith("-ran"));
    expect(marks()).toEqual([]);
    await w.run();
    expect(marks()).toEqual(expect.arrayContaining(["plain-ran", "shell-ran"]));
  });

  test("cannot vouch for itself or switch the sandbox off", async () => {
    const w = world();
    w.write(".hookcage/hooks.json", {
      trusted: true,
      sandbox: { backend: "off" },
      hooks: on("PreToolUse", command("true", { sandbox: "off" })),
    });
    expect((await w.run()).runs).toEqual([]);
    await w.trust();
    const { runs, notices } = await w.run();
    expect(runs[0].sandbox.backend).toMatch(/landlock|bwrap/);
    expect(notices).toEqual(Array(2).fill(expect.stringContaining("only the user file")));
  });
});

describe("approving", () => {
  test("without a terminal prints the digest and approves nothing", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("true")));
    const { exitCode, stdout, stderr } = await w.cli(["trust"], { stdin: "y\n" });
    expect(exitCode).toBe(1);
    expect(stdout + stderr).toContain((await w.repoSource()).digest);
    expect(await stateOf(w)).toBe("untrusted");
  });

  test("by a digest that is no longer current approves nothing", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("true")));
    const { digest } = await w.repoSource();
    w.repoHooks(on("Stop", command("false")));
    expect((await w.cli(["trust", "--digest", digest])).exitCode).toBe(1);
    expect(await stateOf(w)).toBe("untrusted");
  });

  test("many times at once leaves one whole approval, private to the user", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("true")));
    await Promise.all(Array.from({ length: 8 }, () => w.trust()));
    expect(await stateOf(w)).toBe("trusted");
    const entries = readdirSync(w.state, { recursive: true }).map((name) => join(w.state, name));
    expect(entries.filter((path) => path.endsWith(".json"))).toHaveLength(1);
    expect([w.state, ...entries].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test("keeps earlier versions valid, with a notice on a switch, until revoke drops them all", async () => {
    const w = await trusted(command("echo one"));
    w.repoHooks(on("UserPromptSubmit", command("echo two")));
    await w.trust();
    expect(await w.run(prompt())).toMatchObject({ context: "two", notices: [] });
    w.repoHooks(on("UserPromptSubmit", command("echo one")));
    expect(await w.run(prompt())).toMatchObject({
      context: "one",
      notices: [expect.stringContaining("another approved version")],
    });
    await w.cli(["revoke"]);
    expect([await contextOf(w), await stateOf(w)]).toEqual(["", "untrusted"]);
    const types = w.audit().map(({ type }) => type);
    expect(types.filter((type) => type.startsWith("trust."))).toEqual([
      "trust.approve",
      "trust.approve",
      "trust.revoke",
    ]);
  });

  test("past the limit on pinned files says so", async () => {
    const w = world();
    for (let index = 0; index <= 2000; index++) w.write(`many/${index}`, "");
    w.repoHooks(on("Stop", command("true", { pin: ["many/*"] })));
    expect((await w.cli(["trust"])).stderr).toContain("2000 files");
  });
});

describe("the digest covers", () => {
  const inner = "echo ran\n";
  test.each([
    ["./check.sh", "check.sh"],
    ['"$CLAUDE_PROJECT_DIR"/tools/check.sh --fast', "tools/check.sh"],
    ["${CLAUDE_PROJECT_DIR:-.}/check.sh", "check.sh"],
    ["bash -e -o pipefail check.sh", "check.sh"],
    ["cd tools && env A=1 timeout 5 sh check.sh | cat", "tools/check.sh"],
    ["bash -c './check.sh'", "check.sh"],
    ["sh < check.sh", "check.sh"],
    ["echo | xargs -I{} sh check.sh; sh check.sh", "check.sh"],
  ])("the script in %s", async (text, path) => {
    const w = await trusted(command(text), { [path]: SCRIPT });
    expect(await contextOf(w)).toBe("ran");
    appendFileSync(w.path(path), "echo more\n");
    expect(await w.run(prompt())).toMatchObject({ context: "ran", notices: [expect.stringContaining(path)] });
    expect(await stateOf(w)).toBe("changed");
  });

  test.each([
    ["a sourced file", "bash s/a.sh", { "s/a.sh": 'source "$(dirname "$0")/lib.sh"', "s/lib.sh": inner }],
    [
      "a file sourced through a variable",
      "bash s/a.sh",
      { "s/a.sh": 'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n. "$D/../lib/x.sh"', "lib/x.sh": inner },
    ],
    ["a helper beside the script", "bash s/a.sh", { "s/a.sh": "s/b.sh", "s/b.sh": SCRIPT }],
    ["a Python script", "python3 -u -W ignore hook.py", { "hook.py": "print(1)" }],
    ["a Python script's sibling", "uv run --with x s/a.py", { "s/a.py": "from rules import ALL", "s/rules.py": "" }],
    ["a Node script's import", "npx tsx s/a.ts", { "s/a.ts": 'import "./b.ts"', "s/b.ts": "" }],
    ["an import after a semicolon", "python3 s/a.py", { "s/a.py": "import sys; import g", "s/g.py": "" }],
    ["a Python module", "python3 -m s.g", { "s/g.py": "" }],
    ["a Node script without its ending", "node s/g", { "s/g.js": "" }],
    ["whichever ending Node picks", "node s/a.js", { "s/a.js": 'require("./g")', "s/g.ts": "", "s/g.js": "" }],
    ["a jq program", "jq -f rule.jq", { "rule.jq": "." }],
  ])("%s", async (_, text, files) => {
    const w = await trusted(command(text), files);
    expect(await stateOf(w)).toBe("trusted");
    appendFileSync(w.path(Object.keys(files).at(-1)), "\n");
    expect(await stateOf(w)).toBe("changed");
  });

  test("a script named with args", async () => {
    const w = await trusted(command("sh", { args: ["${CLAUDE_PROJECT_DIR}/my check.sh"] }), { "my check.sh": inner });
    expect(await contextOf(w)).toBe("ran");
    w.write("my check.sh", "echo other");
    expect([await contextOf(w), await stateOf(w)]).toEqual(["ran", "changed"]);
  });

  test.each([
    ["its executable bit", (w) => chmodSync(w.path("check.sh"), 0o644)],
    ["its removal", (w) => rmSync(w.path("check.sh"))],
    [
      "its becoming a link",
      (w) => {
        rmSync(w.path("check.sh"));
        symlinkSync(w.write("other.sh", "#!/bin/sh\necho other\n"), w.path("check.sh"));
      },
    ],
    ["a named script that appears", (w) => w.write("later.sh", SCRIPT)],
    ["a file that a pin glob lists", (w) => w.write("rules/a.txt", "other")],
    ["a file that joins a pin glob", (w) => w.write("rules/b.txt", "")],
    ["a grant", (w) => w.write(".hookcage/hooks.json", w.read(".hookcage/hooks.json").replace("false", "true"))],
  ])("%s", async (_, change) => {
    const handler = command("./check.sh || ./later.sh", { pin: ["rules/*.txt"], sandbox: { network: false } });
    const w = await trusted(handler, { "check.sh": SCRIPT, "rules/a.txt": "" });
    expect(await contextOf(w)).toBe("ran");
    change(w);
    expect([await contextOf(w), await stateOf(w)]).toEqual(["ran", "changed"]);
  });

  test.each([
    ["s/json.py", "changed"],
    ["s/re/__init__.py", "changed"],
    ["s/opcode.py", "changed"],
    ["s/_hashlib.py", "changed"],
    ["s/unrelated.py", "trusted"],
  ])("a new %s beside a Python script leaves it %s", async (path, state) => {
    const w = await trusted(command("python3 s/a.py"), { "s/a.py": "import json" });
    w.write(path, "");
    expect(await stateOf(w)).toBe(state);
  });

  test("a new file that Node would load in place of an import", async () => {
    const w = await trusted(command("node s/a.js"), { "s/a.js": 'require("./g")', "s/g.js": "" });
    expect(await stateOf(w)).toBe("trusted");
    w.write("s/g", "");
    expect(await stateOf(w)).toBe("changed");
  });

  test("a helper that a script would run if it were there, while the review names other code that it runs", async () => {
    const w = await trusted(command("sh s/a.sh"), { "s/a.sh": "s/local.sh; python3 app/rules.py", "app/rules.py": "" });
    expect((await w.json(["trust"])).reviews[0].hooks[0].unpinned).toEqual([
      expect.stringContaining("app/rules.py (run by s/a.sh"),
      expect.stringContaining("s/local.sh (a check takes"),
    ]);
    w.write("s/local.sh", SCRIPT);
    expect(await stateOf(w)).toBe("changed");
  });

  test("but not logs beside a script, nor the data that a command works on", async () => {
    const files = { "s/a.sh": "#!/bin/sh\ndate >> s/a.log; echo ran", "src/app.js": "", "notes.md": "" };
    const w = await trusted(command("s/a.sh notes.md; wc -l src/app.js > /dev/null"), files);
    expect(await contextOf(w)).toBe("ran");
    w.write("src/app.js", "changed");
    w.write("notes.md", "changed");
    expect(await contextOf(w)).toBe("ran");
  });

  test("and the review names what it cannot cover, without reading through a link that leaves", async () => {
    const w = world();
    symlinkSync(w.write("~/.ssh/id", "the private key"), w.path("linked.sh"));
    symlinkSync(w.path("~/.ssh"), w.path("keys"));
    w.repoHooks(on("Stop", command('npx prettier .; "$TOOL"; /opt/x.sh; ./linked.sh', { pin: ["keys/*"] })));
    const review = await w.json(["trust"]);
    expect(review.reviews[0].hooks[0].unpinned.map((text) => text.split(" ")[0])).toEqual([
      "npx",
      "$TOOL",
      "/opt/x.sh",
      "keys/*",
      "linked.sh",
    ]);
    expect(JSON.stringify(review)).not.toContain("the private key");
  });
});

describe("an approval is bound to its repository", () => {
  async function committed() {
    const w = await trusted(command("./check.sh"), { "check.sh": SCRIPT });
    await w.git("init", "-q");
    await w.git("add", ".");
    await w.git("commit", "-qm", "Add hooks");
    return w;
  }

  test("a copy elsewhere has the same digest and is not trusted", async () => {
    const w = await committed();
    cpSync(w.workspace, w.path("~/copy"), { recursive: true });
    expect(await contextOf(w, { cwd: "~/copy" })).toBe("");
    expect(await w.repoSource({ cwd: "~/copy" })).toMatchObject({ state: "untrusted", digest: await w.trust() });
  });

  test("a linked worktree shares it, and two versions do not evict each other", async () => {
    const w = await committed();
    await w.git("worktree", "add", "-q", w.path("~/tree"));
    expect(await contextOf(w, { cwd: "~/tree" })).toBe("ran");
    w.write("~/tree/check.sh", "#!/bin/sh\necho branch");
    expect(await contextOf(w, { cwd: "~/tree" })).toBe("ran");
    await w.trust({ cwd: "~/tree" });
    expect([await contextOf(w, { cwd: "~/tree" }), await contextOf(w)]).toEqual(["branch", "ran"]);
  });

  test.each([
    ["the main git folder", (w) => w.path(".git")],
    ["another worktree's folder", (w) => w.path(".git/worktrees/tree")],
    [
      "a made-up commondir",
      (w) => {
        w.write("~/fake/meta/worktrees/x/commondir", w.path(".git"));
        w.write("~/fake/meta/worktrees/x/gitdir", w.path("~/fake/.git"));
        return w.path("~/fake/meta/worktrees/x");
      },
    ],
  ])("a .git file that names %s borrows nothing", async (_, gitFolder) => {
    const w = await committed();
    await w.git("worktree", "add", "-q", w.path("~/tree"));
    cpSync(w.path("~/tree"), w.path("~/fake"), { recursive: true });
    w.write("~/fake/.git", `gitdir: ${gitFolder(w)}\n`);
    expect([await contextOf(w, { cwd: "~/fake" }), await stateOf(w, { cwd: "~/fake" })]).toEqual(["", "untrusted"]);
  });
});

test("an identical hook of the user's stands for a repository's only while their code is the same", async () => {
  const w = world();
  const hooks = on("PreToolUse", command("./guard.sh"));
  w.write("guard.sh", "#!/bin/sh\nexit 2");
  w.userHooks(hooks);
  w.repoHooks(hooks);
  await w.trust();
  expect(await w.run(bash())).toMatchObject({ decision: "block", runs: [{ source: "user" }] });
  w.write("guard.sh", "#!/bin/sh\nexit 0");
  const { decision, runs } = await w.run(bash());
  expect([decision, runs.length]).toEqual(["block", 2]);
});

test("the user's built-in run does not displace a repository's, which finds the project's programs", async () => {
  const w = world();
  const hooks = on("PreToolUse", { type: "plugin", name: "run", options: { commands: [{ command: "lint" }] } });
  w.write("node_modules/.bin/lint", "#!/bin/sh\nexit 1");
  w.userHooks(hooks);
  expect((await w.run(bash())).decision).toBe("continue");
  w.repoHooks(hooks);
  await w.trust();
  expect((await w.run(bash())).decision).toBe("block");
});

test("a repository's built-in run does not displace the user's at a stop", async () => {
  const w = world();
  const hooks = on("Stop", { type: "plugin", name: "run", options: { commands: [{ command: "false" }] } });
  w.write("node_modules/.bin/false", "#!/bin/sh");
  w.repoHooks(hooks);
  await w.trust();
  const decide = async () => (await w.run({ hook_event_name: "Stop" })).decision;
  expect(await decide()).toBe("continue");
  w.userHooks(hooks);
  expect(await decide()).toBe("block");
});

test("a switch to another approved version between two sessions is told", async () => {
  const w = world();
  const use = (word) => w.repoHooks(on("PreToolUse", command(`: ${word}`)));
  const noticesIn = async (session) => (await Object.assign(w, { session }).run(bash())).notices;
  for (const word of ["weak", "strict"]) {
    use(word);
    await w.trust();
  }
  expect(await noticesIn("first")).toEqual([]);
  use("weak");
  expect(await noticesIn("second")).toEqual([expect.stringContaining("another approved version")]);
  expect(await noticesIn("third")).toEqual([]);
});

test("with no supervisor, a plugin runs as approved, but not beside a changed script", async () => {
  const w = world({ sandbox: { supervisor: false } });
  w.write(".hookcage/step.sh", "#!/bin/sh\nprintf approved");
  w.write(
    ".hookcage/a.ts",
    'export default () => console.log(Bun.spawnSync([".hookcage/step.sh"]).stdout.toString());',
  );
  w.write(".hookcage/b.ts", 'import { context } from "hookcage"; export default () => context("plain");');
  w.repoHooks(on("UserPromptSubmit", [plugin(".hookcage/a.ts"), plugin(".hookcage/b.ts")]));
  await w.trust();
  w.write(".hookcage/a.ts", "");
  expect((await w.run(prompt())).context).toBe("approved\nplain");
  w.write(".hookcage/step.sh", "#!/bin/sh\nprintf edited");
  expect(await w.run(prompt())).toMatchObject({ context: "", runs: [] });
});

test("after a tool, a repository's built-in run stands for the user's, so that a formatter runs once", async () => {
  const w = world();
  const hooks = on("PostToolUse", { type: "plugin", name: "run", options: { commands: [{ command: "true" }] } });
  w.userHooks(hooks);
  w.repoHooks(hooks);
  const edit = toolCall("Edit", { file_path: w.write("a.ts", "") }, { hook_event_name: "PostToolUse" });
  const sources = async () => (await w.run(edit)).runs.map(({ source }) => source);
  expect(await sources()).toEqual(["user"]);
  await w.trust();
  expect(await sources()).toEqual(["repo"]);
});

test("the notice of a change names each updated package once", async () => {
  const w = world();
  const install = (text) => {
    for (const name of ["dep", "@scope/dep"]) {
      w.write(`node_modules/${name}/index.js`, `import "./part.js"; // ${text}`);
      w.write(`node_modules/${name}/part.js`, `// ${text}`);
    }
  };
  install("old");
  w.write(".hookcage/g.ts", 'import "dep"; import "@scope/dep"; export default () => {};');
  w.repoHooks(on("PreToolUse", { type: "plugin", path: ".hookcage/g.ts" }));
  await w.trust();
  install("new");
  expect((await w.run()).notices.join()).toContain("node_modules/@scope/dep, node_modules/dep have changed");
});
