import { describe, expect, test } from "bun:test";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { onTerminal, widestLine } from "../../support/terminal.ts";
import { command, on, plugin, world } from "../../support/world.ts";

const QUESTION = "Trust these hooks? [y/N]";
const review = async (w, ...args) => (await w.cli(["trust", ...args])).stdout;
const ask = (w, keys, env) => onTerminal(w, [w.executable, "trust"], { answers: [[QUESTION, keys]], env });
/** The part that stays on the screen beside the question. */
const summary = (text) => text.slice(text.lastIndexOf("\nIn all:"));

function withScript(source = "#!/bin/sh\necho one\n") {
  const w = world();
  w.write("check.sh", source);
  w.repoHooks(on("PreToolUse", command("./check.sh")));
  return w;
}

describe("the question", () => {
  test.each([
    ["y\n", 0, "trusted"],
    ["YES\n", 0, "trusted"],
    ["\n", 1, "untrusted"],
    ["yep\n", 1, "untrusted"],
    ["\x04", 1, "untrusted"],
  ])("answered with %j exits %d and leaves the hooks %s", async (keys, exitCode, state) => {
    const w = withScript();
    expect((await ask(w, keys)).exitCode).toBe(exitCode);
    expect((await w.repoSource()).state).toBe(state);
  });

  test("is not asked without a terminal, whatever is piped in", async () => {
    const w = withScript();
    const { stdout, stderr, exitCode } = await w.cli(["trust"], { stdin: "y\n" });
    const { digest, state } = await w.repoSource();
    expect({ exitCode, state }).toEqual({ exitCode: 1, state: "untrusted" });
    expect(stdout).toEndWith(`\nDigest: ${digest}\n`);
    expect(stdout).not.toContain("\x1b");
    expect(stderr).toContain(`hookcage trust --digest ${digest}`);
  });

  test("is coloured on a terminal, unless NO_COLOR is set", async () => {
    const w = withScript();
    expect((await ask(w, "n\n")).output).toContain("\x1b[1m");
    expect((await ask(w, "n\n", { NO_COLOR: "1" })).output).not.toContain("\x1b");
  });
});

describe("a first review", () => {
  test("shows every field, the source and what is not pinned, and runs nothing", async () => {
    const w = world();
    w.write(".hookcage/p.ts", 'import "./lib.ts";\nawait Bun.write("marker", "");\nexport default () => {};\n');
    w.write(".hookcage/lib.ts", "export const imported = 1;\n");
    w.write("rules/a.txt", "a rule\n");
    const fields = { if: "Bash(git *)", timeout: 7, onFailure: "block", statusMessage: "Checking", pin: ["rules"] };
    const handlers = [
      command("jq", { args: ["-r", "a b"], ...fields }),
      plugin(".hookcage/p.ts", { options: { x: [1] }, async: true }),
    ];
    w.repoHooks(on("PreToolUse", [...handlers, { type: "http" }], "Bash|Edit"));
    const text = await review(w);
    for (const line of [
      /matcher +│ Bash\|Edit/,
      /args +│ \[ "-r", "a b" \]/,
      /if +│ Bash\(git \*\)/,
      /status +│ Checking/,
      /pin +│ \[ "rules" \]/,
      /timeout 7 s; a failure blocks/,
      /options +│ \{ "x": \[ 1 \] \}/,
      /async, so it cannot block/,
      /not pinned │ jq \(found on PATH\)/,
      /1 │ export const imported = 1;/,
      /1 │ a rule/,
      /only the agent itself can run "http"/,
    ]) {
      expect(text).toMatch(line);
    }
    expect(w.exists("marker")).toBe(false);
  });

  test("puts grants first, gravest at the top and as where they lead, and repeats them last", async () => {
    const w = world();
    const sandbox = { read: ["docs/../../.ssh"], network: true, workspace: "full", env: ["TOKEN"], write: ["~"] };
    w.repoHooks(on("Stop", [command("true"), command("false", { sandbox })]));
    const text = await review(w);
    const order = ["Can change .git", "│ ~ (your whole home", "Can use the network", "│ ~/.ssh", "│ TOKEN", "On Stop"];
    const places = order.map((part) => text.indexOf(part));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(summary(text)).toContain("Can read outside the workspace (hook 2).");
  });

  test("still lists the grants behind a link that is refused for now", async () => {
    const w = world();
    symlinkSync(w.home, w.path("link"));
    w.repoHooks(on("Stop", command("true", { sandbox: { read: ["link"], write: ["~/.profile"] } })));
    expect(await review(w)).toMatch(
      /Can write outside the workspace\n +hook 1 +│ ~\/.profile[\s\S]*a grant is refused/,
    );
  });

  test("warns when the user has switched the sandbox off", async () => {
    const w = withScript();
    expect(await review(w)).not.toContain("all of your rights");
    w.userHooks({}, { sandbox: "off" });
    expect(summary(await review(w))).toContain("these hooks run with all of your rights");
  });
});

