import { describe, expect, test } from "bun:test";
import { loadSources } from "../../../lib/core/config/sources.ts";
import { digestOf } from "../../../lib/core/trust/manifest.ts";
import { takeSnapshot } from "../../../lib/core/trust/snapshot.ts";
import { TrustStore } from "../../../lib/core/trust/store.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { command, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

const TEST = ".hookcage/a.test.ts";
/** A hook that runs whatever it finds. */
const RUNS_ALL =
  "d=$(echo .HOOKCAGE | tr A-Z a-z); for f in $(ls $d | grep ts$) a.test.ts; do sh $d/$f; done; echo end";

async function approved(fields = {}, sandbox = undefined) {
  const w = world({ sandbox });
  w.write(TEST, "echo old");
  w.repoHooks(on("UserPromptSubmit", command(RUNS_ALL, fields)));
  return [w, await w.trust()];
}

test("adding or editing a unit test changes neither the state nor the digest", async () => {
  const [w, digest] = await approved();
  for (const path of [TEST, ".hookcage/more/b.test.ts"]) w.write(path, "echo new");
  expect(await w.repoSource()).toMatchObject({ state: "trusted", digest });
  w.write(".hookcage/b.ts", "");
  expect((await w.repoSource()).state).toBe("changed");
});

for (const sandbox of BACKENDS)
  describe.skipIf(lacksBackend(sandbox))(`under ${sandbox.backend}`, () => {
    test("a hook cannot run an unpinned unit test, at any event of a session", async () => {
      const [w] = await approved({}, sandbox);
      for (let event = 0; event < 3; event++) expect((await w.run(prompt())).context).toBe("end");
    });

    test("a hook runs a pinned one as it was approved", async () => {
      const [w] = await approved({ pin: [TEST] }, sandbox);
      w.write(TEST, "echo new");
      expect((await w.repoSource()).state).toBe("changed");
      expect((await w.run(prompt())).context).toBe("old\nold\nend");
    });
  });

test.each([[{ backend: "off" }], [{ supervisor: false }]])("with %j, hooks need it pinned", async (sandbox) => {
  const [w] = await approved({}, sandbox);
  expect(await w.run(prompt())).toMatchObject({ runs: [], notices: [expect.stringContaining('"pin"')] });
  const [pinned] = await approved({ pin: [TEST] }, sandbox);
  expect((await pinned.run(prompt())).context).toBe("old\nold\nend");
});

test("a test that a plugin imports, or that lies in a pack or another hook folder, is pinned", async () => {
  const w = world();
  const paths = [TEST, ".hookcage/pack/a.test.ts", ".claude/hooks/a.test.ts"];
  for (const path of paths) w.write(path, "");
  w.write(".hookcage/g.ts", 'import "./a.test.ts"; export default () => {};');
  w.write(".hookcage/pack/hooks.json", { hooks: on("Stop", command("true")) });
  w.write(".hookcage/hooks.json", { extends: ["./.hookcage/pack"], hooks: on("Stop", plugin(".hookcage/g.ts")) });
  await w.trust();
  for (const path of paths) {
    w.write(path, "// edited");
    expect([path, (await w.repoSource()).state]).toEqual([path, "changed"]);
    w.write(path, "");
  }
});

test("an approval that pins a unit test, as earlier releases made them, stays trusted", async () => {
  const w = world();
  w.write(TEST, "echo old");
  w.repoHooks(on("UserPromptSubmit", command(RUNS_ALL)));
  const locations = locationsFor(w.workspace, w.env);
  const source = loadSources(locations).find(({ scope }) => scope === "repo");
  const snapshot = takeSnapshot(source, locations);
  const manifest = { ...snapshot.manifest, pins: [snapshot.reader.read(TEST).pin] };
  new TrustStore(locations).approve({ ...snapshot, manifest, digest: digestOf(manifest) });
  w.write(".hookcage/b.test.ts", "echo new");
  expect((await w.repoSource()).state).toBe("trusted");
  expect((await w.run(prompt())).context).toBe("old\nold\nend");
});

test("a hook that blocks for want of a unit test is told how to see it", async () => {
  const w = world();
  w.write(TEST, "");
  w.repoHooks(on("UserPromptSubmit", command('cat "$(echo .HOOKCAGE | tr A-Z a-z)/a.test.ts" || exit 2')));
  await w.trust();
  expect((await w.run(prompt())).reason).toContain('list it under "pin"');
});
