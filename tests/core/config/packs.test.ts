import { describe, expect, test } from "bun:test";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { approve } from "../../../lib/cli/common/approve.ts";
import { takeSnapshot } from "../../../lib/core/trust/snapshot.ts";
import { sourcesInForce } from "../../../lib/core/trust/sources-in-force.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { readPage } from "../../e2e/docs/markdown.ts";
import { bash, command, eventually, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

const SAYS = (word) => `#!/bin/sh\n. "$(dirname "$0")/../lib/word.sh"; echo ${word} $WORD`;

function writePack(w, folder, hooks = on("UserPromptSubmit", command("./bin/say.sh"))) {
  w.write(`${folder}/hooks.json`, { hooks });
  w.write(`${folder}/bin/say.sh`, SAYS("pack"));
  w.write(`${folder}/lib/word.sh`, "WORD=approved");
}

/** A Claude Code plugin that counts its runs in its data folder. */
function writePlugin(w, folder, word = "plugin") {
  w.write(`${folder}/.claude-plugin/plugin.json`, { name: "demo" });
  w.write(`${folder}/hooks/hooks.json`, {
    description: "Demo",
    hooks: on("UserPromptSubmit", command("${CLAUDE_PLUGIN_ROOT}/scripts/say.sh")),
  });
  w.write(
    `${folder}/scripts/say.sh`,
    `#!/bin/sh\necho x >> "$CLAUDE_PLUGIN_DATA/runs"; echo ${word} $(wc -l < "$CLAUDE_PLUGIN_DATA/runs")`,
  );
}

const extend = (w, ...packs) => w.write(".hookcage/hooks.json", { extends: packs, hooks: {} });
const said = async (w, options) => (await w.run(prompt(), options)).context;

describe.each(BACKENDS)("under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere.each([
    ["./vendor/my rules", "vendor/my rules"],
    ["@acme/hooks", "node_modules/@acme/hooks"],
  ])("the pack %s runs once trusted, and as approved when it changes or goes", async (name, folder) => {
    const w = world({ sandbox });
    writePack(w, folder);
    extend(w, name);
    expect(await said(w)).toBe("");
    await w.trust();
    expect(await said(w)).toBe("pack approved");
    w.write(`${folder}/lib/word.sh`, "WORD=changed");
    expect([await said(w), (await w.repoSource()).changed]).toEqual(["pack approved", [`${folder}/lib/word.sh`]]);
    w.write(`${folder}/hooks.json`, { hooks: {} });
    expect(await said(w)).toBe("pack approved");
    rmSync(w.path(folder), { recursive: true });
    expect(await said(w)).toBe("pack approved");
  });

  testHere("a Claude Code plugin is a pack, with its root and a folder for its data", async () => {
    const w = world({ sandbox });
    writePlugin(w, "vendor/it's");
    extend(w, "./vendor/it's");
    await w.trust();
    expect([await said(w), await said(w)]).toEqual(["plugin 1", "plugin 2"]);
  });

  testHere(
    "a pack of the user's waits for approval, gets its own folder, and no more powers than a repository",
    async () => {
      const w = world({ sandbox });
      w.write("~/secret.sh", "echo leaked");
      const fields = { sandbox: "off", canApprove: true };
      writePack(
        w,
        "~/packs/a",
        on("UserPromptSubmit", command('./bin/say.sh; sh ~/secret.sh; touch "$CLAUDE_PLUGIN_ROOT/x"; true', fields)),
      );
      w.userHooks({}, { extends: ["~/packs/a"] });
      expect(await w.run(prompt())).toMatchObject({
        context: "",
        notices: [expect.stringContaining("hookcage trust")],
      });
      await w.cli(["trust", "--digest", (await w.json(["trust"])).reviews[0].digest]);
      w.write("~/packs/a/lib/word.sh", "WORD=changed");
      w.write("../other/.git/HEAD", "");
      expect([await said(w, { cwd: "../other" }), w.exists("~/packs/a/x")]).toEqual(["pack approved", false]);
      await w.cli(["revoke", "~/packs/a"]);
      expect(await said(w)).toBe("");
    },
  );

  testHere("an async hook of the user's pack runs as approved, and sees the project's own files", async () => {
    const w = world({ sandbox });
    const line = "./bin/say.sh > draft; cat hooks.json >> draft; mv draft said";
    writePack(w, "~/packs/a", on("UserPromptSubmit", command(line, { async: true })));
    w.write("hooks.json", "the project's");
    w.userHooks({}, { extends: ["~/packs/a"] });
    await w.cli(["trust", "--digest", (await w.json(["trust"])).reviews[0].digest]);
    w.write("~/packs/a/lib/word.sh", "WORD=changed");
    await w.run(prompt());
    await eventually(() => w.audit().some(({ type }) => type === "hook.run"));
    expect(w.read("said")).toBe("pack approved\nthe project's");
  });

  testHere("in managed mode an enabled plugin runs once approved, and as approved after an update", async () => {
    const w = world({ sandbox });
    const installed = (version) => {
      writePlugin(w, `~/.claude/plugins/cache/shop/demo/${version}`, version);
      const installPath = w.path(`~/.claude/plugins/cache/shop/demo/${version}`);
      w.write("~/.claude/plugins/installed_plugins.json", {
        version: 2,
        plugins: { "demo@shop": [{ scope: "user", installPath }] },
      });
      return installPath;
    };
    const managed = { args: ["--host", "claude", "--managed"] };
    const first = installed("v1");
    w.write("~/.claude/settings.json", { enabledPlugins: { "demo@shop": true } });
    expect(await said(w, managed)).toBe("");
    // The command line offers plugins only where managed settings are installed.
    const locations = locationsFor(w.workspace, w.env);
    approve(takeSnapshot(sourcesInForce(locations, { managed: true }).at(-1), locations));
    expect([await said(w, managed), await said(w)]).toEqual(["v1 1", ""]);

    installed("v2");
    rmSync(first, { recursive: true });
    expect([await said(w, managed), w.read("~/.claude/plugins/data/demo-shop/runs")]).toEqual(["v1 2", "x\nx\n"]);
    w.write(".claude/settings.local.json", { enabledPlugins: { "demo@shop": false } });
    expect(await said(w, managed)).toBe("");
  });

  testHere("started in the home folder, a plugin writes its own data, and nothing around that", async () => {
    const w = world({ sandbox, workspace: "home" });
    rmSync(w.path(".git"), { recursive: true });
    const installPath = w.path("~/.claude/plugins/cache/shop/demo/v1");
    writePlugin(w, installPath);
    w.write(
      `${installPath}/scripts/say.sh`,
      `#!/bin/sh
      cd "$CLAUDE_PLUGIN_DATA"; mkdir deep && echo x > deep/new && mv deep/new runs && rm -r deep && cat runs
      ln -s "$PWD" ~/work/to-data; ln -s kept ~/work/plain
      touch ../other/file ../../new; mv "$PWD" ../moved; rm runs; rmdir "$PWD"; true`,
    );
    w.write("~/.claude/plugins/data/other/kept", "");
    w.write("~/work/kept", "");
    w.userHooks({}, { sandbox: { ...sandbox, write: ["~/work"] } });
    w.write("~/.claude/plugins/installed_plugins.json", { plugins: { "demo@shop": [{ installPath }] } });
    w.write("~/.claude/settings.json", { enabledPlugins: { "demo@shop": true } });
    const locations = locationsFor(w.workspace, w.env);
    approve(takeSnapshot(sourcesInForce(locations, { managed: true }).at(-1), locations));
    expect(await said(w, { args: ["--host", "claude", "--managed"] })).toBe("x");
    const paths = ["data/demo-shop", "data/other/file", "data/moved", "new"];
    expect(paths.filter((path) => w.exists(`~/.claude/plugins/${path}`))).toEqual(["data/demo-shop"]);
    // Nothing in the data is protected, so a link to it would pass for a project with settings of the hook's choosing.
    expect([w.exists("~/work/to-data"), w.exists("~/work/plain")]).toEqual([false, true]);
  });
});

