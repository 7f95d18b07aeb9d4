// One repository, as the people of a team meet it on the real Claude Code.
import { expect, test } from "bun:test";
import { install, privateMachine } from "../../core/hosts/support.ts";
import { lacksRoot } from "../../support/needs.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, clientEnvironment, drive } from "./drive.ts";

/** It notes each run, and whether it could reach the home folder. */
const guard = (name) =>
  `#!/bin/sh\ngrep -q forbidden || exit 0\nif [ -r ~/private ] && cat ~/private > /dev/null 2>&1; then how=natively; else how=confined; fi\necho "${name} $how" >> "$CLAUDE_PROJECT_DIR/runs"\necho "${name} says no" >&2\nexit 2\n`;

/** The same checkout, in another person's home. */
function teammate(w, name) {
  const other = Object.assign(Object.create(w), { home: w.path(`../../${name}`), env: { ...w.env } });
  other.env.HOME = other.home;
  other.write("~/private", "x");
  return other;
}

/** The runs of the guards while the model tries a forbidden command, which must not get through. */
async function attempt(w, { host = "claude", ...options } = {}) {
  w.write("runs", "");
  const { told, shown } = await drive(w, host, [CLIENTS[host].shell("touch forbidden")], options);
  expect(w.exists("forbidden")).toBe(false);
  return { runs: w.read("runs").split("\n").filter(Boolean).sort(), told, shown };
}

async function importedRepository() {
  const w = world({ workspace: "work/project" });
  await w.git("init", "-q");
  w.write("~/private", "x");
  w.write(".claude/hooks/guard.sh", guard("repository"));
  w.write(".claude/settings.json", {
    hooks: on("PreToolUse", command('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'), "Bash"),
  });
  w.write("~/mine.sh", guard("own"));
  w.write("~/.claude/settings.json", { hooks: on("PreToolUse", command("~/mine.sh"), "Bash") });
  await w.cli(["import"]);
  await install(w, "claude");
  await w.trust();
  return w;
}

test.skipIf(lacksRoot())("nobody loses a guard, from import through managed mode to uninstall", async () => {
  const w = await importedRepository();
  expect((await attempt(teammate(w, "mac"))).runs).toEqual(["repository natively"]);
  expect((await attempt(w)).runs).toEqual(["own confined", "repository confined"]);

  const user = teammate(w, "managed");
  user.write("~/market/.claude-plugin/marketplace.json", {
    name: "shop",
    owner: { name: "Test" },
    plugins: [{ name: "demo", source: "./demo" }],
  });
  user.write("~/market/demo/.claude-plugin/plugin.json", { name: "demo", version: "1.0.0" });
  user.write("~/market/demo/guard.sh", guard("plugin"));
  user.write("~/market/demo/hooks/hooks.json", {
    hooks: on("PreToolUse", command("${CLAUDE_PLUGIN_ROOT}/guard.sh"), "Bash"),
  });
  const { argv, env } = CLIENTS.claude.start(user, "http://127.0.0.1:1", {});
  for (const args of [
    ["marketplace", "add", user.path("~/market")],
    ["install", "demo@shop"],
  ])
    expect(
      await user.exec([argv[0], "plugin", ...args], { env: { ...clientEnvironment(user), ...env } }),
    ).toMatchObject({ exitCode: 0 });
  expect((await attempt(user)).runs).toEqual(["plugin natively", "repository natively"]);

  const machine = await privateMachine(user);
  await machine.cli(["install", "claude", "--managed"]);
  const { reviews } = JSON.parse((await machine.cli(["trust", "--json"])).stdout);
  expect(reviews.map(({ repository }) => repository)).toEqual([w.workspace, "pack:demo@shop"]);
  await machine.cli(["trust", "--digest", reviews[0].digest]);
  expect(await attempt(user, { prefix: machine.prefix })).toMatchObject({
    runs: ["repository confined"],
    shown: expect.stringContaining("hookcage trust"),
  });
  await machine.cli(["trust", "--digest", reviews[1].digest]);
  expect((await attempt(user, { prefix: machine.prefix })).runs).toEqual(["plugin confined", "repository confined"]);

  await w.cli(["uninstall"]);
  expect((await attempt(w)).runs).toEqual(["own natively", "repository natively"]);
});

test("Copilot CLI runs the fallback natively, and once it has hookcage, the hook confined", async () => {
  const w = await importedRepository();
  const options = { host: "copilot", env: { COPILOT_ALLOW_ALL: "true" } };
  expect((await attempt(w, options)).runs).toEqual(["repository natively"]);
  await install(w, "copilot");
  expect((await attempt(w, options)).runs).toEqual(["own confined", "repository confined"]);
});

test("without hookcage, a required repository names its TypeScript hooks and stops every call", async () => {
  const w = world();
  w.write(".hookcage/hooks.json", { required: true, hooks: on("PreToolUse", { type: "plugin", name: "guard" }) });
  await w.cli(["export"]);
  const { told, shown } = await attempt(w);
  expect(told).toContain("This repository requires hookcage");
  expect(shown).toContain("do not run for you: builtin:guard");
});

test("without hookcage, a pack's guard runs from the fallback", async () => {
  const w = world();
  w.write("~/private", "x");
  w.write("pack/guard.sh", guard("pack"));
  w.write("pack/hooks.json", { hooks: on("PreToolUse", command("./guard.sh")) });
  w.write(".hookcage/hooks.json", { extends: ["./pack"], hooks: {} });
  await w.cli(["export"]);
  expect((await attempt(w)).runs).toEqual(["pack natively"]);
});
