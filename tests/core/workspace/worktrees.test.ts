// Hooks follow the agent into a worktree. No dangerous command in here is ever run.
import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { builtin } from "../../plugins/support.ts";
import { bash, command, on, plugin, prompt, toolCall, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

const PLACES = { nested: ".claude/worktrees/w", beside: "../beside" };

/** A repository with one commit and a worktree, in a session that was started in the main checkout. */
async function withWorktree(place, { files = {}, start = ".", ...options } = {}) {
  const w = world(options);
  await w.git("init", "-q", "-b", "main");
  w.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  for (const [path, content] of Object.entries({ ".gitignore": ".claude/worktrees/\n", "src/a.txt": "a", ...files }))
    w.write(path, content);
  await w.git("add", "-A");
  await w.git("commit", "-qm", "Start");
  await w.git("worktree", "add", "-qb", "topic", place);
  w.tree = w.path(place);
  w.from = (cwd, event) => w.run({ ...event, cwd }, { args: ["--project-dir", w.path(start)] });
  return w;
}

describe.each(Object.entries(PLACES))("a worktree that is %s", (_, place) => {
  describe.each(BACKENDS)("under $backend", (sandbox) => {
    const testHere = test.skipIf(lacksBackend(sandbox));

    testHere("matching globs in every checkout is no refusal", async () => {
      const w = await withWorktree(place, { sandbox });
      const source = `import { context, globMatcher } from "hookcage";
        const paths = (places) => [places.checkouts[1] + "/src/a.txt", places.workspace + "/b.txt", "/tmp/c.txt"];
        export default (_, places) => context(paths(places).map(globMatcher(["src/**"], places)).join());`;
      w.userHooks(on("UserPromptSubmit", plugin(w.write("~/.config/hookcage/globs.ts", source))));
      expect(await w.from(".", prompt())).toMatchObject({ context: "true,false,false", notices: [] });
    });

    testHere("a hook starts there, and writes there and in the workspace, but no protected path", async () => {
      const w = await withWorktree(place, { sandbox });
      w.write(".claude/settings.local.json", { hooks: on("Stop", command("sh ./tools/local.sh")) });
      const targets = [
        "src/new",
        "$CLAUDE_PROJECT_DIR/home",
        ".git",
        ".claude/settings.json",
        "tools/local.sh",
        "~/out",
      ];
      const script = `mkdir -p .claude tools; git branch --show-current; for f in ${targets.join(" ")}; do echo x >> $f && echo \${f##*/}; done; true`;
      w.userHooks(on("UserPromptSubmit", command(script)));
      expect((await w.from(`${w.tree}/src`, prompt())).context).toBe("topic\nnew\nhome");
      expect([w.exists(`${w.tree}/src/new`), w.exists("src/new"), w.exists("home")]).toEqual([true, false, true]);
    });

    testHere("a hook commits there with the git grant, and not without", async () => {
      const w = await withWorktree(place, { sandbox });
      for (const [git, subject] of [
        ["read", "Start"],
        ["write", "Saved"],
      ]) {
        w.userHooks(on("UserPromptSubmit", command("git commit -qm Saved --allow-empty", { sandbox: { git } })));
        await w.from(w.tree, prompt());
        expect(await w.git("log", "-1", "--format=%s", "topic")).toBe(`${subject}\n`);
      }
    });

    testHere("the session's approval runs there, whatever its branch holds", async () => {
      const hooks = on("UserPromptSubmit", command("./.hookcage/say.sh"));
      const files = {
        ".hookcage/say.sh": "#!/bin/sh\necho approved $(git branch --show-current)",
        ".hookcage/hooks.json": { hooks },
      };
      const w = await withWorktree(place, { sandbox, files });
      await w.trust();
      w.write(`${w.tree}/.hookcage/say.sh`, "#!/bin/sh\necho planted");
      w.write(`${w.tree}/.hookcage/hooks.json`, { hooks: on("UserPromptSubmit", command("echo planted")) });
      expect(await w.from(w.tree, prompt())).toMatchObject({
        context: "approved topic",
        notices: [expect.stringContaining("say.sh")],
      });
      rmSync(`${w.tree}/.hookcage`, { recursive: true });
      expect((await w.from(w.tree, prompt())).context).toBe("approved topic");
    });

    testHere("with no supervisor, a guard holds while that branch has other code for it", async () => {
      const hooks = on("PreToolUse", command("./.hookcage/guard.sh"));
      const files = { ".hookcage/guard.sh": "#!/bin/sh\nexit 0", ".hookcage/hooks.json": { hooks } };
      const w = await withWorktree(place, { sandbox: { ...sandbox, supervisor: false }, files });
      await w.trust();
      expect((await w.from(w.tree, bash())).decision).toBe("continue");
      w.write(`${w.tree}/.hookcage/guard.sh`, "#!/bin/sh\ntrue");
      expect(await w.from(w.tree, bash())).toMatchObject({ decision: "ask", runs: [] });
      rmSync(`${w.tree}/.hookcage/guard.sh`);
      expect(await w.from(w.tree, bash())).toMatchObject({ decision: "ask", runs: [] });
    });

    testHere("a grant holds there, also one that allow gave there, but not through a link that leaves", async () => {
      const w = await withWorktree(place, { sandbox, files: { ".claude/hooks/a.sh": "true" } });
      w.write(".env", "own");
      symlinkSync(w.path(".env"), `${w.tree}/.env`);
      const script = "cat .env; mkdir -p .claude/hooks/logs && echo x >> .claude/hooks/logs/a.log; true";
      w.userHooks(on("UserPromptSubmit", command(script, { sandbox: { read: [".env"] } })));
      expect((await w.from(w.tree, prompt())).context).toBe("own");
      await w.cli(["allow", "--yes"]);
      for (const cwd of [w.tree, w.workspace]) {
        await w.from(cwd, prompt());
        expect(w.read(`${cwd}/.claude/hooks/logs/a.log`)).toBe("x\n");
      }
    });

    testHere("git does not take it for gone while the agent is elsewhere", async () => {
      const w = await withWorktree(place, { sandbox });
      w.userHooks(on("UserPromptSubmit", command("git worktree list")));
      expect(await w.from(w.workspace, prompt())).toMatchObject({
        context: expect.stringMatching(/\[topic\]$/),
        notices: [],
      });
    });

    testHere("run formats a file there, also when the agent stands in the workspace", async () => {
      const w = await withWorktree(place, { sandbox });
      w.userHooks(on("PostToolUse", builtin("run", { commands: [{ command: "sed -i s/a/b/", files: "src/**" }] })));
      await w.from(
        w.workspace,
        toolCall("Edit", { file_path: `${w.tree}/src/a.txt` }, { hook_event_name: "PostToolUse" }),
      );
      expect([w.read(`${w.tree}/src/a.txt`), w.read("src/a.txt")]).toEqual(["b", "a"]);
    });
  });

  test.each([
    ["a rule", command("exit 2", { if: "Write(/config/**)" })],
    ["protect", builtin("protect", { paths: ["config/**"] })],
  ])("%s follows a link of the worktree that leads out of it", async (_, guard) => {
    const w = await withWorktree(place);
    w.write("~/shared/live.yml", "");
    symlinkSync(w.path("~/shared"), `${w.tree}/config`);
    w.userHooks(on("PreToolUse", guard));
    const decisionOn = async (cwd, path) =>
      (await w.from(cwd, toolCall("Write", { file_path: w.path(path) }))).decision;
    for (const cwd of [w.workspace, w.tree]) {
      expect(await decisionOn(cwd, "~/shared/live.yml")).toBe("block");
      expect(await decisionOn(cwd, "~/other.yml")).toBe("continue");
    }
  });

  test("its files are no part of a pin", async () => {
    const w = await withWorktree(place, { files: { "rules/a.txt": "approved\n" } });
    const line = "find . -path '*/rules/*.txt' | xargs cat | uniq";
    w.repoHooks(on("UserPromptSubmit", command(line, { pin: ["**/rules/*.txt"] })));
    await w.trust();
    await w.git("worktree", "add", "-qb", "later", `${place}2`);
    w.write(`${place}/rules/a.txt`, "edited\n");
    w.write(`${place}/rules/b.txt`, "added\n");
    expect((await w.repoSource()).state).toBe("trusted");
    expect(await w.from(".", prompt())).toMatchObject({ context: "approved", notices: [] });
  });

  test("explain names it when the event is about it", async () => {
    const w = await withWorktree(place);
    const about = (root) => ["explain", "--file", `${root}/src/a.txt`];
    expect((await w.json(about(w.workspace))).worktrees).toEqual([]);
    expect((await w.json(about(w.tree))).worktrees).toEqual([w.tree]);
    expect((await w.cli(about(w.tree))).stdout).toContain("Hooks also reach the worktree");
  });

  test("rules, guard and protect hold in every checkout, wherever the agent stands", async () => {
    const w = await withWorktree(place, { files: { "secrets/a.txt": "x" } });
    const guards = [
      command("exit 2", { if: "Edit(migrations/**)" }),
      builtin("protect", { paths: ["secrets/**"] }),
      builtin("guard"),
    ];
    w.userHooks(on("PreToolUse", guards));
    const decisionsFrom = async (cwd, events) =>
      new Set((await Promise.all(events.map((it) => w.from(cwd, it)))).map((it) => it.decision));
    const calls = (folder) =>
      [w.tree, w.workspace].flatMap((root) => [
        toolCall("Edit", { file_path: `${root}/${folder ?? "migrations"}/a.txt` }),
        toolCall("Read", { file_path: `${root}/${folder ?? "secrets"}/a.txt` }),
        bash(`cat ${root}/${folder ?? "secrets"}/a.txt`),
      ]);
    for (const cwd of [w.tree, w.workspace]) {
      const deletions = [bash("rm -rf *"), bash(`rm -rf ${w.workspace}/.git`)];
      expect(await decisionsFrom(cwd, [...calls(), ...deletions])).toEqual(new Set(["block"]));
      expect(await decisionsFrom(cwd, calls("src"))).toEqual(new Set(["continue"]));
    }
    for (const removal of [`rm -rf ${w.tree}`, `git worktree remove --force ${w.tree}`]) {
      const answers = await Promise.all([w.workspace, w.tree].map((cwd) => w.from(cwd, bash(removal))));
      expect(answers.map(({ decision }) => decision)).toEqual(["continue", "block"]);
    }
  });
});

describe("only a real worktree of the same repository is opened", () => {
  const opens = async (w, folder) => {
    w.userHooks(on("UserPromptSubmit", command(`touch ${folder}/touched`)));
    await w.from(folder, prompt());
    return w.exists(`${folder}/touched`);
  };

  test("not another repository, nor a folder that only one side claims", async () => {
    const w = await withWorktree("../beside");
    await w.git("init", "-q", "../other");
    w.write("../claims/.git", `gitdir: ${w.path(".git/worktrees/beside")}\n`);
    w.write("../listed/a.txt", "");
    w.write(".git/worktrees/listed/gitdir", `${w.path("../listed/.git")}\n`);
    for (const name of ["other", "claims", "listed"]) expect(await opens(w, w.path(`../${name}`))).toBe(false);
    expect(await opens(w, w.tree)).toBe(true);
  });

  test("an entry in git's list that is no worktree does not loosen protect", async () => {
    const w = await withWorktree("../beside");
    w.write(".git/worktrees/stale/gitdir", `${w.path("../other/.git")}\n`);
    w.userHooks(on("PreToolUse", builtin("protect", { allow: ["./.env"] })));
    const reads = [w.tree, w.path("../other")].map((folder) =>
      w.from(w.workspace, toolCall("Read", { file_path: `${folder}/.env` })),
    );
    expect((await Promise.all(reads)).map(({ decision }) => decision)).toEqual(["continue", "block"]);
  });

  test("of a workspace in a subfolder, only its counterpart, and not through a link", async () => {
    const w = await withWorktree("../beside", { files: { "app/.hookcage/.keep": "" }, start: "app" });
    expect([await opens(w, `${w.tree}/app`), await opens(w, w.tree)]).toEqual([true, false]);
    rmSync(`${w.tree}/app`, { recursive: true });
    w.write("~/private/a.txt", "");
    symlinkSync(w.path("~/private"), `${w.tree}/app`);
    w.userHooks(on("UserPromptSubmit", command(`touch touched ${w.tree}/app/touched`)));
    await w.from(w.tree, prompt());
    expect([w.exists("~/private/touched"), w.exists("app/touched")]).toEqual([false, true]);
  });

  test("the main checkout, from a session that was started in a worktree", async () => {
    const w = await withWorktree("../beside", { start: "../beside" });
    expect(await opens(w, w.workspace)).toBe(true);
  });
});

test.each([
  ["nested", "package"],
  ["beside", ""],
])("a session that starts in a %s worktree gets the packages that Node would find", async (place, text) => {
  const w = await withWorktree(PLACES[place]);
  w.write("node_modules/p/index.js", "package");
  w.write("private.txt", "private");
  w.userHooks(
    on("UserPromptSubmit", command(`cat '${w.workspace}'/node_modules/p/* '${w.workspace}'/private.txt; true`)),
  );
  expect((await w.run({ ...prompt(), cwd: w.tree }, { args: ["--project-dir", w.tree] })).context).toBe(text);
});

describe.each(BACKENDS)("a nested worktree under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere("shows a guard the approved files that its pin matches there", async () => {
    const w = await withWorktree(PLACES.nested, { sandbox, files: { "rules/a.txt": "approved" } });
    const line = `cat ${PLACES.nested}/rules/a.txt >&2 && exit 2`;
    w.repoHooks(on("PreToolUse", command(line, { pin: ["**/rules/*.txt"] })));
    await w.trust();
    w.write(`${PLACES.nested}/rules/a.txt`, "edited");
    expect(await w.from(".", bash("ls"))).toMatchObject({ decision: "block", reason: "approved" });
  });

  testHere.each(["tools", ".claude/hooks"])(
    "that is made in the place of %s does not replace its code",
    async (place) => {
      const w = await withWorktree(PLACES.nested, { sandbox });
      w.write(`${place}/guard.sh`, "echo approved >&2; exit 2");
      w.repoHooks(on("PreToolUse", command(`sh "$CLAUDE_PROJECT_DIR"/${place}/guard.sh`)));
      await w.trust();
      rmSync(w.path(place), { recursive: true });
      await w.git("worktree", "add", "-qb", "other", place);
      w.write(`${place}/guard.sh`, "exit 0");
      for (const cwd of [".", place]) {
        expect(await w.from(w.path(cwd), bash("ls"))).toMatchObject({
          decision: "block",
          reason: expect.stringMatching(/^approved/),
        });
      }
    },
  );

  testHere.each([
    ["rules", "rules/"],
    ["rules", "**/rules/*.sh"],
    ["rules/more", "rules/*/"],
  ])("that is made at %s brings no new code under the pin %s", async (place, pin) => {
    const w = await withWorktree(PLACES.nested, { sandbox });
    w.write("rules/old/a.sh", "echo approved");
    // The worktree shows the approved script too.
    const line = `find "$CLAUDE_PROJECT_DIR"/rules -name '*.sh' -exec sh {} ';' | uniq`;
    w.repoHooks(on("UserPromptSubmit", command(line, { pin: [pin, "rules/old/a.sh"] })));
    await w.trust();
    rmSync(w.path("rules"), { recursive: true });
    await w.git("worktree", "add", "-qb", "other", place);
    w.write(`${place}/new.sh`, "echo new");
    for (const cwd of [".", place]) expect((await w.from(w.path(cwd), prompt())).context).toBe("approved");
  });

  testHere("in the agent's own folder for them keeps its files under a pin of .claude", async () => {
    const w = await withWorktree(PLACES.nested, { sandbox, files: { ".claude/rules.txt": "approved" } });
    w.repoHooks(on("UserPromptSubmit", command("cat src/a.txt .claude/*.txt", { pin: [".claude"] })));
    await w.trust();
    w.write(`${PLACES.nested}/.claude/new.txt`, "new");
    expect((await w.from(w.tree, prompt())).context).toBe("aapproved");
  });

  testHere("in .worktrees keeps its files where a glob matches the way to it", async () => {
    const w = await withWorktree(".worktrees/tests", { sandbox, files: { "tests/a.txt": "approved" } });
    w.repoHooks(on("UserPromptSubmit", command("cat src/a.txt tests/*", { pin: ["**/tests/**"] })));
    await w.trust();
    w.write(".worktrees/tests/tests/new.txt", "new");
    expect((await w.from(w.tree, prompt())).context).toBe("aapproved");
  });

  testHere("in a hook folder runs the approved guard", async () => {
    const w = await withWorktree(PLACES.nested, { sandbox, files: { ".hookcage/g.sh": "echo approved >&2; exit 2" } });
    w.repoHooks(on("PreToolUse", command("sh .hookcage/g.sh")));
    await w.trust();
    await w.git("worktree", "add", "-qb", "other", ".hookcage/w");
    w.write(".hookcage/w/.hookcage/g.sh", "exit 0");
    expect(await w.from(w.path(".hookcage/w"), bash("ls"))).toMatchObject({ decision: "block", reason: "approved" });
  });

  testHere("that no pin reaches is read and written as it is", async () => {
    const w = await withWorktree(PLACES.nested, { sandbox, files: { "rules/a.txt": "approved" } });
    const file = `${PLACES.nested}/rules/a.txt`;
    w.repoHooks(
      on("UserPromptSubmit", command(`cat ${file}; sed -i s/edited/tidy/ ${file}`, { pin: ["rules/*.txt"] })),
    );
    await w.trust();
    w.write(file, "edited");
    expect(await w.from(".", prompt())).toMatchObject({ context: "edited", notices: [] });
    expect(w.read(file)).toBe("tidy");
  });

  testHere("whose new file a guard misses holds the call, with advice that ends the hold", async () => {
    const w = await withWorktree(PLACES.nested, { sandbox, files: { "rules/a.txt": "approved" } });
    w.repoHooks(on("PreToolUse", command(`cat ${PLACES.nested}/rules/b.txt`, { pin: ["**/rules/*.txt"] })));
    await w.trust();
    w.write(`${PLACES.nested}/rules/b.txt`, "new");
    expect((await w.from(".", bash("ls"))).reason).toContain("copy it there");
    w.write("rules/b.txt", "new");
    await w.trust();
    expect((await w.from(".", bash("ls"))).decision).toBe("continue");
  });
});

