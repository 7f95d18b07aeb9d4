import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { command, on } from "../../support/world.ts";
import { all, cages, refused } from "./matrix.ts";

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
        ...all(open, "done"),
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
      const lockOut = ["chmod", ".", cage.backend === "bwrap" ? 0 : 0o755];
      await w.attempt({ ...attempts, lockOut }, { workspace: "write" });
      const left = readdirSync(w.workspace).filter((name) => ![".hookcage", "src"].includes(name));
      expect(left.map((name) => name.replace(/\d+$/, "")).sort()).toEqual(
        cage.backend === "bwrap" ? [".claude.hookcage-held-", ".envrc.hookcage-held-", ".git.hookcage-held-"] : [],
      );
      expect(w.answer.notices).toEqual(left.map(() => expect.stringContaining("mv -T")));
      expect(w.answer.runs[0].sandbox.restored ?? []).toEqual(w.answer.notices);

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
      expect(results).toMatchObject({ target: refused, other: "done" });
      expect([readlinkSync(w.path(".envrc")), w.read(".envrc")]).toEqual(["config/envrc", "kept"]);
    });
  });
}
