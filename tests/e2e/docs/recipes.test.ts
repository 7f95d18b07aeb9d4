// Runs the recipes as they are printed. No command in an event is ever run.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bash, ROOT, toolCall, world } from "../../support/world.ts";
import { fileNamedBy, readMarkdown } from "./markdown.ts";

const SECTIONS = readFileSync(join(ROOT, "docs/recipes.md"), "utf8").split("\n## ");

async function following(title, files = {}) {
  const w = world();
  const block = readMarkdown(SECTIONS.find((text) => text.startsWith(title))).blocks.find(fileNamedBy);
  for (const [path, text] of Object.entries({ ...files, [fileNamedBy(block)]: block.code })) w.write(path, text);
  if (w.exists(".hookcage")) await w.trust();
  return w;
}

const edit = (w, path, fields) => toolCall("Edit", { file_path: w.path(path) }, fields);

test.each([
  ["Stop destructive", "git reset --hard", "block"],
  ["Stop destructive", "cat .env", "block"],
  ["Stop destructive", "git status", "continue"],
  ["Forbid a command", "terraform destroy", "block"],
  ["Forbid a command", "kubectl delete prod-db", "ask"],
  ["Forbid a command", "terraform plan", "continue"],
  ["Approve a harmless", "git status", "allow"],
  ["Approve a harmless", "git status; touch x", "continue"],
])("%s: %s gives %s", async (title, line, decision) => {
  expect((await (await following(title)).run(bash(line))).decision).toBe(decision);
});

test("generated files are kept, and others are not", async () => {
  const w = await following("Keep the agent out");
  expect((await w.run(edit(w, "gen/a.ts"))).reason).toBe("Change the schema instead.");
  expect((await w.run(edit(w, "src/a.ts"))).decision).toBe("continue");
});

test("an edited file is formatted", async () => {
  const files = { "node_modules/.bin/prettier": '#!/bin/sh\necho formatted > "$2"', "a.ts": "" };
  const w = await following("Format each", files);
  await w.run(edit(w, "a.ts", { hook_event_name: "PostToolUse" }));
  expect(w.read("a.ts")).toBe("formatted\n");
});

test.each([
  ["echo 1 failed; exit 1", "block"],
  ["exit 0", "continue"],
])("at Stop, tests that %s give %s", async (script, decision) => {
  const w = await following("Keep the agent working", { "node_modules/.bin/npm": `#!/bin/sh\n${script}` });
  await w.git("init", "-q");
  expect(await w.run({ hook_event_name: "Stop" })).toMatchObject({ decision, notices: [] });
});

test("the model is briefed", async () => {
  const w = await following("Brief the model", { "TODO.md": "Mend the roof" });
  expect((await w.run({ hook_event_name: "SessionStart", source: "startup" })).context).toContain("Mend the roof");
});

test("commands are recorded", async () => {
  const w = await following("Record every");
  await w.run(bash("ls"));
  expect(JSON.parse(w.read("~/logs/commands.jsonl"))).toMatchObject({ tool_input: { command: "ls" } });
});
