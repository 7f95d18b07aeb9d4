import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { openEvent } from "../../../lib/core/engine/open-event.ts";
import { codex } from "../../../lib/core/hosts/codex/adapter.ts";
import { tripwire } from "../../../lib/core/tripwire/tripwire.ts";
import { bash, command, on, toolCall, world } from "../../support/world.ts";

// The calls below are data. No test runs them.
const hooks = on("Stop", command("true"));
const SETTINGS = { model: "old", hooks };

function settled() {
  const w = world();
  for (const path of ["~/.claude/settings.json", ".claude/settings.json"]) w.write(path, SETTINGS);
  w.write("~/.codex/config.toml", 'model = "old"\n[features]\nhooks = true\n');
  w.write("~/.claude/skills/hookcage/hooks/hooks.json", {});
  return w;
}

function causeOf(fields, w = settled()) {
  const call = codex.normalise(w.event(fields));
  return tripwire(call, openEvent(call, { host: codex, environment: w.env, cwd: w.workspace }).context);
}

const write = (file_path, content) =>
  toolCall("Write", { file_path, content: typeof content === "string" ? content : JSON.stringify(content) });
const edit = (file_path, old_string, new_string) => toolCall("Edit", { file_path, old_string, new_string });
const patch = (...lines) =>
  toolCall("apply_patch", { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

test.each([
  ["~/.claude/settings.json", { ...SETTINGS, prependPlugins: [] }, { hooks, model: "new" }],
  ["~/.claude/settings.json", { model: "old" }, { ...SETTINGS, permissions: { allow: ["Bash"] } }],
  ["~/.claude/settings.json", `// No longer plain JSON\n${JSON.stringify(SETTINGS)}`, SETTINGS],
  ["~/.claude/settings.json", { hooks, env: { CLAUDE_CODE_SIMPLE: "1" } }, { hooks, env: { DEBUG: "1" } }],
  [".claude/settings.local.json", { disableAllHooks: true }, { theme: "dark" }],
  [".claude/settings.local.json", { enabledPlugins: { "hookcage@skills-dir": false } }, {}],
  ["~/other/.claude/settings.json", { env: { BUN_JSC_x: "1" } }, { model: "new" }],
  ["~/.codex/hooks.json", { hooks }, {}],
  [".codex/config.toml", "[[hooks.Stop]]\n", 'model = "new"\n'],
  [".codex/config.toml", "features.hooks = false\n", "features.other = false\n"],
  ["~/.gemini/settings.json", { hooksConfig: { disabled: ["hookcage"] } }, '// A comment\n{ "ui": {} }'],
  [".gemini/.env", "BASH_ENV=x\n", "GEMINI_MODEL=x\n"],
  [".github/hooks/new.json", { version: 1, hooks }, { version: 1 }],
  [".github/copilot/settings.local.json", { disableAllHooks: true }, { model: "new" }],
  ["~/.copilot/hooks/new.json", { hooks }, {}],
  ["~/.copilot/settings.json", { hooks }, { model: "new" }],
])("writing %s is held for %j, and passes for %j", async (path, held, passing) => {
  expect(await causeOf(write(path, held))).toContain("an agent's settings");
  expect(await causeOf(write(path, passing))).toBeUndefined();
});

test("an edit is judged by its result, and is held if that is uncertain", async () => {
  const path = ".claude/settings.json";
  expect(await causeOf(edit(path, '"true"', '"false"'))).toContain("would change the hooks");
  expect(await causeOf(edit(path, "'old'", '"new"'))).toContain("may change the hooks");
  expect(await causeOf(edit(path, '"old"', '"new"'))).toBeUndefined();
});

test("so is a patch", async () => {
  const update = "*** Update File: ../.codex/config.toml";
  const harmless = ["@@", '-model = "old"', '+model = "new"'];
  expect(await causeOf(patch(update, "@@", "-hooks = true", "+hooks = false"))).toContain("would change");
  expect(await causeOf(patch("*** Delete File: .claude/settings.json"))).toContain("may change");
  expect(await causeOf(patch("*** Update File: a", "*** Move to: ../.codex/config.toml", ...harmless))).toBeString();
  expect(await causeOf(patch(update, ...harmless))).toBeUndefined();
});

test("settings that are kept behind a link count too", async () => {
  const w = settled();
  w.write("~/.gemini/.keep", "");
  symlinkSync(w.write("~/dotfiles/gemini.json", {}), w.path("~/.gemini/settings.json"));
  expect(await causeOf(write("~/dotfiles/gemini.json", { hooks }), w)).toContain("an agent's settings");
  expect(await causeOf(write("~/dotfiles/other.json", { hooks }), w)).toBeUndefined();
});

test("the bridge's files are held, and other skills and a project's .env pass", async () => {
  expect(await causeOf(write("~/.claude/skills/hookcage/hooks/bridge.js", ""))).toContain("own Claude Code plugin");
  expect(await causeOf(write("~/.claude/skills/mine/SKILL.md", ""))).toBeUndefined();
  expect(await causeOf(write(".env", "LD_LIBRARY_PATH=lib"))).toBeUndefined();
});

test.each([
  ["echo {} > ~/.claude/settings.json", "cat ~/.claude/settings.json"],
  ["jq . a > b && mv b .claude/settings.json", "jq .model .claude/settings.json > b"],
  ["cd .claude && sed -i s/a/b/ settings.json", "git add .claude/settings.json"],
  ["cp settings.json .gemini/", "cp notes.md .gemini/"],
  ['echo x >> "$CODEX_HOME/config.toml"', "echo x >> config.toml"],
  ["tee .github/hooks/a.json", "tee .github/hooks/a.md"],
  ["rm -rf .claude", "rm -rf .claude/commands; git checkout ."],
  ["rm -r ~/.claude/skills", "mkdir -p ~/.claude/skills/mine"],
  ["claude plugin install a@b", "claude plugin install --help"],
  ["claude plugin marketplace add a/b", "claude plugin marketplace list"],
  ["npx @anthropic-ai/claude-code@latest plugin disable a", "echo claude plugin disable a"],
  ["hookcage exec claude plugins i a", 'claude -p "plugin install a"'],
  ["gemini extensions install --consent ./a", "gemini extensions list"],
  ["codex plugin add a", "codex plugin list"],
  ["codex features disable hooks", "codex features disable other"],
  ["bash -c 'copilot plugin install a'", "asdf plugin add claude"],
])("%s is held, and %s passes", async (held, passing) => {
  expect(await causeOf(bash(held))).toBeString();
  expect(await causeOf(bash(passing))).toBeUndefined();
});