test("the manual's pack guards, for people without hookcage too", async () => {
  const w = world({ workspace: "home/my project" });
  const { blocks } = readPage("docs/teams.md");
  w.write("vendor/house-rules/hooks.json", blocks.find(({ code }) => code.includes("no-deploy.sh")).code);
  w.write("vendor/house-rules/no-deploy.sh", "#!/bin/sh\necho no >&2; exit 2");
  w.write(".hookcage/hooks.json", blocks.find(({ code }) => code.includes('"extends"')).code);
  await w.trust();
  expect(await w.run(bash())).toMatchObject({ reason: "no", runs: [{ hook: "./vendor/house-rules: ./no-deploy.sh" }] });
  await w.cli(["export"]);
  const [{ command: text }] = JSON.parse(w.read(".claude/settings.json")).hooks.PreToolUse[0].hooks;
  expect(await w.exec(["sh", "-c", text], { env: { CLAUDE_PROJECT_DIR: w.workspace } })).toMatchObject({
    exitCode: 2,
    stderr: "no\n",
  });
  await w.cli(["disable", "./vendor/house-rules"]);
  expect((await w.run(bash())).decision).toBe("continue");
});

test("a plugin's path starts at the pack, an argument can name it, and the project's own files stay the project's", async () => {
  const w = world();
  const hooks = [
    plugin("./say.ts"),
    command("sh", { args: ["${CLAUDE_PLUGIN_ROOT}/bin/say.sh"] }),
    command("./project.sh"),
  ];
  writePack(w, "node_modules/.pnpm/hooks@1/node_modules/hooks", on("UserPromptSubmit", hooks));
  symlinkSync(".pnpm/hooks@1/node_modules/hooks", w.path("node_modules/hooks"));
  w.write("node_modules/hooks/say.ts", 'import { context } from "hookcage"; export default () => context("typed");');
  w.write("project.sh", "#!/bin/sh\necho project");
  extend(w, "hooks");
  await w.trust();
  expect(await said(w)).toBe("typed\npack approved\nproject");
});

