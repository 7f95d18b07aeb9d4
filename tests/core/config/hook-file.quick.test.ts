import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { JsoncError } from "../../../lib/base/jsonc/parse.ts";
import { sourceContent } from "../../../lib/core/config/source-content.ts";
import { awkwardText, holds } from "../../support/property.ts";

const read = (text, scope = "user") => sourceContent(Buffer.from(text), { path: "hooks.json", scope }).file;
const essence = ({ hooks }) => hooks.map(({ event, matcher, handler }) => [event, matcher, handler.command]);

const handler = fc.record(
  {
    type: fc.constant("command"),
    command: awkwardText.filter(Boolean),
    canApprove: fc.boolean(),
    sandbox: fc.constantFrom("off", { network: true }),
  },
  { requiredKeys: ["type", "command"] },
);
const group = fc.record({
  matcher: fc.constantFrom("", "Bash", "Edit|Write", "mcp__.*"),
  hooks: fc.array(handler, { maxLength: 3 }),
});
const events = fc.dictionary(fc.constantFrom("PreToolUse", "Stop", "Tomorrow"), fc.array(group, { maxLength: 3 }));
const listed = (hooks) =>
  Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap((it) => it.hooks.map(({ command }) => [event, it.matcher, command])),
  );

test("every hook is read in order, however the file was saved", () => {
  return holds(
    events,
    fc.boolean(),
    fc.constantFrom("\n", "\r\n", " // note\n", " /* } */\n"),
    (hooks, commas, ending) => {
      const clean = JSON.stringify({ hooks }, null, 2);
      const saved = (commas ? clean.replace(/([^,[{])\n/g, "$1,\n") : clean).replaceAll("\n", ending);
      expect(essence(read(`\ufeff${saved}`))).toEqual(listed(hooks));
    },
  );
});

test("a stray value costs no sound hook, and is never dropped in silence", () => {
  return holds(events, fc.jsonValue({ maxDepth: 2 }), (hooks, stray) => {
    const file = read(JSON.stringify({ hooks: { ...hooks, Extra: [stray, { hooks: [stray] }] } }));
    expect([essence(file), file.problems.length]).toEqual([listed(hooks), 2]);
  });
});

test("a damaged file is read or refused with a position, and nothing else", () => {
  return holds(events, fc.nat(), fc.nat(9), awkwardText, (hooks, at, length, inserted) => {
    const text = JSON.stringify({ hooks });
    const cut = at % text.length;
    try {
      expect(read(text.slice(0, cut) + inserted + text.slice(cut + length)).hooks).toBeArray();
    } catch (error) {
      expect(error).toBeInstanceOf(JsoncError);
      expect(error.message).toMatch(/^hooks\.json:\d+:\d+: /);
    }
  });
});

test("no repository file yields a hook that may approve or is unconfined", () => {
  return holds(events, (hooks) => {
    const file = read(JSON.stringify({ sandbox: "off", hooks }), "repo");
    expect(file.hooks.filter(({ handler }) => handler.canApprove || handler.sandbox === "off")).toEqual([]);
    expect(file.settings.backend).toBe("auto");
  });
});
