// What `allow` proposes covers the next run too.
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { command, on, plugin, prompt, ROOT, toolCall, world } from "../../support/world.ts";

const FORMATTER = `import { readFileSync, writeFileSync } from "node:fs";
export default ({ tool_input: { file_path } }) => writeFileSync(file_path, readFileSync(file_path, "utf8").toUpperCase());`;

async function afterOneAllow(w, line) {
  w.userHooks(on("UserPromptSubmit", command(line)));
  await w.run({ ...prompt(), tool_use_id: "toolu_firstcall" });
  await w.cli(["allow", "--yes"]);
  return w.run({ ...prompt(), tool_use_id: "toolu_secondcall", session_id: "session-2" });
}

async function edit(w, name) {
  await w.run(toolCall("Edit", { file_path: w.write(name, "lower") }, { hook_event_name: "PostToolUse" }));
  return w.read(name);
}

test("a formatter is offered the workspace", async () => {
  const w = world();
  w.userHooks(on("PostToolUse", plugin(w.write("~/format.ts", FORMATTER))));
  expect(await edit(w, "one.txt")).toBe("lower");
  await w.cli(["allow", "--yes"]);
  expect([await edit(w, "src/two.txt"), await edit(w, ".envrc")]).toEqual(["LOWER", "lower"]);
});

test("a refusal is forgotten once the hook file grants it", async () => {
  const w = world();
  const path = w.write("~/format.ts", FORMATTER);
  w.userHooks(on("PostToolUse", plugin(path)));
  await edit(w, "one.txt");
  expect((await w.json(["allow"])).hooks).toHaveLength(1);
  w.userHooks(on("PostToolUse", plugin(path, { sandbox: { workspace: "write" } })));
  expect((await w.json(["allow"])).hooks).toEqual([]);
});

describe.each(BACKENDS)("under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere.each([
    ".mode.$$.$(date +%s%N)",
    ".mode.tmp",
    ".mode.tmp.$$",
    ".mode.tmp-$RANDOM$RANDOM",
    ".mode.$(date +%s).tmp",
  ])("a draft called %s can be renamed", async (draft) => {
    const w = world({ sandbox });
    w.write("~/.claude/settings.json", {});
    const { notices } = await afterOneAllow(w, `t=~/.claude/${draft}; echo on > $t && mv $t ~/.claude/.mode`);
    expect([notices, w.read("~/.claude/.mode")]).toEqual([[], "on\n"]);
  });

  testHere("a draft of a short name can be renamed", async () => {
    const w = world({ sandbox });
    w.write("~/.claude/settings.json", {});
    const { notices } = await afterOneAllow(w, "echo on > ~/.claude/s2.$$ && mv ~/.claude/s2.$$ ~/.claude/s2");
    expect([notices, w.read("~/.claude/s2")]).toEqual([[], "on\n"]);
  });

  testHere.each([
    ["~/.claude/skills/learned", true],
    ["~/.gitconfig", false],
    ["~/.claude/CLAUDE.md", false],
  ])("a folder %s is made for the hook: %p", async (path, isMade) => {
    const w = world({ sandbox });
    w.write("~/.claude/skills/old/SKILL.md", "");
    await afterOneAllow(w, `mkdir ${path}`);
    expect(w.exists(path)).toBe(isMade);
  });

  testHere.each([
    ["mkdir -p .git/notes && echo 1 >> .git/notes/runs.log", ".git/notes/runs.log"],
    ["echo 1 > .git/seen-$(jq -r .tool_use_id)", ".git/seen-toolu_secondcall"],
  ])("data in .git is opened for: %s", async (line, path) => {
    const w = world({ sandbox });
    expect([(await afterOneAllow(w, line)).notices, w.read(path)]).toEqual([[], "1\n"]);
  });

  testHere("no grant in .git opens what git obeys", async () => {
    const w = world({ sandbox });
    await w.git("init", "-q");
    await w.git("config", "core.hooksPath", ".git/mine");
    const closed = [
      "commondir",
      "config.worktree",
      "hooks/pre-commit",
      "info/attributes",
      "mine/pre-commit",
      "MERGE_HEAD",
      "notes/HEAD",
    ];
    const write = [".git/*", ".git/hooks", ".git/info", ".git/mine", ".git/notes", ".git/commondir"];
    const line = `cd .git; for f in ${closed.join(" ")} notes/log; do mkdir -p $(dirname $f); echo 1 > $f && echo $f; done 2>/dev/null; true`;
    w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { write } })));
    expect((await w.run(prompt())).context).toBe("notes/log");
  });

  testHere.each(["node", "bun"])("a script that %s runs loads the package beside it", async (program) => {
    const w = world({ sandbox });
    w.env.PATH += `:${join(ROOT, "node_modules/.bin")}`;
    w.write("~/tools/node_modules/client/index.js", "module.exports = require('./lib/credentials/chain.js');");
    w.write("~/tools/node_modules/client/lib/credentials/chain.js", "module.exports = 'loaded';");
    w.write("~/tools/src/say.js", "console.log(require('client'));");
    const run = `${program} ~/tools/src/say.js`;
    w.userHooks(on("UserPromptSubmit", command(run, { sandbox: { read: [process.execPath] } })));
    expect(await w.run(prompt())).toMatchObject({ context: "loaded", notices: [] });

    w.userHooks(
      on(
        "UserPromptSubmit",
        command(w.write("~/hooks/start.sh", `#!/bin/sh\n${run}`), { sandbox: { read: [process.execPath] } }),
      ),
    );
    await w.run(prompt());
    await w.cli(["allow", "--yes"]);
    expect((await w.run(prompt())).context).toBe("loaded");
  });
});
