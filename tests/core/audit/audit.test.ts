import { expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, world } from "../../support/world.ts";

const digestOf = (text) => Bun.SHA256.hash(text, "hex");

test("a run's record says what ran and how it was confined, and holds none of the text", async () => {
  const w = world();
  const hook = "cat; head -c 100000 /dev/zero >&2; exit 2";
  w.repoHooks(on("PreToolUse", command(hook, { sandbox: { env: ["TOKEN"] } })));
  const digest = await w.trust();
  const event = w.event(bash("secret input"));
  const { runs } = await w.run(event, { env: { TOKEN: "secret value" } });
  const stdout = `${JSON.stringify(event)}\n`;
  expect(w.audit().at(-1)).toEqual(runs[0]);
  expect(runs[0]).toEqual({
    v: 1,
    type: "hook.run",
    time: expect.stringMatching(/^\d{4}-\d\d-\d\dT.*Z$/),
    session_id: w.session,
    host: null,
    workspace: w.workspace,
    event: "PreToolUse",
    tool_name: "Bash",
    tool_use_id: "call-1",
    source: "repo",
    hook,
    trust_digest: digest,
    sandbox: expect.objectContaining({ workspace: "write", network: false, env: ["TOKEN"] }),
    outcome: "block",
    exit_code: 2,
    signal: null,
    duration_ms: expect.any(Number),
    stdout_sha256: digestOf(stdout),
    stderr_sha256: digestOf(Buffer.alloc(100_000)),
    stdout_bytes: stdout.length,
    stderr_bytes: 100_000,
    ignored: [],
    async: false,
  });
  expect(w.read(join(w.state, "audit.jsonl"))).not.toContain("secret");
});

test("concurrent events keep every record whole, across a rotation", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true")));
  w.write(join(w.state, "audit.jsonl"), `${" ".repeat((4 << 20) - 4000)}{}\n`);
  const ids = Array.from({ length: 16 }, (_, index) => `call-${index}`);
  await Promise.all(ids.map((tool_use_id) => w.run(bash("ls", { tool_use_id }))));
  const logs = readdirSync(w.state)
    .filter((name) => name.startsWith("audit"))
    .sort();
  expect(logs).toEqual(["audit-000001.jsonl", "audit.jsonl"]);
  const records = logs
    .flatMap((name) => w.read(join(w.state, name)).trim().split("\n"))
    .map((line) => JSON.parse(line));
  expect(
    records
      .slice(1)
      .map((record) => record.tool_use_id)
      .sort(),
  ).toEqual(ids.sort());
});

test("a torn line does not spoil the next record", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true")));
  const log = w.write(join(w.state, "audit.jsonl"), '{"type":"hook.r');
  const { runs } = await w.run();
  expect(w.read(log)).toBe(`{"type":"hook.r\n${JSON.stringify(runs[0])}\n`);
});

test.each([
  ["the log", (w) => mkdirSync(join(w.state, "audit.jsonl"), { recursive: true })],
  ["the whole state folder", (w) => w.write(w.state, "")],
])("when %s cannot be written, there is a notice and the same verdict", async (_, spoil) => {
  const w = world();
  w.userHooks(on("PreToolUse", command("if grep -q forbidden; then exit 2; fi")));
  spoil(w);
  const notices = expect.arrayContaining([expect.stringContaining("Cannot write the audit log")]);
  expect(await w.run(bash("forbidden"))).toMatchObject({ decision: "block", notices });
  expect(await w.run(bash("fine"))).toMatchObject({ decision: "continue", notices });
});

test("no record lies across two pages of the file, where kill -9 could tear it", async () => {
  const w = world();
  w.userHooks(
    on(
      "PreToolUse",
      Array.from({ length: 20 }, (_, index) => command(`: ${index}`)),
    ),
  );
  await w.run();
  const log = w.read(join(w.state, "audit.jsonl"));
  expect([log[4095], log[8191], w.audit().length]).toEqual(["\n", "\n", 20]);
});
