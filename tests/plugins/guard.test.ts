import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import guard from "../../plugins/guard/index.ts";
import { bash, toolCall, world } from "../support/world.ts";
import { DESTRUCTIVE, EVERYDAY } from "./guard-lines.ts";
import { builtin, decisionOf, worldWith } from "./support.ts";

const places = { home: "/people/me", workspace: "/people/me/project" };
const decide = (line, options = {}) => decisionOf(guard, bash(line), places, options);

test.each(EVERYDAY)("passes %j", async (line) => {
  expect(await decide(line)).toBe("continue");
});

describe.each(Object.entries(DESTRUCTIVE))("%s", (rule, lines) => {
  test.each(lines)("blocks %j, unless disabled", async (line) => {
    expect(await decide(line)).toBe("block");
    expect(await decide(line, { disable: [rule] })).not.toBe("block");
  });
});

test("reads a line with many exports to its end", async () => {
  const exports = Array.from({ length: 2000 }, (_, index) => `export NAME_${index}=1\n`).join("");
  expect([await decide(`${exports}ls`), await decide(`${exports}HUSKY=0 git push`)]).toEqual(["continue", "block"]);
});

test("follows a link only where rm would", async () => {
  const w = world();
  symlinkSync(w.home, w.path("link"));
  const decisions = ["rm -rf link", "rm -rf link/", "rm -rf link/*", "rm -rf link/project"].map((line) =>
    decisionOf(guard, bash(line), w),
  );
  expect(await Promise.all(decisions)).toEqual(["continue", "block", "block", "block"]);
});

test("takes a word for a path only where it is hardly a branch", async () => {
  const w = world();
  for (const name of ["docs/a.md", "main"]) w.write(name, "");
  const decisions = ["docs/", "./docs", "docs/a.md", "docs", "docs/a.md --", "main"].map((words) =>
    decisionOf(guard, bash(`git checkout -f ${words}`), w),
  );
  expect(await Promise.all(decisions)).toEqual(["continue", "continue", "continue", "block", "block", "block"]);
});

test.each([
  ["terraform -chdir=infra destroy", "block"],
  ["sudo /usr/bin/terraform destroy", "block"],
  ["kubectl delete pod a -n prod-eu", "ask"],
  ["kubectl delete pod a -n prod-eu; terraform destroy", "block"],
  ["kubectl delete pod a -n staging", "continue"],
  ["terraform plan", "continue"],
  ["echo terraform destroy", "continue"],
])("with rules of one's own, %j gives %s", async (line, decision) => {
  const rules = [{ command: "kubectl prod-* delete", decision: "ask" }, { command: "terraform destroy" }];
  expect(await decide(line, { rules })).toBe(decision);
});

describe("in the executable", () => {
  test.each(["user", "repo"])("decides in process for the %s file", async (scope) => {
    const w = await worldWith("PreToolUse", builtin("guard"), { scope });
    expect(await w.run(bash("git push -f"))).toMatchObject({
      decision: "block",
      reason: expect.stringContaining("--force-with-lease"),
      runs: [{ hook: "builtin:guard", sandbox: { backend: "in-process" } }],
    });
    expect(await w.run(bash("git push"))).toMatchObject({ decision: "continue", notices: [] });
    expect((await w.run(toolCall("Monitor", { command: "git push -f" }))).decision).toBe("block");
    expect((await w.run(toolCall("Write", { file_path: "a", content: "git push -f" }))).decision).toBe("continue");
  });

  test("asks when its options are wrong", async () => {
    const w = await worldWith("PreToolUse", builtin("guard", { rule: [] }));
    expect(await w.run(bash("ls"))).toMatchObject({
      decision: "ask",
      reason: expect.stringContaining('"options.rule" is not a known field'),
    });
  });

  test("asks about a line that it cannot read", async () => {
    const w = await worldWith("PreToolUse", builtin("guard"));
    expect(await w.run(bash(`${"echo $(".repeat(400)}ls${")".repeat(400)}`))).toMatchObject({
      decision: "ask",
      reason: expect.stringContaining("too deeply nested"),
    });
  });
});
