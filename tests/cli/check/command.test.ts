import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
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
    '.hookcage/hooks.json:4:33: error: "bash" is in the wrong case, so it matches only under copilot\n  fix: Write "Bash".',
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
  for (const target of INSTALLABLE) {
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
  const adviceOn = async (w) => (await w.json(["check"])).findings.filter(({ code }) => /grant|sandbox/.test(code));

  test.each([
    ["a.sh", 'RULES="$HOME/rules.txt"\ngrep -qf "$RULES"', { read: ["~/rules.txt"] }],
    ["a.sh", "mkdir -p ~/logs/hooks src/out .claude/logs", { write: ["~/logs/hooks/"] }],
    ["a.sh", "sed -E s/a/b/ ~/notes.txt", { read: ["~/notes.txt"] }],
    ["a.sh", "sort -o ~/notes.txt in.txt", { write: ["~/notes.txt"] }],
    ["a.sh", "sort ~/me@work.txt", { read: ["~/me@work.txt"] }],
    ["a.sh", "ln -s ~/notes.txt notes.txt", { read: ["~/notes.txt"] }],
    ["a.sh", "mv ~/notes.txt notes.txt", { write: ["~/notes.txt"] }],
    ["a.sh", "touch ~/flag; wc -l ~/notes.txt", { read: ["~/notes.txt"], write: ["~/flag"] }],
    ["a.sh", "git --no-pager commit -m x", { git: "write" }],
    ["a.sh", "git -C . fetch", { network: true }],
    ["a.js", "fs.appendFileSync(process.env.HOME + '/a.log', 'x')", { write: ["~/a.log"] }],
    ["a.sh", 'sed -Ei s/a/b/ ~/notes/a.txt a.ts "$1"', { write: ["~/notes/"] }],
    ["a.sh", "[[ -f ~/flag ]] || exit 0", { read: ["~/flag"] }],
    ["a.sh", 'mkdir -p ~/logs; cat >> "$HOME/logs/$(date +%F).log"', { write: ["~/logs/"] }],
    ["a.sh", 'curl -H "$API_TOKEN" "${NTFY_URL:-}" "${DEBUG:-}"', { network: true, env: ["API_TOKEN", "NTFY_URL"] }],
    ["a.sh", 'echo A=1 >> "$CLAUDE_ENV_FILE"', { envFile: true }],
    [
      "a.py",
      'import requests\nrules = Path.home() / ".team" / "rules.json"',
      { network: true, read: ["~/.team/rules.json"] },
    ],
    ["a.py", 'open(Path(__file__).parent / "beside.json")', { read: ["~/hooks/beside.json"] }],
    [
      "a.js",
      'appendFileSync(join(homedir(), "calls.log"), process.env.MY_KEY)',
      { env: ["MY_KEY"], write: ["~/calls.log"] },
    ],
  ])("%s: %j", async (name, source, sandbox) => {
    const w = world();
    w.write("~/hooks/beside.json", "[]");
    w.write(`~/hooks/${name}`, source);
    const text = `${{ sh: "bash", py: "python3", js: "node" }[name.slice(2)]} ~/hooks/${name}`;
    w.userHooks(on("SessionStart", command(text)));
    const [{ fix }, ...others] = await adviceOn(w);
    expect([JSON.parse(fix.slice(fix.indexOf("{"))), ...others]).toEqual([sandbox]);

    w.userHooks(on("SessionStart", command(text, { sandbox })));
    expect(await adviceOn(w)).toEqual([]);
  });

  test.each([
    ["cat ~/.ssh/id_ed25519", "credentials"],
    ["echo a >> ~/.bashrc", "run that later"],
    ['cat "$HOME/$1"', "too much"],
    ["echo a >> .claude/hooks/guard.sh", "protected"],
    ["touch /tmp/flag", "$TMPDIR"],
    ["notify-send done", '"notify"'],
  ])("%s gets advice and no grant", async (text, fix) => {
    const w = world();
    w.userHooks(on("Stop", command(text)));
    expect(await adviceOn(w)).toMatchObject([{ code: "sandbox-refuses", fix: expect.stringContaining(fix) }]);
  });

  test.each([
    'grep -q -e "$HOME/private" -e ~/diary.txt',
    "forbid() { :; }; forbid ~/private",
    'echo ~/private; realpath ~/private; python3 -c "" ~/private',
    "git --no-pager log --grep commit; git stash list",
  ])("%s opens nothing that it names", async (text) => {
    const w = world();
    w.userHooks(on("Stop", command(text)));
    expect(await adviceOn(w)).toEqual([]);
  });

  test("a copy of too many files to follow is no finding", async () => {
    const w = world();
    w.userHooks(on("Stop", command(`cp ${"a ".repeat(3000)}${"b".repeat(2000)}`)));
    expect((await w.json(["check"])).findings).toEqual([]);
  });

  const grantsIn = (findings) =>
    findings.flatMap(({ code, fix }) => (code === "missing-grant" ? JSON.parse(fix.slice(fix.indexOf("{"))) : code));

  test.each([
    ["http://127.0.0.1:8001/", ["127.0.0.1:8002"], [{ network: ["127.0.0.1:8001"] }]],
    ["http://127.0.0.1:8001/", ["127.0.0.1:8001"], []],
    ["http://127.0.0.1:8001/", ["127.0.0.1"], []],
    ["http://localhost:8001/", ["127.0.0.1:8001"], []],
    ["'http://[::1]:8001/'", undefined, [{ network: ["[::1]:8001"] }]],
    ["https://a.invalid/", ["a.invalid:80"], [{ network: ["a.invalid"] }]],
    ["https://a.invalid/", ["a.invalid:443"], []],
    ["https://a.invalid/ https://b.invalid/", ["a.invalid"], [{ network: ["b.invalid"] }]],
    ["https://a.invalid/", undefined, [{ network: ["a.invalid"] }]],
    ["https://a.invalid/", false, []],
    ['"$1"', undefined, [{ network: true }]],
    ['"$1"', false, []],
    ["http://metadata.invalid/", undefined, ["sandbox-refuses"]],
  ])("curl %s with the network %j lacks %j", async (address, network, expected) => {
    const w = world();
    w.userHooks(on("Stop", command(`curl ${address}`, { sandbox: { network } })));
    expect(grantsIn(await adviceOn(w))).toEqual(expected);
  });

  test.each([
    ["echo x > ~/.claude/mytool/count", { write: ["~/.claude/mytool/"] }],
    ["echo x > ~/.copilot/mytool/count", { write: ["~/.copilot/mytool/"] }],
    ["echo x >> ~/.claude/projects/hook.log", { write: ["~/.claude/projects/hook.log"] }],
    ["echo x >> ~/.local/share/other/hook.log", { write: ["~/.local/share/other/hook.log"] }],
    ["echo x >> .claude/hooks/debug.log", { write: [".claude/hooks/debug.log"] }],
    ["echo x > ~/.claude/count", { write: ["~/.claude/count"] }],
    ["echo x > .claude/hooks/logs/count", { write: [".claude/hooks/logs/"] }],
  ])("check and allow offer the same for %s", async (text, grants) => {
    const w = world();
    for (const folder of ["~/.claude/mytool", "~/.copilot/mytool", ".claude/hooks/logs"])
      w.write(`${folder}/count`, "");
    for (const path of ["~/.claude/projects/a/b.jsonl", "~/.local/share/other/history"]) w.write(path, "");
    w.userHooks(on("Stop", command(text)));
    await w.run({ hook_event_name: "Stop" });
    const { hooks } = await w.json(["allow"]);
    expect([grantsIn(await adviceOn(w)), hooks[0].needs.map((need) => need.grants)]).toEqual([[grants], [grants]]);
    w.userHooks(on("Stop", command(text, { sandbox: grants })));
    expect(await adviceOn(w)).toEqual([]);
  });

  test("a name is granted as it is written, with its digits and through its link", async () => {
    const w = world();
    symlinkSync(w.write("~/dotfiles/rules.txt", ""), w.path("~/rules.txt"));
    w.userHooks(on("Stop", command("cat ~/rules.txt ~/team/rules-2024.txt ~/team/a.log.1")));
    expect(grantsIn(await adviceOn(w))).toEqual([{ read: ["~/rules.txt", "~/team/a.log.1", "~/team/rules-2024.txt"] }]);
  });

  test("what the sandbox gives anyway needs no grant", async () => {
    const w = world();
    w.write("~/.config/git/ignore", "");
    w.repoHooks(on("Stop", command('echo "$RUFF_CACHE_DIR" "$GIT_OPTIONAL_LOCKS"; cat ~/.config/git/ignore > src/a')));
    expect(await adviceOn(w)).toEqual([]);
  });

  test.each(["TMPDIR:-/tmp", "XDG_CACHE_HOME:-$HOME/.cache", "XDG_STATE_HOME:-$HOME/.local/state"])(
    "the default in ${%s} needs no grant, since a hook has the variable",
    async (expansion) => {
      const w = world();
      w.userHooks(on("Stop", command(`echo a > "\${${expansion}}/a.log"`)));
      expect(await adviceOn(w)).toEqual([]);
      w.userHooks(on("Stop", command(`echo a > "\${OTHER_${expansion}}/a.log"`)));
      expect(await adviceOn(w)).toHaveLength(1);
    },
  );

  test("a path that git's settings protect is known to be refused", async () => {
    const w = world();
    w.write(".git/config", "[core]\nhooksPath = tools/git\n");
    w.write("tools/git/pre-commit", "");
    w.repoHooks(on("Stop", command("echo a > tools/git/pre-commit; echo a > src/log")));
    expect(await adviceOn(w)).toMatchObject([
      { code: "sandbox-refuses", message: expect.stringContaining("pre-commit") },
    ]);
  });

  test("a repository's hook needs a grant for a script in the home folder", async () => {
    const w = world();
    w.write("~/a.sh", "#!/bin/sh\n");
    w.repoHooks(on("Stop", command("~/a.sh")));
    expect(await adviceOn(w)).toMatchObject([{ fix: expect.stringContaining('"read": ["~/a.sh"]') }]);
  });

  test("what the user grants to every hook counts for a repository's", async () => {
    const w = world();
    w.repoHooks(on("Stop", command("cat ~/tools/a")));
    expect(await adviceOn(w)).toHaveLength(1);
    w.userHooks({}, { sandbox: { read: ["~/tools"] } });
    expect(await adviceOn(w)).toEqual([]);
  });
});
