import { describe, expect, test } from "bun:test";
import { dirname } from "node:path";
import { COMMANDS } from "../../lib/cli/commands.ts";
import { onTerminal, widestLine } from "../support/terminal.ts";
import { EXECUTABLE, SYSTEM_PATH, world } from "../support/world.ts";

test.each(Object.keys(COMMANDS))(
  "%s is listed, has help within 80 columns, and refuses an unknown option",
  async (name) => {
    const w = world();
    const [general, help, wrong] = await Promise.all([w.cli([]), w.cli(["help", name]), w.cli([name, "--halp"])]);
    expect(general.stdout).toContain(`\n  ${name} `);
    expect(help).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(`Usage: hookcage ${name}`) });
    expect(widestLine(general.stdout + help.stdout)).toBeLessThanOrEqual(80);
    expect(wrong).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining('Did you mean "--help"?') });
  },
);

test.each([
  [["trsut"], "trust"],
  [["help", "lgo"], "log"],
  [["--verison"], "--version"],
  [["list", "-json"], "--json"],
  [["log", "--outcome", "blocked"], "block"],
  [["completions", "zhs"], "zsh"],
])("%j suggests %s", async (args, meant) => {
  expect(await world().cli(args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`Did you mean "${meant}"?`),
  });
});

const SALAAM_OPTIONS = /session-kind|tools-user/g;

test.each(["run", "explain"])("%s shows Salaam's options only after --host salaam", async (name) => {
  const w = world();
  const shown = async (...args) => {
    const { exitCode, stdout } = await w.cli([name, ...args, "--help"]);
    expect(exitCode).toBe(0);
    return stdout.match(SALAAM_OPTIONS);
  };
  expect(await shown()).toBeNull();
  expect(await shown("--host", "claude")).toBeNull();
  expect(await shown("--host", "salaam")).toEqual(["session-kind", "tools-user"]);
});

test.each(["bash", "zsh", "fish"])("the %s completions leave out Salaam's options", async (shell) => {
  const { stdout } = await world().cli(["completions", shell]);
  expect(stdout).toContain("project-dir");
  expect(stdout.match(SALAAM_OPTIONS)).toBeNull();
});

const SHELLS = {
  bash: { argv: ["bash", "--norc", "-i"], load: "source <(hookcage completions bash)" },
  zsh: { argv: ["zsh", "-f", "-i"], load: "autoload compinit; compinit -uD; source <(hookcage completions zsh)" },
};
const LINES = [
  ["expl", "explain"],
  ["log --fol", "--follow"],
  ["log --json --outcome tim", "timeout"],
  ["log --outcome=tim", "--outcome=timeout"],
  ["explain --event SubagentSto", "SubagentStop"],
  ["explain --file uniq", "unique.txt"],
  ["install gem", "gemini"],
  ["completions fi", "fish"],
];

function withFile() {
  const w = world();
  w.env.PATH = `${dirname(EXECUTABLE)}:${SYSTEM_PATH}`;
  w.write("unique.txt", "");
  return w;
}

/** Outside CI, a shell that is not installed is skipped. */
function lacks(shell) {
  const missing = !Bun.which(shell, { PATH: SYSTEM_PATH }) && !process.env.CI;
  if (missing) console.warn(`Skipping ${shell} completions: it is not installed`);
  return missing;
}

describe("completions", () => {
  for (const [shell, { argv, load }] of Object.entries(SHELLS)) {
    test.skipIf(lacks(shell))(`work when Tab is pressed in ${shell}`, async () => {
      // Once the script is loaded, a function takes the executable's place and reports its last argument.
      const setUp = `${load}; hookcage() { echo "got:\${@: -1}"; }; PS1="ready$((0))>"\n`;
      const typed = LINES.map(([line]) => `hookcage ${line}\t\n`).join("");
      const answers = [
        ["", setUp],
        ["ready0>", `${typed}exit\n`],
      ];
      const { output } = await onTerminal(withFile(), argv, { answers });
      expect([...output.matchAll(/got:([\w.=-]+)/g)].map(([, word]) => word)).toEqual(LINES.map(([, word]) => word));
    });
  }

  test.skipIf(lacks("fish"))("work in fish", async () => {
    const script = ["hookcage completions fish | source", ...LINES.map(([line]) => `complete -C 'hookcage ${line}'`)];
    const { stdout, stderr } = await withFile().exec(["fish", "--no-config", "-c", script.join("\n")]);
    expect(stderr).toBe("");
    expect(stdout.match(/^\S+/gm)).toEqual(expect.arrayContaining(LINES.map(([, word]) => word)));
  });
});
