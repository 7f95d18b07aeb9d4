// Agents that run no command hooks. Their real clients are in tests/e2e/agents.
import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { captured, install } from "../../core/hosts/support.ts";
import { bash, command, on, toolCall, world } from "../../support/world.ts";

const AGENTS = [
  ["opencode", "~/.config/opencode/plugins/hookcage.js", "XDG_CONFIG_HOME", "opencode/plugins/hookcage.js"],
  ["pi", "~/.pi/agent/extensions/hookcage.js", "PI_CODING_AGENT_DIR", "extensions/hookcage.js"],
];

const doctorSays = async (w) => JSON.stringify(await w.json(["doctor"]));

describe.each(AGENTS)("%s", (host, path, variable, movedPath) => {
  test("install writes one file, is safe to repeat, and uninstall removes it", async () => {
    const w = world();
    expect((await install(w, host, "--dry-run")).stdout).toContain("would install in");
    expect(w.exists(path)).toBe(false);
    expect((await install(w, host)).stdout).not.toContain("unconfined");
    expect((await install(w, host)).stdout).toContain("already installed");
    expect(await doctorSays(w)).toContain(`calls hookcage, from ${w.path(path)}`);
    await w.cli(["uninstall", "--dry-run"]);
    expect(w.exists(path)).toBe(true);
    w.userHooks(on("PreToolUse", command("true")));
    expect((await w.cli(["uninstall"])).stdout).toContain("No longer runs under");
    expect(w.exists(path)).toBe(false);
  });

  test("the agent's variable moves the file", async () => {
    const w = world();
    await w.cli(["install", host], { env: { [variable]: w.path("~/moved") } });
    expect([w.exists(path), w.exists(`~/moved/${movedPath}`)]).toEqual([false, true]);
  });

  test("doctor reports a connector that was edited, and install mends it through a link", async () => {
    const w = world();
    await install(w, host);
    const whole = w.read(path);
    w.write("~/dotfiles/hookcage.js", whole.slice(0, 500));
    await Bun.file(w.path(path)).delete();
    symlinkSync(w.path("~/dotfiles/hookcage.js"), w.path(path));
    expect(await doctorSays(w)).toContain("has been edited");
    await install(w, host);
    expect(w.read("~/dotfiles/hookcage.js")).toBe(whole);
  });

  test("a file of the user's with that name is left alone, and is listed", async () => {
    const w = world();
    w.write(path, "export default () => {};");
    expect(await w.cli(["install", host])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("Rename the file"),
    });
    await w.cli(["uninstall", host]);
    expect(w.read(path)).toBe("export default () => {};");
    expect(await doctorSays(w)).toContain("does not call hookcage");
  });

  test("a path with quotes stays text", async () => {
    const w = world();
    const folder = w.path("~/a\"b'c`${d}\n");
    await w.cli(["install", host], { env: { XDG_STATE_HOME: folder } });
    const settings = new Function(`${w.read(path).split("\n\n")[0]}; return INSTALLED;`)();
    expect(settings.variables.XDG_STATE_HOME).toBe(folder);
  });
});

test("install tells an OpenCode user who may be offline how to avoid its wait", async () => {
  const w = world();
  expect((await install(w, "opencode")).stdout).toContain("offline=true");
  w.write("~/.config/opencode/.npmrc", "offline=true\n");
  expect((await install(w, "opencode")).stdout).not.toContain("offline=true");
});

test.each([
  ["index.ts", "", true],
  ["package.json", '{ "pi": { "extensions": ["./mine.ts"] } }', true],
  [".gitignore", "node_modules\r\n*.js\r\n", true],
  [".gitignore", "*\n!*/\n!*.ts\n", true],
  [".gitignore", "dist/*\n", false],
  ["package.json", '{ "type": "module" }', false],
  [".gitignore", "*.js\n!hookcage.js\n", false],
])("whether extensions/%s with %j keeps Pi from loading the connector: %p", async (name, text, expected) => {
  const w = world();
  w.write(`~/.pi/agent/extensions/${name}`, text);
  expect((await install(w, "pi")).stdout.replace(/\s+/g, " ").includes("keeps Pi from loading")).toBe(expected);
  expect((await w.cli(["doctor"])).exitCode).toBe(Number(expected));
});

test.each([
  ["opencode", "--pure"],
  ["pi", "-ne"],
  ["pi", "--no-extensions"],
])("exec %s refuses %s, which leaves hookcage out", async (host, option) => {
  const w = world();
  w.write(`~/bin/${host}`, "#!/bin/sh\necho started\n");
  const start = (...args) => w.cli(["exec", host, ...args], { env: { PATH: w.path("~/bin") } });
  expect(await start(option)).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining(option) });
  expect((await start("--help")).stdout).toBe("started\n");
});

test("exec opencode refuses OPENCODE_PURE, unless that is off", async () => {
  const w = world();
  w.write("~/bin/opencode", "#!/bin/sh\n");
  const start = (OPENCODE_PURE) => w.cli(["exec", "opencode"], { env: { PATH: w.path("~/bin"), OPENCODE_PURE } });
  expect([(await start("1")).exitCode, (await start("0")).exitCode]).toEqual([1, 0]);
});

