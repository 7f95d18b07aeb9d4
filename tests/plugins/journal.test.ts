import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { on, prompt } from "../support/world.ts";
import { BACKENDS, builtin, worldWith } from "./support.ts";

describe.each(BACKENDS)("under %s", (backend) => {
  test("with no options, keeps whole lines from parallel events in a private file", async () => {
    const w = await worldWith("UserPromptSubmit", builtin("journal"), { backend });
    const prompts = ["a", "b", "c", "d"].map((letter) => `${letter}\n`.repeat(100_000));
    await Promise.all(prompts.map((text) => w.run(prompt(text))));
    const [path] = new Bun.Glob("workspaces/*-user/state/journal.jsonl").scanSync({ cwd: w.state, absolute: true });
    const entries = Bun.JSONL.parse(w.read(path));
    expect(entries.map((entry) => entry.prompt).sort()).toEqual(prompts);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test("writes chosen fields to a named file, but only with a grant", async () => {
    const handler = builtin("journal", { file: "~/logs/agent.jsonl", fields: ["session_id"] });
    const w = await worldWith("UserPromptSubmit", handler, { scope: "repo", backend });
    expect((await w.run(prompt())).notices.join()).toContain('"write": ["~/logs/agent.jsonl"]');
    expect(w.exists("~/logs")).toBe(false);
    w.repoHooks(on("UserPromptSubmit", { ...handler, sandbox: { write: ["~/logs/agent.jsonl"] } }));
    await w.trust();
    await w.run(prompt());
    expect(JSON.parse(w.read("~/logs/agent.jsonl"))).toEqual({
      time: expect.any(String),
      hook_event_name: "UserPromptSubmit",
      session_id: w.session,
    });
  });
});
