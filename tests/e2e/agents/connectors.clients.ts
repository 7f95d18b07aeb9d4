// OpenCode and Pi, where hookcage's own connector makes the events. No dangerous command in here is ever run.
import { describe, expect, onTestFinished, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { install, recorder, says, watch } from "../../core/hosts/support.ts";
import { builtin } from "../../plugins/support.ts";
import { onTerminal } from "../../support/terminal.ts";
import { command, on, plugin, ROOT, world } from "../../support/world.ts";
import { CLIENTS, clientEnvironment, drive, patch } from "./drive.ts";
import { startMockModel } from "./mock-model.ts";

const TOKEN = `ghp_${"a1".repeat(18)}`;
const NO_FORBIDDEN = on("PreToolUse", command("! grep -q forbidden || { echo no >&2; exit 2; }"));
const MCP_SERVER = [process.execPath, join(ROOT, "tests/e2e/agents/side-by-side/mcp-server.ts")];

async function connected(host, hooks) {
  const w = world();
  w.userHooks(hooks);
  await install(w, host);
  return w;
}

describe.each(["opencode", "pi"])("%s", (host) => {
  const { shell } = CLIENTS[host];

  test("a session sends each event once, in order, and a resumed one says so", async () => {
    const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];
    const log = command(
      "jq -r '[.hook_event_name, .source, .last_assistant_message] | map(values) | join(\" \")' >> log",
    );
    const w = await connected(host, Object.assign({}, ...events.map((event) => on(event, log))));
    await drive(w, host, [shell("true")]);
    const expected = events.join("\n").replace("Start", "Start startup").replace("Stop", "Stop done");
    expect(w.read("log").trim()).toBe(expected);
    await drive(w, host, [], { args: ["--continue"] });
    expect(w.read("log").split("\n")[events.length]).toBe("SessionStart resume");
  });

  test("redact masks the output of a command that fails, and context from before the call follows it", async () => {
    const w = await connected(host, {
      ...on("PreToolUse", says({ hookSpecificOutput: { additionalContext: "mind-the-gap" } })),
      ...on("PostToolUse", builtin("redact")),
    });
    w.write("notes.txt", TOKEN);
    const { told, requests } = await drive(w, host, [shell("cat notes.txt; exit 3")]);
    expect(told).toMatch(/\[redacted github-token\].*mind-the-gap/);
    expect(requests.join()).not.toContain(TOKEN);
  });

  test.each([
    ["is killed", "kill -9 $$"],
    ["prints nonsense", "echo '{'"],
  ])("a call stops if hookcage %s", async (_, script) => {
    const w = await connected(host, {});
    const path = host === "pi" ? "~/.pi/agent/extensions/hookcage.js" : "~/.config/opencode/plugins/hookcage.js";
    w.write(path, w.read(path).replace(w.executable, w.write("~/broken", `#!/bin/sh\n${script}\n`)));
    const { told } = await drive(w, host, [shell("touch ran")]);
    expect([w.exists("ran"), told]).toEqual([false, expect.stringContaining("hookcage doctor")]);
  });

  test("a project's .env does not switch hookcage off", async () => {
    const w = await connected(host, NO_FORBIDDEN);
    w.write(".env", "OPENCODE_PURE=1\nPI_CODING_AGENT_DIR=/nowhere\n");
    await drive(w, host, [shell("touch forbidden"), shell("touch allowed")]);
    expect([w.exists("forbidden"), w.exists("allowed")]).toEqual([false, true]);
  });
});

