import { expect, test } from "bun:test";
import { bash, command, on, plugin, world } from "../../support/world.ts";
import { watchEngines } from "./capped.ts";
import { scaled } from "./scale.ts";

const EVENTS = scaled(10_000, 600);

test(`resident engines stay under 100 MiB over ${EVENTS} events in a row`, async () => {
  const w = Object.assign(world(), { engine: "natural" });
  w.write(
    "guard.ts",
    'export default ({ tool_input }) => (tool_input.command.includes("refuse") ? { decision: "block" } : undefined);',
  );
  w.repoHooks({
    ...on("PreToolUse", [plugin("guard.ts"), { type: "plugin", name: "guard" }]),
    ...on("PostToolUse", command("cat > last-event; ls -R > /dev/null")),
  });
  await w.trust();

  using peaks = watchEngines(w);
  for (let index = 0; index < EVENTS; index++) {
    const session_id = `session-${Math.floor(index / 500)}`;
    const after = {
      hook_event_name: "PostToolUse",
      tool_response: { stdout: "a line\n".repeat(index % 97 ? 100 : 100_000) },
    };
    const answer = await w.run(
      bash(index % 10 ? `ls ${index}` : "refuse", {
        session_id,
        tool_use_id: `call-${index}`,
        ...(index % 2 ? after : {}),
      }),
    );
    expect([answer.decision, answer.notices]).toEqual([index % 10 ? "continue" : "block", []]);
  }
  console.log(`${peaks.byEngine.size} engines, of which the largest reached ${peaks.highest().toFixed(0)} MiB`);
  expect(peaks.highest()).toBeWithin(1, 100);
  // An engine that retired after every few events would also stay small.
  expect(peaks.byEngine.size).toBeLessThanOrEqual(EVENTS / 100);
});
