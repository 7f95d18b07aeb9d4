import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DIFFERENCES } from "../../../lib/cli/check/differences.ts";
import { command, on, ROOT, world } from "../../support/world.ts";

const CLAUDE = ".claude/settings.json";
const guard = (text, fields = {}) => on("PreToolUse", command(text, fields));
const oneLine = (text) => text.replace(/\s+/g, " ").toLowerCase();

const EXAMPLES = {
  "rewrite-ignored": [CLAUDE, guard(`echo '{"hookSpecificOutput":{"updatedInput":{}}}'`)],
  "agent-only-output": [CLAUDE, on("SessionStart", command(`echo '{"initialUserMessage":"Go"}'`))],
  "exit-code-blocks": [".gemini/settings.json", on("BeforeTool", command("exit 3"))],
  "background-ends": [CLAUDE, on("Stop", command("sleep 9 &"))],
  "desktop-closed": [CLAUDE, on("Stop", command("notify-send done"))],
  "approval-ignored": [CLAUDE, guard(`echo '{"decision":"approve"}'`)],
  "rule-differs": [CLAUDE, guard("true", { if: "Edit(*.ts)" })],
  "verdict-counts": [CLAUDE, guard(`echo '{"decision":"deny"}'`)],
  "failure-passes": [CLAUDE, guard("exit 1")],
  "starts-at-root": [CLAUDE, on("Stop", command("pwd"))],
};

test.each(Object.entries(DIFFERENCES))("%s is in the docs, and told by check and import", async (code, { effect }) => {
  expect(readFileSync(join(ROOT, "docs/importing.md"), "utf8")).toContain(`| \`${code}\``);
  const w = world();
  const [file, hooks] = EXAMPLES[code];
  w.write(file, { hooks });
  const { notes } = await w.json(["check", file]);
  expect(notes).toMatchObject([{ code }]);
  const { stdout } = await w.cli(["import"]);
  expect(oneLine(stdout)).toContain(oneLine(notes[0].message.replace(/^.*?: /, "")));
  expect([stdout.includes("stays:"), w.exists(".hookcage/hooks.json")]).toEqual([
    effect === "loses",
    effect !== "loses",
  ]);
});

test.each(["sleep 1 & wait", "true && true", "echo a 2>&1"])("`%s` has no difference, and moves", async (text) => {
  const w = world();
  w.write(CLAUDE, { hooks: guard(text) });
  expect((await w.json(["check", CLAUDE])).notes).toEqual([]);
  expect((await w.cli(["import"])).stdout).toContain("Moved 1 hook");
});

test("in hookcage's own file, check warns of a rewrite until it has canApprove", async () => {
  const w = world();
  for (const [canApprove, codes] of [
    [false, ["rewrite-ignored"]],
    [true, []],
  ]) {
    w.userHooks(guard(`echo '{"updatedInput":{}}'`, { canApprove }));
    expect((await w.json(["check"])).findings.map(({ code }) => code)).toEqual(codes);
  }
});

test("a Gemini extension is read as Gemini's, and its hooks stay in it", async () => {
  const w = world();
  const hooks = on("BeforeTool", command("sh ${extensionPath}/guard.sh", { timeout: 5000 }), "run_shell_command");
  w.write("guard.sh", "exit 0");
  w.write("hooks/hooks.json", { hooks });
  expect(await w.json(["check", "hooks/hooks.json"])).toMatchObject({
    files: [{ format: "gemini-extension" }],
    findings: [],
  });
  expect(oneLine((await w.cli(["import", "hooks/hooks.json"])).stdout)).toContain("part of a gemini cli extension");
  expect(JSON.parse(w.read("hooks/hooks.json")).hooks).toEqual(hooks);
});