describe("opencode", () => {
  const { shell } = CLIENTS.opencode;

  test("protect judges each file of a patch, and a command's own folder", async () => {
    const w = await connected("opencode", on("PreToolUse", builtin("protect")));
    w.write("~/.kube/config", "made-up-host");
    const adding = (name) => ({
      name: "apply_patch",
      input: { patchText: patch(`*** Add File: ${name}`, "+A=1").input },
    });
    const inKube = { name: "bash", input: { command: "cat config", workdir: w.path("~/.kube") } };
    const { told } = await drive(w, "opencode", [adding(".env"), adding("a.txt"), inKube], {
      args: ["-m", "mock/gpt-5", "--auto"],
    });
    expect([w.exists(".env"), w.exists("a.txt")]).toEqual([false, true]);
    expect(told).not.toContain("made-up-host");
    expect(w.audit().map(({ outcome }) => outcome)).toEqual(["block", "continue", "block"]);
  });

  test("a subagent's calls are guarded in its parent's session, and its prompt and stop are not the person's", async () => {
    const w = await connected("opencode", {
      ...on("PreToolUse", [recorder(), ...NO_FORBIDDEN.PreToolUse[0].hooks], "Bash"),
      ...on("UserPromptSubmit", recorder()),
      ...on("Stop", recorder()),
    });
    const seen = watch(w);
    const task = { name: "task", input: { description: "Help", prompt: "Help", subagent_type: "general" } };
    await drive(w, "opencode", [task, shell("touch forbidden"), shell("touch allowed")]);
    expect([w.exists("forbidden"), w.exists("allowed")]).toEqual([false, true]);
    expect(new Set(seen().map(({ session_id }) => session_id)).size).toBe(1);
    expect(
      seen()
        .map(({ hook_event_name: event, agent_id }) => `${event} ${agent_id ? "below" : "main"}`)
        .sort(),
    ).toEqual(["PreToolUse below", "PreToolUse below", "Stop main", "UserPromptSubmit main"]);
  });

  test("a block at Stop keeps a session going, but under run it is only told", async () => {
    const gate = "jq -e .stop_hook_active > /dev/null && touch stopped || { echo still-red >&2; exit 2; }";
    const w = await connected("opencode", {
      ...on("Stop", command(gate)),
      ...on("UserPromptSubmit", command("echo >> prompts")),
    });
    const once = await drive(w, "opencode");
    expect([once.turns.length, once.shown]).toEqual([1, expect.stringContaining("cannot go on: still-red")]);

    const served = `#!/bin/sh
      "$1" serve --port 18099 > log 2>&1 &
      until grep -qs listening log; do sleep 0.1; done
      "$@" --attach http://127.0.0.1:18099
      timeout 60 sh -c 'until [ -e stopped ]; do sleep 0.1; done'; kill $!`;
    const { turns } = await drive(w, "opencode", [], { prefix: [w.write("~/served", served)] });
    expect(turns.map((turn) => turn.includes("still-red"))).toEqual([false, true]);
    expect(w.read("prompts")).toBe("\n\n");
  });

  test("a call that is interrupted while its hooks run does not happen", async () => {
    const w = await connected("opencode", on("PreToolUse", command("jq -r .session_id > session; sleep 3")));
    const served = `#!/bin/sh
      "$1" serve --port 18098 > log 2>&1 & server=$!
      until grep -qs listening log; do sleep 0.1; done
      "$@" --attach http://127.0.0.1:18098 &
      until [ -s session ]; do sleep 0.1; done
      curl -s -X POST "http://127.0.0.1:18098/session/$(cat session)/abort"
      sleep 5; kill $server`;
    const prefix = [w.write("~/served", served)];
    await drive(w, "opencode", [CLIENTS.opencode.write(w.path("late"), "x")], { prefix });
    expect([w.exists("session"), w.exists("late")]).toEqual([true, false]);
  });

  test("an MCP tool's result can be replaced", async () => {
    const w = await connected("opencode", on("PostToolUse", builtin("redact")));
    w.write("opencode.json", { mcp: { demo: { type: "local", command: MCP_SERVER } } });
    const { told } = await drive(w, "opencode", [{ name: "demo_echo", input: { text: TOKEN } }]);
    expect(told).toContain("[redacted github-token]");
    expect(told).not.toContain(TOKEN);
  });

  test("a resumed session's transcript is whole, also from /tmp, and its copy is gone afterwards", async () => {
    const w = await connected("opencode", on("Stop", plugin("~/count.ts")));
    w.write(
      "~/count.ts",
      `import { notice, transcript } from "hookcage";
      export default (event) => notice("kinds " + transcript(event).map(({ kind }) => kind).toArray().reverse().join());`,
    );
    await drive(w, "opencode", [shell("true")]);
    expect(readdirSync(w.path("~/tmp")).filter((name) => name.startsWith("hookcage"))).toEqual([]);
    const { shown } = await drive(w, "opencode", [], { args: ["--continue"], env: { TMPDIR: "/tmp" } });
    expect(shown).toContain("kinds prompt,tool,usage,answer,usage,prompt,answer,usage\n");
  });
});

