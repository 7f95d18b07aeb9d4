// Hooks that download packages get their index and no more, and do without it when the user's cache has the packages.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "bun:test";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { lacksInternet, startInternet } from "../../core/sandbox/internet.ts";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { command, on, prompt } from "../../support/world.ts";
import { developer, lacksCondaTool } from "./developer.ts";

const GREETING = "hello from a package";
const WHEEL = "greet-1-py3-none-any.whl";
const SCRIPT = '# /// script\n# dependencies = ["greet"]\n# ///\nimport greet\ngreet.main()\n';

const PYTHON = {
  lacking: () => lacksCondaTool("uv"),
  cache: "~/.cache/uv",
  hosts: ["pypi.org", "files.pythonhosted.org"],
  settings: { "~/.config/uv/uv.toml": '[[index]]\nurl = "https://index.test/simple"\ndefault = true\n' },
  variables: { UV_DEFAULT_INDEX: "https://index.test/simple" },
};
const NPM = {
  lacking: () => lacks("tar"),
  cache: "~/.npm",
  hosts: ["registry.npmjs.org"],
  settings: { "~/.npmrc": "registry=https://index.test/\n" },
  variables: { npm_config_registry: "https://index.test/" },
};
const TOOLS = [
  { line: "uv run ~/.claude/hooks/script.py", ...PYTHON },
  { line: "uvx greet", ...PYTHON },
  { line: "npx -y greet", ...NPM },
  { line: "npx -y greet@1.0.0", ...NPM },
];

async function publish(site) {
  const files = {
    "~/wheel/greet.py": `def main():\n    print("${GREETING}")\n`,
    "~/wheel/greet-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1\n",
    "~/wheel/greet-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "~/wheel/greet-1.dist-info/entry_points.txt": "[console_scripts]\ngreet = greet:main\n",
    "~/wheel/greet-1.dist-info/RECORD": "",
    "simple/greet/index.html": `<a href="/${WHEEL}">${WHEEL}</a>`,
    "~/package/greet.js": `#!/usr/bin/env node\nconsole.log("${GREETING}");\n`,
  };
  const manifest = { name: "greet", version: "1.0.0", bin: { greet: "greet.js" } };
  for (const [path, content] of Object.entries(files)) site.write(path, content);
  site.write("~/package/package.json", manifest);
  const build = `tar czf greet.tgz -C ~ package; python3 -m zipfile -c ${WHEEL} ~/wheel/*`;
  expect(await site.exec(["bash", "-ec", build])).toMatchObject({ exitCode: 0 });
  const sum = createHash("sha512").update(readFileSync(site.path("greet.tgz")));
  // npm puts the user's own registry in the place of this host.
  const dist = { tarball: "https://registry.npmjs.org/greet.tgz", integrity: `sha512-${sum.digest("base64")}` };
  site.write("greet", {
    name: "greet",
    "dist-tags": { latest: "1.0.0" },
    versions: { "1.0.0": { ...manifest, dist } },
  });
}

describe.skipIf(lacksInternet())("in a private network", () => {
  let internet = null;
  beforeAll(async () => {
    internet = await startInternet();
    await publish(internet.site);
  });
  afterAll(() => internet.stop());

  /** As when offline: no name resolves. */
  function takeIndexDown() {
    const names = internet.site.read("~/names");
    internet.site.write("~/names", "");
    onTestFinished(() => internet.site.write("~/names", names));
  }

  for (const sandbox of BACKENDS) {
    for (const { line, lacking, cache, hosts, settings, variables } of TOOLS) {
      describe.skipIf(lacksBackend(sandbox) || lacking())(`${sandbox.backend}, ${line}`, () => {
        const hooks = on("UserPromptSubmit", command(line, { timeout: 30 }));

        async function enter(files = {}) {
          const w = internet.connect(await developer(sandbox, { "~/.claude/hooks/script.py": SCRIPT, ...files }));
          if (line.startsWith("uv")) {
            for (const name of ["uv", "uvx"]) await w.install(`conda/bin/${name}`, `~/.local/bin/${name}`);
          }
          return w;
        }
        async function move(w, ...options) {
          w.write("~/.claude/settings.json", { hooks });
          expect(await w.cli(["import", ...options])).toMatchObject({ exitCode: 0 });
        }
        async function expectGreeting(w) {
          const { context, notices, reason, runs } = await w.run(prompt());
          expect({ context: context.trim(), notices }, reason ?? "").toEqual({ context: GREETING, notices: [] });
          expect(runs).toMatchObject([{ sandbox: { backend: sandbox.backend } }]);
        }
        function expectGrant(w, network) {
          const [handler] = JSON.parse(w.read(w.userFile)).hooks.UserPromptSubmit[0].hooks;
          expect(handler.sandbox).toEqual({ network });
        }

        test("with no grant it ends by itself and names the index, which allow --yes opens", async () => {
          const w = await enter();
          w.userHooks(hooks);
          const { context, notices, reason, runs } = await w.run(prompt());
          expect(context).not.toContain(GREETING);
          expect(runs[0].outcome).not.toBe("timeout");
          expect([reason, ...notices].join()).toContain(`connect to ${hosts[0]}`);
          expect(await w.cli(["allow", "--yes"])).toMatchObject({ exitCode: 0 });
          expectGrant(w, hosts);
          await expectGreeting(w);
        });

        test.each(["import", "import --try"])("%s grants the index and no more", async (words) => {
          const w = await enter();
          await move(w, ...words.split(" ").slice(1));
          expectGrant(w, hosts);
          await expectGreeting(w);
          expect(w.exists(cache)).toBe(false);
          expect(await w.sh(line)).toBe(GREETING);
        });

        test.each([
          ["settings", settings, {}],
          ["environment", {}, variables],
        ])("import --try grants the index in the user's %s", async (_, files, env) => {
          const w = await enter(files);
          Object.assign(w.env, env);
          await move(w, "--try");
          expectGrant(w, ["index.test"]);
          await expectGreeting(w);
          expect(await w.sh(line)).toBe(GREETING);
        });

        test.each([
          ["after import --try", (w) => move(w, "--try")],
          ["with no grant", (w) => w.userHooks(hooks)],
        ])("with the index down it works from the user's cache %s, and leaves that alone", async (_, setUp) => {
          // Otherwise npm keeps retrying before it turns to its cache, natively too.
          const w = await enter({ "~/.npmrc": "fetch-retries=0\n" });
          const state = () => w.sh(`find ${cache} -printf '%p %s %m %n %T@ %l\\n' | sort`);
          expect(await w.sh(line)).toBe(GREETING);
          takeIndexDown();
          const before = await state();
          await setUp(w);
          const { context, reason, notices } = await w.run(prompt());
          expect(await state()).toBe(before);
          expect(await w.sh(line), "natively").toBe(GREETING);
          expect(context.trim(), [reason, ...notices].join()).toBe(GREETING);
        });
      });
    }
  }
});
