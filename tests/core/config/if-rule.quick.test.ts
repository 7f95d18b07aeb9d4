import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { ruleAccepts, ruleCertainlyCovers } from "../../../lib/core/config/if-rule.ts";
import { bash, toolCall, world } from "../../support/world.ts";

/** "all" if the rule certainly covers the call, "some" if its hook merely runs, and otherwise "none". */
function coverage(rule, event, places = { workspace: "/project", home: "/people/me" }) {
  const view = { event, toolNames: [event.tool_name] };
  const runs = ruleAccepts(rule, view, places);
  return ruleCertainlyCovers(rule, view, places) ? "all" : runs ? "some" : "none";
}

// The lines are data, and are never run.
describe("a shell line", () => {
  const RULES = "Bash(git status *)|Bash(ls *), Bash(npm test)";
  test.each([
    "git status",
    "git  'status' -s",
    'ls "a b" *.ts ~',
    "git status && npm test 2>&1 | ls >/dev/null # done",
    "ls\nnpm test;",
    "ls 'a;b' '$(c)' \\\n  -l",
  ])("%j is covered whole", (line) => expect(coverage(RULES, bash(line))).toBe("all"));

  test.each([
    "git status; touch x",
    "git status & touch x",
    "git status\ntouch x",
    "ls | sh",
    "$X y",
    'ls "a',
    "ls $(touch x)",
    'ls "`touch x`"',
    "ls <(touch x)",
    "ls ${a@P}",
    "ls [$(touch x)]",
    "ls {a,$(touch x)}",
    "ls > out",
    "ls >&out",
    "ls <> out",
    "ls {fd}>/dev/null",
    "ls <<A\n$(touch x)\nA",
    "PATH=. ls",
    "PATH=.; ls",
    "ls() { touch x; }; ls",
    "./ls",
    "sudo ls",
    "bash -c ls",
    "(ls)",
    "for PATH in .; do ls; done",
    "git 'status x'",
    "ls \r",
  ])("%j is not", (line) => expect(coverage(RULES, bash(line))).toBe("some"));

  test.each([
    ["Bash", "$X > y", "all"],
    ["Bash(npm test > out)", "npm test > out", "all"],
    ['Bash(git commit -m "a b")', 'git commit  -m "a b"', "all"],
    ["Bash(git * --dry-run)", "git push x\\ --dry-run", "some"],
    ["Bash(git * --dry-run)", "git push # --dry-run", "some"],
    ["Bash(find *)", "find . -name a", "all"],
    ["Bash(find *)", "find . -exec touch x ';'", "some"],
    ["Bash(echo a|b)", "echo a|b", "all"],
    ["Bash(echo :))", "echo ':)'", "all"],
    ["Edit || Bash(a, b)", "a, b", "all"],
    ["Bash(ls *)", "npx ls", "some"],
    ["Bash(ls *)", "docker compose exec app ls -l", "some"],
    ["Bash(ls *)", "uv run pytest", "none"],
    ["Bash(ls *)", 'python "$script"', "none"],
    ["Bash(npx tsc *)", "npx tsc -b", "all"],
    [RULES, "touch x", "none"],
    [RULES, "", "none"],
  ])("%s covers of %j: %s", (rule, line, expected) => expect(coverage(rule, bash(line))).toBe(expected));

  test("a path beside the command does not hide it", () => {
    expect(coverage("Bash(git push *)", toolCall("Bash", { command: "git push", path: "a" }))).toBe("all");
  });
});

test("a path is covered only if it also leads there", () => {
  const w = world();
  w.write("src/a.ts", "");
  w.write("~/elsewhere/deep/b.ts", "");
  symlinkSync(w.path("~/elsewhere/deep"), w.path("src/link"));
  const of = (file_path) => coverage("Edit(src/**)", toolCall("Write", { file_path }), w);
  const paths = ["src/a.ts", "src/new/b.ts", "src/link/b.ts", "src/link/../c.ts", "src/../c.ts"];
  expect(paths.map(of)).toEqual(["all", "all", "some", "some", "none"]);
});

test.each([
  ["WebFetch(domain:example.com)", "WebFetch", { url: "https://example.com/a" }, "all"],
  ["WebFetch(domain:example.com)", "WebFetch", { url: "example.com" }, "some"],
  ["WebFetch(domain:example.com)", "WebFetch", { url: "https://other.test/", command: "domain:example.com" }, "none"],
  ["Read(src/**)", "Glob", { path: "src", pattern: "**/*.ts" }, "all"],
  ["Read(src/**)", "Glob", { path: "src", pattern: "../*" }, "some"],
  ["Read(src/**)", "Grep", { pattern: "a" }, "some"],
  ["Agent(reviewer)", "Agent", { subagent_type: "reviewer" }, "all"],
  ["mcp__demo", "mcp__demo__echo", {}, "all"],
  ["mcp__demo__echo(hi)", "mcp__demo__echo", { text: "bye" }, "some"],
])("%s covers of %s %j: %s", (rule, tool, input, expected) => {
  expect(coverage(rule, toolCall(tool, input))).toBe(expected);
});

test.each([
  ["Bash(git push *)", bash('git "$VERB" origin'), "some"],
  ["Bash(git push *)", bash("git $(cat verb)"), "some"],
  ["Bash(git push)", bash("git pu$REST"), "some"],
  ["Bash(git * --force)", bash("git push $OPTIONS"), "some"],
  ["Bash(git push *)", bash("git pull $REMOTE"), "none"],
  ["Bash(git push *)", toolCall("Monitor", { command: "git push origin" }), "some"],
  ["Write(*.ts)", toolCall("Write", { file_path: "/project/C.TS" }), "some"],
  ["Write(gen/**)", toolCall("Write", { file_path: "/project/src/gen/a" }, { cwd: "/project/src" }), "some"],
  ["Write(gen/**)", toolCall("Write", { file_path: "/project/src/gen/a" }, { cwd: "/project" }), "none"],
  ["Grep(pass*)", toolCall("Grep", { pattern: "password", path: "src" }), "some"],
])("%s fires wherever Claude Code's may, and approves nothing for that: %j", (rule, event, expected) => {
  expect(coverage(rule, event)).toBe(expected);
});

test.each([
  ["Bash(npm test)", toolCall("Monitor", { command: "npm test" }), "some"],
  ["Read(secrets)", toolCall("Read", { file_path: "/people/me/secrets/k" }, { cwd: "/people/me/secrets" }), "all"],
])("%s covers of %j: %s", (rule, event, expected) => expect(coverage(rule, event)).toBe(expected));

test.each([
  ["Edit(~/notes/**)", "~/notes/a.md", "some"],
  ["Edit(./**)", "~/notes/a.md", "some"],
  ["Edit(./**)", "notes/a.md", "all"],
  ["Edit(~/notes/**)", "notes/a.md", "none"],
])("a tool may or may not expand a ~: %s on %s covers %s", (rule, file_path, expected) => {
  expect(coverage(rule, toolCall("Edit", { file_path }))).toBe(expected);
});
