// Runs the TypeScript recipes as they are printed. No command in an event is ever run.
import { describe, expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { typeErrors } from "../../support/tsc.ts";
import { bash, prompt, toolCall, world } from "../../support/world.ts";
import { follow, startPolicy, TITLES } from "./typescript-recipes.ts";

const QUIET = { decision: "continue", notices: [] };
const blocked = (reason) => ({ decision: "block", reason: expect.stringContaining(reason) });

test.each(TITLES)("%s: has no mistake and no type error", async (title) => {
  const w = await follow(world(), title);
  const isOwn = !w.exists(".hookcage");
  expect((await w.cli(["check"])).stdout).toStartWith("No problems");
  await w.cli(isOwn ? ["init", "--user"] : ["init"]);
  expect(await typeErrors(w.path(isOwn ? "~/.config/hookcage" : ".hookcage"))).toEqual([]);
});

describe("the commit gate", () => {
  const edit = { tool_name: "Edit", tool_input: { file_path: "a.ts" }, result: "" };
  const running = { tool_name: "Bash", tool_input: { command: "npm test" } };
  const passed = { ...running, result: "ok" };
  const stopped = blocked("Run npm test");

  test.each([
    ["an edit", "git commit -m x", [edit], stopped],
    ["an edit", "git add . && git -C . commit -m x", [edit], stopped],
    ["an edit", "git log --grep commit", [edit], QUIET],
    ["no edit", "git commit -m x", [], QUIET],
    ["a refused edit", "git commit -m x", [{ ...edit, failed: true }], QUIET],
    ["passing tests", "git commit -m x", [edit, passed], QUIET],
    ["failing tests", "git commit -m x", [edit, { ...passed, failed: true }], stopped],
    ["unfinished tests", "git commit -m x", [edit, running], stopped],
    ["a later edit", "git commit -m x", [edit, passed, edit], stopped],
  ])("after %s: %s", async (_, line, calls, verdict) => {
    const w = await follow(world(), "Commit only");
    const lines = calls.map((call) => `${JSON.stringify({ kind: "tool", ...call })}\n`);
    expect(await w.run(bash(line, { transcript_path: w.write("t.jsonl", lines.join("")) }))).toMatchObject(verdict);
  });
});

test("the budget ends at its last call, in that session, until it is renewed", async () => {
  const w = await follow(world(), "Give each");
  for (let call = 0; call < 100; call++) expect(await w.run()).toMatchObject(QUIET);
  expect(await w.run()).toMatchObject(blocked("All 100 tool calls"));
  expect(await w.run(bash("ls", { session_id: "another" }))).toMatchObject(QUIET);

  await w.run(prompt("do not renew the budget"));
  expect(await w.run()).toMatchObject(blocked("All 100 tool calls"));
  expect((await w.run(prompt("renew the budget"))).context).toContain("renewed");
  expect(await w.run()).toMatchObject(QUIET);
});

test.each([
  ["ls -l src", "allow"],
  ["ls -l src > f", "continue"],
  ["pwd && git status", "allow"],
  ["pwd && touch x", "continue"],
])("the approver: %s gives %s", async (line, decision) => {
  const w = await follow(world(), "Approve commands");
  expect(await w.run(bash(line))).toMatchObject({ decision, notices: [] });
});

describe("the formatter", () => {
  const wrote = (w, path) => w.run(toolCall("Write", { file_path: w.path(path) }, { hook_event_name: "PostToolUse" }));

  // Prettier's command needs Node, which a machine with only Bun lacks.
  async function formatting() {
    const w = await follow(world(), "Format each");
    if (!Bun.which("node", { PATH: w.env.PATH })) {
      cpSync(process.execPath, w.path("~/bin/node"));
      w.env.PATH += `:${w.path("~/bin")}`;
    }
    return w;
  }

  test("tells the model of a change, and only then", async () => {
    const w = await formatting();
    w.write("prettier.config.mjs", "export default { semi: false };");
    w.write("my pages/[id].ts", "let  a=1;");
    expect((await wrote(w, "my pages/[id].ts")).context).toContain("Prettier reformatted my pages/[id].ts.");
    expect(w.read("my pages/[id].ts")).toBe("let a = 1\n");
    const again = await wrote(w, "my pages/[id].ts");
    expect(again).toMatchObject(QUIET);
    expect(again.context).toBeFalsy();
  });

  test("objects to a syntax error, but not in a file that is not its to format", async () => {
    const w = await formatting();
    for (const path of ["a.ts", "a.unknown", "~/a.ts"]) w.write(path, "let = = (");
    expect((await wrote(w, "a.ts")).feedback).toContain("a.ts: SyntaxError");
    for (const path of ["a.unknown", "~/a.ts", "deleted.ts"]) {
      expect(await wrote(w, path)).toMatchObject({ ...QUIET, feedback: "" });
    }
  });
});

describe("the policy service", () => {
  const asking = (server) => follow(world(), "Ask a local", { 8181: server.port });

  test("decides while it is up, and blocks everything once it is down", async () => {
    const server = startPolicy();
    const w = await asking(server);
    expect(await w.run(bash("make deploy"))).toMatchObject(blocked("Deploys are frozen."));
    expect(await w.run(bash("make build"))).toMatchObject(QUIET);
    await server.stop(true);
    expect(await w.run(bash("make build"))).toMatchObject(blocked("ECONNREFUSED"));
  });

  test.each([
    [{ allowed: true }, 200, QUIET],
    [{ allowed: true }, 500, blocked("answered 500")],
    [{ allowed: "yes" }, 200, blocked("Expected boolean")],
    [{ allowed: false }, 200, blocked("The policy forbids this.")],
  ])("answers %j with the status %d", async (body, status, verdict) => {
    const w = await asking(startPolicy({ fetch: () => Response.json(body, { status }) }));
    expect(await w.run()).toMatchObject(verdict);
  });
});

test("two plugins share a helper and a package, and keep their approved versions", async () => {
  const w = await follow(world(), "Share a helper");
  w.write("package.json", { scripts: { build: "true", lint: "true" } });
  expect((await w.run({ hook_event_name: "SessionStart", source: "startup" })).context).toContain("are: build, lint");
  expect(await w.run(bash("npm run biuld"))).toMatchObject(blocked("Did you mean build?"));
  expect(await w.run(bash("npm run build"))).toMatchObject(QUIET);

  w.write("node_modules/leven/index.js", "export default () => 9;");
  expect(await w.run(bash("npm run biuld"))).toMatchObject(blocked("Did you mean build?"));
  await w.trust();
  expect((await w.run(bash("npm run biuld"))).decision).toBe("continue");
});