test("code in a new folder of a pack is a change, and does not run", async () => {
  const w = world();
  writePack(w, "pack", on("UserPromptSubmit", command('for f in "$CLAUDE_PLUGIN_ROOT"/*/say.sh; do sh "$f"; done')));
  extend(w, "./pack");
  await w.trust();
  w.write("pack/new/say.sh", "echo new");
  expect([await said(w), (await w.repoSource()).changed]).toEqual(["pack approved", ["pack/new/say.sh"]]);
  await w.trust();
  expect(await said(w)).toBe("pack approved\nnew");
});

test("a plugin's manifest may hold its hooks, or name their file", async () => {
  const w = world();
  w.write("p/.claude-plugin/plugin.json", {
    hooks: ["./config/more.json", on("UserPromptSubmit", command("echo inline"))],
  });
  w.write("p/config/more.json", { hooks: on("UserPromptSubmit", command("echo named")) });
  extend(w, "./p");
  await w.trust();
  expect(await said(w)).toBe("named\ninline");
});

test("the review says where the same content is approved, and not once it differs or is revoked", async () => {
  const w = world();
  writePack(w, "vendor/a");
  extend(w, "./vendor/a");
  await w.trust();
  writePack(w, "../other/node_modules/a");
  w.write("../other/.hookcage/hooks.json", { extends: ["a"] });
  const places = async () => (await w.json(["trust"], { cwd: "../other" })).reviews[0].packs[0].approvedIn;
  expect(await places()).toEqual([w.workspace]);
  expect((await w.cli(["trust"], { cwd: "../other" })).stdout).toContain("the same content is approved in");
  w.write("../other/node_modules/a/lib/new.sh", "true");
  expect(await places()).toEqual([]);
  rmSync(w.path("../other/node_modules/a/lib/new.sh"));
  await w.cli(["revoke"]);
  expect(await places()).toEqual([]);
});

