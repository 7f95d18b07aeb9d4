// A write grant on an absent path creates nothing until the hook writes there, and then what the hook asked for.
import { describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { lacks } from "../../../support/needs.ts";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../../sandbox/matrix.ts";

/** A grant, a line, and the file in which the line leaves "1". */
const WRITES = {
  "a file with no extension": ["~/.coverage", `python3 -c 'open("../.coverage", "w").write("1")'`, "~/.coverage"],
  "a folder with a dot in its name": ["~/a.d", "mkdir ~/a.d && printf 1 > ~/a.d/n", "~/a.d/n"],
  "a folder in absent folders": ["~/a/b/c", "mkdir -p ~/a/b/c/d && printf 1 > ~/a/b/c/d/n", "~/a/b/c/d/n"],
  "a folder that Node makes": [
    "~/a/b",
    `node -e 'fs.mkdirSync("../a/b", { recursive: true }); fs.writeFileSync("../a/b/n", "1")'`,
    "~/a/b/n",
  ],
  "a file that is moved into place": ["~/n.json", 'printf 1 > "$TMPDIR/n" && mv "$TMPDIR/n" ~/n.json', "~/n.json"],
  "a folder that is entered and listed": ["~/a", 'mkdir ~/a && cd ~/a && touch 1 && printf "$(ls)" > n', "~/a/n"],
  "a folder that find walks": [
    "~/a",
    'mkdir ~/a && touch ~/a/1 && printf "$(find ~/a -type f -printf %f)" > ~/a/n',
    "~/a/n",
  ],
  "a folder that is copied": ["~/a", "mkdir -p d/e && printf 1 > d/e/n && cp -r d ~/a", "~/a/e/n"],
  "a file that is replaced": ["~/n.json*", "printf 1 > ~/n.json.tmp && mv ~/n.json.tmp ~/n.json", "~/n.json"],
  "data in a protected folder": [
    ".claude/hooks/logs",
    "mkdir -p .claude/hooks/logs && printf 1 > .claude/hooks/logs/n",
    ".claude/hooks/logs/n",
  ],
};

/** These count on the grant being there, as it was when hookcage made it before the run. */
const COUNTS_ON_IT = {
  "a folder": ["~/logs", "printf 1 >> ~/logs/n", "~/logs/n"],
  "a folder with a final slash": ["~/a.d/", "printf 1 >> ~/a.d/n", "~/a.d/n"],
  "a folder in absent folders": ["~/a/b/logs", "printf 1 >> ~/a/b/logs/n", "~/a/b/logs/n"],
  "a file in an absent folder": ["~/a/n.log", "printf 1 >> ~/a/n.log", "~/a/n.log"],
  "a folder to make another in": ["~/logs", "mkdir ~/logs/day && printf 1 > ~/logs/day/n", "~/logs/day/n"],
  "a folder to enter": ["~/logs", "cd ~/logs && printf 1 > n", "~/logs/n"],
  "a folder to copy into": ["~/logs/", "printf 1 > n && cp n ~/logs/", "~/logs/n"],
  "a folder for a temporary file": [
    "~/logs",
    't=$(mktemp -p ~/logs) && printf 1 > "$t" && mv "$t" ~/logs/n',
    "~/logs/n",
  ],
  "a folder in the workspace": ["out", "printf 1 > out/n", "out/n"],
};

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node"))(sandbox.backend, () => {
    function run(w, line, ...write) {
      w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { write } })));
      return w.run(prompt());
    }

    test.each(["~/a/done.flag", "~/a/logs", "~/a/logs/", "~/a/state-*.json"])(
      "%s is not made unasked",
      async (grant) => {
        const w = world({ sandbox });
        const { context, notices } = await run(w, `test -e ${grant} || echo absent`, grant);
        expect([context, notices, w.exists("~/a")]).toEqual(["absent", [], false]);
      },
    );

    test.each(Object.entries(WRITES))("%s needs the grant, and works with it", async (_, [grant, line, path]) => {
      const w = world({ sandbox });
      await run(w, line);
      expect(w.exists(path)).toBe(false);
      expect((await run(w, line, grant)).notices).toEqual([]);
      expect(w.read(path)).toBe("1");
    });

    test.each(Object.entries(COUNTS_ON_IT))(
      "a hook that counts on %s keeps working",
      async (_, [grant, line, path]) => {
        const w = world({ sandbox });
        expect((await run(w, line, grant)).notices).toEqual([]);
        expect(w.read(path)).toBe("1");
      },
    );

    test("a flag can be set in one run and cleared in the next", async () => {
      const w = world({ sandbox });
      const toggle = async () => {
        const { notices } = await run(w, "if test -e ~/flag; then rm ~/flag; else touch ~/flag; fi", "~/flag");
        return [w.exists("~/flag"), notices];
      };
      expect([await toggle(), await toggle()]).toEqual([
        [true, []],
        [false, []],
      ]);
    });

    test("the hook's own mode is kept", async () => {
      const w = world({ sandbox });
      await run(w, "umask 027; mkdir ~/a; touch ~/b", "~/a", "~/b");
      expect(["~/a", "~/b"].map((path) => statSync(w.path(path)).mode & 0o777)).toEqual([0o750, 0o640]);
    });

    test("the folders on the way are not opened", async () => {
      const w = world({ sandbox });
      const line = "mkdir -p ~/a/b; touch ~/a/other";
      await run(w, line, "~/a/b");
      expect(readdirSync(w.path("~/a"))).toEqual(["b"]);
      await run(w, line, "~/a");
      expect(w.exists("~/a/other")).toBe(true);
    });

    test("a star opens the files that it matches, old and new, and no others", async () => {
      const w = world({ sandbox });
      w.write("~/data/state-old.json", "old ");
      w.write("~/data/notes.txt", "notes");
      const line = "cd ~; cat data/state-old.json data/notes.txt; touch data/state-new.json data/other.json; true";
      expect((await run(w, line, "~/data/state-*.json")).context).toBe("old");
      expect(readdirSync(w.path("~/data")).sort()).toEqual(["notes.txt", "state-new.json", "state-old.json"]);
      expect([(await run(w, line, "~/data")).context, w.exists("~/data/other.json")]).toEqual(["old notes", true]);
    });
  });
}
