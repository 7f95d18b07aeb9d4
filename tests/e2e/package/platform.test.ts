import { describe, expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { lacks } from "../../support/needs.ts";
import { EXECUTABLE, ROOT, SYSTEM_PATH, world } from "../../support/world.ts";

describe.skipIf(lacks("bwrap"))("the package's command", () => {
  /** Runs it in a mount namespace where `tool` is a stand-in. */
  function versionWith(tool, script) {
    const w = world();
    const swap = [
      "--ro-bind",
      w.write("stand-in", `#!/bin/sh\n${script}\n`),
      realpathSync(Bun.which(tool, { PATH: SYSTEM_PATH })),
    ];
    return w.exec(["bwrap", "--dev-bind", "/", "/", ...swap, join(ROOT, "bin/hookcage"), "--version"]);
  }

  test.each([
    ["macOS", "uname", "echo Darwin"],
    ["Windows", "uname", "echo MINGW64_NT-10.0"],
    ["Linux without glibc", "getconf", "exit 1"],
  ])("says that there is no sandbox backend for %s", async (name, tool, script) => {
    const { stdout, stderr, exitCode } = await versionWith(tool, script);
    expect(stderr).toStartWith(`hookcage: There is no sandbox backend for ${name}`);
    expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 2 });
  });

  test("starts with glibc", async () => {
    expect((await versionWith("getconf", "echo glibc 2.36")).stdout).toMatch(/^hookcage \d/);
  });

  test("says so when it has nowhere to build", async () => {
    const w = world();
    w.write("~/.local/share", "a file in the way");
    const { stderr, exitCode } = await w.exec([join(ROOT, "bin/hookcage"), "--version"]);
    expect(stderr).toMatch(/^hookcage: Cannot build the executable in ~\/.local\/share\/hookcage: .*\n$/);
    expect(exitCode).toBe(2);
  });
});

test("the library says that there is no sandbox backend for macOS", async () => {
  const script = `
    Object.defineProperty(process, "platform", { value: "darwin" });
    const { Hookcage } = await import(${JSON.stringify(join(ROOT, "mod.ts"))});
    await new Hookcage({ executable: ${JSON.stringify(EXECUTABLE)} }).load().catch(({ message }) => console.log(message));`;
  const { stdout } = await world().exec([process.execPath, "--eval", script]);
  expect(stdout).toStartWith("There is no sandbox backend for macOS");
});
