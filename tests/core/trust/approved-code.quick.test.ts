import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ApprovedCheckouts } from "../../../lib/core/trust/approved-checkouts.ts";
import { ApprovedCode } from "../../../lib/core/trust/approved-code.ts";
import { whyNotAsApproved } from "../../../lib/core/trust/servable.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { command, on, plugin } from "../../support/world.ts";
import { repository } from "./repository.ts";

const guard = (handler) => ({ handler, role: "guard", inRepository: true });

describe("the approved bytes", () => {
  test.each([
    ["an edit", (w) => w.write("a.sh", "edited")],
    ["its removal", (w) => rmSync(w.path("a.sh"))],
  ])("of a file of any size outlast %s", (_, change) => {
    const text = "#".repeat(2 << 20);
    const w = repository(command("sh a.sh"), { "a.sh": text });
    w.approve();
    change(w);
    const manifest = JSON.parse(JSON.stringify(w.assess().approval.manifest));
    const code = new ApprovedCode(manifest, locationsFor(w.workspace, w.env));
    expect(code.bytesOf("a.sh").toString() === text).toBe(true);
    expect(whyNotAsApproved(guard(command("sh a.sh")), code)).toBeUndefined();
  });

  test("never come from a damaged copy, which approving again mends", () => {
    const w = repository([command("sh a.sh"), command("true")], { "a.sh": "approved" });
    w.approve();
    const { sha256 } = w.assess().code.pins.get("a.sh");
    w.write(join(w.store().folder, "files", sha256), "damaged");
    expect(w.assess().code.bytesOf("a.sh").toString()).toBe("approved");
    w.write("a.sh", "edited");
    const { code } = w.assess();
    expect(() => code.bytesOf("a.sh")).toThrow("no copy");
    expect([command("sh a.sh"), command("true")].map((it) => whyNotAsApproved(guard(it), code))).toEqual([
      expect.stringContaining("a.sh has changed"),
      undefined,
    ]);
    w.write("a.sh", "approved");
    w.approve();
    expect(w.store().copyOf(sha256)).toBe("approved");
  });

  test("of a plugin follow the links as they were", () => {
    const w = repository(plugin("link.ts"), { "real.ts": 'import "./b.ts";', "b.ts": "// b", "other.ts": "" });
    symlinkSync("real.ts", w.path("link.ts"));
    w.approve();
    for (const path of ["link.ts", "b.ts"]) rmSync(w.path(path));
    symlinkSync("other.ts", w.path("link.ts"));
    expect(w.assess().code.pluginCode(plugin("link.ts"))).toEqual({
      entry: w.path("real.ts"),
      modules: [
        { path: w.path("real.ts"), source: 'import "./b.ts";', imports: [["./b.ts", w.path("b.ts")]] },
        { path: w.path("b.ts"), source: "// b", imports: [] },
      ],
    });
  });
});

test.each([
  ["rules/new.txt", true],
  ["rules/a.txt", false],
  ["rules/new.md", false],
  ["data/deep/new", true],
  ["data/deep", false],
  ["s/json.py", true],
  ["s/re/__init__.py", true],
  ["s/__pycache__/rules.cpython-312.pyc", true],
  ["s/rules.cpython-312-x86_64-linux-gnu.so", true],
  ["s/__pycache__/unrelated.cpython-312.pyc", false],
  ["s/unrelated.py", false],
  ["~/rules/new.txt", false],
])("whether %s is unapproved: %p", (path, expected) => {
  const files = { "s/a.py": "import rules", "s/rules.py": "", "rules/a.txt": "", "data/deep/a": "" };
  const w = repository(command("python3 s/a.py", { pin: ["./rules/*.txt", "data/"] }), files);
  w.approve();
  expect(w.assess().code.isUnapproved(path)).toBe(expected);
});

