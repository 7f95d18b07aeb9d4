// Packs that are approved one by one share nothing, and what is decided for one stays with it.
import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { bash, command, on, plugin, prompt, toolCall, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

const said = async (w) => (await w.run(prompt())).context;

async function trustPacks(w) {
  const { sources } = await w.json(["list"]);
  for (const { digest } of sources.filter(({ scope }) => scope === "pack")) await w.cli(["trust", "--digest", digest]);
}

/** `handlers` has the hooks of each of the user's packs, by its folder's name. */
async function withPacks(w, handlers, event = "UserPromptSubmit") {
  for (const [name, handler] of Object.entries(handlers))
    w.write(`~/${name}/hooks.json`, { hooks: on(event, handler) });
  w.userHooks({}, { extends: Object.keys(handlers).map((name) => `~/${name}`) });
  await trustPacks(w);
  return w;
}

describe.each(BACKENDS)("under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere("each pack has its own private folders", async () => {
    const FOLDERS = '"$TMPDIR" "$HOOKCAGE_STATE_DIR" "$HOOKCAGE_CACHE_DIR" "$CLAUDE_PLUGIN_DATA"';
    const keep = (name) =>
      command(`for it in ${FOLDERS}; do echo ${name} > "$it/mark"; echo "$it/mark"; done > ${name}.txt`);
    const w = await withPacks(world({ sandbox }), { a: keep("a"), b: keep("b") });
    await w.run(prompt());
    const read = command("cat $(cat a.txt b.txt) 2>/dev/null | xargs");
    await withPacks(w, { a: read, b: read });
    expect(await said(w)).toBe("a a a a\nb b b b");
  });

  testHere.each(
    [
      "./lint.sh",
      "sh ${CLAUDE_PLUGIN_ROOT}/lint.sh",
      ["./lint.sh"],
      ["sh", "-c", '"$CLAUDE_PLUGIN_ROOT"/lint.sh && true'],
      ["env", "--chdir=${CLAUDE_PLUGIN_ROOT}", "sh", "-c", "sh lin*"],
    ].map((line) => [line]),
  )("the step %j of a pack's built-in run is the pack's approved script, and not the project's", async (line) => {
    const w = world({ sandbox });
    w.write("~/my pack/lint.sh", "#!/bin/sh\necho the pack; exit 1");
    w.write("lint.sh", "#!/bin/sh\necho the project; exit 1");
    await withPacks(
      w,
      { "my pack": { type: "plugin", name: "run", options: { commands: [{ command: line }] } } },
      "PostToolUse",
    );
    w.write("~/my pack/lint.sh", "#!/bin/sh\necho an edit; exit 1");
    const edit = toolCall("Edit", { file_path: w.path("lint.sh") }, { hook_event_name: "PostToolUse" });
    expect((await w.run(edit)).notices).toContainEqual(expect.stringMatching(/:\nthe pack$/));
  });
});

test.each([
  ["command", command("cat ~/rules.txt")],
  ["plugin", plugin("p.ts")],
])("revoke drops what was granted to one pack's %s, and to no other's", async (_, handler) => {
  const w = world();
  w.write("~/rules.txt", "rule");
  for (const name of ["a", "b"])
    w.write(
      `~/${name}/p.ts`,
      'export default async () => console.log(await Bun.file(process.env.HOME + "/rules.txt").text());',
    );
  await withPacks(w, { a: handler, b: handler });
  await w.run(prompt());
  await w.cli(["allow", "--yes"]);
  const working = async () =>
    (await w.run(prompt())).runs.flatMap(({ hook, exit_code }) => (exit_code === 0 ? hook.slice(0, 3) : [])).sort();
  expect(await working()).toEqual(["~/a", "~/b"]);
  expect((await w.cli(["revoke", "~/a"])).stdout).toContain("your own grants");
  await trustPacks(w);
  expect(await working()).toEqual(["~/b"]);
});

test("a pack that is disabled stays so when an update changes its hooks", async () => {
  const w = await withPacks(world(), { a: command("echo old"), b: command("echo other") });
  await w.cli(["disable", "~/a"]);
  await withPacks(w, { a: [command("echo new"), command("echo extra")], b: command("echo other") });
  const { context, notices } = await w.run(prompt());
  expect([context, notices]).toEqual(["other", [expect.stringMatching(/hookcage enable '~.a'$/)]]);
  await w.cli(["enable", "extra"]);
  expect(await said(w)).toBe("extra\nother");
  await w.cli(["enable", "~/a"]);
  expect(await said(w)).toBe("new\nextra\nother");
});

test("a required file whose pack is not installed runs as approved, and holds once it changes", async () => {
  const w = world();
  w.write("node_modules/rules/hooks.json", { hooks: on("PreToolUse", command("grep -q push && exit 2; exit 0")) });
  w.write(".hookcage/hooks.json", { required: true, extends: ["rules"], hooks: {} });
  await w.trust();
  rmSync(w.path("node_modules"), { recursive: true });
  const decide = async (line) => (await w.run(bash(line))).decision;
  expect([await decide("ls"), await decide("push")]).toEqual(["continue", "block"]);
  w.write(".hookcage/new.sh", "");
  expect(await decide("ls")).toBe("ask");
  rmSync(w.path(".hookcage/new.sh"));
  w.write(".hookcage/hooks.json", { required: true, extends: ["rules", "more"], hooks: {} });
  expect(await decide("ls")).toBe("ask");
});
