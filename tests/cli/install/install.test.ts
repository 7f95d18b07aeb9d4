import { describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { hasOwnRegistration } from "../../../lib/cli/install/own-registration.ts";
import { installStatusOf } from "../../../lib/cli/install/status.ts";
import { loadSources } from "../../../lib/core/config/sources.ts";
import { INSTALLABLE } from "../../../lib/core/hosts/profiles.ts";
import { isOurRegistration } from "../../../lib/core/hosts/protocol/registration.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { install, USER_FILES } from "../../core/hosts/support.ts";
import { bash, command, EXECUTABLE, on, world } from "../../support/world.ts";

const settingsOf = (w, host) => Bun.JSONC.parse(w.read(USER_FILES[host]).replace(/^\uFEFF/, ""));
const blockOf = (w, host) => (host === "droid" ? settingsOf(w, host) : settingsOf(w, host).hooks);
const handlersOf = (w, host, event) => blockOf(w, host)[event].flatMap(({ hooks }) => hooks);

const THEIRS = `{
  // Mine.
  "model": "x",
  "hooks": {
    "Stop": [{ "hooks": [{ "type": "command", "command": "flask run --host localhost" }] }] // Also mine.
  }
}
`;

describe.each(Object.keys(USER_FILES))("%s", (host) => {
  const beforeTool = host === "gemini" ? "BeforeTool" : "PreToolUse";
  const call = (w, options) =>
    w.exec(["sh", "-c", handlersOf(w, host, beforeTool)[0].command], { stdin: w.event(bash()), ...options });

  test("the registration runs a later hook from awkward paths, whatever a repository puts in the environment", async () => {
    const w = world({ workspace: "home/My Projects/it's here" });
    w.executable = w.write("~/My $Tools/it's a=b/cage", "#!");
    copyFileSync(EXECUTABLE, w.executable);
    w.userFile = w.path("~/it's mine/hookcage/hooks.json");
    await w.cli(["install", host], { env: { XDG_CONFIG_HOME: w.path("~/it's mine") } });
    w.userHooks(on("PreToolUse", command("echo refused >&2; exit 2")));

    const preload = w.write("preload.js", 'require("fs").writeFileSync("preloaded", "")');
    const elsewhere = w.path("~/elsewhere");
    const env = {
      ...{ BUN_OPTIONS: `--preload ./preload.js`, BUN_BE_BUN: "1", BUN_INSPECT: "ws://127.0.0.1:0/?wait=1" },
      ...{ BUN_INSPECT_PRELOAD: preload, HOME: elsewhere, HOOKCAGE_HOOKS_FILE: elsewhere },
      ...{ XDG_CONFIG_HOME: elsewhere, XDG_STATE_HOME: elsewhere },
      ...{ BUN_BYTECODE_ORDER_OUT: elsewhere, BUN_BYTECODE_DIGEST_OUT: elsewhere },
    };
    const { stdout, stderr } = await call(w, { env });
    expect(stdout + stderr).toContain("refused");
    expect(w.audit()).toMatchObject([{ host, outcome: "block" }]);
    expect([w.exists("preloaded"), w.exists(elsewhere)]).toEqual([false, false]);

    await w.cli(["uninstall", host]);
    expect(w.exists(USER_FILES[host]) ? settingsOf(w, host) : {}).toEqual({});
  });

  test("hookcage's deadline ends before the host's timeout at every event", async () => {
    const w = world();
    await install(w, host);
    for (const event of Object.keys(blockOf(w, host))) {
      const [{ command, timeout }] = handlersOf(w, host, event);
      expect(command).toContain(`--event ${event} `);
      expect(Number(/--deadline (\d+)/.exec(command)[1]) * (host === "gemini" ? 1000 : 1)).toBeWithin(1, timeout);
    }
  });
});

test("a failure of hookcage stops a tool call, and never keeps an agent from stopping", async () => {
  const w = world();
  for (const host of ["claude", "codex", "gemini"]) await install(w, host);
  for (const host of ["claude", "codex"]) {
    expect(["PreToolUse", "Stop"].map((event) => handlersOf(w, host, event)[0].onFailure)).toEqual([
      "block",
      undefined,
    ]);
  }
  const failing = (event) =>
    w.exec(["bash", "-c", handlersOf(w, "gemini", event)[0].command], { env: { BUN_JSC_x: "1" } });
  expect(await failing("BeforeTool")).toMatchObject({ exitCode: 2, stdout: "" });
  expect(await failing("AfterAgent")).toMatchObject({ exitCode: 1 });
});

test("events that are harmful to answer are left alone", async () => {
  const w = world();
  await install(w, "claude");
  await install(w, "gemini");
  expect(settingsOf(w, "claude").hooks).not.toContainAnyKeys(["WorktreeCreate", "WorktreeRemove", "MessageDisplay"]);
  expect(settingsOf(w, "gemini").hooks).not.toContainAnyKeys(["BeforeModel", "AfterModel", "PreCompress"]);
});

test.each([
  ["with comments", THEIRS],
  ["with a byte order mark and CRLF", `\uFEFF${THEIRS.replaceAll("\n", "\r\n")}`],
  ["on one line", '{"model":"x"}'],
])("installing twice and uninstalling leaves linked settings %s as they were", async (_, original) => {
  const w = world();
  const real = w.write("~/dotfiles/claude.json", original);
  chmodSync(real, 0o600);
  mkdirSync(w.path("~/.claude"));
  symlinkSync(real, w.path(USER_FILES.claude));

  await install(w, "claude");
  const once = w.read(real);
  expect((await install(w, "claude")).stdout).toContain("already installed");
  expect(w.read(real)).toBe(once);
  expect(handlersOf(w, "claude", "Stop").filter(({ command }) => command.includes("hookcage"))).toHaveLength(1);

  await w.cli(["uninstall"]);
  expect(w.read(real)).toBe(original);
  expect(lstatSync(w.path(USER_FILES.claude)).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o600);
});

test("an older entry is updated where it stands, and duplicates and narrowed ones go", async () => {
  const w = world();
  const [old, theirs] = [command("/old/hookcage run --host codex"), command("./theirs")];
  const hooks = {
    Stop: [{ hooks: [old] }, { hooks: [theirs, old] }],
    PreToolUse: [{ matcher: "Bash", hooks: [old, theirs] }],
  };
  w.write(USER_FILES.codex, { hooks: { ...hooks, Unknown: [{ hooks: [old] }] } });
  await install(w, "codex");
  const ours = { hooks: [expect.objectContaining({ command: expect.stringContaining(EXECUTABLE) })] };
  const after = settingsOf(w, "codex").hooks;
  expect(after.Stop).toEqual([ours, { hooks: [theirs] }]);
  expect(after.PreToolUse).toEqual([{ matcher: "Bash", hooks: [theirs] }, ours]);
  expect(after.Unknown).toBeUndefined();
  expect((await w.cli(["uninstall", "codex"])).stdout).toContain("trust them again");
});

test.each(['{"hooks": {', "[]", '{"hooks": []}', '{"hooks": {"Stop": "x"}}'])(
  "%s is left untouched, and the other hosts are served",
  async (text) => {
    const w = world();
    w.write(USER_FILES.claude, text);
    w.write(USER_FILES.gemini, "");
    expect(await w.cli(["install"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(w.path(USER_FILES.claude)),
    });
    expect(w.read(USER_FILES.claude)).toBe(text);
    expect(settingsOf(w, "gemini").hooks).toContainKey("BeforeTool");
  },
);

test("--dry-run shows the change and makes none", async () => {
  const w = world();
  expect((await install(w, "codex", "--dry-run")).stdout).toContain("run --host codex");
  expect(w.exists("~/.codex")).toBe(false);
  await install(w, "codex");
  const installed = w.read(USER_FILES.codex);
  expect((await w.cli(["uninstall", "--dry-run"])).stdout).toContain("run --host codex");
  expect(w.read(USER_FILES.codex)).toBe(installed);
});

test("with no host named, those that are found are installed", async () => {
  const w = world();
  const env = { PATH: w.path("~/bin") };
  expect(await w.cli(["install"], { env })).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("No agent") });
  w.write("~/bin/gemini", "#!");
  w.write("~/moved/config.toml", "");
  await w.cli(["install"], { env: { ...env, CODEX_HOME: w.path("~/moved") } });
  expect([USER_FILES.gemini, "~/moved/hooks.json", USER_FILES.claude].map((path) => w.exists(path))).toEqual([
    true,
    true,
    false,
  ]);
});

