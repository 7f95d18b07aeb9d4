import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { bwrapAdvice } from "../../../lib/cli/doctor/bwrap-advice.ts";
import { command, on, SYSTEM_PATH, world } from "../../support/world.ts";

const doctor = (w, env) => w.json(["doctor"], { env });
const problems = ({ findings }) => findings.filter(({ status }) => status === "problem");
const BROKEN_BWRAP = "#!/bin/sh\necho 'bwrap: no namespaces today' >&2\nexit 1\n";

test("doctor passes a sound machine, runs none of the user's hooks and leaves nothing behind", async () => {
  const w = world();
  w.userHooks(on("Notification", command("touch marker")));
  const { stdout, exitCode } = await w.cli(["doctor"]);
  expect(stdout).toMatch(/ok .* confined a plugin and a command[\s\S]*0 problems/);
  expect(exitCode).toBe(0);
  expect(w.exists("marker")).toBe(false);
  expect(readdirSync(w.state).filter((name) => name !== "bwrap-unusable")).toEqual([]);
});

test("doctor reports the Landlock ABI in use, which leaves no gap", async () => {
  const { backends } = await doctor(world({ sandbox: { landlockAbi: 1 } }));
  expect(backends[0]).toEqual({ name: "landlock", works: true, abi: 1, gaps: [], supervised: true });
});

test("doctor says plainly that no sandbox works, and refreshes what is remembered of bwrap", async () => {
  const w = world({ sandbox: { landlockAbi: 0 } });
  w.write("~/bin/bwrap", BROKEN_BWRAP);
  const env = { PATH: `${w.path("~/bin")}:${SYSTEM_PATH}` };
  const { stdout, exitCode } = await w.cli(["doctor"], { env });
  expect(stdout).toMatch(/no namespaces today[\s\S]*problem +No sandbox works on this system/);
  expect(exitCode).toBe(1);
  expect(w.exists(join(w.state, "bwrap-unusable"))).toBe(true);
  const { backends } = await doctor(w);
  expect(w.exists(join(w.state, "bwrap-unusable"))).toBe(!backends[1].works);
});

test("doctor takes no bwrap and no shell from the repository", async () => {
  const w = world();
  for (const name of ["bwrap", "bash", "sh"]) w.write(`bin/${name}`, `#!/bin/sh\n: > ${w.path("marker")}\n`);
  expect((await doctor(w, { PATH: `${w.path("bin")}:${SYSTEM_PATH}`, SHELL: w.path("bin/bash") })).ok).toBe(true);
  expect(w.exists("marker")).toBe(false);
});

test.each([
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "apparmor_parser"],
  ["user.max_user_namespaces", "0", "sysctl user.max_user_namespaces="],
  ["nothing", "", "containers"],
])("the advice for a bwrap that cannot start follows %s", (name, value, advice) => {
  expect(bwrapAdvice("/usr/bin/bwrap", (asked) => (asked === name ? value : undefined)).join("\n")).toContain(advice);
});

test("doctor finds a broken user file, a damaged approval and a log that cannot be written", async () => {
  const w = world();
  w.repoHooks(on("Stop", command("true")));
  await w.trust();
  const [approval] = new Bun.Glob("trust/*/*.json").scanSync({ cwd: w.state, absolute: true });
  w.write(approval, "{");
  w.write(w.userFile, "{");
  await w.exec(["rm", join(w.state, "audit.jsonl")]);
  mkdirSync(join(w.state, "audit.jsonl"));
  expect(problems(await doctor(w))).toMatchObject([
    { message: expect.stringContaining(w.userFile), fix: "Run: hookcage check" },
    { message: expect.stringContaining("trust store"), commands: ["hookcage revoke", "hookcage trust"] },
    { message: expect.stringContaining("runs are not recorded") },
  ]);
});

test("doctor's command repairs a hook file that others can write", async () => {
  const w = world();
  const file = w.write("~/it's here/hooks.json", { hooks: {} });
  chmodSync(file, 0o666);
  const env = { HOOKCAGE_HOOKS_FILE: file };
  const [{ commands }] = problems(await doctor(w, env));
  await w.exec(["sh", "-c", commands[0]]);
  expect(problems(await doctor(w, env))).toEqual([]);
});

test.each(["~/.config", "~/dotfiles"])(
  "doctor finds that others can replace the hook file through %s",
  async (name) => {
    const w = world();
    mkdirSync(w.path("~/.config/hookcage"), { recursive: true });
    symlinkSync(w.write("~/dotfiles/agents/hooks.json", { hooks: {} }), w.userFile);
    chmodSync(w.path(name), 0o777);
    expect(problems(await doctor(w))).toMatchObject([{ message: `Other users can change ${w.path(name)}.` }]);
    // In a sticky folder, only an entry's owner can replace it.
    await w.exec(["chmod", "+t", w.path(name)]);
    expect(problems(await doctor(w))).toEqual([]);
  },
);

test("doctor hears a shell's greeting, unless it goes to standard error", async () => {
  const w = world();
  const env = { BASH_ENV: w.write("~/start.sh", "echo Welcome\n") };
  expect(problems(await doctor(w, env))).toMatchObject([
    { area: "shell", message: expect.stringContaining('"Welcome"') },
  ]);
  w.write("~/start.sh", "echo Welcome >&2\n");
  expect(problems(await doctor(w, env))).toEqual([]);
});

test("doctor follows an agent's registration from missing to working to switched off", async () => {
  const w = world();
  const agent = async () => (await doctor(w)).findings.filter(({ message }) => message.includes("Claude Code"));
  w.write("~/.claude/settings.json", {});
  expect(await agent()).toMatchObject([{ status: "warning", fix: "Run: hookcage install claude" }]);
  await w.cli(["install", "claude"]);
  expect(await agent()).toMatchObject([{ status: "ok" }]);
  w.write(".claude/settings.json", { disableAllHooks: true, hooks: on("Stop", command("true")) });
  expect(await agent()).toMatchObject([
    { status: "problem", message: expect.stringContaining("disableAllHooks") },
    { status: "warning", message: expect.stringContaining("unconfined") },
  ]);
});

test("a change that awaits approval is a warning, and a problem once the approved version cannot run", async () => {
  const w = world();
  w.write("check.sh", "#!/bin/sh\necho one\n");
  w.repoHooks(on("PreToolUse", command("./check.sh")));
  await w.trust();
  w.write("check.sh", "#!/bin/sh\necho two\n");
  const faults = async () =>
    (await w.json(["doctor"])).findings.filter(({ area, status }) => area === "hooks" && status !== "ok");
  expect(await faults()).toMatchObject([{ status: "warning", message: expect.stringContaining("keeps running") }]);
  for (const copy of new Bun.Glob("trust/*/files/*").scanSync({ cwd: w.state, absolute: true }))
    w.write(copy, "damaged");
  expect((await faults()).map(({ status }) => status)).toEqual(["warning", "problem"]);
});
