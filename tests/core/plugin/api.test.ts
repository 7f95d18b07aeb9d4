import { describe, expect, test } from "bun:test";
import * as api from "../../../lib/core/plugin/api.ts";
import { bash, on, plugin, prompt, toolCall, world } from "../../support/world.ts";

const IMPORTS = 'import { allow, ask, block, context, defineHook, notice, rewrite } from "hookcage";\n';

/** Runs `source`, whose first line is the plugin's second, as a user's hook. */
function run(source, { event = bash(), ...fields } = {}) {
  const w = world();
  w.write("~/.config/hookcage/hook.ts", IMPORTS + source);
  w.userHooks(on(event.hook_event_name, plugin("hook.ts", fields)));
  return w.run(event);
}

describe("verdicts", () => {
  test.each([
    ["undefined", {}, { decision: "continue", notices: [] }],
    ['block("no")', {}, { decision: "block", reason: "no", endTurn: false }],
    ['block("no", { endTurn: true })', {}, { decision: "block", reason: "no", endTurn: true }],
    ['ask("sure?")', {}, { decision: "ask", reason: "sure?" }],
    ['context("fact")', {}, { decision: "continue", context: "fact" }],
    ['notice("hello")', {}, { decision: "continue", context: "", notices: ["hello"] }],
    ["allow()", {}, { decision: "continue", runs: [{ ignored: ["allow"] }] }],
    ['allow("ok", { input: { a: 1 } })', { canApprove: true }, { decision: "allow", updatedInput: { a: 1 } }],
    ["rewrite({ a: 1 })", {}, { decision: "continue", runs: [{ ignored: ["updatedInput"] }] }],
    ["rewrite({ a: 1 })", { canApprove: true }, { decision: "continue", updatedInput: { a: 1 } }],
  ])("%s with %j", async (verdict, fields, expected) => {
    expect(await run(`export default defineHook("PreToolUse", () => ${verdict});`, fields)).toMatchObject(expected);
  });

  test.each(['["Stop", "UserPromptSubmit"]', '"*"'])("defineHook(%s) takes any of its events", async (events) => {
    const source = `export default defineHook(${events}, (event) => context(event.prompt));`;
    expect(await run(source, { event: prompt("echoed") })).toMatchObject({ context: "echoed" });
  });
});

describe("a handler for each event", () => {
  const source = `import * as v from "valibot";
export default defineHook(v.object({ a: v.optional(v.string(), "default") }), {
  PreToolUse: (event, { options }) => block(event.tool_name + " " + options.a),
  UserPromptSubmit: (event) => context(event.prompt),
});`;

  test("calls the event's own", async () => {
    expect(await run(source)).toMatchObject({ reason: "Bash default" });
    expect(await run(source, { event: prompt("echoed") })).toMatchObject({ context: "echoed" });
  });

  test("refuses another event, and what is not a function", async () => {
    const { notices } = await run(source, { event: { hook_event_name: "Stop" } });
    expect(notices.join()).toContain("handles PreToolUse, UserPromptSubmit, but");
    expect((await run("export default defineHook({ PreToolUse: 1 });")).reason).toContain("a function for each event");
  });
});

describe("coveredBy", () => {
  const RULES = ["Bash(ls *)", "Bash(git status)|WebFetch(domain:example.com)", "Grep"];

  test.each(["ls", "ls -l src/*.ts", "git status && ls 2>/dev/null"])("covers %s", (line) => {
    expect(api.coveredBy(bash(line), RULES)).toBe(true);
  });

  test.each(["PATH=. ls", "ls; rm x", "ls $(x)", "ls > f", "./ls", "sudo ls", "lsof", "ls '", ""])("not %j", (line) => {
    expect(api.coveredBy(bash(line), RULES)).toBe(false);
  });

  test("judges other tools, and covers no event without one", () => {
    const fetching = (url) => toolCall("WebFetch", { url });
    const events = [
      fetching("https://example.com/a"),
      toolCall("Grep", { path: "a" }),
      fetching("https://example.com.x/"),
      prompt(),
    ];
    expect(events.map((event) => api.coveredBy(event, RULES))).toEqual([true, true, false, false]);
    expect([
      api.coveredBy(bash("ls"), []),
      api.coveredBy(toolCall("mcp__a__b", { path: "x" }), "mcp__a__b(x)"),
    ]).toEqual([false, false]);
  });

  test("refuses a malformed rule, and a rule with a path", () => {
    expect(() => api.coveredBy(bash(), "git status")).toThrow("is not a rule");
    expect(() => api.coveredBy(bash(), "Read(src/**)")).toThrow('"if" instead');
  });

  test("approves from a plugin's process", async () => {
    const source = `import { coveredBy } from "hookcage";
export default defineHook("PreToolUse", (event) => (coveredBy(event, "Bash(ls *)") ? allow() : undefined));`;
    const decide = async (line) => (await run(source, { event: bash(line), canApprove: true })).decision;
    expect([await decide("ls -l"), await decide("PATH=. ls")]).toEqual(["allow", "continue"]);
  });
});

const withSchema = (schema) => `import * as v from "valibot";
export default defineHook("PreToolUse", ${schema}, (_, { options }) => block(JSON.stringify(options)));`;

test("options arrive as their schema made them", async () => {
  const source = withSchema("v.object({ a: v.string(), b: v.optional(v.number(), 7) })");
  expect((await run(source, { options: { a: "x" } })).reason).toBe('{"a":"x","b":7}');
});

