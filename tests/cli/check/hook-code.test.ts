import { expect, test } from "bun:test";
import { readHookCode } from "../../../lib/core/scripts/hook-code.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { command, world } from "../../support/world.ts";

test("hooks that share a script share one reading of it, unless they start it in different folders", () => {
  const w = world();
  w.write("guard.sh", "source ./rules.sh");
  w.write("rules.sh", "");
  w.write("sub/rules.sh", "");
  const cache = new Map();
  const scripts = (line) =>
    readHookCode(command(line), "repo", locationsFor(w.workspace, w.env), cache).pieces.slice(1);

  expect(scripts("bash guard.sh one")[0]).toBe(scripts("bash guard.sh two")[0]);
  expect(scripts("bash guard.sh").at(-1).path).toBe(w.path("rules.sh"));
  expect(scripts("cd sub && bash ../guard.sh").at(-1).path).toBe(w.path("sub/rules.sh"));
});
