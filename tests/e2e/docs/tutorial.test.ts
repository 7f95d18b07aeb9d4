import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync } from "node:fs";
import { EXECUTABLE, world } from "../../support/world.ts";
import { fileNamedBy, readPage } from "./markdown.ts";

const OFFLINE = [Bun.which("unshare"), "--net", ...(process.getuid() === 0 ? [] : ["--map-current-user"])];

/** Types a block into a terminal that has no network, and answers yes when asked. */
async function type(w, script) {
  let screen = "";
  const closed = Promise.withResolvers();
  const shell = Bun.spawn([...OFFLINE, "/bin/sh", "-ec", script], {
    cwd: w.workspace,
    env: { HOME: w.home, PATH: w.path("~/bin"), NO_COLOR: "1" },
    terminal: {
      data(terminal, bytes) {
        screen += Buffer.from(bytes);
        if (/\[y\/N\] *$/.test(screen)) terminal.write("y\n");
      },
      exit: closed.resolve,
    },
  });
  await Promise.all([shell.exited, closed.promise]);
  return { exitCode: shell.exitCode, screen: screen.replaceAll("\r\n", "\n") };
}

test("the tutorial works as written, with only the executable on PATH and no network", async () => {
  const w = world();
  mkdirSync(w.path("~/bin"));
  copyFileSync(EXECUTABLE, w.path("~/bin/hookcage"));

  let screen = "";
  for (const block of readPage("docs/getting-started.md").blocks) {
    if (block.language === "text") expect(screen).toContain(block.code);
    else if (block.language === "sh") {
      const result = await type(w, block.code);
      expect(result.exitCode, `${block.code}\n${result.screen}`).toBe(0);
      screen = result.screen;
    } else {
      expect(w.exists(fileNamedBy(block)), "the tutorial edits a file that it has created").toBe(true);
      w.write(fileNamedBy(block), block.code);
    }
  }
  expect((await w.repoSource()).state).toBe("trusted");
  expect(w.audit().findLast(({ type }) => type === "hook.run")).toMatchObject({
    hook: ".hookcage/releases.ts",
    outcome: "block",
    sandbox: { workspace: "read", network: false },
  });
  expect(w.read("~/.claude/settings.json")).toContain("hookcage");
});

test("the cases in the page on testing pass against its hook", async () => {
  const w = world();
  const [hooks, cases] = readPage("docs/testing-hooks.md").blocks.filter(({ language }) => language === "jsonc");
  w.write(".hookcage/hooks.json", hooks.code);
  w.write(fileNamedBy(cases), cases.code);
  expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0 });
});