test.each([
  ["a throw", 'interface A {\n}\nexport default () => { throw new Error("boom"); };', 4, "boom"],
  ["a syntax error", "\nconst = 1;", 3, "Expected identifier"],
  ["a missing file", '\nimport a from "./absent.ts";\nexport default a;', 3, "./absent.ts"],
  ["a missing package", '\nimport a from "absent-package";\nexport default a;', 3, "absent-package"],
  ["a missing export", '\nimport { blok } from "hookcage";\nexport default blok;', 3, "blok"],
  ["the wrong event", 'export default defineHook("Stop", () => {});', 2, "lists it under PreToolUse"],
  ["a missing option", withSchema("v.object({ a: v.string() })"), 3, '"options.a" is missing'],
  ["a failed check", withSchema('v.pipe(v.any(), v.check(() => false, "Pick one"))'), 3, '"options": Pick one'],
])("%s is reported with the plugin's file and line", async (_, source, line, message) => {
  const { decision, notices } = await run(source, { onFailure: "continue" });
  expect(decision).toBe("continue");
  expect(notices[0]).toContain(`/hook.ts:${line}:`);
  expect(notices[0]).toContain(message);
  expect(notices[0]).not.toContain("$bunfs");
});

test.each([
  ["a syntax error", "const = 1;", 126],
  ["a missing import", 'import a from "./absent.ts"; export default a;', 126],
  ["a throw while loading", 'throw new Error("early"); export default () => {};', 126],
  [
    "a timer that throws while loading",
    'await new Promise(() => setTimeout(() => JSON.parse("{"))); export default () => {};',
    126,
  ],
  ["a load that never ends", "await new Promise(() => {}); export default () => {};", 126],
  ["no default function", "export const hook = () => {};", 126],
  ["the wrong event", 'export default defineHook("Stop", () => {});', 126],
  ["refused options", withSchema("v.object({ a: v.string() })"), 126],
  ["a schema that throws", withSchema('v.pipe(v.any(), v.transform(() => new RegExp("(")))'), 126],
  ["a handler that throws", 'export default defineHook("PreToolUse", () => JSON.parse("{"));', 1],
  ["a handler that never ends", "export default () => new Promise(() => {});", 1],
  ["a handler that returns text", 'export default () => "block";', 1],
  ["nothing wrong", "export default () => {};", 0],
])("a plugin with %s has the exit code that says whether it started", async (_, source, exitCode) => {
  expect((await run(source)).runs).toMatchObject([{ exit_code: exitCode }]);
});

test.each(['import * as all from "hookcage";', 'const all = await import("hookcage");'])(
  "the whole API is there for %s",
  async (statement) => {
    const { reason } = await run(`${statement}\nexport default () => block(Object.keys(all).sort().join());`);
    expect(reason).toBe(Object.keys(api).sort().join());
  },
);

test("a CommonJS plugin can require what the executable supplies", async () => {
  const w = world();
  const source = 'module.exports = () => require("hookcage").block(require("valibot").string().type);';
  w.userHooks(on("PreToolUse", plugin(w.write("~/hook.cjs", source))));
  expect(await w.run()).toMatchObject({ decision: "block", reason: "string" });
});

test("the API is the same however a plugin spells its imports", async () => {
  const { reason } = await run(`const load = (...parts) => import(parts.join(""));
export default async () => block((await load("hook", "cage"))["shell" + "Commands"]("ls")[0].program + (await load("vali", "bot")).string().type);`);
  expect(reason).toBe("lsstring");
});

describe("touchedFiles", () => {
  const call = (name, input) => toolCall(name, input, { cwd: "/project/src" });

  test.each([
    [call("Edit", { file_path: "../a.ts" }), undefined, ["/project/a.ts"]],
    [call("NotebookEdit", { notebook_path: "/n.ipynb" }), "write", ["/n.ipynb"]],
    [call("Read", { file_path: "~/a" }), "read", [`${process.env.HOME}/a`]],
    [call("Read", { file_path: "/a" }), "write", []],
    [call("Write", null), undefined, []],
    [call("constructor", { file_path: "/a" }), undefined, []],
    [bash("cat a"), undefined, []],
    [{ tool_calls: [call("Write", { file_path: "/a" }), call("Edit", { file_path: "/a" })] }, "write", ["/a"]],
  ])("of %j for %s", (event, access, paths) => expect(api.touchedFiles(event, access)).toEqual(paths));
});

describe("shellCommands", () => {
  test("starts in the event's folder and looks behind wrappers", () => {
    const commands = api.shellCommands(bash("cd app && env A=1 make 'a b'", { cwd: "/project" }));
    expect(commands.at(-1)).toMatchObject({ program: "make", argv: ["make", "a b"], cwd: "/project/app" });
    expect(commands.complete).toBe(true);
  });

  test("reads the line that Monitor runs", () => {
    expect(api.shellCommands(toolCall("Monitor", { command: "npm test" }))[0].program).toBe("npm");
  });

  test("says when a line cannot be read", () => expect(api.shellCommands("echo 'open").complete).toBe(false));

  test("finds none in another tool's call", () => {
    expect(api.shellCommands(toolCall("mcp__db__run", { command: "ls" }))).toHaveLength(0);
  });
});
