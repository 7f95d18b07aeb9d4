import { afterAll, expect, test } from "bun:test";
import { lacks, unmet } from "../../support/needs.ts";
import { command, on, World, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

const GETPID_32 = 'int main(void) { int r = 20; __asm__ volatile("int $0x80" : "+a"(r)); return r > 0 ? 0 : 1; }';
const KILLED_BY_SIGSYS = "159";

const workshop = new World();
afterAll(() => workshop.remove());

/** No package brings 32-bit support to a kernel that was built without it, so this may skip in CI too. */
async function kernelLacks32Bit() {
  workshop.write("a.c", GETPID_32);
  await workshop.exec(["gcc", "a.c", "-o", "getpid32"]);
  const lacking = (await workshop.exec(["./getpid32"])).exitCode !== 0;
  if (lacking) console.warn("Skipping the tests that need a kernel with 32-bit system calls");
  return lacking;
}

const unable = lacks("gcc") || unmet(process.arch === "x64", "an x64 machine") || (await kernelLacks32Bit());

for (const sandbox of BACKENDS) {
  test.skipIf(unable || lacksBackend(sandbox))(
    `${sandbox.backend} ends a process that makes a 32-bit call`,
    async () => {
      const w = world({ sandbox });
      const line = `${workshop.path("getpid32")}; echo $? >&2; exit 2`;
      w.userHooks(on("PreToolUse", command(line, { sandbox: { read: [workshop.workspace] } })));
      expect((await w.run()).reason).toEndWith(KILLED_BY_SIGSYS);
    },
  );
}