test("a change is laid to the hooks that would take it from disk", () => {
  const handlers = [
    command("sh a.sh"),
    command("sh .hookcage/b.sh"),
    command("run-parts .hookcage/checks"),
    plugin(".hookcage/c.ts", { pin: ["rules"] }),
    command("true"),
  ];
  const w = repository(handlers, { "a.sh": "", ".hookcage/b.sh": "", ".hookcage/c.ts": "", "rules/a": "" });
  w.approve();
  for (const path of ["a.sh", ".hookcage/c.ts", ".hookcage/new.sh", "rules/b"]) w.write(path, "// edited");
  const { code } = w.assess();
  const inFolder = [".hookcage/c.ts", ".hookcage/new.sh"];
  const changedFor = (handler) =>
    new ApprovedCheckouts(code, guard(handler), { workspace: w.workspace }).changedOnDisk();
  const expected = [
    [".hookcage/c.ts", "a.sh", ".hookcage/new.sh"],
    inFolder,
    inFolder,
    [".hookcage/new.sh", "rules/b"],
    inFolder,
  ];
  expect(handlers.map(changedFor)).toEqual(expected.map((names) => names.map((name) => w.path(name))));
});

describe("the last approved version", () => {
  /** Two approved versions, of which the second is newer and in place. */
  function twoVersions() {
    const w = repository(command("sh a.sh; sh b.sh"), { "a.sh": "one", "b.sh": "" });
    const first = w.approve();
    Bun.sleepSync(2);
    w.write("a.sh", "two");
    return { w, first, second: w.approve() };
  }

  function worktree(w, name) {
    cpSync(w.workspace, w.path(`~/${name}`), { recursive: true });
    return { workspace: w.path(`~/${name}`) };
  }

  test("is what the changed files are counted from, the hook file first", () => {
    const { w, second } = twoVersions();
    w.write("b.sh", "edited");
    expect(w.assess()).toMatchObject({ changed: ["b.sh"], approval: { digest: second } });
    w.repoHooks(on("Stop", command("true")));
    expect(w.assess().changed).toEqual([".hookcage/hooks.json", "b.sh"]);
  });

  test.each([
    [true, "first"],
    [false, "second"],
  ])("after an older one is seen with remember %p is the %s", (remember, expected) => {
    const { w, ...digests } = twoVersions();
    w.write("a.sh", "one");
    expect(w.assess({ remember }).state).toBe("trusted");
    w.write("b.sh", "edited");
    expect(w.assess().approval.digest).toBe(digests[expected]);
  });

  test("gives way, if it has no hooks, to an approval of the hook file that is back in place", () => {
    const { w, second } = twoVersions();
    const guarded = w.read(".hookcage/hooks.json");
    w.repoHooks({});
    w.approve();
    w.write(".hookcage/hooks.json", guarded);
    w.write("a.sh", "edited");
    expect(w.assess()).toMatchObject({ changed: ["a.sh"], approval: { digest: second } });
  });

  test("is not written again while it stays the same", () => {
    const { w } = twoVersions();
    const { folder } = w.store();
    const inodes = () => readdirSync(folder).map((name) => statSync(join(folder, name)).ino);
    const before = inodes();
    w.assess({ remember: true });
    expect(inodes()).toEqual(before);
  });

  test("is each checkout's own, and for a new worktree its main checkout's", () => {
    const { w, second } = twoVersions();
    const tree = worktree(w, "tree");
    w.write("~/tree/a.sh", "three");
    const third = w.approve(tree);
    const fresh = worktree(w, "fresh");
    for (const path of ["b.sh", "~/tree/b.sh", "~/fresh/b.sh"]) w.write(path, "edited");
    expect([{}, tree, fresh].map((it) => w.assess({}, it).approval.digest)).toEqual([second, third, second]);
  });

  test("is the newest when no checkout has one, and is gone after a revoke", () => {
    const { w, second } = twoVersions();
    const { folder } = w.store();
    for (const name of readdirSync(folder)) if (name.startsWith("last-")) rmSync(join(folder, name));
    w.write("a.sh", "edited");
    expect(w.assess().approval.digest).toBe(second);
    w.approve();
    expect(w.store().revoke()).toBe(3);
    expect(w.store().lastApproved(".hookcage/hooks.json", w.workspace)).toBeUndefined();
  });
});
