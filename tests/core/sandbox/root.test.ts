// Root in a container, on a checkout that is mounted from outside.
import { describe, expect, test } from "bun:test";
import { chmodSync, chownSync, statSync } from "node:fs";
import { lacksRoot } from "../../support/needs.ts";
import { command, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend, printedBy } from "./matrix.ts";

const OWNER = 12345;

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksRoot() || lacksBackend(sandbox))(sandbox.backend, () => {
    async function anothersCheckout() {
      const w = world({ sandbox });
      for (const path of ["closed/rules.txt", "closed/run.sh", "~/secret"]) w.write(path, "#!/bin/sh\necho text\n");
      await w.exec(["sh", "-c", `chmod -R go= . ~/secret; chown -R ${OWNER}:${OWNER} . ~/secret`]);
      return w;
    }

    test("reads, enters, runs and writes another user's files, which stay that user's", async () => {
      const w = await anothersCheckout();
      const line =
        "cd closed && ./run.sh && test -w rules.txt && sed -i s/text/new/ rules.txt && echo made > ../new && cat ../new";
      expect(await printedBy(w, line)).toBe("text\nmade");
      expect([w.read("closed/rules.txt"), statSync(w.path("closed/rules.txt")).uid]).toEqual([
        "#!/bin/sh\necho new\n",
        OWNER,
      ]);
    });

    test("writes a read-only file and folder among its private files", async () => {
      const line = "cd $TMPDIR; mkdir -m 555 d; echo a > d/f; chmod 444 d/f; echo b >> d/f; cat d/f";
      expect(await printedBy(world({ sandbox }), line)).toBe("a\nb");
    });

    test("is refused nothing for looking up an owner who has no name", async () => {
      const w = await anothersCheckout();
      w.userHooks(on("UserPromptSubmit", command("ls -l")));
      expect(await w.run(prompt())).toMatchObject({ context: expect.stringContaining(String(OWNER)), notices: [] });
    });

    test("a plugin reads another user's files too", async () => {
      const w = await anothersCheckout();
      const code =
        'import { block } from "hookcage"; export default async () => block(await Bun.file("closed/rules.txt").text());';
      w.userHooks(on("PreToolUse", plugin(w.write("~/p.ts", code))));
      expect((await w.run()).reason).toContain("echo text");
    });

    test("gets no further than its grants, and no other right of root's", async () => {
      const w = await anothersCheckout();
      const line = "cat ~/secret; echo > .git/config; grep CapEff /proc/self/status";
      expect([await printedBy(w, line), w.exists(".git/config")]).toEqual(["CapEff:\t0000000000000002", false]);
      expect(await printedBy(w, "tail -1 ~/secret", { sandbox: { read: ["~/secret"] } })).toBe("echo text");
    });

    test.each(["closed/rules.txt", "closed"])(
      "in its own workspace, is told that %s is closed to it",
      async (closed) => {
        const w = world({ sandbox });
        w.write("closed/rules.txt", "text");
        chownSync(w.path(closed), OWNER, OWNER);
        w.userHooks(on("UserPromptSubmit", command("cat closed/rules.txt 2>/dev/null; true")));
        expect(await w.run(prompt())).toMatchObject({ context: "text", notices: [] });
        chmodSync(w.path(closed), 0o700);
        w.session = "another";
        expect((await w.run(prompt())).notices).toEqual([expect.stringContaining("read closed/rules.txt as root")]);
      },
    );
  });
}
