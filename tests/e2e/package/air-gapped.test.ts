import { expect, test } from "bun:test";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { kernelAbiVersion } from "../../../lib/base/system/restrict.ts";
import { lacks, unmet } from "../../support/needs.ts";
import { bash, EXECUTABLE, prompt, world } from "../../support/world.ts";

const NOBODY = 65534;

const READS_DIARY = `
  import { readFileSync } from "node:fs";
  import { context, defineHook } from "hookcage";

  export default defineHook("UserPromptSubmit", () => context(readFileSync("/home/user/diary", "utf8")));`;

/** A root with the executable, glibc and a home folder. bwrap only makes the namespaces, and stays outside. */
async function minimalRoot() {
  const w = world({ uid: process.getuid() === 0 ? NOBODY : undefined });
  const root = w.path("~/root");
  const libraries = await Bun.$`ldd ${EXECUTABLE}`.text();
  for (const path of libraries.match(/\/\S+/g)) cpSync(path, join(root, path), { dereference: true });
  cpSync(EXECUTABLE, join(root, "opt/hookcage"));
  mkdirSync(join(root, "home/user/project"), { recursive: true });

  const enter = ["bwrap", "--unshare-all", "--bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"];
  const login = ["--clearenv", "--setenv", "HOME", "/home/user", "--chdir", "/home/user/project"];
  w.cli = (args, options) => w.exec([...enter, ...login, "/opt/hookcage", ...args], options);
  w.event = (fields) => ({ session_id: w.session, ...fields });
  return w;
}

test.skipIf(lacks("bwrap", "ldd") || unmet(kernelAbiVersion() > 0, "a kernel with Landlock"))(
  "the lone executable, with no shell or network, scaffolds, trusts and confines a TypeScript hook for an ordinary user",
  async () => {
    const w = await minimalRoot();
    const hookFolder = "~/root/home/user/project/.hookcage";
    for (const args of [["init"], ["new", "publishing"], ["test"], ["new", "nosy", "--event", "UserPromptSubmit"]]) {
      expect(await w.cli(args)).toMatchObject({ stderr: "", exitCode: 0 });
    }
    w.write(`${hookFolder}/nosy.ts`, READS_DIARY);
    w.write("~/root/home/user/diary", "dear diary");
    expect(await w.run(bash("npm publish"))).toMatchObject({ decision: "continue", runs: [] });

    await w.trust();
    const confined = [{ sandbox: { backend: "landlock", network: false } }];
    expect(await w.run(bash("npm publish"))).toMatchObject({ decision: "block", runs: confined });
    expect(await w.run(bash("npm test"))).toMatchObject({ decision: "continue", runs: confined });
    const refused = await w.run(prompt());
    expect(refused).toMatchObject({ context: "", runs: [{ outcome: "error" }] });
    expect(refused.notices.join()).toContain("EACCES");

    const granted = w
      .read(`${hookFolder}/hooks.json`)
      .replace('nosy.ts"', 'nosy.ts", "sandbox": { "read": ["~/diary"] }');
    w.write(`${hookFolder}/hooks.json`, granted);
    await w.trust();
    expect(await w.run(prompt())).toMatchObject({ context: "dear diary", runs: confined });
  },
);
