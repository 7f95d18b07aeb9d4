import { expect, test } from "bun:test";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, on, plugin, world } from "../../support/world.ts";
import { scaled } from "./scale.ts";

const EVENTS = scaled(10_000, 400);

test(`${EVENTS} events, 32 at a time, across log rotation`, async () => {
  const w = world();
  const stray = markedSleep();
  w.write("guard.sh", `#!/bin/sh\nsetsid ${stray} &\nif grep -q refuse-command; then echo command >&2; exit 2; fi`);
  w.write(
    "guard.ts",
    `import { block } from "hookcage";
    export default ({ tool_input }) => (tool_input.command.includes("refuse-plugin") ? block("plugin") : undefined);`,
  );
  w.repoHooks(on("PreToolUse", [command("./guard.sh"), plugin("guard.ts"), { type: "plugin", name: "guard" }]));
  w.write(join(w.state, "audit.jsonl"), `${" ".repeat(4e6)}{}\n`);
  await w.trust();

  const KINDS = [
    ["ls", { decision: "continue", reason: "" }],
    ["refuse-command", { decision: "block", reason: "command" }],
    ["refuse-plugin", { decision: "block", reason: "plugin" }],
    ["git push --force", { decision: "block", reason: expect.stringContaining("force-push") }],
  ];
  const queue = Array.from({ length: EVENTS }).keys();
  const worker = async () => {
    for (const index of queue) {
      const [line, expected] = KINDS[index % KINDS.length];
      const answer = await w.run(bash(line, { tool_use_id: `call-${index}`, session_id: `session-${index % 25}` }));
      const notices = answer.notices.filter((notice) => !notice.includes("in the background"));
      expect({ ...answer, notices }).toMatchObject({ ...expected, notices: [] });
    }
  };
  await Promise.all(Array.from({ length: 32 }, worker));

  const logs = readdirSync(w.state).filter((name) => name.startsWith("audit"));
  const records = logs
    .flatMap((name) => w.read(join(w.state, name)).trim().split("\n"))
    .map((line) => JSON.parse(line));
  const runs = records.filter(({ type }) => type === "hook.run");
  expect(logs.length).toBeGreaterThan(1);
  expect([runs.length, new Set(runs.map((run) => `${run.tool_use_id} ${run.hook}`)).size]).toEqual([
    EVENTS * 3,
    EVENTS * 3,
  ]);

  expect([...processesRunning(stray), ...processesRunning("./guard.sh", { loosely: true })]).toEqual([]);
  expect(readFileSync("/proc/self/mountinfo", "utf8")).not.toContain(w.root);
  expect(readdirSync(w.state, { recursive: true }).filter((name) => /\.tmp$|^pending\/.*\//.test(name))).toEqual([]);
  expect(readdirSync(w.workspace).sort()).toEqual([".git", ".hookcage", "guard.sh", "guard.ts"]);

  const sessions = join(w.state, "sessions");
  for (const name of readdirSync(sessions)) utimesSync(join(sessions, name), 1, 1);
  await w.run(bash("ls", { session_id: "a week later" }));
  expect(readdirSync(sessions)).toHaveLength(1);
});
