import { describe, expect, test } from "bun:test";
import { command, plugin } from "../../support/world.ts";
import { repository } from "./repository.ts";

const empty = (paths) => Object.fromEntries(paths.map((path) => [path, ""]));

describe("outside hook folders, loads are followed", () => {
  test.each([
    ["from utils import (\n  a,  # first (of two)\n  b as c,\n)\n", ["utils/__init__.py", "utils/a.py", "utils/b.py"]],
    ["import os, \\\r\n  a\r\n", ["a.py"]],
    ["\ufeffimport a\n", ["a.py"]],
    ["import p.q.r\n", ["p/__init__.py", "p/q/__init__.py", "p/q/r.py"]],
    ["from a import *\n", ["a.py"]],
    ["if True: import a\n", ["a.py"]],
  ])("in Python: %j", (text, names) => {
    const paths = names.map((name) => `s/${name}`);
    const w = repository(command("python3 s/main.py"), { ...empty([...paths, "s/unused.py"]), "s/main.py": text });
    expect([w.pinned(), w.unpinned()]).toEqual([[...paths, "s/main.py"].sort(), []]);
  });

  test.each(["python3 main.py", "python3 -m p.q.a"])(
    "through a package's relative and absolute imports: %s",
    (line) => {
      const files = {
        ...empty(["p/__init__.py", "p/q/__init__.py", "p/q/b.py", "p/c.py", "p/d.py", "top.py"]),
        "p/q/a.py": "from . import b\nfrom ..c import x\nfrom p import d\nimport top\n",
      };
      const w = repository(command(line), { ...files, "main.py": "import p.q.a", "p/unused.py": "" });
      expect(w.pinned().filter((path) => path !== "main.py")).toEqual(Object.keys(files).sort());
    },
  );

  test.each([
    "require(require('path').join(__dirname, 'lib', 'a.js'));",
    'require(path.resolve(__dirname, "lib/a"));',
    'require(__dirname + "/lib/a.js");',
    "await import(`${import.meta.dirname}/lib/a.js`);",
    'await import(new URL("./lib/a.js", import.meta.url));',
    'fork(path.join(__dirname, "lib/a.js")); log(path.join(__dirname, "out.log"));',
  ])("in JavaScript: %s", (text) => {
    const w = repository(command("node s/main.js"), { "s/main.js": text, ...empty(["s/lib/a.js", "s/out.log"]) });
    expect([w.pinned(), w.unpinned()]).toEqual([["s/lib/a.js", "s/main.js"], []]);
  });

  test("in a shell whose path holds the name of another interpreter", () => {
    const files = { "s/a.sh": '#!/home/ubuntu/bin/bash\nsource "$(dirname "$0")/b"\n', "s/b": "" };
    expect(repository(command("s/a.sh"), files).pinned()).toEqual(["s/a.sh", "s/b"]);
  });

  test("to a module that is not there yet", () => {
    const w = repository(command("node s/a.js"), { "s/a.js": 'try { require("./local") } catch {}' });
    w.approve();
    w.write("s/local.js", "");
    expect(w.assess().changed).toEqual(["s/local.js"]);
  });

  test.each([
    ["python3 a.py", "sys.path.insert(0, 'lib')", "computes an import"],
    ["python3 a.py", "importlib.import_module(name)", "computes an import"],
    ["node a.js", "require(name)", "computes an import"],
    ["node a.js", 'require("./" + name)', "computes an import"],
    ["node a.js", "require(", "could not be parsed"],
    ["node a.js", 'require("lodash")', "lodash (a package"],
    ["ruby a.rb", 'require_relative "b"', "language is not followed"],
    ["sh a.sh", '. "$LIBRARY"', "computed"],
    ["sh a.sh", 'echo "', "could not be parsed"],
  ])("or the review says that they were not: %s with %s", (line, text, note) => {
    const w = repository(command(line), { [line.split(" ")[1]]: text });
    expect(w.unpinned()).toContainEqual(expect.stringContaining(note));
  });
});

