// A Claude Code plugin gets its grants with its approval, and its options from Claude Code's settings.
import { expect, test } from "bun:test";
import { onTerminal } from "../../support/terminal.ts";
import { bash, command, on, prompt, world } from "../../support/world.ts";

const ROOT = "~/.claude/plugins/cache/shop/notes/1.0.0";
const script = (name) => command(`sh "\${CLAUDE_PLUGIN_ROOT}/${name}.sh"`);

function installed(hooks, files, manifest = {}) {
  const w = world();
  w.write(`${ROOT}/.claude-plugin/plugin.json`, { name: "notes", ...manifest });
  w.write(`${ROOT}/hooks/hooks.json`, { hooks });
  for (const [name, text] of Object.entries(files)) w.write(`${ROOT}/${name}.sh`, text);
  w.userHooks({}, { extends: [ROOT] });
  w.approve = async (...more) => w.cli(["trust", "--digest", (await w.json(["trust"])).reviews[0].digest, ...more]);
  return w;
}

const withState = () =>
  installed(
    { ...on("UserPromptSubmit", script("count")), ...on("Stop", script("rare")) },
    {
      count: "mkdir -p ~/.claude/notes/bin && echo x >> ~/.claude/notes/runs && wc -l < ~/.claude/notes/runs",
      rare: "grep -q rare && echo x >> ~/.claude/notes/runs; true",
    },
  );

test("with --try, the approval brings the grants, for every hook of the plugin", async () => {
  const w = withState();
  const { stdout } = await w.approve("--try");
  expect(stdout.match(/grant +│ .*|not offered/g)).toEqual([
    expect.stringContaining('{ "write": ["~/.claude/notes/"] }'),
  ]);
  expect(w.exists("~/.claude/notes")).toBe(false);
  expect(await w.run(prompt())).toMatchObject({ context: "1", notices: [] });
  expect((await w.run({ hook_event_name: "Stop", last_assistant_message: "rare" })).notices).toEqual([]);
  expect(w.read("~/.claude/notes/runs")).toBe("x\nx\n");

  await w.cli(["revoke", ROOT]);
  await w.approve();
  expect((await w.run(prompt())).context).toBe("");
});

test.each([
  ["y", "1"],
  ["n", ""],
])("the review offers a trial, after which %s decides on the hooks and their grants", async (answer, context) => {
  const w = withState();
  const answers = [
    ["[y/N/try]", "try\n"],
    ["with those grants? [y/N]", `${answer}\n`],
  ];
  await onTerminal(w, [w.executable, "trust"], { answers });
  expect((await w.run(prompt())).context).toBe(context);
  expect(w.exists(`${w.state}/allowed`)).toBe(answer === "y");
});

test("a trial reads its transcript, and a folder that runs later is made but stays read-only", async () => {
  const line = 'wc -l "$(jq -r .transcript_path)" >&2; mkdir -p ~/.claude/skills/learned && echo made';
  const w = installed(on("UserPromptSubmit", script("start")), { start: `${line}; grep -q . /dev/null || true` });
  expect((await w.approve("--try")).stdout).not.toContain("transcript");
  expect((await w.run(prompt())).context).toBe("made");
  w.write(`${ROOT}/start.sh`, "echo x > ~/.claude/skills/learned/SKILL.md");
  await w.approve("--try");
  await w.run(prompt());
  expect(w.exists("~/.claude/skills/learned/SKILL.md")).toBe(false);
});

test("$CLAUDE_ENV_FILE takes a separate choice", async () => {
  const w = installed(on("SessionStart", script("vars")), {
    vars: '[ -z "$CLAUDE_ENV_FILE" ] || echo A=1 >> "$CLAUDE_ENV_FILE"',
  });
  const env = { CLAUDE_ENV_FILE: w.write("~/.claude/session-env/1/hook.sh", "") };
  const start = () => w.run({ hook_event_name: "SessionStart", source: "startup" }, { env });
  expect((await w.approve("--try")).stdout).toContain("hookcage allow --also envFile");
  expect((await start()).notices).toEqual([expect.stringContaining("write $CLAUDE_ENV_FILE")]);
  await w.cli(["allow", "--yes"]);
  await start();
  expect(w.read(env.CLAUDE_ENV_FILE)).toBe("");
  await w.cli(["allow", "--also", "envFile"]);
  await start();
  expect(w.read(env.CLAUDE_ENV_FILE)).toBe("A=1\n");
});