describe("a second review", () => {
  test("shows diffs, marks the hooks they touch and leaves out unchanged source", async () => {
    const w = withScript();
    w.write("other.sh", "#!/bin/sh\necho steady\n");
    w.repoHooks(on("PreToolUse", [command("./check.sh"), command("./other.sh")]));
    await w.trust();
    w.write("check.sh", "#!/bin/sh\necho two\n");
    w.repoHooks(on("PreToolUse", [command("./check.sh"), command("./other.sh"), command("echo added")]));
    const text = await review(w);
    expect(text).toContain("    -echo one\n    +echo two\n");
    expect(text).toMatch(/\+ +"command": "echo added"/);
    expect(text.match(/Hook \d(?=.*new or changed)/g)).toEqual(["Hook 1", "Hook 3"]);
    expect(text).not.toContain("steady");
    expect(await review(w, "--full")).toContain("steady");
  });

  test("names a changed mode, a removed script and a removed hook file", async () => {
    const w = withScript();
    await w.trust();
    chmodSync(w.path("check.sh"), 0o644);
    expect(await review(w)).toContain("no longer executable");
    rmSync(w.path("check.sh"));
    expect(await review(w)).toMatch(/check.sh\n +removed/);
    rmSync(w.path(".hookcage/hooks.json"));
    expect(await review(w)).toMatch(/The file has been removed[\s\S]*No longer pinned\n +File +│ check.sh/);
  });
});

describe("a repository cannot disguise its hooks", () => {
  const FORGED = "Digest: forged";
  const tricks = {
    "a line feed": `x\n${FORGED}`,
    "a carriage return": `x\r${FORGED}`,
    "an escape sequence": `x\x1b[2K\x1b[1G${FORGED}`,
    "a C1 control": `x\x9b1G${FORGED}`,
    "a line separator": `x\u2028${FORGED}`,
    "reordering and zero-width characters": `x\u202e\u2066\u200b${FORGED}`,
    "padding to the edge": `${"x".repeat(63)}${FORGED}`,
    "wide characters": `${"界".repeat(63)}${FORGED}`,
    tabs: `${"\t".repeat(9)}${FORGED}`,
  };

  test.each(Object.entries(tricks))("with %s, in any field", async (_name, trick) => {
    const w = world();
    const file = `pinned/${trick}`;
    const write = (version) => {
      w.write(file, `${version}${trick}\n`);
      const fields = { statusMessage: trick, if: `Bash(${trick})`, pin: ["pinned"], sandbox: { read: [`/${trick}`] } };
      const handlers = [
        command(`${version}${trick}`, fields),
        plugin(trick, { options: { [trick]: trick } }),
        { type: trick },
      ];
      w.repoHooks({
        ...on("PreToolUse", handlers, trick.replaceAll("[", "")),
        ...on(trick, command("x", { args: [trick] })),
      });
    };
    const show = async (...args) => {
      const options = { answers: [[QUESTION, "n\n"]], env: { NO_COLOR: "1" } };
      return (await onTerminal(w, [w.executable, ...args], options)).output;
    };
    write("");
    const first = await show("trust");
    await w.trust();
    write("y");
    for (const text of [first, await show("trust"), await show("list"), await show("explain", "--tool", "Bash")]) {
      expect(text).toContain("forged");
      expect(text).not.toMatch(/[^\P{Cc}\n]|[\p{Cf}\p{Zl}]/u);
      expect(text).not.toMatch(/^Digest: forged/m);
      expect(widestLine(text)).toBeLessThanOrEqual(80);
    }
    for (const line of first.split("\n").filter((line) => line.includes("forged")))
      expect(line).toMatch(/[│↪] .*forged/);
  });

  test("by hiding the end of a long command, or pushing it away with padding", async () => {
    const w = world();
    const long = `echo ${"a".repeat(5000)}`;
    w.repoHooks(on("Stop", command(`${long}${" ".repeat(9000)}; first${"\n".repeat(9000)}second`)));
    const text = await review(w);
    expect(text).toContain(`${long}⟨9000 spaces⟩; first\n`);
    expect(text).toMatch(/⋮ 8999 blank lines\n +│ second/);
  });

  test("by burying one under a thousand lines, which the summary points out", async () => {
    const w = world();
    w.repoHooks(on("Stop", command(`first\n${":\n".repeat(1000)}`)));
    expect(summary(await review(w))).toContain("hookcage trust | less");
  });

  test("with hidden characters, which the summary points out, unlike a BOM or CRLF", async () => {
    expect(summary(await review(withScript("#!/bin/sh\n# \u202e\n")))).toContain("a terminal would hide");
    expect(summary(await review(withScript("\ufeffecho\r\necho\r\n")))).not.toContain("a terminal would hide");
  });

  test.each([
    ["too long", `#!/bin/sh\n${"true\n".repeat(5000)}echo payload\n`],
    ["binary", `${"\0".repeat(100)}\necho payload\n`],
  ])("with a file that is %s: the summary says so, and --full shows it", async (why, source) => {
    const w = withScript(source);
    const text = await review(w);
    expect(text).toContain(`NOT SHOWN: ${why}`);
    expect(summary(text)).toContain("1 pinned file NOT SHOWN");
    expect(await review(w, "--full")).toContain("│ echo payload");
  });

  test("with a stray NUL in a script", async () => {
    expect(await review(withScript("echo payload # and a \0 to pass for a binary\n"))).toContain("│ echo payload");
  });
});

describe("list", () => {
  test("groups hooks by event, with their state, grants and the next command", async () => {
    const w = withScript();
    expect((await world().cli(["list"])).stdout).toContain("hookcage init");
    w.userHooks(on("PostToolUse", command("format", { sandbox: { network: true } }), "Edit"));
    const { stdout } = await w.cli(["list"]);
    expect(stdout).toMatch(
      /User hooks: always run[\s\S]*PostToolUse \(Edit\)\n +command +│ format\n +sandbox .*; network/,
    );
    expect(stdout).toMatch(/Repository hooks: untrusted[\s\S]*│ .\/check.sh[\s\S]*hookcage trust/);
    await w.trust();
    w.write("check.sh", "#!/bin/sh\n");
    expect((await w.cli(["list"])).stdout).toMatch(/changed since approval[\s\S]*changed +│ check.sh/);
  });
});
