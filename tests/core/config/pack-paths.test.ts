// Which of a pack's paths lead into the pack, which stay the project's, and which the review refuses.
import { describe, expect, test } from "bun:test";
import { bash, command, on, prompt, world } from "../../support/world.ts";

const NAMES = ["say.sh", "my say.sh", "prüfen.sh", "bin/say", "say", "word.txt"];
const step = (line) => ({ type: "plugin", name: "run", options: { commands: [{ command: ["sh", "-c", line] }] } });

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

describe.each(["pack", "it's a $(pack)"])("a pack in the folder %j", (folder) => {
  const LINES = [
    "./say.sh",
    'sh "${CLAUDE_PLUGIN_ROOT}"/say',
    "sh '${CLAUDE_PLUGIN_ROOT}/my say.sh'",
    `sh -c '"\${CLAUDE_PLUGIN_ROOT}"/bin/say'`,
    'cd "${CLAUDE_PLUGIN_ROOT}" && sh "./prüfen.sh"',
  ];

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
});

test.each([
  "sh ./say.sh",
  "sh say.sh",
  "true; ./say.sh",
  'sh "./say.sh"',
  "sh 'say.sh'",
  '"./my say.sh"',
  "./my\\ sa\\y.sh",
  "./prüfen.sh",
  "bin/say",
  "sh say",
  `sh './say.sh' "\${CLAUDE_PLUGIN_ROOT}"`,
  "sh <./say.sh",
  "echo `./say.sh`",
  "sh -c './say.sh'",
  `timeout 5 sh -c 'sh "./say.sh"'`,
  "grep -qFf './word.txt'",
  "lint --rules=./word.txt",
  'for file in ./bin/*; do sh "$file"; done',
])("a command or a step with %s cannot be approved, and check says why", async (line) => {
  for (const handler of [command(line), step(line)]) {
    const w = withPack("pack", handler, "Stop");
    const refused = await w.cli(["trust", "--digest", (await w.repoSource()).digest]);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("would use the project's") });
    expect((await w.json(["check"])).findings).toMatchObject([{ code: "missing-script", severity: "error" }]);
  }
});

test.each(['sh "$CLAUDE_PROJECT_DIR"/say.sh', "cat word.txt | sh", "cd bin && sh say", "cat ./wor*.txt | sh"])(
  "%s stays the project's",
  async (line) => {
    const w = withPack("pack", command(line));
    await w.trust();
    expect((await w.run(prompt())).context).toBe("project");
  },
);

test.each([
  'for file in *.sh; do sh -n "$file"; done',
  `node -p "require('./word.txt')"`,
  'cd "$CLAUDE_PROJECT_DIR" && bin/say',
  'env -C "$CLAUDE_PROJECT_DIR" bin/say',
  "./say.sh --name say.sh",
  "logger -t say.sh hello",
  `uv run --directory "\${CLAUDE_PLUGIN_ROOT}" 'say.sh'`,
  'say() { bin/say; }; cd "${CLAUDE_PLUGIN_ROOT}"; say',
])("%s can be approved", async (line) => {
  const w = withPack("pack", command(line));
  await w.trust();
  expect((await w.repoSource()).state).toBe("trusted");
});

test.each(["say.sh", "./say.sh", "'say.sh'", "'./say.sh'"])("the pattern %s of a guard stays text", async (pattern) => {
  const w = withPack("pack", command(`grep -qF ${pattern} && exit 2; exit 0`), "PreToolUse");
  await w.trust();
  expect([(await w.run(bash("sh ./say.sh"))).decision, (await w.run(bash())).decision]).toEqual(["block", "continue"]);
});
