import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { on, toolCall, world } from "../support/world.ts";
import { BACKENDS, builtin, worldWith } from "./support.ts";

const after = (tool, file_path) => toolCall(tool, { file_path }, { hook_event_name: "PostToolUse" });
const stop = { hook_event_name: "Stop", stop_hook_active: false };
const run = (...commands) => builtin("run", { commands });
/** Fails, so that the arguments it was given come back as the reason. */
const showArguments = ["sh", "-c", 'printf "<%s>" "$@"; exit 1', "sh"];
const FORMATTER = '#!/bin/sh\nfor a; do case $a in ./*) echo formatted > "$a";; esac; done';

describe.each(BACKENDS)("under %s", (backend) => {
  test("with no options, formats an edited file with the formatter that the project chose", async () => {
    const w = await worldWith("PostToolUse", builtin("run"), { scope: "repo", backend });
    w.write("node_modules/.bin/prettier", FORMATTER);
    const file = w.write("src/a.ts", "raw");
    await w.run(after("Edit", file));
    w.write(".prettierrc", "{}");
    await w.run(after("Read", file));
    expect(w.read(file)).toBe("raw");
    expect(await w.run(after("Edit", file))).toMatchObject({ notices: [], runs: [{ sandbox: { backend } }] });
    expect(w.read(file)).toBe("formatted\n");
  });

  test("passes a file's name as one argument that is no option", async () => {
    const w = await worldWith("PostToolUse", run({ files: "*.ts", command: showArguments }), { backend });
    const name = "-rf $(touch ran) 'a';\n.ts";
    expect((await w.run(after("Write", w.write(name, "")))).feedback).toEndWith(`\n<./${name}>`);
    expect(w.exists("ran")).toBe(false);
    expect((await w.run(after("Write", w.write("a.py", "")))).feedback).toBe("");
    symlinkSync(w.write("~/outside.ts", ""), w.path("link.ts"));
    expect((await w.run(after("Write", "link.ts"))).feedback).toBe("");
  });

  test("confines its commands, until they are granted more", async () => {
    const w = world({ sandbox: { backend } });
    const handler = run({ command: ["cat", w.write("~/private.txt", "text")] });
    w.userHooks(on("Stop", handler));
    expect(await w.run(stop)).toMatchObject({ decision: "block", notices: [expect.stringContaining("private.txt")] });
    w.userHooks(on("Stop", { ...handler, sandbox: { read: ["~/private.txt"] } }));
    expect(await w.run(stop)).toMatchObject({ decision: "continue", notices: [] });
  });

  test("at Stop, checks the files that are not committed", async () => {
    const w = await worldWith("Stop", run({ files: ["src/**"], command: showArguments }), { backend });
    await w.git("init");
    for (const name of ["same", "edited", "removed"]) w.write(`src/${name}`, "a");
    await w.git("add", ".");
    await w.git("commit", "-m", "Start");
    expect((await w.run(stop)).decision).toBe("continue");
    for (const name of ["src/edited", "src/new", "src/staged", "other"]) w.write(name, "b");
    await w.git("add", "src/staged");
    await w.git("rm", "src/removed");
    const { reason } = await w.run(stop);
    expect(reason.match(/<\..*?>/g).sort()).toEqual(["<./src/edited>", "<./src/new>", "<./src/staged>"]);
  });
});

test("the user's hook does not look for programs in the workspace, and says what it lacks", async () => {
  const w = await worldWith("PostToolUse", builtin("run"));
  w.write("node_modules/.bin/biome", FORMATTER);
  w.write("biome.json", "{}");
  const { notices } = await w.run(after("Edit", w.write("a.ts", "raw")));
  expect([w.read("a.ts"), notices]).toEqual(["raw", [expect.stringContaining("biome was not found on PATH")]]);
});

test("shows the start and the end of a long failure, and runs the commands after it", async () => {
  const noisy = { command: ["sh", "-c", "echo first; seq 200000; echo last >&2; exit 3"] };
  const w = await worldWith("Stop", run(noisy, { command: "false" }));
  const { reason } = await w.run(stop);
  expect(reason).toMatch(/exit code 3\):\nfirst\n.*\[\.\.\.\].*last\n\nfalse failed/s);
  expect(reason.length).toBeLessThan(5000);
});

test("refuses shell syntax in a command, and says what to write", async () => {
  const w = await worldWith("Stop", run({ command: "a && b" }));
  expect(await w.run(stop)).toMatchObject({ decision: "continue", notices: [expect.stringContaining('["sh", "-c"')] });
});

test("a script that a repository's command names is pinned", async () => {
  const w = world();
  w.write("check.sh", "#!/bin/sh\nexit 1");
  w.repoHooks(on("Stop", run({ command: "./check.sh" })));
  await w.trust();
  expect((await w.run(stop)).decision).toBe("block");
  w.write("check.sh", "#!/bin/sh\nexit 2");
  expect(await w.run(stop)).toMatchObject({
    reason: expect.stringContaining("exit code 1"),
    notices: [expect.stringContaining("check.sh has changed"), expect.stringContaining("ran on the approved version")],
  });
});
