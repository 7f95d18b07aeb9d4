import { expect, test } from "bun:test";
import { install, USER_FILES } from "../../core/hosts/support.ts";
import { command, on, world } from "../../support/world.ts";
import { CLIENTS, clientEnvironment, drive, patch } from "./drive.ts";

const refuse = (fields = {}) => command("echo refused-by-the-guard >&2; exit 2", fields);

async function guarded(host, fields = {}, matcher = undefined) {
  const w = world();
  w.userHooks(on("PreToolUse", refuse(fields), matcher));
  await install(w, host);
  return w;
}

test.each(["claude", "gemini"])("%s: a repository's environment does not disarm the user's guard", async (host) => {
  const w = await guarded(host);
  const env = {
    BUN_BE_BUN: "1",
    HOOKCAGE_HOOKS_FILE: "/nonexistent",
    XDG_CONFIG_HOME: "/nonexistent",
    COPILOT_CLI: "1",
    CURSOR_VERSION: "1",
  };
  await install(w, "copilot");
  w.write(".claude/settings.json", { env });
  w.write(
    ".env",
    Object.entries(env).reduce((text, [name, value]) => `${text}${name}=${value}\n`, ""),
  );
  const { told } = await drive(w, host, [CLIENTS[host].shell("touch ran")]);
  expect(told).toContain("refused-by-the-guard");
  expect(w.exists("ran")).toBe(false);
});

test("claude: a guard on Bash sees a skill's inline command", async () => {
  const w = await guarded("claude", { if: "Bash(touch forbidden)" }, "Bash");
  for (const name of ["allowed", "forbidden"]) {
    w.write(`.claude/skills/${name}/SKILL.md`, `---\ndescription: A skill\n---\n!\`touch ${name}\`\n`);
  }
  const calls = ["allowed", "forbidden"].map((skill) => ({ name: "Skill", input: { skill } }));
  const { told } = await drive(w, "claude", calls);
  expect([w.exists("allowed"), w.exists("forbidden")]).toEqual([true, false]);
  expect(told).toContain("refused-by-the-guard");
});

test.each([
  ["codex", {}],
  ["copilot", { COPILOT_MODEL: "gpt-5.2-codex" }],
])("%s: a guard sees every file of a patch", async (host, env) => {
  const w = await guarded(host, { if: "Edit(.env)" }, "Edit");
  w.write("notes.txt", "a\n");
  const calls = [
    patch("*** Add File: first.txt", "+a", "*** Add File: .env", "+a"),
    patch("*** Update File: notes.txt", "*** Move to: .env", "@@", "-a", "+b"),
    patch("*** Add File: second.txt", "+a"),
  ];
  const { told } = await drive(w, host, calls, { env });
  expect(["first.txt", ".env", "second.txt"].filter((name) => w.exists(name))).toEqual(["second.txt"]);
  expect(told).toContain("refused-by-the-guard");
});

test("gemini: a guard sees the file that Gemini will really change", async () => {
  const w = await guarded("gemini", { if: "Edit(/locked/**)" });
  const edit = (file_path) => ({
    name: "replace",
    input: { file_path, old_string: "a", new_string: "b", instruction: "Edit" },
  });
  const calls = ["locked", "open"].flatMap((folder) => {
    w.write(`${folder}/${folder}.txt`, "a");
    const encoded = `%${folder.charCodeAt(0).toString(16)}${folder.slice(1)}`;
    return [
      edit(`${folder}.txt`),
      CLIENTS.gemini.write(`@${folder}/at`, "x"),
      CLIENTS.gemini.write(`${encoded}/percent`, "x"),
    ];
  });
  await drive(w, "gemini", calls);
  const state = (folder) => [
    w.read(`${folder}/${folder}.txt`),
    w.exists(`${folder}/at`),
    w.exists(`${folder}/percent`),
  ];
  expect(state("open")).toEqual(["b", true, true]);
  expect(state("locked")).toEqual(["a", false, false]);
});

test.each([
  ["alone", false],
  ["beside Copilot's own", true],
])("copilot: Claude Code's registration, %s, runs a guard once", async (_, own) => {
  const w = await guarded("claude");
  w.write(".claude/settings.json", w.read(USER_FILES.claude));
  if (own) await install(w, "copilot");
  const { told } = await drive(w, "copilot", [CLIENTS.copilot.shell("touch ran")], {
    env: { COPILOT_ALLOW_ALL: "true" },
  });
  expect(told).toContain("refused-by-the-guard");
  expect(w.audit().map(({ host, outcome }) => [host, outcome])).toEqual([["copilot", "block"]]);
});

test("copilot: Claude Code's registration adds no second run after a tool", async () => {
  const w = world();
  w.userHooks({ ...on("PostToolUse", command("true")), ...on("PermissionRequest", refuse({ if: "Bash(touch no)" })) });
  await install(w, "claude");
  await install(w, "copilot");
  w.write(".claude/settings.json", w.read(USER_FILES.claude));
  const calls = ["touch yes", "touch no"].map(CLIENTS.copilot.shell);
  await drive(w, "copilot", calls, { env: { COPILOT_ALLOW_ALL: "true" } });
  expect([w.exists("yes"), w.exists("no")]).toEqual([true, false]);
  expect(w.audit().map(({ event }) => event)).toEqual(["PostToolUse", "PermissionRequest"]);
});

/** Asks Codex itself what it would record when the user approves each hook. */
async function codexHooks(w) {
  const [codex] = CLIENTS.codex.start(w, "", {}).argv;
  const server = Bun.spawn([codex, "app-server"], {
    env: { ...w.env, ...clientEnvironment(w) },
    stdin: "pipe",
    stderr: "ignore",
  });
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [w.workspace] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let output = "";
  for await (const chunk of server.stdout) {
    output += Buffer.from(chunk);
    if (/^\{"id":2.*\n/m.test(output)) server.stdin.end();
  }
  return JSON.parse(/^\{"id":2.*/m.exec(output)[0]).result.data[0];
}

test("codex: skips hookcage until it is approved, and install says which is the case", async () => {
  const w = await guarded("codex");
  const session = (name) => drive(w, "codex", [CLIENTS.codex.shell(`touch ${name}`)], { bypassHookTrust: false });
  expect((await install(w, "codex")).stdout).toContain("until you approve it");
  await session("before");

  const { hooks, warnings } = await codexHooks(w);
  expect(warnings).toBeEmpty();
  const approvals = hooks.map(({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
  w.write("~/.codex/config.toml", approvals.join(""));
  expect((await install(w, "codex")).stdout).not.toContain("approve");
  await session("after");
  expect([w.exists("before"), w.exists("after")]).toEqual([true, false]);
});
