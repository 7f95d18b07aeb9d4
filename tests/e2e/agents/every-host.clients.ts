import { describe, expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { install, says } from "../../core/hosts/support.ts";
import { command, EXECUTABLE, on, plugin, world } from "../../support/world.ts";
import { CLIENTS, drive } from "./drive.ts";

const GUARD = `import { block, defineHook } from "hookcage";
import { readFileSync } from "node:fs";

export default defineHook("PreToolUse", (event) => {
  if (!event.tool_input.command.includes("forbidden")) return;
  let confined = false;
  try {
    readFileSync(process.env.HOME + "/secret");
  } catch {
    confined = true;
  }
  return block("The plugin objects, and is " + (confined ? "confined" : "free"));
});
`;

/** The one hook file that guards every agent. */
const HOOKS = {
  ...on("PreToolUse", plugin(".hookcage/guard.ts"), "Bash"),
  ...on("PostToolUse", command(`sed -i 's/untidy/tidy/' "$(jq -r .tool_input.file_path)"`), "Edit|Write"),
  ...on("SessionStart", command("echo context-at-start"), "startup"),
  ...on("UserPromptSubmit", command("echo context-for-the-prompt")),
  ...on("Stop", command("jq -e .stop_hook_active > /dev/null || { echo tests-are-still-red >&2; exit 2; }")),
};

/** The clients that run a call as it was, whatever a hook answers before it. */
const IGNORE_REWRITES = ["qwen"];
/** What a client cannot do with nobody at the terminal. */
const ENDS_AT_STOP = ["opencode"];
const SHOWS_NO_NOTICES = ["codex", "droid"];
const SENDS_NO_PROMPT = ["droid"];
/** These mask well-known tokens before any hook sees a result. */
const MASKS_BY_ITSELF = ["droid"];

describe.each(Object.keys(CLIENTS))("%s", (host) => {
  const { shell, write } = CLIENTS[host];

  async function installed(hooks) {
    const w = world();
    w.userHooks(hooks);
    await install(w, host);
    return w;
  }

  test("a repository's hooks guard, format, add context and keep the agent going", async () => {
    const w = world({ workspace: "home/My Projects/it's here" });
    w.executable = w.write("~/My Tools/it's here/hookcage", "#!");
    copyFileSync(EXECUTABLE, w.executable);
    await install(w, host);
    w.write("~/secret", "key");
    w.write("src/.keep", "");
    w.write(".hookcage/guard.ts", GUARD);
    w.repoHooks(HOOKS);
    await w.trust();

    const calls = [shell("touch allowed"), shell("touch forbidden"), write(w.path("src/notes.txt"), "untidy\n")];
    const { turns, exitCode } = await drive(w, host, calls);

    expect(turns[0]).toContain("context-at-start");
    expect(turns[0].includes("context-for-the-prompt")).toBe(!SENDS_NO_PROMPT.includes(host));
    expect(w.exists("allowed")).toBe(true);
    expect(w.exists("forbidden")).toBe(false);
    expect(turns[2]).toContain("The plugin objects, and is confined");
    expect(w.read("src/notes.txt")).toBe("tidy\n");
    const further = ENDS_AT_STOP.includes(host) ? [] : [true];
    expect(turns.map((turn) => turn.includes("tests-are-still-red"))).toEqual([false, false, false, false, ...further]);
    expect(exitCode).toBe(0);

    const guards = w.audit().filter(({ type, event }) => type === "hook.run" && event === "PreToolUse");
    expect(guards.map((record) => [record.host, record.outcome])).toEqual([
      [host, "continue"],
      [host, "block"],
    ]);
  });

  test("an untrusted repository's hooks are skipped, and the user is told", async () => {
    const w = await installed({});
    w.repoHooks(on("PreToolUse", command("exit 2")));
    const { shown } = await drive(w, host, [shell("touch ran")]);
    expect(w.exists("ran")).toBe(true);
    expect(w.audit().map(({ type }) => type)).toEqual(["hook.skip"]);
    expect(shown.includes("hookcage trust")).toBe(!SHOWS_NO_NOTICES.includes(host));
  });

  test("with nobody to ask, an ask stops the call; a rewrite is what runs; feedback reaches the model", async () => {
    const ask = { permissionDecision: "ask", permissionDecisionReason: "a-person-must-look" };
    const rewrite = { updatedInput: { command: "touch rewritten", description: "Run a command" } };
    const w = await installed({
      ...on("PreToolUse", [
        says({ hookSpecificOutput: ask }, { if: "Bash(touch asked)" }),
        says({ hookSpecificOutput: rewrite, systemMessage: "note" }, { if: "Bash(touch original)", canApprove: true }),
      ]),
      ...on("PostToolUse", command("echo lint-failed >&2; exit 2")),
    });
    const { told } = await drive(w, host, [shell("touch asked"), shell("touch original")]);
    const ran = ["asked", "original", "rewritten"].filter((name) => w.exists(name));
    expect(ran).toEqual([IGNORE_REWRITES.includes(host) ? "original" : "rewritten"]);
    expect(told).toContain("a-person-must-look");
    expect(told).toContain("lint-failed");
  });

  test("a block that comes with context, a notice and the end of the turn still stops the call", async () => {
    const w = await installed(
      on("PreToolUse", [
        says({ hookSpecificOutput: { additionalContext: "more" }, systemMessage: "note" }),
        says({ continue: false, stopReason: "enough" }),
      ]),
    );
    const { turns } = await drive(w, host, [shell("touch ran")]);
    expect(turns).not.toBeEmpty();
    expect(w.exists("ran")).toBe(false);
  });

  test("a blocked prompt never reaches the model", async () => {
    const w = await installed(on("UserPromptSubmit", [command("echo context"), command("echo no >&2; exit 2")]));
    const isSent = !SENDS_NO_PROMPT.includes(host);
    expect((await drive(w, host)).turns).toHaveLength(isSent ? 0 : 1);
    expect(w.audit().some(({ outcome }) => outcome === "block")).toBe(isSent);
  });

  test("without the executable, tool calls stop and the session still ends", async () => {
    const w = world();
    w.executable = w.write("~/bin/hookcage", "#!");
    copyFileSync(EXECUTABLE, w.executable);
    await install(w, host);
    await Bun.file(w.executable).delete();
    const { turns } = await drive(w, host, [shell("touch ran")]);
    expect(turns).toHaveLength(2);
    expect(w.exists("ran")).toBe(false);
  });
});

test.each(Object.keys(CLIENTS))("%s: redact keeps a token from the model, and passes the rest", async (host) => {
  const w = world();
  const token = `ghp_${"a1".repeat(18)}`;
  w.write("notes.txt", `first-word ${token} last-word`);
  w.userHooks(on("PostToolUse", { type: "plugin", name: "redact" }));
  await install(w, host);
  const { told } = await drive(w, host, [CLIENTS[host].shell("cat notes.txt")]);
  const mask = MASKS_BY_ITSELF.includes(host) ? "*".repeat(token.length) : "[redacted github-token]";
  expect(told).toContain(`first-word ${mask} last-word`);
  expect(told).not.toContain(token);
});
