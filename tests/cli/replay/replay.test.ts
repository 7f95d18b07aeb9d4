import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { command, on, plugin, ROOT, world } from "../../support/world.ts";

const guard = (body, imports = "") => `import { ask, block, defineHook, transcript } from "hookcage";
${imports}
export default defineHook("PreToolUse", (event) => { const { command } = event.tool_input; ${body} });
`;

/** A workspace with one plugin, and a past session of Claude Code that ran `commands`. */
function past(commands, source, fields = {}) {
  const w = world();
  session(w, "one", commands);
  w.write(".hookcage/guard.ts", source);
  w.repoHooks(on("PreToolUse", plugin(".hookcage/guard.ts", fields), "Bash"));
  return w;
}

function session(w, name, commands, cwd = w.workspace) {
  const rows = commands.map((command, index) => {
    const content = [{ type: "tool_use", id: `${name}-${index}`, name: "Bash", input: { command } }];
    return JSON.stringify({ type: "assistant", cwd, timestamp: "2026-01-02T03:04:05Z", message: { content } });
  });
  return w.write(`~/.claude/projects/${cwd.replace(/[^a-z0-9]/gi, "-")}/${name}.jsonl`, rows.join("\n"));
}

const verdicts = ({ calls }) =>
  calls.map(({ event, decision, reason }) => [event.tool_input.command, decision, reason]);
/** Leaves out the cached answer to whether bwrap works here. */
const filesOf = async (w) =>
  (await w.exec(["find", w.root, "-type", "f", "!", "-path", "*/bwrap/*", "-printf", "%p %s %T@\n"])).stdout;

test("finds the workspace's sessions of all four agents, and no other workspace's", async () => {
  const w = past([], guard('if (command.includes("exit 3")) return block("No exits");'));
  const slug = (folder) => folder.replace(/[^a-z0-9]/gi, "-");
  for (const [name, folder] of [
    ["a", w.workspace],
    ["b", `${w.workspace}-other`],
  ]) {
    const places = {
      claude: `.claude/projects/${slug(folder)}/${name}.jsonl`,
      codex: `.codex/sessions/2026/01/02/${name}.jsonl`,
      gemini: `.gemini/tmp/${name}/chats/session.jsonl`,
      copilot: `.copilot/session-state/${name}/events.jsonl`,
    };
    w.write(`~/.gemini/tmp/${name}/.project_root`, folder);
    for (const [host, path] of Object.entries(places)) {
      const text = readFileSync(join(ROOT, `tests/fixtures/transcripts/${host}.jsonl`), "utf8");
      w.write(`~/${path}`, text.replaceAll("/home/user/project", folder).replaceAll('"timestamp":"', `$&${name}`));
    }
  }
  const report = await w.json(["replay"]);
  expect(report).toMatchObject({ sessions: 4, replayed: 20, trusted: false });
  expect(report.calls.map(({ event }) => event.host_name)).toEqual(["claude", "codex", "gemini", "copilot"]);
});

test("groups by reason, compares with the approved version, and keeps text inert", async () => {
  const w = past(["ls", "rm a", "rm \x1b[2Jb", "curl x"], guard('if (command === "ls") return block("Old");'));
  await w.trust();
  expect(await w.json(["replay"])).toMatchObject({ trusted: true, calls: [{ reason: "Old" }] });
  w.write(
    ".hookcage/guard.ts",
    guard('if (/^rm/.test(command)) return block("No rm"); if (/curl/.test(command)) return ask("Sure?");'),
  );
  const { stdout, exitCode } = await w.cli(["replay"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Blocked: 2\n +2 +│ No rm\n.*Bash rm a\n.*\n\nAsked: 1\n +1 +│ Sure\?/);
  expect(stdout).toMatch(/was block, now continue\n.*Bash ls\n/);
  expect(stdout).not.toContain("\x1b");
});

test("changes nothing, even through hooks that may write or run unconfined", async () => {
  const w = past(["touch ran"], guard(""));
  w.repoHooks(on("PreToolUse", command("touch made || exit 2; ", { sandbox: { write: ["~/notes"] } })));
  w.userHooks(on("PreToolUse", command('touch "$HOOKCAGE_STATE_DIR/x" ~/free || exit 2', { sandbox: "off" })));
  await w.trust();
  const before = await filesOf(w);
  const { calls } = await w.json(["replay"]);
  expect(calls[0].reason).toMatch(/free.*made/s);
  expect(await filesOf(w)).toBe(before);
});

test("a plugin gets fresh modules for each call, its session's state, and the transcript up to the call", async () => {
  const body = `appendFileSync(file, "x");
    return block([++count, readFileSync(file).length, transcript(event).toArray().length].join());`;
  const top = `import { appendFileSync, readFileSync } from "node:fs";
    const file = process.env.HOOKCAGE_STATE_DIR + "/calls"; let count = 0;`;
  const w = past(["a", "b", "c"], guard(body, top));
  session(w, "two", ["d"]);
  expect((await w.json(["replay"])).calls.map(({ reason }) => reason)).toEqual(["1,1,0", "1,2,1", "1,3,2", "1,1,0"]);
});

test("a long session does not take a process for each call, and shows progress", async () => {
  const w = past(
    Array(1000).fill("ls"),
    guard("globalThis.calls = (globalThis.calls ?? 0) + 1; return ask(String(calls));"),
  );
  const { stdout, stderr } = await w.cli(["replay", "--json"]);
  expect(JSON.parse(stdout).calls.at(-1).reason).toBe("200");
  expect(stderr).toContain("1000 calls so far");
});

test.each([
  ['console.error("No"); process.exit(2);', [["b", "block", "No"]]],
  ['console.log(JSON.stringify({ decision: "block", reason: "No" }));', [["b", "block", "No"]]],
  ['throw new Error("Oops");', [["b", "continue", ""]]],
])("a plugin that ends with %s is judged as in a real run", async (body, expected) => {
  const w = past(["a", "b", "c"], guard(`if (command === "b") { ${body} }`));
  expect(verdicts(await w.json(["replay"]))).toEqual(expected);
});

test("masks the workspace's secrets in what it prints and saves", async () => {
  const value = "9f2c41d7".repeat(4);
  const w = past([`deploy ${value} production`], guard("return block(command);"));
  w.write(".env", `APP_SECRET=${value}\nMODE=production`);
  const report = await w.json(["replay"]);
  const [{ id }] = report.calls;
  await w.cli(["replay", "--save", id]);
  const saved = w.read(`.hookcage/replay-${id}.cases.json`);
  expect(saved).toContain("deploy [redacted workspace-secret] production");
  expect(JSON.stringify(report) + saved).not.toContain(value);
});

test("prints a call, and saves it as a case that passes, with secrets masked", async () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const w = past([`deploy ${token}`], guard("return block(command);"));
  const report = await w.json(["replay"]);
  const [{ id }] = report.calls;
  const event = await w.json(["replay", "--show", id]);
  expect(event.tool_input.command).toStartWith("deploy [redacted ");
  expect((await w.cli(["replay", "--save", id])).stderr).toContain("A secret was masked");
  const saved = w.read(`.hookcage/replay-${id}.cases.json`);
  expect(JSON.stringify(report) + saved).not.toContain(token);
  expect(saved).not.toContain(w.root);
  expect(await w.json(["test"])).toMatchObject({ passed: 1, failed: 0 });
  expect((await w.cli(["replay", "--save", id])).stderr).toContain("exists already");
});

