import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { onTerminal } from "../../support/terminal.ts";
import { command, on, world } from "../../support/world.ts";

/** Approves a hook in a clone of the world's workspace. */
async function cloned(handler = command("sh guard.sh")) {
  const w = world();
  w.write("guard.sh", "echo the-script");
  w.repoHooks(on("Stop", handler));
  cpSync(w.workspace, w.path("~/first"), { recursive: true });
  await w.trust({ cwd: "~/first" });
  return w;
}

const reviewed = async (w, ...args) => (await w.cli(["trust", ...args])).stdout;

test("a second clone takes one line and a yes", async () => {
  const w = await cloned();
  expect((await reviewed(w)).trim().split("\n")).toEqual([expect.stringContaining(`approved in ${w.path("~/first")}`)]);
  expect(await reviewed(w, "--full")).toContain("the-script");
  expect((await w.repoSource()).state).toBe("untrusted");
  await onTerminal(w, [w.executable, "trust"], { answers: [["[y/N]", "y\n"]] });
  expect((await w.repoSource()).state).toBe("trusted");
});

test.each([
  ["a script differs", (w) => w.write("guard.sh", "echo the-script, edited")],
  ["the first approval is revoked", (w) => w.cli(["revoke"], { cwd: "~/first" })],
])("the review is whole when %s", async (_, change) => {
  const w = await cloned();
  await change(w);
  expect(await reviewed(w)).toContain("the-script");
});

test.each(["make lint", "npm test", "npx eslint ."])("the review is whole when %s has a grant", async (line) => {
  const w = await cloned(command(line, { sandbox: { network: true } }));
  expect(await reviewed(w)).toContain("Beyond the default sandbox");
});