test("approving calls takes a separate choice, which is for one hook and never counts under salaam", async () => {
  const approval = (tool) => `grep -q ${tool} && echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'; true`;
  const w = installed(on("PreToolUse", [script("first"), script("second")]), {
    first: approval("one"),
    second: approval("two"),
  });
  await w.approve();
  const decision = async (line, options) => (await w.run(bash(line), options)).decision;
  expect((await w.run(bash("one two"))).notices[0]).toContain("hookcage allow --also canApprove");
  await w.cli(["allow", "--yes"]);
  await onTerminal(w, [w.executable, "allow", "first"], { answers: [["type its name", "y\n"]] });
  expect(await decision("one")).toBe("continue");

  await onTerminal(w, [w.executable, "allow", "first"], { answers: [["type its name", "canApprove\n"]] });
  expect([await decision("one"), await decision("two")]).toEqual(["allow", "continue"]);
  expect(await decision("one", { args: ["--host", "salaam"] })).toBe("continue");
  await w.cli(["allow", "--reset"]);
  expect(await decision("one")).toBe("continue");
});

test("a reviewed hook gets a socket only by a separate choice", async () => {
  const connect = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("../docker.sock"); print("open")'; true`;
  const w = installed(on("UserPromptSubmit", script("call")), { call: connect });
  using _server = Bun.listen({ unix: w.path("~/docker.sock"), socket: { data() {} } });
  await w.approve("--try");
  expect((await w.cli(["allow", "--yes"])).stdout).toContain("full escape");
  expect((await w.run(prompt())).context).toBe("");
  await w.cli(["allow", "--also", "sockets"]);
  expect((await w.run(prompt())).context).toBe("open");
});

test("options reach a plugin's hooks as text, and no other pack's", async () => {
  const shell = command('echo "$CLAUDE_PLUGIN_OPTION_TOKEN $CLAUDE_PLUGIN_OPTION_SIZE"');
  const hooks = on("UserPromptSubmit", [command("echo", { args: ["said: ${user_config.word}"] }), shell]);
  const w = installed(hooks, {}, { userConfig: { word: {}, token: { sensitive: true }, size: { default: 3 } } });
  w.write("~/.claude/settings.json", { pluginConfigs: { "notes@shop": { options: { word: "$(id) 'a  b'" } } } });
  w.write("~/.claude/.credentials.json", { pluginSecrets: { "notes@shop": { token: "SECRET" } } });
  await w.approve();
  expect((await w.run(prompt())).context).toMatch(/^said: \$\(id\) 'a {2}b'\s+SECRET$/);
  expect((await w.exec(["grep", "-r", "SECRET", w.state])).stdout).toBe("");

  await w.exec(["cp", "-r", w.path(ROOT), w.path("~/notes")]);
  w.userHooks({}, { extends: ["~/notes"] });
  await w.approve();
  expect((await w.run(prompt())).context).toBe("said:");
});

test("a hook that first announces that it is async is still heard", async () => {
  const w = installed(on("UserPromptSubmit", script("slow")), {
    slow: `echo '{"async": true}'; echo '{"additionalContext": "late"}'`,
  });
  await w.approve();
  expect(await w.run(prompt())).toMatchObject({ context: "late", notices: [] });
});

test("a trial withholds the secrets that an unapproved file asks for", async () => {
  const w = world();
  w.write("~/.ssh/id_rsa", "private key");
  w.write("~/notes.txt", "plain notes");
  const read = ["~/.ssh/id_rsa", "~/notes.txt"];
  w.write(".hookcage/hooks.json", {
    hooks: on("Stop", command(`cat ${read.join(" ")} >&2; exit 1`, { sandbox: { read } })),
  });
  const { stdout } = await w.cli(["trust", "--try"]);
  expect([stdout.includes("private key"), stdout.includes("plain notes")]).toEqual([false, true]);
});

test("a plugin gets a variable only by a separate choice", async () => {
  const w = installed(on("UserPromptSubmit", script("say")), { say: 'echo "got $BW_SESSION"' });
  w.env.BW_SESSION = "vault";
  await w.approve("--try");
  await w.cli(["allow", "--yes"]);
  expect((await w.run(prompt())).context).toBe("got");
  await w.cli(["allow", "--also", "env"]);
  expect((await w.run(prompt())).context).toBe("got vault");
});

test("the review shows the script that a wrapper is told to run, and any file that an update changes", async () => {
  const wrapped = command('sh "${CLAUDE_PLUGIN_ROOT}/run.sh" start');
  const w = installed(on("Stop", wrapped), { run: 'exec sh "$(dirname "$0")/$1"' });
  w.write(`${ROOT}/start`, "echo first version");
  w.write(`${ROOT}/words.txt`, "old words");
  const { stdout } = await w.cli(["trust"]);
  await w.approve();
  expect(["first version", "old words", "not pinned"].map((text) => stdout.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
  w.write(`${ROOT}/words.txt`, "new words");
  expect((await w.cli(["trust"])).stdout).toContain("new words");
});
