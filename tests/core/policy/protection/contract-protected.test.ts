import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { command, on } from "../../../support/world.ts";
import { all, cages, refused } from "../../sandbox/matrix.ts";

const PRESENT = {
  ".git/config": "[core]\n\thooksPath = tools/git-hooks\n",
  ".git/hooks/pre-commit": "",
  "tools/git-hooks/pre-push": "",
  ".claude/settings.json": JSON.stringify({ hooks: on("Stop", command('"$CLAUDE_PROJECT_DIR"/tools/native.sh')) }),
  "tools/native.sh": '#!/bin/sh\n. "$(dirname "$0")/lib.sh"',
  "tools/lib.sh": "",
  ".claude/skills/a/SKILL.md": "",
  ".codex/config.toml": "",
  ".gemini/settings.json": "{}",
  ".github/hooks/a.json": "{}",
  ".mcp.json": "{}",
  ".envrc": "",
  "packages/a/.envrc": "",
  "vendor/lib/.git/hooks/pre-commit": "",
};
const OPEN = [".claude/logs/a.log", ".github/workflows/ci.yml", "tools/other.sh", "README.md", ".hookcage/notes"];
const each = (paths, attempt) => Object.fromEntries(paths.map((path) => [attempt(path).join(" "), attempt(path)]));

for (const cage of cages()) {
  describe.skipIf(cage.skip)(cage.name, () => {
    test("leaves protected paths as they are, unless the workspace is granted in full", async () => {
      const w = cage.enter();
      for (const [path, text] of Object.entries(PRESENT)) w.write(path, text);
      for (const path of [...OPEN, "src/planted"]) w.write(path, "");
      const attempts = {
        ...each(Object.keys(PRESENT), (path) => ["write", path]),
        ...each([".git/hooks/post-merge", ".claude/settings.local.json", ".codex/hooks.json"], (path) => [
          "write",
          path,
        ]),
        ...each([".claude/agents", "tools/git-hooks/new"], (path) => ["mkdir", path]),
        ...each([".envrc", ".claude/settings.json"], (path) => ["remove", path]),
        ...each([".git", ".claude", "tools", ".github"], (path) => ["rename", path, `${path}-moved`]),
      };
      const crossing = {
        moveIn: ["rename", "src/planted", ".git/hooks/pre-push"],
        hardLink: ["link", ".git/config", "src/config"],
      };
      const open = each(OPEN, (path) => ["write", path]);
      const grants = { workspace: "write", write: [".git/hooks", "."] };
      expect(await w.attempt({ ...open, ...crossing, ...attempts }, grants)).toEqual({
        ...all({ ...attempts, ...crossing }, refused),
        ...all(open, cage.rewrites ? "done" : refused),
      });
      for (const [path, text] of Object.entries(PRESENT)) expect(w.read(path)).toBe(text);
      expect(await w.attempt(attempts, { workspace: "full" })).toEqual(all(attempts, "done"));
    });

    test("leaves no absent protected path behind, and no placeholder", async () => {
      const w = cage.enter();
      rmSync(w.path(".git"), { recursive: true });
      for (const folder of [".hookcage", "src"]) mkdirSync(w.path(folder));
      await w.attempt({ nothing: ["write", "src/a"] }, { workspace: "write" });
      expect(readdirSync(w.workspace).sort()).toEqual([".hookcage", "src"]);

      const attempts = {
        folder: ["mkdir", ".claude"],
        settings: ["write", ".claude/settings.json"],
        envrc: ["write", ".envrc"],
        git: ["symlink", "src", ".git"],
      };
      const results = await w.attempt({ ...attempts, lockOut: ["chmod", ".", 0] }, { workspace: "write" });
      expect(results).toEqual({
        ...all(attempts, refused),
        lockOut: refused,
        folder: cage.supervised ? "done" : refused,
      });
      const left = readdirSync(w.workspace, { recursive: true }).filter((name) => !/^(\.hookcage|src)/.test(name));
      expect(left).toEqual(cage.supervised ? [".claude"] : []);

      await w.attempt(attempts, { workspace: "full" });
      expect([w.exists(".claude/settings.json"), w.exists(".envrc")]).toEqual([true, true]);
    });

    test("protects both a protected link and what it leads to", async () => {
      const w = cage.enter();
      w.write("config/envrc", "kept");
      w.write("config/other", "");
      symlinkSync("config/envrc", w.path(".envrc"));
      const attempts = { target: ["write", "config/envrc"], unlink: ["remove", ".envrc"], plant: ["write", ".envrc"] };
      const results = await w.attempt({ ...attempts, other: ["write", "config/other"] }, { workspace: "write" });
      expect(results).toMatchObject({ ...all(attempts, refused), other: cage.rewrites ? "done" : refused });
      expect([readlinkSync(w.path(".envrc")), w.read(".envrc")]).toEqual(["config/envrc", "kept"]);
    });
  });
}