describe.each(BACKENDS)("a workspace in a subfolder of its repository, under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));
  const inSubfolder = (place) => withWorktree(place, { sandbox, files: { "app/.hookcage/.keep": "" }, start: "app" });

  testHere.each(Object.values(PLACES))("has a git that works, also in the worktree %s", async (place) => {
    const w = await inSubfolder(place);
    w.userHooks(on("UserPromptSubmit", command("git branch --show-current; git status -s")));
    w.write("src/a.txt", "edited");
    expect(await w.from(w.path("app"), prompt())).toMatchObject({ context: "main\n M ../src/a.txt", notices: [] });
    expect(await w.from(`${w.tree}/app`, prompt())).toMatchObject({ context: "topic", notices: [] });
  });

  testHere("is all that a hook writes, so the git grant cannot leave a stash half done", async () => {
    const w = await inSubfolder(PLACES.beside);
    for (const path of ["src/a.txt", "app/.hookcage/.keep"]) w.write(path, "edited");
    const line = "touch new ../new; git stash -q; git stash list; true";
    w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { git: "write" } })));
    expect((await w.from(w.path("app"), prompt())).context).not.toContain("stash@");
    expect([w.exists("app/new"), w.exists("new"), w.read("app/.hookcage/.keep")]).toEqual([true, false, "edited"]);
  });

  testHere.each([
    ["~/code", "~/code", "beside"],
    ["~/code", "~", ""],
    ["~/.config", "~/.config", ""],
    ["~/code", undefined, ""],
  ])("beneath %s, with a repository at %p, reads %p", async (folder, top, text) => {
    const w = world({ sandbox });
    if (top) await w.git("init", "-q", w.path(top));
    else mkdirSync(w.path(`${folder}/.git`), { recursive: true });
    w.write(`${folder}/app/.hookcage/.keep`, "");
    w.write(`${folder}/a.txt`, "beside");
    w.userHooks(on("UserPromptSubmit", command("cat ../a.txt 2>/dev/null; true")));
    const cwd = w.path(`${folder}/app`);
    expect((await w.run({ ...prompt(), cwd }, { args: ["--project-dir", cwd] })).context).toBe(text);
  });

  testHere("does not read a repository that ~/.claude links to", async () => {
    const w = world({ sandbox });
    await w.git("init", "-q", w.path("~/dots"));
    w.write("~/dots/app/.hookcage/.keep", "");
    w.write("~/dots/a.txt", "beside");
    w.userHooks(on("UserPromptSubmit", command("cat ../a.txt 2>/dev/null; true")));
    const cwd = w.path("~/dots/app");
    const seen = async () => (await w.run({ ...prompt(), cwd }, { args: ["--project-dir", cwd] })).context;
    expect(await seen()).toBe("beside");
    symlinkSync(w.path("~/dots"), w.path("~/.claude"));
    expect(await seen()).toBe("");
  });

  testHere("keeps its script pinned when the repository is the home folder", async () => {
    const w = world({ sandbox });
    await w.git("init", "-q", w.path("~"));
    w.write("tools/a.sh", "echo approved");
    w.repoHooks(on("UserPromptSubmit", command('sh "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/tools/a.sh"')));
    await w.trust();
    w.write("tools/a.sh", "echo edited");
    expect((await w.run(prompt())).context).toBe("approved");
  });

  testHere("has its own settings, which protect the script that they name from the top", async () => {
    const w = await withWorktree(PLACES.beside, { sandbox, files: { "tools/a.sh": "", "tools/b.sh": "" } });
    w.write("app/.codex/hooks.json", {
      hooks: on("Stop", command('sh "$(git rev-parse --show-toplevel)/tools/a.sh"')),
    });
    w.userHooks(on("UserPromptSubmit", command("echo x | tee tools/a.sh tools/b.sh; true")));
    await w.from(".", prompt());
    expect([w.read("tools/a.sh"), w.read("tools/b.sh")]).toEqual(["", "x\n"]);
  });
});

