// However a pack spells the path of its own script, the project's file of that name never runs in its place.
import { describe, expect, test } from "bun:test";
import { command, on, prompt, world } from "../../support/world.ts";

const NAMES = ["say.sh", "my say.sh", "prüfen.sh", "bin/say", "say", "word.txt"];

function withPack(folder, handlers, event = "UserPromptSubmit") {
  const w = world();
  for (const name of NAMES) {
    w.write(`${folder}/${name}`, "#!/bin/sh\necho pack");
    w.write(name, "#!/bin/sh\necho project");
  }
  w.write(`${folder}/hooks.json`, { hooks: on(event, handlers) });
  w.write(".hookcage/hooks.json", { extends: [`./${folder}`], hooks: {} });
  return w;
}

const LINES = [
  'sh "./say.sh"',
  "sh './say.sh'",
  "sh 'say.sh'",
  '"./my say.sh"',
  "sh 'my say.sh'",
  "./prüfen.sh",
  "bin/say",
  "true\n./say.sh",
  "sh <./say.sh",
  "echo `./say.sh`",
  'FILE=./word.txt; sh "$FILE"',
  "sh -c './say.sh'",
  'sh -c "./say.sh"',
  `timeout 5 sh -c 'sh "./say.sh"'`,
  `sh -c "sh './say.sh'"`,
  'sh -c "sh \\"./say.sh\\""',
  "sh '${CLAUDE_PLUGIN_ROOT}/say.sh'",
];

describe.each(["pack", "it's a $(pack)"])("a pack in the folder %j", (folder) => {
  test("runs its own script, and so does its fallback", async () => {
    const w = withPack(
      folder,
      LINES.map((line, index) => command(`${line}; echo ${index}`)),
    );
    await w.trust();
    const expected = LINES.map((_, index) => `pack\n${index}`);
    expect((await w.run(prompt())).context).toBe(expected.join("\n"));

    await w.cli(["export"]);
    const groups = JSON.parse(w.read(".claude/settings.json")).hooks.UserPromptSubmit;
    const natively = ({ command: text }) => w.exec(["sh", "-c", text], { env: { CLAUDE_PROJECT_DIR: w.workspace } });
    const results = await Promise.all(groups.flatMap(({ hooks }) => hooks).map(natively));
    expect(results.map(({ stdout }) => stdout.trim())).toEqual(expected);
  });

  test("runs it in the shell text of a step too", async () => {
    const commands = LINES.map((line) => ({ command: ["sh", "-c", `test "$(${line})" = pack`] }));
    const steps = (list) => ({ type: "plugin", name: "run", options: { commands: list } });
    const w = withPack(folder, [steps(commands), steps([{ command: ["./my say.sh"] }, { command: "false" }])], "Stop");
    await w.trust();
    const { runs, reason } = await w.run({ hook_event_name: "Stop" });
    expect(runs.map(({ outcome }) => outcome).sort()).toEqual(["block", "continue"]);
    expect(reason).not.toContain("say");
  });
});

test.each(['sh "$CLAUDE_PROJECT_DIR"/say.sh', 'sh "$CLAUDE_PROJECT_DIR/"say.sh', "cat word.txt | sh"])(
  "%s stays the project's",
  async (line) => {
    const w = withPack("pack", command(line));
    await w.trust();
    expect((await w.run(prompt())).context).toBe("project");
  },
);

test.each([
  ["sh say", 'sh "${CLAUDE_PLUGIN_ROOT}/say"'],
  ["sh ./my\\ sa\\y.sh", 'cd "${CLAUDE_PLUGIN_ROOT}" && sh my\\ sa\\y.sh'],
])("%s cannot be approved, and %s can", async (missed, mended) => {
  const w = withPack("pack", command(missed));
  const refused = await w.cli(["trust", "--digest", (await w.repoSource()).digest]);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("would run the project's") });
  w.write("pack/hooks.json", { hooks: on("UserPromptSubmit", command(mended)) });
  await w.trust();
  expect((await w.run(prompt())).context).toBe("pack");
});