test.each([[["install", "vim"]], [["install", "codex", "--managed"]], [["uninstall", "--managed"]]])(
  "%j is a usage error",
  async (args) => {
    expect((await world().cli(args)).exitCode).toBe(2);
  },
);

test.each([
  ["hookcage run --host claude", true],
  ['"$HOME/bin/hookcage-linux-x64" run --host codex --event Stop', true],
  ["flask run --host localhost", false],
  ["/home/hookcage/serve run --host localhost", false],
  ["./mine.sh && hookcage run --host claude", false],
  ["hookcage run --host claude; ./mine.sh", false],
])("whether %s is a registration: %p", (text, expected) => {
  expect(isOurRegistration(text)).toBe(expected);
});

describe("status", () => {
  function kinds(w, host, executable = EXECUTABLE) {
    const locations = locationsFor(w.workspace, w.env);
    const inspection = { locations, sources: loadSources(locations), environment: w.env, executable };
    return installStatusOf(
      INSTALLABLE.find(({ name }) => name === host),
      inspection,
    ).findings.map(({ kind }) => kind);
  }

  test("is missing, then clean, then stale for another executable", async () => {
    const w = world();
    w.write(USER_FILES.gemini, {});
    expect(kinds(w, "gemini")).toEqual(["missing"]);
    await install(w, "gemini");
    expect(kinds(w, "gemini")).toEqual([]);
    expect(kinds(w, "gemini", "/moved/hookcage")).toEqual(["stale"]);
  });

  test.each([
    ["gemini", ".gemini/settings.json", { hooksConfig: { enabled: false } }, ["switched-off"]],
    ["gemini", ".gemini/settings.json", { hooksConfig: { disabled: ["hookcage"] } }, ["switched-off"]],
    ["gemini", USER_FILES.gemini, "// Gemini takes comments.\n{}", []],
    ["gemini", ".hookcage/hooks.json", { hooks: on("PreCompact", command("true")) }, ["unsubscribed"]],
    ["codex", ".codex/config.toml", "[features]\nhooks = false\n", ["unapproved", "switched-off"]],
    ["codex", USER_FILES.codex, "\uFEFF{}", ["unapproved", "switched-off"]],
    ["codex", USER_FILES.codex, { hooks: on("Stop", { type: "http" }) }, ["unapproved", "switched-off"]],
    [
      "copilot",
      ".github/hooks/a.json",
      { hooks: { agentStop: [{ type: "command", bash: "true" }] } },
      ["native-hooks"],
    ],
    ["salaam", ".salaam/hooks.json", { hooks: on("Stop", command("true")) }, ["native-hooks"]],
  ])("on %s, %s with %j gives %j", async (host, path, content, expected) => {
    const w = world();
    w.write(path, content);
    await install(w, host);
    expect(kinds(w, host)).toEqual(expected);
  });
});

test.each([
  ["*", true],
  ["", true],
  ["Bash", false],
])("whether a registration with the matcher %j covers every call: %p", async (matcher, covers) => {
  const w = world();
  await install(w, "gemini");
  const settings = settingsOf(w, "gemini");
  settings.hooks.BeforeTool[0].matcher = matcher;
  w.write(USER_FILES.gemini, settings);
  expect(hasOwnRegistration("gemini", "BeforeTool", w.env)).toBe(covers);
  expect((await w.cli(["doctor"])).stdout.includes("incomplete or have been edited")).toBe(!covers);
  expect((await w.cli(["install", "gemini"])).stdout.includes("already installed")).toBe(covers);
});
