import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { COMMANDS } from "../../lib/cli/commands.ts";
import manifest from "../../package.json";
import { command, on, plugin, prompt, world } from "../support/world.ts";

test("the working folder's bunfig.toml, .env, package.json and tsconfig.json have no say", async () => {
  const w = world();
  w.write("preload.js", `require("node:fs").writeFileSync("preloaded", ""); console.log("preloaded")`);
  w.write("bunfig.toml", 'preload = ["./preload.js"]');
  w.write(".env", "PLANTED=yes");
  w.write("package.json", { scripts: { run: "touch preloaded" }, imports: { "#x": "./preload.js" } });
  w.write("tsconfig.json", { compilerOptions: { paths: { hookcage: ["./preload.js"] } } });
  w.write(
    "hook.ts",
    `import { context } from "hookcage"; export default () => context("plugin " + process.env.PLANTED);`,
  );
  const sandbox = { env: ["PLANTED"], workspace: "full" };
  w.repoHooks(on("UserPromptSubmit", [command("echo command $PLANTED", { sandbox }), plugin("hook.ts", { sandbox })]));
  await w.trust();
  expect((await w.run(prompt())).context).toBe("command\nplugin undefined");
  expect((await w.run(prompt(), { env: { PLANTED: "real" } })).context).toBe("command real\nplugin real");
  expect(w.exists("preloaded")).toBe(false);
});

test.each([
  ["confined", { env: ["BUN_OPTIONS", "BUN_INSPECT_NOTIFY", "BASH_ENV", "OTHER"] }],
  ["unconfined", "off"],
])("a %s hook never inherits Bun's variables or a shell's start-up files", async (_, sandbox) => {
  const w = world();
  for (const name of [".bashrc", ".bash_profile", ".profile"]) w.write(`~/${name}`, "echo greeting");
  const env = { BUN_OPTIONS: "--smol", BASH_ENV: w.write("noise.sh", "echo greeting"), OTHER: "passed" };
  w.userHooks(on("UserPromptSubmit", command('echo "$BUN_OPTIONS$BASH_ENV$OTHER"', { sandbox })));
  expect((await w.run(prompt(), { env })).context).toBe("passed");
});

test.each(["My Projects/it's here", 'a"b $(touch injected) `touch injected` * é'])(
  "the project variable is one word, quoted or not, in %s",
  async (name) => {
    const w = world({ workspace: `home/${name}` });
    cpSync(w.executable, w.path(`~/${name} bin/hookcage`));
    w.executable = w.path(`~/${name} bin/hookcage`);
    w.write("say.sh", '#!/bin/sh\necho "$1:$#"');
    const commands = [
      "$CLAUDE_PROJECT_DIR/say.sh a",
      "${CLAUDE_PROJECT_DIR}/say.sh b $CLAUDE_PROJECT_DIR",
      '"$CLAUDE_PROJECT_DIR/say.sh" c',
      "${CLAUDE_PROJECT_DIR:-.}/say.sh d",
      'echo "$($HOOKCAGE_PROJECT_DIR/say.sh e)"',
      "./say.sh '$CLAUDE_PROJECT_DIR'",
    ].map((text) => command(text));
    w.write("hook.ts", `export default () => console.log("plugin");`);
    const direct = command("${CLAUDE_PROJECT_DIR}/say.sh", { args: ["$HOME; *", ""] });
    w.repoHooks(on("UserPromptSubmit", [...commands, direct, plugin("hook.ts")]));
    await w.trust();
    const { context } = await w.run(prompt());
    expect(context.split("\n")).toEqual([
      "a:1",
      "b:2",
      "c:1",
      "d:1",
      "e:1",
      "$CLAUDE_PROJECT_DIR:1",
      "$HOME; *:2",
      "plugin",
    ]);
    expect(w.exists("injected")).toBe(false);
    const { context: approved } = await w.run(prompt());
    w.write("say.sh", "#!/bin/sh\necho edited");
    expect((await w.run(prompt())).context).toBe(approved);
  },
);

test("--version prints the package's version", async () => {
  expect((await world().cli(["--version"])).stdout).toBe(`hookcage ${manifest.version}\n`);
});

test.each(Object.keys(COMMANDS))("%s has --help", async (name) => {
  expect(await world().cli([name, "--help"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`hookcage ${name}`),
  });
});
