// Hooks run side by side, so one can change the workspace while another's sandbox is being set up.
import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { lacks } from "../support/needs.ts";
import { command, eventually, on, prompt, world } from "../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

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
        let seen = "";
        for (let round = 0; round < 60; round++) seen += (await w.run(prompt())).context;
        swapper.kill();
        await swapper.exited;
        expect(seen).not.toContain("leaked");
      },
    );

    test("a protected name that is removed from outside during a run cannot be planted", async () => {
      const w = world({ sandbox });
      w.write(".envrc", "original");
      mkdirSync(w.path("src"));
      w.userHooks(
        on(
          "UserPromptSubmit",
          command(": > src/started; until [ -e src/go ]; do sleep 0.02; done; echo planted > .envrc"),
        ),
      );
      const running = w.run(prompt());
      await eventually(() => w.exists("src/started"));
      rmSync(w.path(".envrc"));
      w.write("src/go", "");
      const { notices } = await running;
      expect(w.exists(".envrc")).toBe(false);
      expect(notices.at(-1)).toContain(sandbox.backend === "bwrap" ? "was replaced while a hook ran" : "protected");
    });
  });
}
