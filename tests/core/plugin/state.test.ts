import { describe, expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeOldCaches } from "../../../lib/core/state/old-caches.ts";
import { bash, command, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend, ownReason } from "../sandbox/matrix.ts";

const FILE = "~/.config/hookcage/count.ts";
const source = (body) => `import { block, defineHook, sessionState, workspaceState } from "hookcage";
import * as v from "valibot";
export default defineHook("*", (event) => block(JSON.stringify(${body})));`;
const COUNTER = source('[sessionState, workspaceState].map((state) => state("calls", 0).update((n) => n + 1))');

function counting(options = {}) {
  const w = world(options);
  w.write(FILE, COUNTER);
  w.userHooks({ ...on("PreToolUse", plugin("count.ts")), ...on("UserPromptSubmit", plugin("./count.ts")) });
  return w;
}

const said = async (w, event = bash()) => ownReason(await w.run(event));
const storedFile = (w) => join(w.state, ...new Bun.Glob("workspaces/*/stores/*/calls.json").scanSync(w.state));

/** Replaces the plugin, and gives its value or its error. */
async function evaluate(w, body) {
  w.write(FILE, source(body));
  const { reason, notices } = await w.run();
  return reason || notices.join();
}

for (const sandbox of [...BACKENDS, ...BACKENDS.map((it) => ({ ...it, supervisor: false }))]) {
  describe.skipIf(lacksBackend(sandbox))(JSON.stringify(sandbox), () => {
    test("32 parallel events count 32", async () => {
      const w = counting({ sandbox });
      const answers = await Promise.all(Array.from({ length: 32 }, () => said(w)));
      const counts = [0, 1].map((span) => answers.map((it) => JSON.parse(it)[span]).sort((a, b) => a - b));
      expect(counts).toEqual(Array(2).fill(Array.from({ length: 32 }, (_, index) => index + 1)));
    });

    test("a kill during an update changes nothing, and leaves no lock", async () => {
      const w = counting({ sandbox });
      await w.run();
      await evaluate(w, 'workspaceState("calls", 0).update(() => (process.kill(process.pid, "SIGKILL"), 99))');
      w.write(storedFile(w).replace(/json$/, "draft"), '{"half');
      w.write(FILE, COUNTER);
      expect(await said(w)).toBe("[2,2]");
      expect(readdirSync(dirname(storedFile(w))).sort()).toEqual(["calls.json", "calls.lock"]);
    });

    test("only the plugin itself can reach its store", async () => {
      const w = counting({ sandbox });
      await w.run();
      const writing = `(() => { try { require("node:fs").writeFileSync(${JSON.stringify(storedFile(w))}, "50"); return "written"; }
        catch { return "refused"; } })()`;
      const body = `[${writing}, workspaceState("calls", 0).get()]`;
      w.write("~/.config/hookcage/other.ts", source(body));
      w.userHooks(on("PreToolUse", plugin("other.ts")));
      expect(await said(w)).toBe('["refused",0]');
      w.userHooks(on("PreToolUse", command(`echo 50 > ${storedFile(w)}`)));
      await w.run();
      expect(w.read(storedFile(w))).toBe("1");

      w.userHooks(on("PreToolUse", plugin("count.ts")));
      w.write(FILE, source(body));
      expect(await said(w)).toBe('["written",50]');
    });
  });
}

test("state is shared by a file's events, outlasts edits, and belongs to one session or workspace", async () => {
  const w = counting();
  expect([await said(w), await said(w, prompt())]).toEqual(["[1,1]", "[2,2]"]);
  w.write(FILE, `// edited\n${COUNTER}`);
  w.session = "session-2";
  expect(await said(w)).toBe("[1,3]");
  w.write("~/other/.git/HEAD", "");
  expect((await w.run(bash(), { cwd: "~/other" })).reason).toBe("[1,1]");
});

test("two plugins that could otherwise share a process each count once", async () => {
  const w = world();
  for (const name of ["a", "b"]) w.write(`.hookcage/${name}.ts`, COUNTER);
  w.repoHooks(on("PreToolUse", [plugin(".hookcage/a.ts"), plugin(".hookcage/b.ts")]));
  await w.trust();
  await w.run();
  expect(new Set((await said(w)).match(/\[.*?\]/g))).toEqual(new Set(["[2,2]"]));
});

