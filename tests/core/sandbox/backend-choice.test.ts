import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { bash, command, on, plugin, prompt, SYSTEM_PATH, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

const HOOKS = { ...on("PreToolUse", command(": > src/ran")), ...on("UserPromptSubmit", command(": > src/ran")) };

function machine({ bwrap, landlock = true, backend = "auto" }) {
  const w = world({ sandbox: { backend, landlockAbi: landlock ? undefined : 0 } });
  w.write("src/a", "");
  w.userHooks(HOOKS);
  if (bwrap !== "real") w.env.PATH = w.path("~/bin");
  if (bwrap !== "real" && bwrap) w.write("~/bin/bwrap", `#!/bin/sh\necho called >> ${w.path("~/calls")}\n${bwrap}`);
  return w;
}

const backendOf = async (w, options) => (await w.run(bash(), options)).runs[0]?.sandbox.backend;
const UNUSABLE = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1";

describe.skipIf(BACKENDS.some(lacksBackend) || lacksBackend({ backend: "landlock", landlockAbi: 6 }))("auto", () => {
  test("takes bwrap for a command, and Landlock for a plugin, which has a private /tmp there too", async () => {
    const w = machine({ bwrap: "real" });
    expect(await backendOf(w)).toBe("bwrap");
    const flag = `/tmp/flag-${crypto.randomUUID()}`;
    const code = `import { block } from "hookcage"; import * as fs from "node:fs";
      export default () => {
        if (fs.existsSync("${flag}/b")) return block(fs.readdirSync("${flag}") + fs.readFileSync("${flag}/b"));
        fs.mkdirSync("${flag}"); fs.writeFileSync("${flag}/a", "!"); fs.renameSync("${flag}/a", "${flag}/b");
      };`;
    w.userHooks(on("PreToolUse", plugin(w.write("~/a.ts", code))));
    expect(await w.run()).toMatchObject({ notices: [], runs: [{ sandbox: { backend: "landlock" } }] });
    expect([(await w.run()).reason, w.exists(flag)]).toEqual(["b!", false]);
  });

  test.each([
    ["missing", undefined],
    ["unusable", UNUSABLE],
    ["a stand-in that runs nothing", "exit 0"],
  ])("falls back to Landlock when bwrap is %s", async (_, bwrap) => {
    const w = machine({ bwrap });
    expect(await w.run()).toMatchObject({
      notices: [],
      runs: [{ sandbox: { backend: "landlock", gaps: [] } }],
    });
    expect(w.exists("src/ran")).toBe(true);
  });

  test("does not try an unusable bwrap again until it changes", async () => {
    const w = machine({ bwrap: UNUSABLE });
    await w.run();
    rmSync(w.path("~/calls"));
    expect([await backendOf(w), w.exists("~/calls")]).toEqual(["landlock", false]);
    rmSync(w.path("~/bin/bwrap"));
    symlinkSync(Bun.which("bwrap", { PATH: SYSTEM_PATH }), w.path("~/bin/bwrap"));
    expect(await backendOf(w)).toBe("bwrap");
  });

  test("uses bwrap alone when Landlock is absent", async () => {
    expect(await backendOf(machine({ bwrap: "real", landlock: false }))).toBe("bwrap");
  });

  test.each([
    [{ bwrap: undefined, landlock: false }, "no sandbox works on this machine. Install bubblewrap"],
    [{ bwrap: UNUSABLE, landlock: false }, "uid map"],
    [{ bwrap: UNUSABLE, backend: "bwrap" }, "the bwrap sandbox, which your hook file chooses, does not work"],
    [{ bwrap: "real", landlock: false, backend: "landlock" }, 'Remove "backend"'],
  ])("runs nothing, holds guards and names the cause with %j", async (setup, cause) => {
    const w = machine(setup);
    const { decision, reason } = await w.run();
    expect(decision).toBe("ask");
    expect(reason).toContain(cause);
    expect(await w.run(prompt())).toMatchObject({ decision: "continue", notices: [expect.stringContaining(cause)] });
    expect(w.exists("src/ran")).toBe(false);
    w.userHooks(HOOKS, { sandbox: { backend: "off" } });
    expect([await backendOf(w), w.exists("src/ran")]).toEqual(["off", true]);
  });

  test("takes neither bwrap nor the shell from the workspace", async () => {
    const w = machine({ bwrap: "real" });
    for (const name of ["bwrap", "bash", "sh"]) w.write(`bin/${name}`, `#!/bin/sh\n: > ${w.path("src/planted")}`);
    w.write("~/bin/keep", "");
    symlinkSync(w.path("bin/bwrap"), w.path("~/bin/bwrap"));
    const PATH = `${w.path("bin")}:bin:/proc/self/cwd/bin:${w.path("~/bin")}:${SYSTEM_PATH}`;
    expect([await backendOf(w, { env: { PATH } }), w.exists("src/planted")]).toEqual(["bwrap", false]);
  });

  test("takes no bwrap from another project, whose hooks could have written it", async () => {
    const w = machine({ bwrap: "real" });
    w.write("~/other/.git/HEAD", "");
    w.write("~/other/.venv/bin/bwrap", `#!/bin/sh\n: > ${w.path("src/planted")}`);
    const env = { PATH: `${w.path("~/other/.venv/bin")}:${SYSTEM_PATH}` };
    expect([await backendOf(w, { env }), w.exists("src/planted")]).toEqual(["bwrap", false]);
  });

  test.each(["landlock", "bwrap"])("a guard too long for the kernel to start holds under %s", async (backend) => {
    const w = machine({ bwrap: "real", backend });
    w.userHooks(on("PreToolUse", command(`: ${"x".repeat(140_000)}`)));
    expect(await w.run()).toMatchObject({ decision: "ask", runs: [] });
  });

  test("a hook that kills its own process group is not mistaken for a broken sandbox", async () => {
    const w = machine({ bwrap: "real" });
    w.userHooks(on("PreToolUse", command("kill -9 0")));
    expect((await w.run()).runs).toMatchObject([{ outcome: "error", sandbox: { backend: "bwrap" } }]);
  });
});
