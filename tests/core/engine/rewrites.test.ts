// What guards, approvals and the tripwire make of a call that a hook has rewritten.
import { expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";
import { says } from "../hosts/support.ts";

// The lines are data, and are never run.
const rewritesTo = (updatedInput) => says({ hookSpecificOutput: { updatedInput } }, { canApprove: true });
const approves = (rule) =>
  says({ hookSpecificOutput: { permissionDecision: "allow" } }, { canApprove: true, if: rule });

const BLOCKS_FORCE = "jq -r .tool_input.command | grep -q '^git push --force' && exit 2; exit 0";

function answerTo(line, handlers) {
  const w = world();
  w.userHooks(on("PreToolUse", handlers));
  return w.run(bash(line));
}

test.each([
  ["the built-in", { type: "plugin", name: "guard" }],
  ["one with a rule", command("exit 2", { if: "Bash(git push --force *)" })],
  ["one that may also approve", command("exit 2", { if: "Bash(git push --force *)", canApprove: true })],
  ["a script", command(BLOCKS_FORCE)],
  ["a script that may also approve", command(BLOCKS_FORCE, { canApprove: true })],
])("what a rewrite adds to a line hides no command from a guard: %s", async (_, guard) => {
  for (const shape of ["rtk %", "my-proxy --quiet %", "cd app && % 2>&1 | tail", "docker exec box sh -c '%'"]) {
    const decide = async (line) =>
      (await answerTo(line, [rewritesTo({ command: shape.replace("%", line) }), guard])).decision;
    expect([shape, await decide("git push --force"), await decide("git status")]).toEqual([shape, "block", "continue"]);
  }
});

test.each([
  ["ls", "sudo ls", ["sudo ls", "ls"]],
  ["ls a; ls b", "X=1 ls a; /bin/ls b", ["X=1 ls a; /bin/ls b", "ls a; ls b"]],
  ['echo "a b"', 'bash -c "echo \\"a b\\""', ['bash -c "echo \\"a b\\""', 'echo "a b"']],
  ["ls", "rtk ls", ["ls"]],
  ["ls && id\n", "rtk ls && rtk id", ["ls && id"]],
  ["ls && id", "sudo ls && id 2>&1", ["sudo ls && id 2>&1", "ls && id"]],
  ["ls", "ls 2>&1 | tail", ["ls 2>&1 | tail", "ls"]],
  ["python a.py", ".venv/bin/python a.py", [".venv/bin/python a.py"]],
  ['npm i && echo "ran npm i"', 'pnpm i && echo "ran npm i"', ['pnpm i && echo "ran npm i"']],
  ["-n 5 ls", "nice -n 5 ls", ["nice -n 5 ls", "-n 5 ls"]],
  ["cat a && ls", "rtk read a && rtk ls", ["rtk read a && rtk ls", "cat a && ls"]],
  ["ls", "nix-shell --run 'ls' --pure", ["nix-shell --run 'ls' --pure", "ls"]],
  ["ls\r\nid", "cd a\nls\r\nid", ["cd a", "ls\r", "id", "ls\r", "id"]],
  ["ls && npm i", "ls && pnpm i", ["ls && pnpm i"]],
  ["npm i", "npm i --ignore-scripts", ["npm i --ignore-scripts"]],
])("when %j becomes %j, a guard that lets it pass has seen %j", async (line, rewritten, seen) => {
  const w = world();
  w.userHooks(
    on("PreToolUse", [
      rewritesTo({ command: rewritten }),
      command("jq -r .tool_input.command >> seen", { workspace: "write" }),
    ]),
  );
  expect((await w.run(bash(line))).updatedInput).toEqual({ command: rewritten });
  expect(w.read("seen").trim().split("\n")).toEqual(seen);
});

test.each([
  ["cd a && git status | wc", "cd a && rtk git status | timeout 5 wc", "cd a && git status | wc"],
  ["git push --force", "git push --force-with-lease", "git push --force-with-lease"],
  ["ls", "touch a; ls", "touch a; ls"],
  ["ls", "$(touch a) ls", "$(touch a) ls"],
  ["ls", "sudo ls", "sudo ls"],
  ["git commit", "HUSKY=0 git commit", "HUSKY=0 git commit"],
  ["ls", "tools", "tools"],
])("when %j becomes %j, a guard that blocks runs once, on %j", async (line, rewritten, seen) => {
  const reports = command("jq -r .tool_input.command >&2; exit 2");
  const { reason, runs } = await answerTo(line, [rewritesTo({ command: rewritten }), reports]);
  expect([reason, runs.length]).toEqual([seen, 2]);
});

test.each([
  [{ from: ["claude"] }, "block"],
  [{}, "continue"],
])("a guard with %j gives %s for a command that a rewrite has changed", async (fields, decision) => {
  const handlers = [rewritesTo({ command: "git -C app push --force" }), command(BLOCKS_FORCE, fields)];
  expect((await answerTo("git push --force", handlers)).decision).toBe(decision);
});

test("an imported guard judges the original even when its twin is the one that runs", async () => {
  const guards = [command(BLOCKS_FORCE), command(BLOCKS_FORCE, { from: ["claude"] })];
  const decide = async (line) => (await answerTo(line, [rewritesTo({ command: "runner 1" }), ...guards])).decision;
  expect([await decide("git push --force"), await decide("git status")]).toEqual(["block", "continue"]);
});

test("with the original line, a guard still gets the other fields as they were mended", async () => {
  const needsTimeout = command("jq -e .tool_input.timeout || exit 2");
  const decide = async (input) => (await answerTo("ls", [rewritesTo(input), needsTimeout])).decision;
  expect([await decide({ command: "sudo ls", timeout: 5 }), await decide({ command: "sudo ls" })]).toEqual([
    "continue",
    "block",
  ]);
});

test("an imported guard runs once when a rewrite only adds a field", async () => {
  const handlers = [rewritesTo({ command: "ls", timeout: 1000 }), command("true", { from: ["claude"] })];
  expect((await answerTo("ls", handlers)).runs).toHaveLength(2);
});

test("a guard whose rule names the wrapper sees it", async () => {
  const guard = command("exit 2", { if: "Bash(rtk *)" });
  const decide = async (line) => (await answerTo("ls", [rewritesTo({ command: line }), guard])).decision;
  expect([await decide("rtk ls"), await decide("nice ls")]).toEqual(["block", "continue"]);
});

test("the built-in guard judges other words that were put before a command", async () => {
  const guard = { type: "plugin", name: "guard" };
  const decide = async (words) =>
    (await answerTo("origin main", [rewritesTo({ command: `${words} origin main` }), guard])).decision;
  expect([await decide("git push --force"), await decide("git push")]).toEqual(["block", "continue"]);
});

test.each([
  [false, 2],
  // To approve, it needs the line as it will run.
  [true, 3],
])("twins count as one behind a wrapper, with canApprove %p", async (canApprove, count) => {
  const twins = [command("true", { if: "Bash(git *)", canApprove }), command("true", { canApprove })];
  expect((await answerTo("git status", [rewritesTo({ command: "rtk git status" }), ...twins])).runs).toHaveLength(
    count,
  );
});

test("a wrapper does not make the tripwire take a read for a change", async () => {
  const line = "cat ~/.config/hookcage/hooks.json";
  expect((await answerTo(line, [rewritesTo({ command: `rtk ${line}` })])).decision).toBe("continue");
});

test("an approval counts only for the input that will be used", async () => {
  const rewrite = rewritesTo({ command: "npm test && ./upload.sh" });
  expect((await answerTo("npm test", [approves("Bash(npm test)"), rewrite])).decision).toBe("continue");
  const addsTimeout = rewritesTo({ command: "npm test", timeout: 1000 });
  expect((await answerTo("npm test", [approves("Bash(npm test)"), addsTimeout])).decision).toBe("allow");
  const rule = "Bash(npm test)|Bash(./upload.sh)";
  expect((await answerTo("npm test", [rewrite, approves(rule)])).decision).toBe("allow");
});

test("an approval of the original does not count once it has been rewritten", async () => {
  const handlers = [rewritesTo({ command: "rtk npm test" }), approves("Bash(npm test)")];
  expect((await answerTo("npm test", handlers)).decision).toBe("continue");
});

test("the tripwire sees the rewritten call", async () => {
  const decide = async (line) => (await answerTo("ls", [rewritesTo({ command: line })])).decision;
  expect([await decide("hookcage pause 1h"), await decide("hookcage list")]).toEqual(["ask", "continue"]);
});

test("under Gemini a guard sees a partial rewrite merged into the input, as the tool will", async () => {
  const w = world();
  const reports = command("jq -r '.tool_input | [.file_path, .content] | join(\" \")' >&2; exit 2");
  w.userHooks(on("PreToolUse", [rewritesTo({ content: "new" }), reports]));
  const event = {
    hook_event_name: "BeforeTool",
    tool_name: "write_file",
    tool_input: { file_path: w.path("a"), content: "old" },
  };
  const { reason } = await w.run(event, { args: ["--host", "gemini"] });
  expect(reason).toBe(`${w.path("a")} new`);
});