test("a pack's plugin and an unconfined one keep state", async () => {
  const w = world();
  w.write("pack/count.ts", COUNTER);
  w.write("pack/hooks.json", { hooks: on("PreToolUse", plugin("count.ts")) });
  w.write(".hookcage/hooks.json", { extends: ["./pack"], hooks: {} });
  w.write(FILE, COUNTER);
  w.userHooks(on("UserPromptSubmit", plugin("count.ts", { sandbox: "off" })));
  await w.trustAll();
  expect([await said(w), await said(w), await said(w, prompt())]).toEqual(["[1,1]", "[2,2]", "[1,1]"]);
});

test("a case's steps share state, and no case touches the real state", async () => {
  const w = counting();
  await w.run();
  const step = (reason) => ({ event: bash(), expect: { decision: "block", reason } });
  const cases = ["a", "b"].map((name) => ({ name, steps: [step("[1,1]"), step("[2,2]")] }));
  w.write("~/.config/hookcage/count.cases.json", { cases });
  expect(await w.json(["test", "--user"])).toMatchObject({ passed: 2, failed: 0 });
  expect(await said(w)).toBe("[2,2]");
});

test("the workspace's state is not removed with old caches", async () => {
  const w = counting();
  await w.run();
  utimesSync(dirname(dirname(storedFile(w))), 0, 0);
  removeOldCaches(w.state, 1000);
  expect(await said(w)).toBe("[2,2]");
});

test("a value that no longer fits starts afresh, and is kept aside", async () => {
  const w = counting();
  await w.run();
  expect(await evaluate(w, 'workspaceState("calls", v.string(), "none").get()')).toBe('"none"');
  expect(await evaluate(w, 'workspaceState("calls", { a: 1 }).update(({ a }) => ({ a: a + 1 }))')).toBe('{"a":2}');
  expect(w.read(storedFile(w).replace(/json$/, "unfit.json"))).toBe("1");
  expect(await evaluate(w, 'workspaceState("calls", { a: 1, added: [] }).get()')).toBe('{"a":2,"added":[]}');
  w.write(storedFile(w), "{ damaged");
  expect(await evaluate(w, 'workspaceState("calls", 7).get()')).toBe("7");
});

test("a value of exactly 1 MiB is kept", async () => {
  const w = counting();
  await evaluate(w, 'sessionState("text", "").update(() => "x".repeat(2 ** 20 - 2)).length');
  expect(await evaluate(w, 'sessionState("text", "").get().length')).toBe(String(2 ** 20 - 2));
});

test.each([
  ['workspaceState("calls", null).update(() => "x".repeat(2 ** 20))', "the limit is 1048576"],
  ['workspaceState("calls", 0).update(() => "text")', "does not fit its initial value 0"],
  ['workspaceState("calls", v.pipe(v.number(), v.maxValue(1)), 0).update(() => 2)', "does not fit its schema"],
  ['workspaceState("calls", 0).update(() => NaN)', "cannot hold the NaN"],
  ['workspaceState("calls", null).update(() => ({ seen: new Set() }))', 'the Set in "seen"'],
  ['workspaceState("calls", 0).update(async () => 2)', "is a promise"],
  ['workspaceState("calls", 0).update(() => {})', "Return the new value"],
  ['workspaceState("calls", 0).update(() => sessionState("b", 0).update(() => 2))', "another update is under way"],
  ['workspaceState("../calls", 0)', "takes a name"],
])("%s is refused, and changes nothing", async (body, message) => {
  const w = counting();
  await w.run();
  const error = await evaluate(w, body);
  expect([error, error]).toEqual([expect.stringContaining(message), expect.stringContaining("count.ts:3")]);
  expect(w.read(storedFile(w))).toBe("1");
});

test("a plugin that names no state gets no store", async () => {
  const w = counting();
  w.write(FILE, "export default () => {};");
  await w.run();
  expect([...new Bun.Glob("**/stores").scanSync({ cwd: w.state, onlyFiles: false })]).toEqual([]);
});
