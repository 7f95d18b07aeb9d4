import { afterAll, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { globMatcher } from "../../../lib/base/system/glob.ts";

const home = realpathSync(mkdtempSync(join(tmpdir(), "glob-")));
const workspace = join(home, "build/[project]");
const FILES = [".env", "a.py", "app/[id]/page.ts", "rules/a.yml", "rules/deep/b.yml", "src/b.py", "src/rules/c.yml"];
for (const file of FILES) {
  mkdirSync(dirname(join(workspace, file)), { recursive: true });
  writeFileSync(join(workspace, file), "");
}
afterAll(() => rmSync(home, { recursive: true }));

test.each([
  ["*.py", ["a.py", "src/b.py"]],
  ["./*.py", ["a.py"]],
  ["./a.py", ["a.py"]],
  ["*env", [".env"]],
  ["build", []],
  ["rules", ["rules/a.yml", "rules/deep/b.yml", "src/rules/c.yml"]],
  ["rules/", ["rules/a.yml", "rules/deep/b.yml", "src/rules/c.yml"]],
  ["rules/**", ["rules/a.yml", "rules/deep/b.yml"]],
  ["rules/*", ["rules/a.yml", "rules/deep/b.yml"]],
  ["rules/*.yml", ["rules/a.yml"]],
  ["**/{b,c}.yml", ["rules/deep/b.yml", "src/rules/c.yml"]],
  ["app/\\[id\\]/*.ts", ["app/[id]/page.ts"]],
])("what %s matches", (glob, expected) => {
  const matches = globMatcher([glob], { home, workspace });
  expect(FILES.filter((file) => matches(join(workspace, file)))).toEqual(expected);
});

test.each([
  ["~/notes/*.txt", "notes/a.txt", "other/a.txt"],
  ["~/**", "notes/a.txt", "/srv/a.txt"],
  ["/srv/data", "/srv/data/a", "/srv/database"],
  ["/*/data", "/srv/data/a", "/srv/a/data"],
  ["*.pem", "/srv/a.pem", "/srv/a.txt"],
])("%s reaches outside the workspace", (glob, inside, outside) => {
  const matches = globMatcher([glob], { home, workspace });
  expect([matches(resolve(home, inside)), matches(resolve(home, outside))]).toEqual([true, false]);
});

test("a glob that starts at a link also matches where the link leads", () => {
  symlinkSync(join(workspace, "rules"), join(home, "linked"));
  expect(globMatcher(["~/linked/*.yml"], { home, workspace })(join(workspace, "rules/a.yml"))).toBe(true);
});
