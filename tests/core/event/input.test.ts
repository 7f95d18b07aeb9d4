import { describe, expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";

const BAD_INPUTS = [
  ["empty", "", "is empty"],
  ["cut short", '{"hook_event_name": "PreTool', "not valid JSON"],
  ["not an object", "[1]", "not an object"],
  ["a tool call without a tool", '{"hook_event_name": "PreToolUse"}', '"tool_name" is missing'],
  ["of the wrong type", '{"hook_event_name": 4}', '"hook_event_name" must be string'],
  ["over 64 MiB", Buffer.alloc((64 << 20) + 1, " "), "limit of 64 MiB"],
];

describe.each(BAD_INPUTS)("input that is %s", (_, stdin, cause) => {
  test("blocks, with the cause and no stack trace", async () => {
    const { exitCode, stderr } = await world().cli(["run"], { stdin });
    expect(exitCode).toBe(2);
    expect(stderr).toContain(cause);
    expect(stderr.trimEnd().split("\n")).toHaveLength(1);
  });

  test("is only a notice when --event says it is no tool call", async () => {
    const { exitCode, stderr } = await world().cli(["run", "--event", "Stop"], { stdin });
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining(cause)]);
  });
});

test("a hook reads the event from a real pipe, with unknown fields kept", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("[ -p /dev/stdin ] && cat /dev/stdin > /dev/stderr; exit 2")));
  const event = w.event(bash("echo é", { tomorrow: { a: [1, null] } }));
  expect(JSON.parse((await w.run(event)).reason)).toEqual(event);
});

test("a large event reaches one hook whole while another never reads it", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", [command("true"), command("sha256sum >&2; exit 2")]));
  const event = w.event(bash("x".repeat(10 << 20)));
  expect((await w.run(event)).reason).toStartWith(Bun.SHA256.hash(`${JSON.stringify(event)}\n`, "hex"));
});

test("a 1 MB rewrite reaches a slow reader whole", async () => {
  const w = world();
  const updatedInput = { command: "y".repeat(1 << 20) };
  w.write("answer", { hookSpecificOutput: { permissionDecision: "allow", updatedInput } });
  w.userHooks(on("PreToolUse", command("cat answer", { canApprove: true })));
  const slowly = ["sh", "-c", '"$0" run --host claude | (sleep 0.3; cat)', w.executable];
  const { stdout } = await w.exec(slowly, { stdin: w.event(bash()) });
  expect(JSON.parse(stdout).hookSpecificOutput.updatedInput).toEqual(updatedInput);
});

test("JSON too long to read never passes as a success", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command(`printf '{"pad":"'; head -c 20000000 /dev/zero | tr '\\0' x; printf '"}'`)));
  expect(await w.run()).toMatchObject({ decision: "block", reason: expect.stringContaining("more than 16 MiB") });
});
