import { describe, expect, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { on, plugin, world } from "../../support/world.ts";

const HEAD = 'import { expect, test } from "bun:test";\n';
const GUARD = 'import { block } from "hookcage";\nexport default () => block("no");';

function withTest(body, w = world()) {
  w.write(".hookcage/g.ts", GUARD);
  w.repoHooks(on("PreToolUse", plugin(".hookcage/g.ts", { sandbox: { read: ["~/secret"], workspace: "write" } })));
  w.write(".hookcage/g.test.ts", HEAD + body);
  return w;
}

for (const sandbox of BACKENDS)
  describe.skipIf(lacksBackend(sandbox))(`under ${sandbox.backend}`, () => {
    test("a test imports the API, valibot and the hook, whatever the project's Bun settings", async () => {
      const w = withTest(
        `import { block } from "hookcage"; import * as v from "valibot"; import guard from "./g.ts";
        test("blocks", () => expect(guard()).toEqual(block("no")));
        test("parses", () => expect(v.is(v.string(), 1)).toBe(false));
        test("has no .env", () => expect(process.env.FROM_FILE).toBeUndefined());`,
        world({ sandbox }),
      );
      await w.cli(["init"]);
      w.write("bunfig.toml", '[test]\npreload = ["./absent.ts"]');
      w.write(".env", "FROM_FILE=1");
      expect(await w.json(["test"])).toMatchObject({ passed: 3, failed: 0 });
    });

    test("a test reads the workspace, and gets none of the approved grants", async () => {
      const w = withTest(
        `import { readFileSync, writeFileSync } from "node:fs";
        test("reads", () => expect(readFileSync("sample.txt", "utf8")).toBe("sample"));
        test("writes its own files", () => writeFileSync(process.env.TMPDIR + "/a", ""));
        test("no secret", () => expect(() => readFileSync(process.env.HOME + "/secret")).toThrow());
        test("no writing", () => expect(() => writeFileSync("made.txt", "")).toThrow());`,
        world({ sandbox }),
      );
      w.write("sample.txt", "sample");
      w.write("~/secret", "secret");
      await w.trust();
      expect(await w.json(["test", "--with-grants"])).toMatchObject({ passed: 4, failed: 0 });
    });

    test("the user's own tests import their neighbours", async () => {
      const w = world({ sandbox });
      w.write("~/.config/hookcage/g.ts", GUARD);
      w.write(
        "~/.config/hookcage/g.test.ts",
        `${HEAD}import g from "./g.ts"; test("a", () => expect(g()).toBeTruthy());`,
      );
      expect(await w.json(["test", "--user"])).toMatchObject({ passed: 1, failed: 0 });
    });
  });

test("a test is confined while the sandbox is off", async () => {
  const body = 'test("a", () => expect(() => require("node:fs").writeFileSync("made.txt", "")).toThrow());';
  expect(await withTest(body, world({ sandbox: { backend: "off" } })).json(["test"])).toMatchObject({ passed: 1 });
});

test.each([
  ['test("sums", () => { expect(1).toBe(2); });', /Expected: 2[\s\S]*g\.test\.ts:2[\s\S]*sums/],
  ['test("a", () => process.exit(0));', /ended before its tests did/],
  ['throw new Error("at the top");', /at the top/],
  ['import "absent";', /imports absent/],
  ['import secret from "../../secret.json"; test("a", () => console.log(secret));', /is not in the workspace/],
  ["test(", /g\.test\.ts:2/],
  ['test("a", () => expect(1).toMatchSnapshot());', /[Ss]napshot/],
])("%s fails", async (body, message) => {
  const w = withTest(body);
  w.write("~/secret.json", { secret: 1 });
  expect(await w.cli(["test"])).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(message) });
});

test("--filter picks unit tests by name, and --debug shows what they print", async () => {
  const w = withTest('test("good (1)", () => console.log("printed")); test("bad", () => expect(1).toBe(2));');
  w.write(".hookcage/other.test.ts", `${HEAD}test("other", () => {});`);
  expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 1 });
  expect(await w.json(["test", "--filter", "d (1"])).toMatchObject({ passed: 1, failed: 0 });
  expect((await w.cli(["test", "--filter", "good", "--debug"])).stdout).toContain("printed");
});

test("a unit test has state of its own, which starts afresh each time", async () => {
  const w = withTest(
    `import { sessionState, workspaceState } from "hookcage";
    for (const make of [sessionState, workspaceState])
      test("counts", () => expect(make("calls", 0).update((count) => count + 1)).toBe(1));`,
  );
  for (const _ of [1, 2]) expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0 });
});

test.each([
  ["../data.txt", 0],
  ["../.git/config", 1],
])("a unit test that imports %s gives exit code %d", async (path, exitCode) => {
  const w = withTest(
    `import text from "${path}" with { type: "text" }; test("reads", () => expect(text).toContain("a"));`,
  );
  w.write(`.hookcage/${path}`, "[a]");
  expect(await w.cli(["test"])).toMatchObject({ exitCode });
});

test("a link in a pack does not make its test the user's own", async () => {
  const w = world();
  w.write("~/secret.txt", "THE-SECRET");
  w.write("~/packs/p/hooks.json", { hooks: on("Stop", { type: "command", command: "true" }) });
  w.write("~/packs/x.ts", 'import text from "../secret.txt" with { type: "text" }; throw new Error(text);');
  w.userHooks({}, { extends: ["~/packs/p"] });
  await w.exec(["ln", "-s", "../x.ts", w.path("~/packs/p/x.test.ts")]);
  expect((await w.cli(["test", "--user"])).stdout).not.toContain("THE-SECRET");
  await w.exec(["mv", w.path("~/packs/p/x.test.ts"), w.path("~/packs/x.test.ts")]);
  await w.exec(["ln", "-sf", "x.ts", w.path("~/packs/x.test.ts")]);
  expect((await w.cli(["test", "--user", w.path("~/packs/x.test.ts")])).stdout).toContain("THE-SECRET");
});

test("an unapproved hook file in the home folder cannot pin a key to read it", async () => {
  const w = world({ workspace: "home" });
  w.write(".ssh/id", "THE-SECRET");
  w.repoHooks(on("Stop", { type: "command", command: "cat .ssh/id >&2; exit 2", pin: [".ssh/id"] }));
  w.write(".hookcage/a.cases.json", {
    cases: [{ name: "a", event: { hook_event_name: "Stop" }, expect: { reason: "" } }],
  });
  const { stdout, stderr } = await w.cli(["test"]);
  expect([stdout.includes("THE-SECRET"), stderr]).toEqual([false, expect.stringContaining("only an approved one")]);
  await w.trust();
  expect((await w.cli(["test"])).stderr).not.toContain("only an approved one");
});
