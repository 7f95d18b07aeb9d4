// CPython's tests of its file modules, natively and as a hook. A native pass may be lost only to a deliberate refusal.
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BACKENDS, lacksBackend, ordinaryWorlds } from "../../core/sandbox/matrix.ts";
import { lacksRoot, unmet } from "../../support/needs.ts";
import { command, on, prompt, ROOT, world } from "../../support/world.ts";

const MODULES = "os posix posixpath genericpath pathlib shutil tempfile glob stat fcntl fileio file filecmp mmap";
const LINE = `/usr/bin/python3 -B results.py ${MODULES} >/dev/null 2>&1 </dev/null`;

/** By the first words of their row in docs/sandbox.md: the tests that each refusal may cost. */
const DELIBERATE = {
  "Read outside its grants": /Pep383Tests\.test_listdir$/,
  "Make a link that leads": /test_ismount_symlinks$/,
  "Use root's other rights": /PosixGroupsTester|TestCopy\.test_copy2?_?xattr/,
  "Open a pseudo-terminal": /test_openpty$/,
};

const ordinaryWorld = ordinaryWorlds();

function prepared(user, sandbox = undefined) {
  const w = (user === "root" ? world : ordinaryWorld)({ sandbox });
  w.write("results.py", readFileSync(join(import.meta.dir, "cpython-results.py")));
  return w;
}

const lacksSuite = unmet(existsSync("/usr/lib/python3.11/test/test_os.py"), "Debian's libpython3.11-testsuite");

describe.skipIf(lacksSuite || lacksRoot()).each(["root", "an ordinary user"])("as %s", (user) => {
  let nativePasses = null;

  async function passesNatively() {
    const w = prepared(user);
    await w.exec(["sh", "-c", LINE]);
    return Object.entries(JSON.parse(w.read("results.json"))).flatMap(([id, ending]) => (ending === "pass" ? id : []));
  }

  for (const sandbox of BACKENDS) {
    test.skipIf(lacksBackend(sandbox))(`under ${sandbox.backend}`, async () => {
      nativePasses ??= await passesNatively();
      expect(nativePasses.length).toBeGreaterThan(1000);
      const w = prepared(user, sandbox);
      // The tests of sendfile start a server on loopback.
      w.userHooks(on("UserPromptSubmit", command(LINE, { timeout: 170, sandbox: { network: true } })));
      expect((await w.run(prompt())).runs).toMatchObject([{ exit_code: 0, sandbox }]);

      const endings = JSON.parse(w.read("results.json"));
      const lost = nativePasses.filter((id) => endings[id] !== "pass");
      console.log(`${sandbox.backend}, ${user}: ${lost.length} of ${nativePasses.length} native passes are lost`);
      const unexplained = lost.filter((id) => !Object.values(DELIBERATE).some((tests) => tests.test(id)));
      expect(unexplained.map((id) => `${id}: ${endings[id]}`)).toEqual([]);
    });
  }
});

test("the manual lists each of those refusals", () => {
  const manual = readFileSync(join(ROOT, "docs/sandbox.md"), "utf8");
  expect(Object.keys(DELIBERATE).filter((row) => !manual.includes(`| ${row}`))).toEqual([]);
});
