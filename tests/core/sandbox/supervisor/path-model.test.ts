// Random file work, with links and `..`, against a model of the policy. The model does the same work unconfined in a
// twin of the world, leaving out what it would refuse. Both must agree on every step, and end with the same files.
import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import * as fc from "fast-check";
import { world } from "../../../support/world.ts";
import { cages } from "../matrix.ts";

const STEPS = 150;
const SEEDS = [1, 2, 3, 4, 5, 6];

const name = fc.constantFrom(
  "a",
  "a",
  "b",
  "b",
  "link",
  "link",
  "..",
  ".",
  "out",
  ".git",
  ".envrc",
  ".claude",
  "settings.json",
);
const path = fc
  .array(name, { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"))
  .filter((text) => !text.includes("../.."));
const step = fc.oneof(
  fc.tuple(fc.constantFrom("write", "makeOneFolder", "remove", "removeFolder", "truncate"), path),
  fc.tuple(fc.constant("chmod"), path, fc.constantFrom(0o700, 0o755)),
  fc.tuple(fc.constantFrom("rename", "link"), path, path),
  // Which links may be made at all is in side-ways.test.ts.
  fc.tuple(
    fc.constant("symlink"),
    path.filter((text) => /^(\.\.\/)?\.?\w[^.]*$/.test(text)),
    path,
  ),
);

const NATIVE = {
  write: (file) => fs.writeFileSync(file, "written"),
  makeOneFolder: fs.mkdirSync,
  remove: fs.unlinkSync,
  removeFolder: fs.rmdirSync,
  truncate: (file) => fs.truncateSync(file, 0),
  chmod: fs.chmodSync,
  rename: fs.renameSync,
  link: fs.linkSync,
  symlink: fs.symlinkSync,
};

/** The real path of an entry, with or without following it. The kernel resolves the folder around it. */
function realOf(spelt, follows, links = 0) {
  const opened = fs.openSync(dirname(spelt), "r");
  const folder = fs.readlinkSync(`/proc/self/fd/${opened}`);
  fs.closeSync(opened);
  const real = join(folder, basename(spelt));
  if (!follows || links > 40 || !fs.lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) return real;
  return realOf(`${folder}/${fs.readlinkSync(real)}`, true, links + 1);
}

function modelOf(workspace) {
  const inside = (spelt, follows) => relative(workspace, realOf(spelt, follows));
  const mayChange = (name) => !/^\.\.(\/|$)|(^|\/)(\.git|\.envrc|\.claude\/settings\.json)(\/|$)/.test(name);
  const mayAdd = (name) => name !== "" && mayChange(name);
  const isFile = (spelt) => fs.lstatSync(spelt, { throwIfNoEntry: false })?.isFile() === true;
  const isLink = (spelt) => fs.lstatSync(spelt, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  /** A link or a whole folder by this name would change what `.claude/settings.json` means. */
  const mayHold = (spelt, isPlain) => mayAdd(inside(spelt)) && (isPlain || basename(inside(spelt)) !== ".claude");
  const RULES = {
    write: (file) => mayChange(inside(file, true)),
    truncate: (file) => mayChange(inside(file, true)),
    chmod: (file) => mayChange(inside(file, true)),
    makeOneFolder: (file) => mayAdd(inside(file)),
    removeFolder: (file) => mayAdd(inside(file)),
    remove: (file) => mayHold(file, !isLink(file)),
    rename: (from, to) => mayHold(from, isFile(from)) && mayHold(to, isFile(from) && !isLink(to)),
    link: (from, to) => mayChange(inside(from)) && mayHold(to, isFile(from)),
    symlink: (_, file) => mayHold(file, false),
  };
  return ([action, ...values]) => {
    const spelt = values.map((value, at) =>
      typeof value === "string" && (action !== "symlink" || at > 0) ? `${workspace}/${value}` : value,
    );
    try {
      if (!RULES[action](...spelt)) return false;
      NATIVE[action](...spelt);
      return true;
    } catch {
      return false;
    }
  };
}

function furnish(w) {
  for (const file of ["a/a/b", "b/b", ".git/a", ".envrc", "~/out/a", "~/out/b/a"]) w.write(file, "kept");
  fs.symlinkSync("../out", w.path("out"));
  fs.symlinkSync("../.git", w.path("a/link"));
  fs.symlinkSync("../.envrc", w.path("b/link"));
  return w;
}

const treeOf = async (w) =>
  (
    await w.exec(
      ["sh", "-c", "find project out -printf '%p %y %m %l ' '(' -type f -printf '%s\\n' -o -printf '\\n' ')' | sort"],
      { cwd: "~/" },
    )
  ).stdout;

for (const cage of cages().filter(({ name }) => /^(landlock|bwrap), an ordinary user, a plugin/.test(name))) {
  describe.skipIf(cage.skip)(cage.name, () => {
    test.each(SEEDS)("seed %d", async (seed) => {
      const steps = await fc.sample(step, { seed, numRuns: STEPS });
      const [w, twin] = [furnish(cage.enter()), furnish(world())];
      const results = await w.attempt({ ...steps }, { workspace: "write", read: ["~/out"] });
      const expected = steps.map(modelOf(twin.workspace));
      const told = (worked, index) => `${steps[index].join(" ")}: ${worked}`;
      expect(
        Object.values(results)
          .map((result) => result === "done")
          .map(told),
      ).toEqual(expected.map(told));
      expect(await treeOf(w)).toBe(await treeOf(twin));
      expect(new Set(expected)).toEqual(new Set([true, false]));
    });
  });
}
