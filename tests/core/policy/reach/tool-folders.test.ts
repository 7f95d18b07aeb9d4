// A tool's folder in the home folder gives a hook its packages, and nothing beside them.
import { describe, expect, test } from "bun:test";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../../sandbox/matrix.ts";

function run(w, line, sandbox = undefined, env = {}) {
  w.userHooks(on("UserPromptSubmit", command(`{ ${line}; } 2>/dev/null; true`, { sandbox })));
  return w.run(prompt(), { env });
}

describe.each(BACKENDS)("under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere("a variable that names another project opens only its environment", async () => {
    const w = world({ sandbox });
    w.write("~/other/.venv/pyvenv.cfg", "environment");
    w.write("~/other/main.py", "source");
    const env = { POETRY_VIRTUALENVS_PATH: w.path("~/other") };
    expect((await run(w, "cat ~/other/main.py ~/other/.venv/pyvenv.cfg", undefined, env)).context).toBe("environment");
  });

  testHere.each([
    ["https://example.com/a", "cloned"],
    ["https://me:secret@example.com/a", ""],
  ])("pre-commit's clone of %s gives %j", async (address, expected) => {
    const w = world({ sandbox });
    w.write("~/.cache/pre-commit/db.db", `\0${address}\0`);
    w.write("~/.cache/pre-commit/repoabc/hook", "cloned");
    expect((await run(w, "cat ~/.cache/pre-commit/repoabc/hook")).context).toBe(expected);
  });

  testHere("a grant of Maven's settings gives their logins, and keeps the repository", async () => {
    const w = world({ sandbox });
    w.write("~/.m2/settings.xml", "<settings><servers>login</servers></settings>");
    w.write("~/.m2/repository/a/a.jar", "jar");
    const line = "cat ~/.m2/settings.xml ~/.m2/repository/a/a.jar; : mvn";
    expect((await run(w, line)).context).toBe("<settings></settings>jar");
    const granted = await run(w, line, { read: ["~/.m2/settings.xml"] });
    expect(granted).toMatchObject({ context: "<settings><servers>login</servers></settings>jar", notices: [] });
  });

  testHere("allow never offers the original of a cleaned file", async () => {
    const w = world({ sandbox });
    w.write("~/.gemrc", "gem: --source https://me:hidden@gems.example");
    w.write("~/.bundle/config", 'BUNDLE_GEMS__EXAMPLE: "me:hidden"');
    await run(w, "cat ~/.gemrc ~/.bundle/config");
    await w.cli(["allow", "--yes"]);
    expect((await w.run(prompt())).context).toBe("gem: --source https://gems.example");
  });
});
