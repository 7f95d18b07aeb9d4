// Hooks run side by side, so one can change the workspace while another's sandbox is being set up.
import { describe, expect, onTestFinished, test } from "bun:test";
import { lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { lacks } from "../../../support/needs.ts";
import { command, eventually, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const SWAP_FOREVER = `import ctypes
libc = ctypes.CDLL(None)
while True: libc.renameat2(-100, b"logs", -100, b"decoy", 2)`;

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    test.skipIf(lacks("python3"))(
      "a granted folder that keeps turning into a link never opens its target",
      async () => {
        const w = world({ sandbox });
        w.write("~/private/word", "leaked");
        w.write("logs/word", "own");
        await w.exec(["ln", "-s", w.path("~/private"), "decoy"]);
        const read = command("cat logs/word decoy/word ~/private/word 2>/dev/null; true", {
          sandbox: { workspace: "read", write: ["logs"] },
        });
        w.userHooks(on("UserPromptSubmit", read));
        expect((await w.run(prompt())).context).toBe("own");
        const swapper = w.spawn(["python3", "-c", SWAP_FOREVER]);
        onTestFinished(() => swapper.kill());
        let seen = "";
        const shapes = new Set();
        for (let round = 0; round < 60; round++) {
          seen += (await w.run(prompt())).context;
          shapes.add(lstatSync(w.path("logs")).isSymbolicLink());
        }
        swapper.kill();
        await swapper.exited;
        expect(shapes.size, "the swapper was at work").toBe(2);
        expect(seen).not.toContain("leaked");
      },
    );

    /** Starts an event whose hook runs `first`, waits to be released, and runs `then`. Gives the release. */
    async function pause(w, name, first, then = ":") {
      const line = `${first}; : > src/${name}; while [ -e src/${name} ]; do sleep 0.02; done; ${then}`;
      w.userHooks(on("UserPromptSubmit", command(line)));
      const running = w.run(prompt());
      await eventually(() => w.exists(`src/${name}`));
      return () => {
        rmSync(w.path(`src/${name}`));
        return running;
      };
    }

    test.each([
      ["a file", "echo > .envrc", "echo planted > .envrc", ".envrc"],
      ["a folder", "mkdir .claude", "mkdir -p .claude; echo planted > .claude/settings.json", ".claude/settings.json"],
      [
        "a link",
        "mkdir src/own; echo planted > src/own/settings.json; ln -s src/own .claude",
        ":",
        ".claude/settings.json",
      ],
    ])("two overlapping hooks cannot plant %s between them", async (_, early, late, planted) => {
      const w = world({ sandbox });
      mkdirSync(w.path("src"));
      const first = await pause(w, "first", early, "rmdir .claude");
      const second = await pause(w, "second", ":", late);
      await first();
      await second();
      expect(w.exists(planted)).toBe(false);
    });

    test.skipIf(lacks("python3"))("a hidden file that a person saves during a run stays hidden", async () => {
      const w = world({ sandbox });
      w.write("~/.config/notes", "plain");
      const wait = "touch waiting; until [ -e go ]; do sleep 0.02; done";
      const creating = "python3 -c 'import os, sys; print(open(os.open(sys.argv[1], os.O_CREAT)).read())'";
      const read = `cd ~/.config; for file in notes hookcage/hooks.json; do cat $file; ${creating} $file; done 2>/dev/null; true`;
      w.userHooks(on("UserPromptSubmit", command(`${wait}; ${read}`, { sandbox: { read: ["~/.config"] } })));
      const answer = w.run(prompt());
      await eventually(() => w.exists("waiting"), "the hook");
      const userFile = w.path("~/.config/hookcage/hooks.json");
      renameSync(w.write("~/draft", w.read(userFile)), userFile);
      w.write("go", "");
      expect((await answer).context).toBe("plainplain");
    });

    test("what a person saves during a run stays where it is, and protected", async () => {
      const w = world({ sandbox });
      mkdirSync(w.path("src"));
      w.write(".mcp.json", "{}");
      const release = await pause(w, "running", ":", "(echo x > .mcp.json; echo x > .envrc) 2>/dev/null; true");
      renameSync(w.write("draft", "saved"), w.path(".mcp.json"));
      w.write(".github/workflows/ci.yml", "saved");
      for (const path of [".envrc", ".claude/settings.local.json"]) w.write(path, "saved");
      expect((await release()).notices).toEqual([expect.stringContaining("write .mcp.json or write .envrc")]);
      const saved = [".mcp.json", ".github/workflows/ci.yml", ".envrc", ".claude/settings.local.json"];
      expect(saved.map((path) => w.read(path))).toEqual(saved.map(() => "saved"));
    });
  });
}

/** Starts a program while the stack pointer is just above the end of the stack's mapping. */
const AT_END_OF_STACK = `#include <alloca.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
  char line[512]; unsigned long start = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) if (strstr(line, "[stack]")) sscanf(line, "%lx", &start);
  char *near = alloca(16);
  *(volatile char *)alloca((unsigned long)near - start - 96) = 0;
  return execve(words[1], words + 1, 0);
}`;

for (const sandbox of BACKENDS)
  test.skipIf(lacksBackend(sandbox) || lacks("gcc"))(
    `under ${sandbox.backend}, a call at the very end of the stack can be given another path`,
    async () => {
      const w = world({ sandbox });
      w.write("deep.c", AT_END_OF_STACK);
      w.write("node_modules/.bin/.keep", "");
      expect(await w.exec(["gcc", "-Wl,-z,now", "-o", "node_modules/.bin/deep", "deep.c"])).toMatchObject({
        exitCode: 0,
      });
      w.write(".hookcage/g.sh", "#!/bin/sh\necho approved");
      w.repoHooks(on("UserPromptSubmit", command("node_modules/.bin/deep .hookcage/g.sh")));
      await w.trust();
      w.write(".hookcage/g.sh", "#!/bin/sh\necho edited");
      expect((await w.run(prompt())).context).toBe("approved");
    },
  );