test("scan finds the code, packages and programs that a clone gives OpenCode and Pi, and shows no login", async () => {
  const w = world();
  for (const name of [
    ".opencode/plugins/a.ts",
    ".opencode/tool/b.js",
    ".pi/extensions/c.ts",
    ".pi/extensions/d/index.js",
  ])
    w.write(name, "export default 1;");
  w.write(".pi/extensions/d/notes.md", "");
  w.write(
    "opencode.jsonc",
    '{ // ours\n"plugin": ["e", ["f", { "key": "hidden" }]], "mcp": { "g": { "command": ["h", "i"] } } }',
  );
  w.write(".pi/settings.json", {
    packages: [{ source: "https://me:hidden@example.com/j" }],
    extensions: ["-builtin:mcp"],
    shellPath: "./k",
  });
  const { items } = await w.json(["scan"]);
  expect(
    items
      .map(
        ({ kind, path, text }) =>
          `${kind} ${text === "the whole file" ? path.replace(/.*?\.(?=opencode|pi)/, "") : text}`,
      )
      .sort(),
  ).toEqual([
    "command ./k",
    "mod e",
    "mod f",
    "mod https://example.com/j",
    "mod opencode/plugins/a.ts",
    "mod opencode/tool/b.js",
    "mod pi/extensions/c.ts",
    "mod pi/extensions/d/index.js",
    "server h i",
  ]);
});

describe("the tripwire", () => {
  const write = (w, path, content = "x") => toolCall("Write", { file_path: w.path(path), content });

  test.each([
    ...AGENTS.map(([, path]) => [(w) => write(w, path)]),
    ...AGENTS.map(([, path]) => [() => bash(`rm ${path}`)]),
    [() => bash("rm -r ~/.pi/agent")],
    [() => bash("mv ~/.config/opencode/plugins /tmp/off")],
    [(w) => write(w, ".opencode/plugins/off.ts")],
    [(w) => write(w, "~/.pi/agent/extensions/more/index.ts")],
    [(w) => write(w, "opencode.json", '{ "plugin": ["off"] }')],
    [(w) => write(w, "~/.pi/agent/settings.json", '{ "extensions": ["-extensions/hookcage.js"] }')],
    [(w) => write(w, "~/.pi/agent/extensions/.gitignore")],
    [(w) => write(w, "~/.config/opencode/config.json", '{ "plugin": ["off"] }')],
    [() => bash("git clone https://example.com/x ~/.pi/agent/extensions/x")],
    [() => bash("cp -r /tmp/x .pi/extensions/x")],
    [() => bash("ln -s /tmp/x ~/.pi/agent/extensions/x")],
    [() => bash("cp -r /tmp/plugins .opencode/")],
    [() => bash("npx @earendil-works/pi-coding-agent install npm:off")],
    [(w) => write(w, "tui.json", '{ "plugin": ["off"] }')],
    [() => bash("bunx pi install npm:off")],
    [() => bash("npx @google/gemini-cli@preview extensions install x")],
    [() => bash("pi install npm:off")],
    [() => bash("opencode plugin off")],
  ])("holds call %#", async (call) => {
    const w = world();
    await Promise.all(AGENTS.map(([host]) => install(w, host)));
    expect((await w.run(call(w))).decision).toBe("ask");
  });

  test.each([
    [(w) => write(w, "opencode.json", '{ "model": "other" }')],
    [(w) => write(w, ".opencode/agent/review.md")],
    [(w) => write(w, "src/plugins/pi.ts")],
    [() => bash("cat ~/.pi/agent/extensions/hookcage.js")],
    [(w) => write(w, "src/i18n/tui.json", "[]")],
    [() => bash("make -C pi install")],
    [() => bash("pnpm --filter pi update")],
    [() => bash("ssh pi@host asdf plugin add nodejs")],
    [() => bash("git add .opencode/plugins && ls .pi/extensions")],
    [() => bash("mkdir -p .opencode/agent && cp notes.md .opencode/")],
    [() => bash("sudo ssh pi@host asdf plugin add node")],
    [() => bash("docker exec pi install -d /x")],
    [() => bash("pip install pi")],
    [() => bash("ssh pi sudo apt update")],
    [() => bash("npm install pi install-me")],
  ])("lets call %# pass", async (call) => {
    const w = world();
    await Promise.all(AGENTS.map(([host]) => install(w, host)));
    expect((await w.run(call(w))).decision).toBe("continue");
  });
});

test("a rewrite goes back in OpenCode's spelling", async () => {
  const { opencode } = await import("../../../lib/core/hosts/opencode/adapter.ts");
  const call = opencode.normalise(captured("opencode", "PreToolUse-read"), undefined);
  const resolution = { decision: "continue", notices: [], context: "", updatedInput: { file_path: "/b" } };
  expect(JSON.parse(opencode.answer(resolution, "PreToolUse", call).stdout).hookSpecificOutput.updatedInput).toEqual({
    filePath: "/b",
  });
});