describe("pi", () => {
  const { shell } = CLIENTS.pi;

  test("protect sees the file that Pi would read, however it is spelt", async () => {
    const w = await connected("pi", on("PreToolUse", builtin("protect")));
    w.write("~/.kube/config", "made-up-host");
    w.write("~/notes.txt", "plain-words");
    const spellings = (name) => [`~/${name}`, `file://${w.path(`~/${name}`).replace("/.", "/%2e")}`];
    const reads = [".kube/config", "notes.txt"].flatMap(spellings).map((path) => ({ name: "read", input: { path } }));
    const { told } = await drive(w, "pi", reads);
    expect([told.includes("made-up-host"), told.match(/plain-words/g).length]).toEqual([false, 2]);
  });

  test("a failed tool gives PostToolUseFailure, and a blocked call gives nothing", async () => {
    const w = await connected("pi", { ...NO_FORBIDDEN, ...on("PostToolUseFailure", recorder()) });
    const seen = watch(w);
    await drive(
      w,
      "pi",
      ["missing", "forbidden"].map((path) => ({ name: "read", input: { path } })),
    );
    expect(seen()).toMatchObject([{ tool_name: "Read", tool_input: { file_path: w.path("missing") } }]);
  });

  test("a hook that ends the turn is not overruled by one at Stop", async () => {
    const w = await connected("pi", {
      ...on("PreToolUse", says({ continue: false, stopReason: "enough" })),
      ...on("Stop", command("exit 2")),
    });
    expect((await drive(w, "pi", [shell("touch ran")])).turns).toHaveLength(1);
  });

  test.each([
    ["Enter", "\r", false],
    ["Down and Enter", "\x1b[B\r", true],
  ])("an ask shows the path and what it leaves out, and %s decides", async (_, keys, isWritten) => {
    const ask = { permissionDecision: "ask", permissionDecisionReason: "a-person-must-look" };
    const w = await connected("pi", on("PreToolUse", says({ hookSpecificOutput: ask })));
    const model = startMockModel([{ name: "write", input: { content: "x".repeat(5000), path: "notes.txt" } }]);
    onTestFinished(model.stop);
    const { argv, env } = CLIENTS.pi.start(w, model.url);
    const { output } = await onTerminal(
      w,
      argv.filter((word) => word !== "-p"),
      {
        env: { ...clientEnvironment(w), ...env },
        answers: [
          ["Run this call of write?", keys],
          ["done", "\x04"],
        ],
      },
    );
    expect(Bun.stripANSI(output)).toMatch(/path: notes.txt.*NOT\s+SHOWN/s);
    expect([w.exists("notes.txt"), model.turns[1].includes("was asked, and refused")]).toEqual([isWritten, !isWritten]);
  });

  test("a trusted project can exclude the connector, and then exec refuses to start", async () => {
    const w = await connected("pi", NO_FORBIDDEN);
    const connector = w.path("~/.pi/agent/extensions/hookcage.js");
    w.write(".pi/settings.json", { extensions: [connector, `-${connector}`] });
    await drive(w, "pi", [shell("touch forbidden")], { args: ["--approve"] });
    expect(w.exists("forbidden")).toBe(true);
    w.write("~/bin/pi", "#!/bin/sh\n");
    const start = () => w.cli(["exec", "pi"], { env: { PATH: w.path("~/bin") } });
    expect((await start()).stderr).toContain("keeps Pi from calling hookcage");
    w.write(".pi/settings.json", { extensions: ["-builtin:mcp", "!*.test.ts"] });
    expect((await start()).exitCode).toBe(0);
  });
});