test.each([".venv/bin/pytest", "venv/bin/python", "api/env/bin/ruff", "node_modules/.bin/eslint", "vendor/bin/pint"])(
  "the installed tool %s is listed and leaves the digest alone",
  (tool) => {
    const w = repository(command(`${tool} --quiet`));
    const { digest } = w.snapshot();
    w.write(tool, `#!${w.workspace}/python\n`);
    expect([w.snapshot().digest, w.pinned(), w.unpinned()]).toEqual([digest, [], [`${tool} (an installed tool)`]]);
    expect(repository(command(tool, { pin: [tool] }), { [tool]: "" }).pinned()).toEqual([tool]);
  },
);

test("a pin that matches nothing is listed, and a script that a pin covers no longer is", () => {
  const files = { "a.sh": "tools/b.sh", "tools/b.sh": "#!/bin/sh" };
  const unpinned = (pin) => repository(command("sh a.sh", { pin }), files).unpinned();
  const advice = expect.stringMatching(/^tools.b.sh .*list it under "pin"/);
  expect(unpinned(["tool/*"])).toEqual([advice, "tool/* (a pin that matches no file)"]);
  expect(unpinned(["tools/*"])).toEqual([]);
});

test("a pin lists git's own data only by naming it", () => {
  const files = empty([".git/hooks/a.sh", ".github/b.sh"]);
  const pinned = (pattern) => repository(command("true", { pin: [pattern] }), files).pinned();
  expect([pinned("**/*.sh"), pinned(".git/hooks/*.sh")]).toEqual([[".github/b.sh"], [".git/hooks/a.sh"]]);
});

describe("a folder that a pin's glob matches", () => {
  test.each([
    ["apps/*/rules", ["apps/a/rules/deep/b.txt", "apps/a/rules/top.txt"]],
    ["./apps/*/rules/", ["apps/a/rules/deep/b.txt", "apps/a/rules/top.txt"]],
    ["apps/a/*/", ["apps/a/main.ts", "apps/a/rules/deep/b.txt", "apps/a/rules/top.txt"]],
    ["**/rules.d", ["etc/rules.d/c"]],
    ["etc/*.d/", ["etc/rules.d/c"]],
    ["{etc,docs}", ["etc/rules.d/c"]],
  ])("stands for all that it holds: %s", (pattern, pinned) => {
    const files = empty(["apps/a/rules/top.txt", "apps/a/rules/deep/b.txt", "apps/a/main.ts", "etc/rules.d/c"]);
    expect(repository(command("true", { pin: [pattern] }), files).pinned()).toEqual(pinned);
  });

  test("is looked for by a glob that ends in a slash, also while there is none", () => {
    const w = repository(command("true", { pin: ["rules/*/"] }), empty(["rules/README"]));
    expect(w.snapshot().manifest.globs).toContainEqual({ pattern: "rules/*/**", files: [] });
  });

  test("is not taken in for being named like a file", () => {
    const w = repository(command("true", { pin: ["**/*.js"] }), empty(["a.js", "vendor/chart.js/notes.md"]));
    expect(w.pinned()).toEqual(["a.js"]);
  });

  test.each(["apps/a/*", "apps/a/*.ts", "apps/*/main.ts"])("is not looked for by %s, which lists files", (pattern) => {
    const w = repository(command("true", { pin: [pattern] }), empty(["apps/a/main.ts", "apps/a/node_modules/b.js"]));
    expect(w.snapshot().manifest.globs).toEqual([{ pattern, files: ["apps/a/main.ts"] }]);
  });

  test("is a change when it appears after the approval", () => {
    const w = repository(command("true", { pin: ["apps/*/rules"] }));
    w.approve();
    w.write("apps/new/main.ts", "");
    expect(w.assess().state).toBe("trusted");
    w.write("apps/new/rules/a.txt", "");
    expect(w.assess()).toMatchObject({ state: "changed", changed: ["apps/new/rules/a.txt"] });
    expect(w.assess().code.isUnapproved("apps/new/rules/a.txt")).toBe(true);
  });
});

