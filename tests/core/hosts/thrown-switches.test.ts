import { expect, test } from "bun:test";
import { profile } from "../../../lib/core/hosts/claude/profile.ts";
import { profile as gemini } from "../../../lib/core/hosts/gemini/profile.ts";
import { thrownSwitches } from "../../../lib/core/hosts/thrown-switches.ts";
import { world } from "../../support/world.ts";

const env = { CLAUDE_CODE_SIMPLE: "1", SHELL: "/bin/zsh", DEBUG: "1" };

test("a project's shell is reported and the user's is not, and each file only for what counts there", () => {
  const w = world();
  const userFile = w.write("~/.claude/settings.json", { env, disableAllHooks: false });
  const project = w.write(".claude/settings.json", { env, enabledPlugins: { "hookcage@skills-dir": false, a: false } });
  const found = (workspace) => thrownSwitches(profile, workspace, userFile).map(({ path, setting }) => [path, setting]);
  expect(found(w.workspace)).toEqual([
    [project, "enabledPlugins.hookcage@skills-dir"],
    [userFile, "env.CLAUDE_CODE_SIMPLE"],
    [project, "env.SHELL"],
  ]);
  expect(found(w.home)).toEqual([[userFile, "env.CLAUDE_CODE_SIMPLE"]]);
});

test("a variable that Gemini would paste into a fallback's gate is reported, and hookcage's own are not", () => {
  const w = world();
  w.write(".env", "hookcage='$(touch mark)'\nHOOKCAGE_DEBUG=1\n");
  expect(thrownSwitches(gemini, w.workspace).map(({ setting }) => setting)).toEqual(["env.hookcage"]);
});
