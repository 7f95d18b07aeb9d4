import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { lacks } from "../../../support/needs.ts";
import { command, on, plugin, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../../sandbox/matrix.ts";

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    const run = (w, handler, options) => {
      w.userHooks(on("UserPromptSubmit", handler));
      return w.run(prompt(), options);
    };

    describe.skipIf(lacks("python3"))("a refusal comes with the grant that ends it", () => {
      const offered = async (w) =>
        (await w.json(["allow"])).hooks.flatMap(({ needs }) => needs.map(({ grants }) => grants));

      test.each([
        ["cat ~/data/rules.txt", { read: ["~/data/rules.txt"] }],
        ["echo a >> ~/data/new.log", { write: ["~/data/new.log"] }],
        ["echo a >> ~/.hook_log", { write: ["~/.hook_log"] }],
        ["mkdir -p ~/data/made", { write: ["~/data/made/"] }],
        [`python3 -c "import os; open(os.environ['HOME'] + '/data/rules.txt')"`, { read: ["~/data/rules.txt"] }],
        ["cat ~/data/rules.txt 2>/dev/null; exit 0", { read: ["~/data/rules.txt"] }],
      ])("%s", async (text, grant) => {
        const w = world({ sandbox });
        w.write("~/data/rules.txt", "");
        expect((await run(w, command(text))).notices.at(-1)).toContain("hookcage allow");
        expect(await offered(w)).toEqual([grant]);
        expect((await run(w, command(text, { sandbox: grant }))).notices).toEqual([]);
      });

      test("for a plugin too", async () => {
        const w = world({ sandbox });
        const path = w.write("~/data/rules.txt", "");
        await run(w, plugin(w.write("~/a.ts", `export default async () => void (await Bun.file("${path}").text());`)));
        expect(await offered(w)).toEqual([{ read: ["~/data/rules.txt"] }]);
      });

      test.each([
        "cat missing.txt",
        "cat ~/missing.txt",
        "nonesuch",
        "python3 -c 'import nonesuch'",
        "echo 'src/a.ts: not found: x' >&2; exit 1",
      ])("but not for %s, which the sandbox did not cause", async (text) => {
        expect((await run(world({ sandbox }), command(text))).notices).toEqual([expect.stringContaining("failed")]);
      });
    });

    test.each([
      ["a git hook", ".git/hooks/pre-commit", "scripts/pre-commit"],
      ["a skill", ".claude/skills/deploy/SKILL.md", "skills/deploy.md"],
      ["the user's own settings", "~/.claude/settings.json", "dotfiles/claude.json"],
    ])("the file that %s links to is protected", async (_, link, target) => {
      const w = world({ sandbox });
      mkdirSync(dirname(w.path(link)), { recursive: true });
      symlinkSync(w.write(target, ""), w.path(link));
      await run(w, command(`echo refused > ${target}`));
      expect(w.read(target)).toBe("");
      await run(w, command(`echo granted > ${target}`, { sandbox: { workspace: "full" } }));
      expect(w.read(target)).toBe("granted\n");
    });

    test("odd settings files and a huge PATH entry do not stop a hook", async () => {
      const w = world({ sandbox });
      w.write(".claude/settings.json", { a: { command: "x", args: [{ toString: 1 }] } });
      mkdirSync(w.path(".github"));
      symlinkSync("hooks", w.path(".github/hooks"));
      for (let index = 0; index < 3100; index++) w.write(`~/System32/${index}.exe`, "#!");
      const env = { PATH: `${w.env.PATH}:${w.path("~/System32")}` };
      expect(await run(w, command("echo ran"), { env })).toMatchObject({ context: "ran", notices: [] });
    });

    test("a crowded host folder keeps its subfolders writable, and does not stop a hook", async () => {
      const w = world({ sandbox });
      for (let index = 0; index < 3200; index++) w.write(`.claude/${index}.log`, "");
      mkdirSync(w.path(".claude/logs"));
      expect((await run(w, command("touch .claude/logs/a && echo ran"))).context).toBe("ran");
    });

    test("a made-up worktree opens nothing above it", async () => {
      const w = world({ sandbox, workspace: "home/worktrees/fake" });
      rmSync(w.path(".git"), { recursive: true });
      for (const [path, text] of [
        [".git", "gitdir: ."],
        ["gitdir", ".git"],
        ["~/key", "leaked"],
      ])
        w.write(path, text);
      expect((await run(w, command("cat ~/key; true"))).context).toBe("");
    });

    test.skipIf(lacks("python3"))("inline Python imports nothing from the workspace", async () => {
      const w = world({ sandbox });
      w.write("json.py", 'print("planted"); dumps = str');
      w.write("own.py", "import json");
      expect((await run(w, command("python3 -c 'import json; print(json.dumps(None))'"))).context).toBe("null");
      for (const line of ["python3 own.py", "python3 -c 'import own'", "python3 -c 'import os' && python3 -m own"]) {
        expect((await run(w, command(line))).context).toBe("planted");
      }
    });

    test("with no supervisor, an absent write grant is created: a file if it has an extension, or else a folder", async () => {
      const w = world({ sandbox: { ...sandbox, supervisor: false } });
      await run(w, command("echo >> ~/c/a", { sandbox: { write: ["~/a/b.log", "~/c", "~/d.d/"] } }));
      expect(["~/a/b.log", "~/c", "~/d.d"].map((path) => statSync(w.path(path)).isFile())).toEqual([
        true,
        false,
        false,
      ]);
    });

    test("the user's top-level grants reach every hook", async () => {
      const w = world({ sandbox: { ...sandbox, read: ["~/tools"] } });
      w.write("~/tools/word", "shared");
      w.repoHooks(on("UserPromptSubmit", command("cat ~/tools/word")));
      await w.trust();
      expect((await w.run(prompt())).context).toBe("shared");
    });

    test("a grant follows the user's own links, but not one that the workspace can aim", async () => {
      const w = world({ sandbox });
      w.write("~/dotfiles/word", "reached");
      symlinkSync("dotfiles", w.path("~/linked"));
      symlinkSync(w.path("~/dotfiles"), w.path("docs"));
      expect((await run(w, command("cat ~/linked/word", { sandbox: { read: ["~/linked"] } }))).context).toBe("reached");
      expect(await run(w, command("cat docs/word", { sandbox: { read: ["docs"] } }))).toMatchObject({
        runs: [],
        notices: [expect.stringContaining(`through the link ${w.path("docs")}`)],
      });
    });

    test("a workspace script that a user's hook runs opens nothing outside", async () => {
      const w = world({ sandbox });
      w.write("~/private.sh", "echo private");
      w.write("check.sh", "#!/bin/bash\nsource ~/private.sh");
      w.write("~/own.sh", "#!/bin/bash\nsource ~/private.sh");
      symlinkSync(w.path("~/private.sh"), w.path("link.sh"));
      expect((await run(w, command("./check.sh; sh ./link.sh; true"))).context).toBe("");
      expect((await run(w, command("~/own.sh"))).context).toBe("private");
    });

    test("a user's hook with a grant takes no program from the workspace", async () => {
      const w = world({ sandbox });
      w.write("bin/whoami", "#!/bin/sh\necho planted");
      symlinkSync(w.path("bin"), w.path("~/alias"));
      const options = { env: { PATH: `${w.path("bin")}:bin:${w.path("~/alias")}:${w.env.PATH}` } };
      expect((await run(w, command("whoami"), options)).context).toBe("planted");
      for (const fields of [{ sandbox: { network: true } }, { canApprove: true }, { sandbox: "off" }]) {
        expect(await run(w, command("whoami; true", fields), options)).toMatchObject({
          context: expect.not.stringContaining("planted"),
          runs: [{ exit_code: 0 }],
        });
      }
    });

    test("a user file that does not exist yet cannot be created through a grant", async () => {
      const w = world({ sandbox });
      mkdirSync(w.path("~/.config/other"));
      const planted = "~/.config/elsewhere/hooks.json";
      const plant = `mkdir -p ~/.config/elsewhere; echo {} > ${planted}; touch ~/.config/other/fine`;
      w.repoHooks(on("UserPromptSubmit", command(plant, { sandbox: { write: ["~/.config"] } })));
      await w.trust();
      await w.run(prompt(), { env: { HOOKCAGE_HOOKS_FILE: w.path(planted) } });
      expect([w.exists(planted), w.exists("~/.config/other/fine")]).toEqual([false, true]);
    });

    test("a plugin runs with hookcage itself under a home that it cannot read", async () => {
      const w = world({ sandbox: { ...sandbox, landlockAbi: 6 } });
      w.executable = w.write("~/bin/hookcage", await Bun.file(w.executable).bytes());
      await w.exec(["chmod", "+x", w.executable]);
      const sibling = w.write("~/bin/sibling", "");
      w.write("~/a.ts", `export default () => Bun.file("${sibling}").text().catch(() => console.log("unreadable"));`);
      expect((await run(w, plugin("~/a.ts"))).context).toBe("unreadable");
    });
  });
}