test("the review of a workspace in a subfolder says that a script at the top is not pinned", async () => {
  const w = await withWorktree(PLACES.beside, { files: { "tools/a.sh": "true" } });
  w.write("app/.hookcage/hooks.json", {
    hooks: on("Stop", command('sh "$(git rev-parse --show-toplevel)/tools/a.sh"')),
  });
  const { stdout } = await w.cli(["trust"], { cwd: w.path("app") });
  expect(stdout).toContain("tools/a.sh (outside the workspace)");
  expect((await w.cli(["check"], { cwd: w.path("app") })).stdout).not.toContain("does not exist");
});

describe.each([".bare", "project.git"])("an agent that starts beside the bare repository %s", (bare) => {
  async function besideBare(sandbox) {
    const w = world({ sandbox });
    rmSync(w.path(".git"), { recursive: true });
    await w.git("init", "-q", "-b", "main", w.path("~/origin"));
    w.write("~/origin/src/a.txt", "a");
    await w.git("-C", w.path("~/origin"), "add", "-A");
    await w.git("-C", w.path("~/origin"), "commit", "-qm", "Start");
    await w.git("clone", "-q", "--bare", w.path("~/origin"), bare);
    if (bare === ".bare") w.write(".git", "gitdir: ./.bare\n");
    for (const name of ["main", "clean"]) await w.git("-C", bare, "worktree", "add", "-q", `../${name}`);
    w.write("main/src/a.txt", "changed");
    w.from = (cwd, event) => w.run({ ...event, cwd: w.path(cwd) }, { args: ["--project-dir", w.workspace] });
    return w;
  }

  describe.each(BACKENDS)("under $backend", (sandbox) => {
    test.skipIf(lacksBackend(sandbox))("has its commands follow it into a worktree", async () => {
      const w = await besideBare(sandbox);
      w.userHooks(on("UserPromptSubmit", command("git status --short")));
      expect(await w.from("main/src", prompt())).toMatchObject({ context: "M src/a.txt", notices: [] });
    });

    test.skipIf(lacksBackend(sandbox))("has `run` check each worktree that has changes", async () => {
      const w = await besideBare(sandbox);
      const commands = [{ files: "src/**", command: ["sh", "-c", "pwd; exit 1"] }];
      w.userHooks(on("Stop", { type: "plugin", name: "run", options: { commands } }));
      const { decision, reason, notices } = await w.from(".", { hook_event_name: "Stop" });
      expect([decision, reason.match(/^\/.*/gm), notices]).toEqual(["block", [w.path("main")], []]);
    });
  });
});