describe("a plugin", () => {
  const usingPackage = (index, fields = {}) => ({
    "g.ts": 'import "@scope/dep";',
    "node_modules/@scope/dep/package.json": { name: "@scope/dep", version: "1.0.0", ...fields },
    "node_modules/@scope/dep/index.js": index,
  });

  test("pins the package.json of each package that it imports", () => {
    const files = usingPackage("");
    expect(repository(plugin("g.ts"), files).pinned()).toEqual(Object.keys(files).sort());
  });

  test.each([
    ["no file", {}, "not a file of the workspace"],
    ["a missing package", { "g.ts": 'import "dep";' }, "imports dep"],
    ["a missing file", { "g.ts": 'import "./a.ts";', "a.ts": 'import "./b.ts";' }, "imports ./b.ts"],
    ["an import from outside", { "g.ts": 'import "../a.ts";', "~/a.ts": "" }, "a.ts, which is not in the workspace"],
    ["a missing import of its own in a try block", { "g.ts": 'try { await import("dep") } catch {}' }, "imports dep"],
    ["a syntax error", { "g.ts": "\nexport default (" }, "g.ts:2"],
    ["a package that lacks another", usingPackage('try { a() } catch {} require("other");'), "imports other"],
  ])("with %s cannot be approved", (_, files, cause) => {
    const w = repository(plugin("g.ts"), files);
    expect(w.snapshot().unapprovable).toEqual([expect.stringContaining(cause)]);
    expect(() => w.approve()).toThrow("then run: hookcage trust");
    expect(w.assess().state).toBe("untrusted");
  });

  test.each([
    ["imports only types", { "g.ts": 'import type { A } from "dep"; import "hookcage"; import "fs";' }],
    ["starts with a mark and a #! line", { "g.ts": "\ufeff#!/usr/bin/env bun\r\nexport default () => {};" }],
    ["has a package that tries another", usingPackage('try { if (a) { b() } require("other") } catch {}')],
    [
      "has a package with an optional peer",
      usingPackage('exports.a = () => require("other/a")', { peerDependenciesMeta: { other: { optional: true } } }),
    ],
  ])("that %s can", (_, files) => {
    const w = repository(plugin("g.ts"), files);
    w.approve();
    expect(w.assess().state).toBe("trusted");
  });
});

test.each([
  ['python3 -c "import rules"', "rules.py"],
  ['uv run python -c "import rules"', "rules.py"],
  [`npx tsx -e "require('./rules.js')"`, "rules.js"],
  ["python3 - <<EOF\nimport rules\nEOF", "rules.py"],
  [`node -e "require('./rules.js')"`, "rules.js"],
  ["python3 tools/guard", "tools/guard/__main__.py"],
  ["node tools/guard", "tools/guard/index.js"],
])("%s pins %s", (line, path) => expect(repository(command(line), { [path]: "" }).pinned()).toEqual([path]));

test.each([
  ["PYTHONPATH=lib python3 s/g.py", "", "PYTHONPATH"],
  ["python3 s/g.py", 'subprocess.call(["bash", "s/z.sh"])', "s/z.sh (run by s/g.py"],
])("the review says what %s does not pin", (line, text, told) => {
  const w = repository(command(line), { "s/g.py": text, "s/z.sh": "" });
  expect([w.pinned(), w.unpinned()]).toEqual([["s/g.py"], [expect.stringContaining(told)]]);
});

test("the shell's own commands are not listed as programs on PATH", () => {
  expect(repository(command("umask 077; declare -i n=1; jq .")).unpinned()).toEqual(["jq (found on PATH)"]);
});

test.each([
  [". ./run.sh ./tools/check", ["run.sh", "tools/check"]],
  ["hash -p ./tools/check c; c", ["tools/check"]],
  ["echo ./tools/check", []],
])("an executable argument in %j pins %j", (line, pinned) => {
  expect(repository(command(line), { "run.sh": '"$1"', "tools/check": "#!/bin/sh" }).pinned()).toEqual(pinned);
});
