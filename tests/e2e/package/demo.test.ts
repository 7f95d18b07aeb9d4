import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, world } from "../../support/world.ts";

test("the demo shows a skip, an approval, a block and a refused read", async () => {
  const { stdout, stderr, exitCode } = await world().exec([process.execPath, join(ROOT, "scripts/demo.ts")]);
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  expect(stdout).toMatch(/hookcage trust --digest [\s\S]*dropped by people[\s\S]*id_ed25519/);
});
