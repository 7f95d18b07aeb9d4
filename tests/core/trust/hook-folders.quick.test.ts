import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { command, plugin } from "../../support/world.ts";
import { repository } from "./repository.ts";

const CODE = [
  [".hookcage/lib/rules.rb", ""],
  [".hookcage/Rules.PM", ""],
  [".hookcage/utils/rules.pyc", ""],
  [".hookcage/package.json", "{}"],
  [".hookcage/Makefile", ""],
  [".hookcage/checks.d/10-first", "#!/bin/sh\n"],
  [".hookcage/with-mark", "\ufeff#!/bin/sh\n"],
  [".claude/hooks/a.lua", ""],
  [".codex/hooks/a.sh", ""],
  [".cursor/hooks/a.js", ""],
  [".gemini/hooks/a.py", ""],
  [".github/hooks/a.ps1", ""],
];
const NOT_CODE = [
  [".hookcage/run.log", "#!/bin/sh is what the prompt said"],
  [".hookcage/state.json", "{}"],
  [".hookcage/last-run", "yesterday"],
  [".hookcage/.ran", ""],
  [".hookcage/count.session-1", "3"],
  [".claude/hooks/logs/one/chat.jsonl", "{}"],
  [".hookcage/types/hookcage.d.ts", ""],
  [".hookcage/node_modules/dep/index.js", ""],
  [".claude/hooks/.venv/bin/activate.fish", ""],
  [".claude/hooks/__pycache__/other.cpython-312.pyc", ""],
  [".claude/commands/a.sh", ""],
  ["src/hooks/use-thing.ts", ""],
];

describe("in a hook folder", () => {
  test.each(CODE)("%s is pinned, and is a change that hooks do not see when it is new", (path, text) => {
    expect(repository(command("true"), { [path]: text }).pinned()).toEqual([path]);
    const w = repository(command("true"));
    w.approve();
    w.write(path, text);
    const { state, changed, code } = w.assess();
    expect([state, changed, code.isUnapproved(path)]).toEqual(["changed", [path], true]);
  });

  test.each(NOT_CODE)("%s is no code", (path, text) => {
    expect(repository(command("true"), { [path]: text }).pinned()).toEqual([]);
    const w = repository(command("true"));
    w.approve();
    w.write(path, text);
    const { state, code } = w.assess();
    expect([state, code.isUnapproved(path)]).toEqual(["trusted", false]);
  });

  test("an executable file is code, unless it is empty", () => {
    const w = repository(command("true"), { ".hookcage/check": "exit 2", ".hookcage/flag": "" });
    for (const name of ["check", "flag"]) chmodSync(w.path(`.hookcage/${name}`), 0o755);
    expect(w.pinned()).toEqual([".hookcage/check"]);
  });

  test("a script's extension marks code, unless it is one that data has", () => {
    const names = ["a.rules", "b.rules", "a.txt", "b.txt"].map((name) => [`.hookcage/${name}`, ""]);
    const w = repository(command("awk -f .hookcage/a.rules; sh .hookcage/a.txt"), Object.fromEntries(names));
    expect(w.pinned()).toEqual([".hookcage/a.rules", ".hookcage/a.txt", ".hookcage/b.rules"]);
  });

  test("a virtual environment is skipped, but a new pyvenv.cfg hides nothing", () => {
    const w = repository(command("true"), { ".hookcage/py/pyvenv.cfg": "", ".hookcage/py/lib/six.py": "" });
    expect(w.pinned()).toEqual([]);
    w.approve();
    w.write(".hookcage/checks/pyvenv.cfg", "");
    w.write(".hookcage/checks/a.sh", "");
    expect(w.assess().changed).toEqual([".hookcage/checks/a.sh"]);
  });

  test("code that does not exist yet is hidden, and a folder with such a name is not", () => {
    const w = repository(command("true"), { ".hookcage/chart.js/index.js": "" });
    w.approve();
    const hidden = (path) => w.assess().code.isUnapproved(`.hookcage/${path}`);
    expect(["new.py", "chart.js", "chart.js/index.js"].map(hidden)).toEqual([true, false, false]);
    rmSync(w.path(".hookcage/chart.js"), { recursive: true });
    expect(hidden("chart.js")).toBe(false);
  });
});

describe("a hook folder", () => {
  const files = { "tools/hooks/bin/a.sh": "", "tools/hooks/b.pl": "", "tools/c.sh": "" };

  test("is also one named hooks that holds a command's script", () => {
    expect(repository(command("sh tools/hooks/bin/a.sh"), files).pinned()).toEqual([
      "tools/hooks/b.pl",
      "tools/hooks/bin/a.sh",
    ]);
    expect(repository(command("sh tools/c.sh"), files).pinned()).toEqual(["tools/c.sh"]);
  });

  test("is not one that a plugin or a script only imports from", () => {
    const react = { "src/hooks/a.ts": "", "src/hooks/b.ts": "", "g.ts": 'import "./src/hooks/a.ts";' };
    expect(repository([command("bun g.ts"), plugin("g.ts")], react).pinned()).toEqual(["g.ts", "src/hooks/a.ts"]);
  });

  test("pins nothing for a file without hooks", () => {
    expect(repository([], { ".hookcage/a.sh": "" }).pinned()).toEqual([]);
  });

  test("is followed through a link within the workspace, and never out of it or in circles", () => {
    const w = repository(command("true"), { "shared/a.sh": "", "other/b.sh": "", "~/private/c.sh": "", "top.sh": "" });
    mkdirSync(w.path(".claude"));
    symlinkSync("../shared", w.path(".claude/hooks"));
    symlinkSync(w.path("~/private"), w.path(".hookcage/out"));
    symlinkSync("..", w.path(".hookcage/up"));
    symlinkSync("../.hookcage", w.path("shared/back"));
    expect(w.pinned()).toEqual([".hookcage/out", ".hookcage/up", "shared/a.sh"]);
    w.approve();
    expect(w.assess().code.isUnapproved("shared/new.sh")).toBe(true);
    rmSync(w.path(".claude/hooks"));
    symlinkSync("../other", w.path(".claude/hooks"));
    const { changed, code } = w.assess();
    expect([changed, code.isUnapproved("other/b.sh")]).toEqual([["other/b.sh"], true]);
  });
});
