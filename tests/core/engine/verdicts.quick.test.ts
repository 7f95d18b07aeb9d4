import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { captureText } from "../../../lib/base/process/capture.ts";
import { interpret } from "../../../lib/core/engine/interpret.ts";
import { combine } from "../../../lib/core/event/combine.ts";
import { NAMEABLE_HOSTS } from "../../../lib/core/hosts/index.ts";
import { awkwardText, holds } from "../../support/property.ts";

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const word = fc.constantFrom("allow", "approve", "ALLOW", "ask", "defer", "accept", "", 7, null);
const rewrite = fc.constant({ command: "rewritten" });
/** Every way to approve, ask or rewrite, and none to block. */
const output = some({
  decision: word,
  permissionDecision: word,
  updatedInput: rewrite,
  reason: fc.oneof(awkwardText, fc.jsonValue({ maxDepth: 1 })),
  hookSpecificOutput: some({
    permissionDecision: word,
    action: word,
    updatedInput: rewrite,
    tool_input: rewrite,
    decision: some({ behavior: word, updatedInput: rewrite }),
  }),
});
const ending = fc.record({
  exitCode: fc.constantFrom(0, 0, 0, 1, 127, null),
  timedOut: fc.boolean(),
  noise: fc.constantFrom("", "log\n"),
});
const hook = fc.record({ output, ending, canApprove: fc.boolean(), scope: fc.constantFrom("user", "repo") });
const host = fc.constantFrom(...Object.values(NAMEABLE_HOSTS));

function judge({ output, ending, canApprove, scope }, event, abilities) {
  const stdout = captureText(ending.noise + JSON.stringify(output));
  const result = { ...ending, signal: null, durationMs: 1, stdout, stderr: captureText("") };
  return interpret(result, {
    event: { hook_event_name: event },
    mayApprove: canApprove && scope === "user",
    abilities,
    handler: { type: "command", command: "x", canApprove },
  });
}

test("no repository hook's output ever yields an approval or a rewrite, on any host", () => {
  return holds(fc.array(hook), host, fc.constantFrom("PreToolUse", "PermissionRequest"), (hooks, host, event) => {
    const abilities = host.abilities(event);
    const resolution = combine(
      hooks.map((it) => judge({ ...it, scope: "repo" }, event, abilities)),
      abilities,
    );
    expect([resolution.decision === "allow", resolution.updatedInput]).toEqual([false, undefined]);
    expect(host.answer(resolution, event).stdout).not.toMatch(/(ecision|behavior)":"(allow|approve)|rewritten/i);
  });
});

test("a block is never lost, whatever else that hook or any other says", () => {
  const BLOCKS = [
    (it) => ({ ...it, ending: { ...it.ending, exitCode: 2 } }),
    (it) => ({ ...it, output: { ...it.output, decision: "block" } }),
    (it) => ({ ...it, output: { ...it.output, continue: false } }),
    (it) => ({ ...it, output: { ...it.output, hookSpecificOutput: { permissionDecision: "deny" } } }),
  ];
  return holds(fc.array(hook), hook, fc.constantFrom(...BLOCKS), fc.nat(), host, (others, blocker, block, at, host) => {
    const abilities = host.abilities("PreToolUse");
    const hooks = others.toSpliced(at % (others.length + 1), 0, block(blocker));
    const resolution = combine(
      hooks.map((it) => judge(it, "PreToolUse", abilities)),
      abilities,
    );
    expect([resolution.decision, resolution.reason.trim() === "", resolution.updatedInput]).toEqual([
      "block",
      false,
      undefined,
    ]);
    const { exitCode, stdout } = host.answer(resolution, "PreToolUse");
    expect(exitCode === 2 || /"(deny|block)"/.test(stdout)).toBe(true);
  });
});

test("the order of hooks never changes the decision", () => {
  return holds(fc.array(hook), host, (hooks, host) => {
    const abilities = host.abilities("PreToolUse");
    const verdicts = hooks.map((it) => judge(it, "PreToolUse", abilities));
    expect(combine(verdicts.toReversed(), abilities).decision).toBe(combine(verdicts, abilities).decision);
  });
});
