import { expect, test } from "bun:test";
import { bash, command, on, world } from "../../support/world.ts";

const ran = (call, event = "PostToolUse") => ({ ...call, hook_event_name: event, tool_response: {} });
const bypasses = (w) => w.audit().filter(({ type }) => type === "hook.bypass");

/** A world whose guard blocks every call while the file `closed` exists. */
function guarded() {
  const w = world();
  w.userHooks(on("PreToolUse", command("! test -s closed || { echo no >&2; exit 2; }")));
  w.write("closed", "yes");
  return w;
}

test.each([
  ["PostToolUse", "call-1"],
  ["PostToolUseFailure", "call-1"],
  ["PostToolUse", undefined],
])("a blocked call that is reported at %s with id %s is told and recorded, once", async (event, tool_use_id) => {
  const w = guarded();
  const call = bash("echo secret-input", { tool_use_id });
  expect((await w.run(call)).decision).toBe("block");
  expect((await w.run(ran(bash("echo other", { tool_use_id: tool_use_id && "call-2" })))).notices).toEqual([]);
  expect((await w.run(ran(call, event))).notices).toEqual([expect.stringContaining("hookcage had blocked")]);
  expect((await w.run(ran(call, event))).notices).toEqual([]);
  expect(bypasses(w)).toMatchObject([{ outcome: "bypassed", event, tool_name: "Bash" }]);
  const { stdout } = await w.cli(["log", "--outcome", "bypassed"]);
  expect(stdout).toContain("hookcage had blocked");
  expect(JSON.stringify(w.audit())).not.toContain("secret-input");
});

test.each([
  ["passes", (w) => w.write("closed", "")],
  ["concerns no hook", (w) => w.userHooks({})],
])("without ids, a blocked call that %s the next time is no alarm", async (_, open) => {
  const w = guarded();
  const call = bash("ls", { tool_use_id: undefined });
  expect((await w.run(call)).decision).toBe("block");
  open(w);
  expect((await w.run(call)).decision).toBe("continue");
  await w.run(ran(call));
  expect(bypasses(w)).toEqual([]);
});

test("without ids, the result of an identical call that passed is no alarm", async () => {
  const w = guarded();
  const call = bash("ls", { tool_use_id: undefined });
  w.write("closed", "");
  await w.run(call);
  w.write("closed", "yes");
  expect((await w.run(call)).decision).toBe("block");
  await w.run(ran(call));
  expect(bypasses(w)).toEqual([]);
});

test("a hold that the user granted is no alarm", async () => {
  const w = world();
  const [call, args] = [bash("hookcage trust"), ["--host", "claude"]];
  expect((await w.run(call, { args })).decision).toBe("ask");
  expect((await w.run(ran(call), { args })).notices).toEqual([]);
  expect(bypasses(w)).toEqual([]);
});