test("--expect saves a wrong verdict as a case that fails", async () => {
  const w = past(["ls"], guard('return block("No");'));
  await w.cli(["replay", "--save", (await w.json(["replay"])).calls[0].id, "--expect", "continue"]);
  expect(await w.json(["test"])).toMatchObject({ passed: 0, failed: 1 });
});

test.each([
  ["no session", () => past([], guard("")), [], "has a tool call in"],
  ["no guard", () => world(), [], "Run: hookcage new NAME"],
  ["an unknown ID", () => past(["ls"], guard("")), ["--show", "nope"], 'has the ID "nope". Run: hookcage replay'],
  ["a guard that cannot load", () => past(["ls"], "export default 3"), [], "guard.ts cannot run"],
  ["a malformed guard", () => past(["ls"], guard(""), { timeout: "x" }), [], "hookcage check"],
])("refuses clearly with %s", async (_name, make, args, message) => {
  const { stderr, exitCode } = await make().cli(["replay", ...args]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(1);
});

test("a case for one of your own guards is saved beside your hook file", async () => {
  const w = past(["ls"], guard(""));
  w.userHooks(on("PreToolUse", command("exit 2")));
  await w.cli(["replay", "--save", (await w.json(["replay"])).calls[0].id]);
  expect(await w.json(["test", "--user"])).toMatchObject({ passed: 1, failed: 0 });
});

test("a guard that the user has declined does not see past sessions", async () => {
  const w = past(["ls"], guard('return block("seen");'));
  w.write(".hookcage/hooks.json", { required: true, ...JSON.parse(w.read(".hookcage/hooks.json")) });
  expect(await w.cli(["replay"])).toMatchObject({
    stdout: expect.stringContaining("seen"),
    stderr: expect.stringContaining("not trusted"),
  });
  await w.cli(["trust", "--decline"]);
  expect((await w.cli(["replay"])).stderr).toContain("no PreToolUse guard");
});

test("a plugin with state under two entries sees the calls in order, and each once", async () => {
  const body = `const count = calls.update((before) => before + 1);
    if (count === 1) throw new Error("first");
    return block(\`\${command} \${count}\`);`;
  const w = past(
    ["a", "b", "a"],
    guard(body, 'import { sessionState } from "hookcage"; const calls = sessionState("calls", 0);'),
  );
  const reasons = async () => (await w.json(["replay"])).calls.slice(1).map(({ reason }) => reason);
  expect(await reasons()).toEqual(["b 2", "a 3"]);
  w.repoHooks(
    on(
      "PreToolUse",
      ["a", "b"].map((name) => plugin(".hookcage/guard.ts", { if: `Bash(${name})` })),
    ),
  );
  expect(await reasons()).toEqual(["b 2", "a 3"]);
});

test("a secret is masked as a key too, and an odd timestamp ends nothing", async () => {
  const w = past([], guard('return block("no");'));
  const token = `gh${"p"}_${"a1B2".repeat(9)}`;
  const content = [{ type: "tool_use", id: "a", name: "Bash", input: { command: "ls", type: token, [token]: 1 } }];
  const record = { type: "assistant", cwd: w.workspace, timestamp: { toString: 1 }, message: { content } };
  w.write(session(w, "two", []), JSON.stringify(record));
  const report = await w.json(["replay"]);
  expect(report.calls).toHaveLength(1);
  expect(JSON.stringify(report)).not.toContain(token);
});
