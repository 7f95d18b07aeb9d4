// `"git": "write"` lets a hook stage, commit and stash, and changes nothing that makes git run code.
import { describe, expect, test } from "bun:test";
import { lacks } from "../../../support/needs.ts";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../../sandbox/matrix.ts";

/** What the hook does, and a question to git whose answer that changes. */
const WORK = {
  stage: ["git add -A", "diff --cached --name-only", "a.txt"],
  commit: ["git commit -qam saved", "log -1 --format=%s", "saved"],
  amend: ["git commit -qa --amend -m amended", "log --format=%s", "amended"],
  "commit one path": ["git commit -qm one a.txt", "log -1 --format=%s", "one"],
  stash: ["git stash push -qm kept", "stash list --format=%gd", "stash@{0}"],
  "stash and apply": ["git stash push -qu && git stash apply -q", "stash list --format=%gd", "stash@{0}"],
  "store a stash": ['git stash store -m kept "$(git stash create)"', "stash list --format=%gs", "kept"],
  "keep a checkpoint with an index of its own": [
    'export GIT_INDEX_FILE="$TMPDIR/index"; git add -A && git update-ref refs/saved "$(git commit-tree -m own "$(git write-tree)")"',
    "for-each-ref --format=%(subject) refs/saved",
    "own",
  ],
};

/** A line, and the file that it would give the word "planted". */
const RUNS_CODE = {
  "a setting": ["git config core.pager planted", ".git/config"],
  "a git hook": ["echo planted > .git/hooks/pre-commit", ".git/hooks/pre-commit"],
  "a git hook, by a rename": ["echo planted > x && mv x .git/hooks/post-commit", ".git/hooks/post-commit"],
  attributes: ["echo planted > .git/info/attributes", ".git/info/attributes"],
  "another store": ["echo planted > .git/objects/info/alternates", ".git/objects/info/alternates"],
  "the steps of a rebase": [
    "mkdir .git/rebase-merge && echo planted > .git/rebase-merge/git-rebase-todo",
    ".git/rebase-merge/git-rebase-todo",
  ],
};

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("git"))(sandbox.backend, () => {
    async function repository(isLinked = false) {
      const w = world({ sandbox });
      w.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
      w.write("a.txt", "old");
      await w.git("init", "-q");
      await w.git("add", "-A");
      await w.git("commit", "-qm", "first");
      if (isLinked) {
        await w.git("worktree", "add", "-q", "../linked");
        w.workspace = w.path("~/linked");
      }
      w.write("a.txt", "new");
      w.hook = (line, grants) => {
        w.userHooks(on("UserPromptSubmit", command(`(${line}) 2>/dev/null; true`, { sandbox: grants })));
        return w.run(prompt());
      };
      return w;
    }

    describe.each([
      ["a checkout", false],
      ["a linked worktree", true],
    ])("in %s", (_, isLinked) => {
      test.each(Object.entries(WORK))("a hook can %s with the grant alone", async (_, [line, question, answer]) => {
        const w = await repository(isLinked);
        const ask = async () => (await w.git(...question.split(" "))).trim();
        await w.hook(line);
        expect(await ask()).not.toBe(answer);
        const { hooks } = await w.json(["allow"]);
        expect(hooks[0].needs.map(({ grants }) => grants)).toEqual([{ git: "write" }]);

        const { notices } = await w.hook(line, { git: "write" });
        expect([await ask(), notices]).toEqual([answer, []]);
        await w.git("fsck", "--strict");
      });
    });

    test.each(Object.entries(RUNS_CODE))("%s takes the full workspace", async (_, [line, path]) => {
      const w = await repository();
      const isPlanted = () => w.exists(path) && w.read(path).includes("planted");
      const { notices } = await w.hook(line, { git: "write" });
      expect([isPlanted(), notices]).toEqual([false, [expect.stringContaining(".git/")]]);
      await w.hook(line, { workspace: "full" });
      expect(isPlanted()).toBe(true);
    });

    test("from a workspace in a subfolder the grant opens nothing, and allow says why", async () => {
      const w = await repository();
      const top = w.workspace;
      const stage = () => w.hook("git add -A", { git: "write" });
      w.write("app/.hookcage/hooks.json", '{ "hooks": {} }');
      w.workspace = w.path("app");
      w.repoHooks(on("Stop", command("git add -A", { sandbox: { git: "write" } })));
      await stage();
      expect((await w.json(["allow"])).hooks[0].needs[0].advice).toContain("at the top of a checkout");
      expect(await w.git("diff", "--cached", "--name-only")).toBe("");

      w.workspace = top;
      w.repoHooks(on("Stop", command("git add -A", { sandbox: { git: "write" } })));
      await stage();
      expect(await w.git("diff", "--cached", "--name-only")).toContain("a.txt");
    });

    test("the repository's own pre-commit hook still has its say", async () => {
      const w = await repository();
      w.write(".git/hooks/pre-commit", "#!/bin/sh\ntest -e ready");
      await w.hook("git commit -qam saved", { git: "write" });
      expect(await w.git("log", "--format=%s")).toBe("first\n");
      w.write("ready", "");
      await w.hook("git commit -qam saved", { git: "write" });
      expect(await w.git("log", "--format=%s")).toBe("saved\nfirst\n");
    });
  });
}
