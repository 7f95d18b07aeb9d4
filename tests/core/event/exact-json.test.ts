import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseExactJson, withExactNumbers } from "../../../lib/core/event/exact-json.ts";
import { holds } from "../../support/property.ts";
import { command, eventually, on, plugin, world } from "../../support/world.ts";

const NUMBERS = '"id":1234567890123456789,"odd":[1.0,1e400,-0,1E3,0.10,7]';
const eventText = (w, name = "PreToolUse", tool = "mcp__chat__delete") =>
  `{"hook_event_name":"${name}","session_id":"s","cwd":"${w.workspace}","tool_name":"${tool}","tool_input":{${NUMBERS}}}`;

test("any number prints as it was written", () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/, { size: "max" });
  return holds(number, fc.constantFrom("", " ", "\n\t"), (text, space) => {
    expect(JSON.stringify(parseExactJson(`{"a":${space}${text}}`))).toBe(`{"a":${text}}`);
    expect(JSON.stringify(parseExactJson(`[0,${space}${text}]`))).toBe(`[0,${text}]`);
  });
});

test("ordinary values are as JSON.parse gives them", () => {
  const text = '{"a":[1,-2.5,1e+21],"b":"x: 1.0, 1234567890123456789"}';
  expect(parseExactJson(text)).toEqual(JSON.parse(text));
});

test("a rewrite gets back the numbers that it only rounded", () => {
  const rewritten = { ...JSON.parse(`{${NUMBERS}}`), odd: [2], more: 1 };
  const restored = withExactNumbers(rewritten, parseExactJson(`{${NUMBERS}}`));
  expect(JSON.stringify(restored)).toBe('{"id":1234567890123456789,"odd":[2],"more":1}');
});

test.each([
  ["claude", "PreToolUse", "mcp__chat__delete", false],
  ["gemini", "BeforeTool", "run_shell_command", false],
  ["claude", "PreToolUse", "mcp__chat__delete", true],
])("numbers reach a command unchanged under %s at %s for %s, async: %p", async (host, name, tool, async) => {
  const w = world();
  w.write("src/seen", "");
  w.userHooks(on("PreToolUse", command("cat > src/seen", { async })));
  await w.cli(["run", "--host", host], { stdin: eventText(w, name, tool) });
  await eventually(() => w.audit().length > 0);
  expect(w.read("src/seen")).toContain(`"tool_input":{${NUMBERS}}`);
});

test.each([
  ["a command", command(`echo '{"updatedInput":{${NUMBERS},"type":"number"}}'`)],
  ["a plugin", plugin("p.ts")],
])("numbers survive a rewrite by %s", async (_, handler) => {
  const w = world();
  w.write(
    "~/.config/hookcage/p.ts",
    "export default ({ tool_input }) => ({ updatedInput: { ...tool_input, type: typeof tool_input.id } });",
  );
  w.userHooks(on("PreToolUse", { ...handler, canApprove: true }));
  const { stdout } = await w.cli(["run", "--host", "claude"], { stdin: eventText(w) });
  expect(stdout).toContain(`{${NUMBERS},"type":"number"}`);
});
