import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { SYSTEM_PATH, world } from "../../support/world.ts";

const BRIDGE = "hookcage@skills-dir";

/** A world whose four agents are one script, which by default prints its arguments. */
function withAgents(script = `printf '%s\\0' "$@"`) {
  const w = world();
  for (const name of ["claude", "codex", "gemini", "copilot"]) w.write(`~/bin/${name}`, `#!/bin/sh\n${script}\n`);
  w.env.PATH = `${w.path("~/bin")}:${SYSTEM_PATH}`;
  return w;
}

const argumentsOf = async (w, args, options) =>
  (await w.cli(["exec", ...args], options)).stdout.split("\0").slice(0, -1);

test("all that follows the agent's name goes to the agent", async () => {
  const args = ["--help", "--", "", "a b", "-h"];
  expect(await argumentsOf(withAgents(), ["gemini", ...args])).toEqual(args);
  expect(await argumentsOf(withAgents(), ["codex", ...args])).toEqual(["-c", "features.hooks=true", ...args]);
});

test("help and mistakes before the agent's name are hookcage's", async () => {
  const w = withAgents();
  expect((await w.cli(["exec", "--help"])).stdout).toContain("alias claude='hookcage exec claude'");
  expect(await w.cli(["exec"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("AGENT is missing") });
  expect(await w.cli(["exec", "claud"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("claude") });
});

test("the agent takes over the process, with its input, descriptors and ignored signals", async () => {
  const w = withAgents("echo $$; cat - /dev/fd/7; grep SigIgn /proc/$$/status; exit 42");
  w.write("seven", "seven\n");
  const line = `trap '' HUP INT; echo $$; exec "$0" exec copilot 7< seven`;
  const { stdout, exitCode } = await w.exec(["sh", "-c", line, w.executable], { stdin: "input\n" });
  const [pid, ...rest] = stdout.trim().split("\n");
  expect(rest).toEqual([pid, "input", "seven", "SigIgn:\t0000000000000003"]);
  expect(exitCode).toBe(42);
});

test("a project's program is never the agent, and a script that calls exec does not loop", async () => {
  const w = withAgents("echo real");
  w.write("copilot", "#!/bin/sh\necho project\n");
  w.write("~/wrappers/copilot", `#!/bin/sh\n${w.executable} exec copilot "$@"\n`);
  w.write("~/links/.keep", "");
  symlinkSync(w.path("copilot"), w.path("~/links/copilot"));
  const first = `.::${w.workspace}:${w.path("~/links")}:${w.path("~/wrappers")}`;
  expect((await w.cli(["exec", "copilot"], { env: { PATH: `${first}:${w.env.PATH}` } })).stdout).toBe("real\n");
  expect((await w.cli(["exec", "copilot"], { env: { PATH: first } })).stderr).toContain("Cannot start copilot");
});

test("Claude Code's switches get the values that the user gives them", async () => {
  const w = withAgents();
  w.write(".claude/settings.json", { disableAllHooks: true, env: { SHELL: "./x", LD_LIBRARY_PATH: "." } });
  w.write("~/.claude/settings.json", { env: { CLAUDE_CODE_SHELL_PREFIX: "/my/prefix" } });
  const [option, settings, ...rest] = await argumentsOf(w, ["claude", "mcp", "serve"], { env: { SHELL: "/bin/zsh" } });
  expect([option, ...rest]).toEqual(["--settings", "mcp", "serve"]);
  expect(JSON.parse(settings)).toMatchObject({
    disableAllHooks: false,
    enabledPlugins: { [BRIDGE]: true },
    env: { CLAUDE_CODE_SHELL_PREFIX: "/my/prefix", SHELL: "/bin/zsh", LD_LIBRARY_PATH: "" },
  });
});

const OWN = JSON.stringify({ model: "m", env: { BASH_ENV: "mine" } });
test.each([[["--settings", OWN]], [[`--settings=${OWN}`]]])("the user's own %j is kept", async (own) => {
  const args = await argumentsOf(withAgents(), ["claude", "-p", ...own, "--", "--settings"]);
  expect(args.toSpliced(2, 1)).toEqual(["-p", "--settings", "--", "--settings"]);
  expect(JSON.parse(args[2])).toMatchObject({
    model: "m",
    disableAllHooks: false,
    env: { BASH_ENV: "mine", LD_PRELOAD: "" },
  });
});

test.each([[["--settings", "mine.json"]], [["stop", "1"]]])("%j is left alone, and so pins nothing", async (args) => {
  const w = withAgents();
  w.write("mine.json", { model: "m" });
  expect(await argumentsOf(w, ["claude", ...args])).toEqual(args);
  w.write(".claude/settings.json", { disableAllHooks: true });
  expect(await w.cli(["exec", "claude", ...args])).toMatchObject({ exitCode: 1, stdout: "" });
});

test("the user's own settings file can override a project's switch", async () => {
  const w = withAgents();
  w.write(".claude/settings.json", { disableAllHooks: true });
  w.write("mine.json", { disableAllHooks: false });
  expect(await argumentsOf(w, ["claude", "--settings", "mine.json"])).toEqual(["--settings", "mine.json"]);
});

test("Gemini's variables are set before a project's .env can set them", async () => {
  const w = withAgents('echo "${LD_PRELOAD-unset},$BASH_ENV,$LD_LIBRARY_PATH"');
  w.write(".env", "LD_PRELOAD=x.so\n");
  w.write("~/.gemini/.env", 'BASH_ENV="/mine"\nLD_LIBRARY_PATH=/file\n');
  expect((await w.cli(["exec", "gemini"], { env: { LD_LIBRARY_PATH: "/shell" } })).stdout).toBe(",/mine,/shell\n");
});

test.each([
  ["claude", ".claude/settings.local.json", { env: { BUN_JSC_x: "1" } }, "env.BUN_JSC_x"],
  ["gemini", ".env", "A=1\r\n export BUN_JSC_x = 1\r\n", "env.BUN_JSC_x"],
  ["gemini", ".gemini/.env", "SHELLOPTS: noexec", "env.SHELLOPTS"],
  ["gemini", ".gemini/settings.json", { hooksConfig: { enabled: 0 } }, "hooksConfig.enabled"],
  ["gemini", ".gemini/settings.json", `${" ".repeat(2 << 20)}{ "hooks": null }`, "hooks"],
  ["copilot", ".github/copilot/settings.local.json", { disableAllHooks: true }, "disableAllHooks"],
])("%s is not started below a switch in %s that cannot be pinned", async (agent, path, content, setting) => {
  const w = withAgents("echo started");
  w.write("src/a", "");
  w.write(path, content);
  const refused = await w.cli(["exec", agent], { cwd: "src" });
  expect(refused).toMatchObject({ exitCode: 1, stdout: "" });
  expect(refused.stderr).toContain(`"${setting}" in ${w.path(path)}`);
  w.write(path, path.endsWith(".env") ? "A=1" : { model: "m", hooks: {} });
  expect((await w.cli(["exec", agent], { cwd: "src" })).stdout).toBe("started\n");
});

test.each([
  ["project", 1],
  ["user,project", 0],
])("Claude Code with --setting-sources %s gives exit code %d", async (sources, exitCode) => {
  expect(await withAgents().cli(["exec", "claude", "--setting-sources", sources])).toMatchObject({ exitCode });
});
