import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { on } from "../support/world.ts";
import { BACKENDS, builtin, worldWith } from "./support.ts";

const start = { hook_event_name: "SessionStart", source: "startup" };

describe.each(BACKENDS)("under %s", (backend) => {
  test("with no options, summarises git, and is quiet outside a repository", async () => {
    const w = await worldWith("SessionStart", builtin("context"), { backend });
    expect(await w.run(start)).toMatchObject({ context: "", notices: [] });
    await w.git("init", "-b", "topic");
    await w.git("commit", "--allow-empty", "-m", "First step");
    for (let index = 10; index < 35; index++) w.write(`file-${index}`, "");
    const { context } = await w.run(start);
    expect(context).toMatch(/^## Git status\n\nBranch: topic\n\?\? file-10\n.*and 5 more\n\n## Latest.* First step$/s);
  });

  test("gives named files, but one outside the workspace only with a grant", async () => {
    const handler = builtin("context", { git: false, files: ["NOTES.md", "absent.md", "link.md", "~/rules.md"] });
    const w = await worldWith("SessionStart", handler, { backend });
    w.write("NOTES.md", "\ufeffOne\r\nTwo\r\n");
    w.write("~/rules.md", "Rules");
    symlinkSync(w.write("~/private.md", "Private"), w.path("link.md"));
    expect(await w.run(start)).toMatchObject({
      context: "## NOTES.md\n\nOne\nTwo",
      notices: [expect.stringMatching(/rules\.md.*"read" grant/), expect.stringContaining("hookcage allow")],
    });
    w.userHooks(on("SessionStart", { ...handler, sandbox: { read: ["~/rules.md"] } }));
    expect((await w.run(start)).context).toBe("## NOTES.md\n\nOne\nTwo\n\n## ~/rules.md\n\nRules");
  });
});
