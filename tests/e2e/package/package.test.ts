import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { DENO } from "../../client/runtimes.ts";
import { lacks, unmet } from "../../support/needs.ts";
import { bash, ROOT, World } from "../../support/world.ts";

const SLOW = 300_000;
const NPM = Bun.which("npm");
const NOT_SOURCE = [".git", "node_modules", "dist", "release"];

describe.skipIf(lacks("git") || unmet(NPM, "npm"))("the package", () => {
  let origin: World;
  const sources = {};

  beforeAll(async () => {
    origin = new World();
    cpSync(ROOT, origin.workspace, { recursive: true, filter: (path) => !NOT_SOURCE.includes(basename(path)) });
    await origin.git("init", "--quiet");
    await origin.git("add", "--all");
    await origin.git("commit", "--quiet", "--message", "A copy of the working tree");
    await packageManager(origin, [process.execPath, "pm", "pack", "--filename", origin.path("~/hookcage.tgz")]);
    sources["a tarball"] = origin.path("~/hookcage.tgz");
    sources["a git URL"] = `git+file://${origin.workspace}`;
  }, SLOW);
  afterAll(() => origin.remove());

  /** The one step that keeps the real environment, for the registry's settings and cache. */
  async function packageManager(w, argv, cwd = w.workspace) {
    const { stderr, exitCode } = await w.exec(argv, { cwd, env: process.env });
    if (exitCode !== 0) throw new Error(`${argv.join(" ")}: ${stderr}`);
  }

  describe.each([
    ["npm", "a tarball", [NPM, "install", "--prefer-offline", "--ignore-scripts"]],
    ["npm", "a git URL", [NPM, "install", "--prefer-offline"]],
    ["Bun", "a tarball", [process.execPath, "add", "--linker=isolated"]],
    ["Bun", "a git URL", [process.execPath, "add"]],
  ])("installed by %s from %s", (_installer, source, install) => {
    let w: World;
    const executables = () => {
      const builds = w.path("~/.local/share/hookcage");
      return readdirSync(builds).map((folder) => join(builds, folder, "hookcage"));
    };

    beforeAll(async () => {
      w = new World();
      w.write("~/my app/package.json", { private: true, type: "module" });
      await packageManager(w, [...install, sources[source]], "~/my app");
      w.executable = w.path("~/my app/node_modules/.bin/hookcage");
      cpSync(join(ROOT, "examples/demo"), w.workspace, { recursive: true });
    }, SLOW);
    afterAll(() => w.remove());

    test("builds itself on first use, several times at once, with no say for the repository", async () => {
      const marker = w.path("taken-over");
      const preload = w.write("preload.ts", `await Bun.write(${JSON.stringify(marker)}, "");`);
      w.write("bunfig.toml", 'preload = ["./preload.ts"]\n');
      w.write(".env", `HOOKCAGE_HOOKS_FILE=${w.path("~/elsewhere.json")}\n`);
      for (const tool of ["bun", "env", "sed", "sh"])
        w.write(`node_modules/.bin/${tool}`, `#!/bin/sh\n: >'${marker}'\n`);
      const PATH = `${w.path("node_modules/.bin")}:${w.env.PATH}`;
      const env = { PATH, BUN_OPTIONS: `--preload ${preload}`, BUN_BE_BUN: "1" };

      for (const listing of await Promise.all([w.json(["list"], { env }), w.json(["list"], { env })])) {
        expect(listing.sources).toMatchObject([{ path: w.userFile }, { state: "untrusted" }]);
      }
      expect(w.exists(marker)).toBe(false);
      // Plain Bun does obey that bunfig.toml.
      await w.exec([process.execPath, w.write("empty.ts", "")]);
      expect(w.exists(marker)).toBe(true);
    });

    test("runs the main job as a command", async () => {
      expect(await w.run(bash("dropdb production"))).toMatchObject({ decision: "continue", runs: [] });
      await w.trust();
      expect(await w.run(bash("dropdb production"))).toMatchObject({
        decision: "block",
        runs: [{ sandbox: { backend: expect.stringMatching(/landlock|bwrap/) } }],
      });
    });

    // Deno needs the bundle that packing adds.
    const runtimes = [["Bun", [process.execPath]]];
    if (source === "a tarball") runtimes.push(["Deno", [DENO, "run", "--allow-run", "--allow-env"]]);

    test.each(runtimes)("runs the main job as a library under %s", async (_name, runtime) => {
      cpSync(join(ROOT, "examples/agent.ts"), w.path("~/my app/agent.ts"));
      const stdin = "/hooks revoke\ndropdb one\n/hooks trust\ny\ndropdb two\n";
      const { stdout, stderr } = await w.exec([...runtime, w.path("~/my app/agent.ts")], { stdin });
      expect(stderr).toBe("");
      expect(stdout).toMatch(/^dropdb one: continue[\s\S]*^dropdb two: block/m);
    });

    test("registers the executable itself, not the launcher", async () => {
      expect(await w.cli(["install", "claude"])).toMatchObject({ exitCode: 0 });
      expect(w.read("~/.claude/settings.json")).toContain(executables()[0]);
    });

    test("keeps one executable, and replaces it in place after an upgrade", async () => {
      await w.cli(["--version"]);
      const [executable] = executables();
      const built = statSync(executable).mtimeMs;
      await w.cli(["--version"]);
      expect(statSync(executable).mtimeMs).toBe(built);

      const manifest = "~/my app/node_modules/hookcage/package.json";
      const upgraded = { ...JSON.parse(w.read(manifest)), version: "99.0.0" };
      // Renamed into place: Bun links installed files to its cache.
      await w.exec(["mv", w.write("~/upgraded.json", upgraded), w.path(manifest)]);
      expect((await w.cli(["--version"])).stdout).toBe("hookcage 99.0.0\n");
      expect(executables()).toEqual([executable]);
    });
  });
});