test.each([
  ["is not installed", (w) => rmSync(w.path("pack"), { recursive: true })],
  ["has no hooks.json", (w) => rmSync(w.path("pack/hooks.json"))],
  [
    "more than 20 hook files",
    (w) => w.write("pack/.claude-plugin/plugin.json", { hooks: [..."abcdefghijklmnopqrstu"] }),
  ],
  ["pack/hooks.json:1:", (w) => w.write("pack/hooks.json", "{ oops")],
  [
    "not a folder inside the workspace",
    (w) => [renameSync(w.path("pack"), w.path("~/pack")), symlinkSync(w.path("~/pack"), w.path("pack"))],
  ],
])("of a pack that cannot be used, check and trust say: %s", async (cause, spoil) => {
  const w = world();
  writePack(w, "pack");
  extend(w, "./pack");
  expect((await w.json(["check"])).findings).toEqual([]);
  spoil(w);
  expect((await w.json(["check"])).findings).toMatchObject([
    { severity: "error", message: expect.stringContaining(cause) },
  ]);
  expect(await w.cli(["trust"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
});

test("a pack's malformed guard holds its calls, and is placed in the pack's file", async () => {
  const w = world();
  writePack(w, "pack", on("PreToolUse", [command("true"), { type: "command" }]));
  extend(w, "./pack");
  await w.trust();
  expect(await w.run(bash())).toMatchObject({ decision: "ask", reason: expect.stringContaining("pack/hooks.json:") });
});

test.each([
  ["a command", command('cat "$CLAUDE_PLUGIN_ROOT"/data/*')],
  ["a plugin", plugin("./say.ts")],
])("%s of a pack gets the data that was approved with it", async (_, handler) => {
  const w = world();
  const folder = "node_modules/@acme/hooks";
  writePack(w, folder, on("UserPromptSubmit", handler));
  w.write(`${folder}/package.json`, { version: "1.0.0" });
  w.write(`${folder}/data/word.txt`, "approved");
  w.write(
    `${folder}/say.ts`,
    `import { context } from "hookcage";
     export default async () => context(await Bun.file(process.env.CLAUDE_PLUGIN_ROOT + "/data/word.txt").text());`,
  );
  extend(w, "@acme/hooks");
  await w.trust();
  w.write(`${folder}/package.json`, { version: "1.1.0" });
  w.write(`${folder}/data/word.txt`, "unreviewed");
  expect(await said(w)).toBe("approved");
  expect((await w.cli(["trust"])).stdout).toContain("unreviewed");
  renameSync(w.path(`${folder}/data`), w.path(`${folder}/moved`));
  expect(await said(w)).toBe("approved");
});

test("the fallback of a pack that is not installed fails without blocking", async () => {
  const w = world();
  w.write("node_modules/p/hooks.json", { hooks: on("PreToolUse", command("sh check.sh")) });
  w.write("node_modules/p/check.sh", "exit 2");
  extend(w, "p");
  await w.cli(["export"]);
  const [{ command: text }] = JSON.parse(w.read(".claude/settings.json")).hooks.PreToolUse[0].hooks;
  const natively = () => w.exec(["sh", "-c", text], { env: { CLAUDE_PROJECT_DIR: w.workspace } });
  expect((await natively()).exitCode).toBe(2);
  rmSync(w.path("node_modules"), { recursive: true });
  expect(await natively()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("p is not installed") });
});

test("a required file whose pack is missing says both ways out", async () => {
  const w = world();
  w.write(".hookcage/hooks.json", { required: true, extends: ["p"], hooks: {} });
  expect((await w.run(bash())).reason).toMatch(/p is not installed.*terminal of your own.*--decline/);
});

test("revoke names a pack that it does not know", async () => {
  expect(await world().cli(["revoke", "p"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('"p"') });
});

test("cases run beside a plugin's handler that only its agent can run", async () => {
  const w = world();
  w.write("p/hooks/hooks.json", { hooks: on("Stop", [{ type: "prompt", prompt: "Done?" }, command("exit 2")]) });
  extend(w, "./p");
  const cases = [{ name: "a", event: { hook_event_name: "Stop" }, expect: { decision: "block" } }];
  w.write(".hookcage/a.cases.json", { cases });
  expect(await w.json(["test"])).toMatchObject({ passed: 1, failed: 0 });
});

test("data behind a pack's link is pinned, and its logs and pictures are not", async () => {
  const w = world();
  const script = 'cat "$CLAUDE_PLUGIN_ROOT/rules/word"; date >> "$CLAUDE_PLUGIN_ROOT/run.log"';
  writePack(w, "p", on("UserPromptSubmit", command(script)));
  w.write("shared/word", "approved");
  symlinkSync("../shared", w.path("p/rules"));
  extend(w, "./p");
  await w.trust();
  w.write("p/docs/logo.png", "picture");
  expect([await said(w), w.exists("p/run.log"), (await w.repoSource()).state]).toEqual(["approved", true, "trusted"]);
  w.write("shared/word", "changed");
  expect([await said(w), (await w.repoSource()).changed]).toEqual(["approved", ["shared/word"]]);
});

test("a pack's prose cannot crowd its code out of the review", async () => {
  const w = world();
  writePack(w, "p");
  w.write("p/lib/word.sh", `${": filler\n".repeat(200)}WORD=decisive`);
  for (let index = 0; index < 100; index++) w.write(`p/skills/${index}.md`, "words\n".repeat(40));
  extend(w, "./p");
  expect((await w.cli(["trust"])).stdout).toContain("WORD=decisive");
});

test("a required file holds every call once a script has changed", async () => {
  const w = world();
  w.write("g.sh", "#!/bin/sh");
  w.write(".hookcage/hooks.json", { required: true, hooks: on("PreToolUse", command("./g.sh"), "Edit") });
  await w.trust();
  expect((await w.run(bash())).decision).toBe("continue");
  w.write("g.sh", "#!/bin/sh\ntrue");
  expect((await w.run(bash())).decision).toBe("ask");
});

test.each([
  ['{ "required": true, "hooks": { oops', "ask"],
  ['\ufeff{ "a": 1 "required": true }', "ask"],
  ['{ // "required": true,\n "hooks": { oops', "continue"],
  ['{ "hooks": { "Stop": [] , "required": true }', "ask"],
])("the broken file %j gives %s", async (text, decision) => {
  const w = world();
  w.write(".hookcage/hooks.json", text);
  expect((await w.run(bash())).decision).toBe(decision);
});

test.each([
  ["p/rules/new", "../../other"],
  ["p/rules/new", "../../node_modules/x"],
  ["p/rules/new.log", "../../node_modules/x"],
  ["p/rules/old", "../../other"],
  ["rules/new", "../other"],
])("the link %s, made to lead to %s after approval, brings no code", async (link, target) => {
  const w = world();
  const script = 'for file in rules/*/log "$CLAUDE_PLUGIN_ROOT"/rules/*/log; do cat "$file"; done';
  writePack(w, "p", on("UserPromptSubmit", command(script, { pin: ["rules/**"] })));
  for (const folder of ["rules/a", "p/rules/a", "shared"]) w.write(`${folder}/log`, "ok ");
  symlinkSync("../../shared", w.path("p/rules/old"));
  extend(w, "./p");
  await w.trust();
  for (const folder of ["other", "node_modules/x", "p/rules/a"]) w.write(`${folder}/log`, "unapproved ");
  rmSync(w.path(link), { force: true });
  symlinkSync(target, w.path(link));
  expect((await said(w)).trim()).toBe("ok ok ok");
});

test("the target of a pack's link stays pinned once the link is gone", async () => {
  const w = world();
  writePack(w, "p", on("UserPromptSubmit", command('cat "$CLAUDE_PLUGIN_ROOT"/rules/*.txt')));
  w.write("shared/old.txt", "approved");
  symlinkSync("../shared", w.path("p/rules"));
  extend(w, "./p");
  await w.trust();
  rmSync(w.path("p/rules"));
  w.write("shared/new.txt", "unapproved");
  expect(await said(w)).toBe("approved");
});

test("in a hook folder, a link to a folder counts as code, whatever it is called", async () => {
  const w = world();
  w.repoHooks(on("UserPromptSubmit", command("cat .hookcage/*/word.sh")));
  for (const folder of ["vendor/a", "node_modules/b", "node_modules/c"]) w.write(`${folder}/word.sh`, folder.at(-1));
  symlinkSync("../vendor/a", w.path(".hookcage/a.js"));
  symlinkSync("../node_modules/b", w.path(".hookcage/b"));
  await w.trust();
  symlinkSync("../node_modules/c", w.path(".hookcage/c"));
  expect([await said(w), (await w.repoSource()).changed]).toEqual(["ab", [".hookcage/c"]]);
});
