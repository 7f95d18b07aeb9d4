import { describe, expect, test } from "bun:test";
import { INSTALLABLE } from "../../../lib/core/hosts/profiles.ts";
import { command, on, plugin, world } from "../../support/world.ts";

const MISTAKEN = `{
  // Guards
  "hooks": {
    "PreToolUse": [{ "matcher": "bash", "hooks": [
      { "type": "command", "command": "true", "timeout": 5000 },
    ]}],
  },
}`;

test("checks both files, says where and how to fix, and fails only on errors", async () => {
  const w = world();
  w.userHooks(on("Stop", command("true", { timeout: 900 })));
  expect(await w.cli(["check"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("0 errors and 1 warning"),
  });

  w.write(".hookcage/hooks.json", MISTAKEN);
  const { stdout, exitCode } = await w.cli(["check"]);
  expect(exitCode).toBe(1);
  expect(stdout).toContain(
    '.hookcage/hooks.json:4:33: error: "bash" is in the wrong case, so it matches only under copilot, opencode and pi\n  fix: Write "Bash".',
  );
  expect(stdout).toContain(".hookcage/hooks.json:5:58: warning:");
  expect(stdout).toEndWith("1 error and 2 warnings in ~/.config/hookcage/hooks.json and .hookcage/hooks.json.\n");
});

test("a byte order mark and CRLF change no finding", async () => {
  const w = world();
  w.write(".hookcage/hooks.json", MISTAKEN);
  const plain = await w.json(["check"]);
  w.write(".hookcage/hooks.json", `\uFEFF${MISTAKEN.replaceAll("\n", "\r\n")}`);
  expect(await w.json(["check"])).toEqual({ ...plain, errors: 1, warnings: 1 });
});

test("what install writes is sound for every agent", async () => {
  const w = world();
  for (const target of INSTALLABLE.filter(({ registration }) => !registration.connector)) {
    await w.cli(["install", target.name]);
    expect(await w.json(["check", target.userFile(w.home, {})])).toMatchObject({
      files: [{ format: target.name }],
      findings: [],
    });
  }
});

test("with no hook file it succeeds, but a named file must exist", async () => {
  const w = world();
  expect(await w.cli(["check"])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("hookcage init") });
  expect(await w.cli(["check", "gone.json"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("gone.json"),
  });
});

test.each([
  ["too large", " ".repeat((1 << 20) + 1), "unreadable"],
  ["not text", new Uint8Array([0xff, 0xfe, 0]), "syntax"],
  ["nested without end", "[".repeat(200_000), "syntax"],
  ["given a wrong setting", '{ "stopLimit": "many" }', "invalid-setting"],
])("a file that is %s is one error", async (_, content, code) => {
  const w = world();
  w.write(w.userFile, content);
  expect((await w.json(["check"])).findings).toMatchObject([{ path: w.userFile, severity: "error", code }]);
});

test("runs nothing, and prints no control character from the file", async () => {
  const w = world();
  w.write("p.ts", 'await Bun.write("marker", "");');
  w.repoHooks({ ...on("Stop", [plugin("p.ts"), command("echo $(touch marker); ./\x1b[2Jgone.sh")]) });
  const { stdout } = await w.cli(["check"]);
  expect(stdout).toContain("\\x1b[2Jgone.sh does not exist");
  expect(w.exists("marker")).toBe(false);
});

describe("likely missing grants", () => {
  const adviceOn = async (w) =>
    (await w.json(["check"])).findings.filter(({ code }) => /grant|sandbox|desktop/.test(code));

  test.each([
    ["a.sh", 'test "$SAFETY_LEVEL" = strict', { env: ["SAFETY_LEVEL"] }],
    ["a.sh", 'curl -H "$API_TOKEN" "${NTFY_URL:-}" "${DEBUG:-}"', { env: ["API_TOKEN", "NTFY_URL"] }],
    ["a.sh", 'echo A=1 >> "$CLAUDE_ENV_FILE"', { envFile: true }],
    ["a.sh", "npx -y greet", { network: ["registry.npmjs.org"] }],
    ["a.sh", "uvx greet", { network: ["pypi.org", "files.pythonhosted.org"] }],
    ["a.py", 'os.environ["DB_PASSWORD"]', { env: ["DB_PASSWORD"] }],
    ["a.js", 'appendFileSync(join(homedir(), "calls.log"), process.env.MY_KEY)', { env: ["MY_KEY"] }],
  ])("%s: %j", async (name, source, sandbox) => {
    const w = world();
    w.write(`~/hooks/${name}`, source);
    const text = `${{ sh: "bash", py: "python3", js: "node" }[name.slice(2)]} ~/hooks/${name}`;
    w.userHooks(on("SessionStart", command(text)));
    const [{ fix }, ...others] = await adviceOn(w);
    expect([JSON.parse(fix.slice(fix.indexOf("{"))), ...others]).toEqual([sandbox]);

    w.userHooks(on("SessionStart", command(text, { sandbox })));
    expect(await adviceOn(w)).toEqual([]);
  });

  test("a program of the desktop gets advice and no grant, unless the sandbox is off", async () => {
    const w = world();
    w.userHooks(on("Stop", command("notify-send done")));
    expect(await adviceOn(w)).toMatchObject([{ code: "desktop-closed" }]);
    w.userHooks(on("Stop", command("notify-send done", { sandbox: "off" })));
    expect(await adviceOn(w)).toEqual([]);
  });

  test.each([
    "cat ~/notes.txt; echo a >> ~/logs/a.log",
    "curl https://a.invalid/",
    "git commit -m x; git fetch",
    `python3 -c 'import requests; open(Path.home() / "notes.txt")'`,
    `node -e 'fetch(url)'`,
  ])("no file, host or git is guessed from %s", async (text) => {
    const w = world();
    w.write("~/notes.txt", "");
    w.userHooks(on("Stop", command(text)));
    expect(await adviceOn(w)).toEqual([]);
  });

  test("a copy of too many files to follow is no finding", async () => {
    const w = world();
    w.userHooks(on("Stop", command(`cp ${"a ".repeat(3000)}${"b".repeat(2000)}`)));
    expect((await w.json(["check"])).findings).toEqual([]);
  });

  test.each([
    [["pypi.org"], ["files.pythonhosted.org"]],
    [["pypi.org", "files.pythonhosted.org"], undefined],
    [true, undefined],
    [false, undefined],
  ])("uvx with the network %j lacks %j", async (network, lacking) => {
    const w = world();
    w.userHooks(on("Stop", command("uvx greet", { sandbox: { network } })));
    const offered = (await adviceOn(w)).map(({ fix }) => JSON.parse(fix.slice(fix.indexOf("{"))));
    expect(offered).toEqual(lacking ? [{ network: lacking }] : []);
  });

  test.each([
    'echo "$RUFF_CACHE_DIR" "$GIT_OPTIONAL_LOCKS" "$TMPDIR" "$XDG_STATE_HOME" "$HOME"',
    'LEVEL=1; echo "$LEVEL" "${DEBUG:-}"',
    "true # $API_TOKEN; uvx greet",
  ])("%s needs no grant", async (text) => {
    const w = world();
    w.repoHooks(on("Stop", command(text)));
    expect(await adviceOn(w)).toEqual([]);
  });

  test("what the user grants to every hook counts for a repository's", async () => {
    const w = world();
    w.repoHooks(on("Stop", command('echo "$LEVEL"')));
    expect(await adviceOn(w)).toHaveLength(1);
    w.userHooks({}, { sandbox: { env: ["LEVEL"] } });
    expect(await adviceOn(w)).toEqual([]);
  });
});

test("a plugin may import a file of more than 1 MiB", async () => {
  const w = world();
  w.write(".hookcage/big.js", `// ${"x".repeat(1_200_000)}`);
  w.write(".hookcage/a.ts", 'import "./big.js"; export default () => {};');
  w.repoHooks({ Stop: [{ hooks: [{ type: "plugin", path: ".hookcage/a.ts" }] }] });
  expect(await w.cli(["check"])).toMatchObject({ exitCode: 0 });
});
