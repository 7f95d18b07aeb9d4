// What `import` reads from code, what it only offers, and what it takes from a trial alone.
import { describe, expect, onTestFinished, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { command, on, prompt, world } from "../../support/world.ts";
import { CLAUDE, handlersIn, importing, unwrapped } from "./support.ts";

const START = { hook_event_name: "SessionStart", source: "startup" };
const PYPI = ["pypi.org", "files.pythonhosted.org"];
const NPM = ["registry.npmjs.org"];

function withHook(line, { files = {}, env, sandbox, event = "UserPromptSubmit" } = {}) {
  const w = world({ sandbox });
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  w.write(CLAUDE, { env, hooks: on(event, command(line)) });
  return w;
}

function grantsIn(w) {
  const handlers = handlersIn(w);
  expect(handlers).toHaveLength(1);
  return handlers[0].sandbox;
}

/** Does what a warning says to do if the hook needs it. */
function acceptOffer(w, output, event = "UserPromptSubmit") {
  const sandbox = JSON.parse(/add to its handler: "sandbox": (\{.*?\})/.exec(unwrapped(output))[1]);
  w.userHooks(on(event, { ...handlersIn(w)[0], sandbox }));
}

function serve() {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("served") });
  onTestFinished(() => server.stop(true));
  return `127.0.0.1:${server.port}`;
}

describe("a package index", () => {
  const files = {
    "~/install.sh": "pip install greet",
    "~/inline.py": '# /// script\n# dependencies = ["greet"]\n# ///\n',
    "~/plain.py": "import json",
    "node_modules/.bin/eslint": "",
  };

  test.each([
    ["uvx greet", PYPI],
    ["bash ~/install.sh", PYPI],
    ["uv run ~/inline.py", PYPI],
    ["npx -y greet", NPM],
    ["bash -c 'npm ci'", NPM],
    ["uv run ~/plain.py", undefined],
    ["npx eslint .", undefined],
  ])("for `%s` is %j", async (line, network) => {
    const w = withHook(line, { files });
    await importing(w);
    expect(grantsIn(w)).toEqual(network && { network });
  });

  test.skipIf(lacks("curl"))("that the user has chosen is reached, unless import was given --no-grants", async () => {
    const host = serve();
    const answers = [];
    for (const args of [[], ["--no-grants"]]) {
      const w = withHook(`npm() { curl -s http://${host}/; }; npm install greet; true`, {
        files: { "~/.npmrc": `registry=http://${host}/\n` },
      });
      await importing(w, ...args);
      answers.push([grantsIn(w), (await w.run(prompt())).context === "served"]);
    }
    expect(answers).toEqual([
      [{ network: [host] }, true],
      [undefined, false],
    ]);
  });
});

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node", "git", "curl"))(sandbox.backend, () => {
    describe.each([[[]], [["--try"]]])("import %j", (args) => {
      test("passes on a variable that the hook reads", async () => {
        const w = withHook('echo "$SAFETY_LEVEL"', { sandbox });
        w.env.SAFETY_LEVEL = "strict";
        await importing(w, ...args);
        expect([grantsIn(w), (await w.run(prompt())).context]).toEqual([{ env: ["SAFETY_LEVEL"] }, "strict"]);
      });

      test.each([
        ["in shell", "API_TOKEN", 'echo "$API_TOKEN"'],
        ["with a default", "SLACK_WEBHOOK", 'echo "${SLACK_WEBHOOK:-}"'],
        ["in Python", "DB_PASSWORD", `python3 -c 'import os; print(os.environ.get("DB_PASSWORD", ""))'`],
        ["in JavaScript", "OPENAI_API_KEY", `node -p 'process.env.OPENAI_API_KEY ?? ""'`],
        ["in the env block", "API_TOKEN", 'echo "$API_TOKEN"', { isInBlock: true }],
        ["that only its value shows", "MIRROR", 'echo "$MIRROR"', { value: "https://me:hunter2@mirror.invalid/" }],
      ])("only offers a credential %s", async (_, name, line, { isInBlock, value = "hunter2" } = {}) => {
        const w = withHook(line, { sandbox, env: isInBlock && { [name]: value } });
        w.env[name] = value;
        const output = await importing(w, ...args);
        expect(output).not.toContain("hunter2");
        expect([grantsIn(w), (await w.run(prompt())).context]).toEqual([undefined, ""]);
        acceptOffer(w, output);
        expect([grantsIn(w), (await w.run(prompt())).context]).toEqual([{ env: [name] }, value]);
      });

      test.each([
        [
          "node ~/tools/day.mjs",
          {
            "~/tools/day.mjs": 'import { today } from "./lib.mjs";\nconsole.log(today());',
            "~/tools/lib.mjs":
              'export const today = () => "Monday";\nexport const sum = () => fetch(process.env.ANTHROPIC_API_KEY);',
          },
        ],
        [
          "python3 ~/day.py",
          { "~/day.py": 'import os\ndef unused():\n    return os.environ["ANTHROPIC_API_KEY"]\nprint("Monday")' },
        ],
        ["bash ~/day.sh", { "~/day.sh": 'unused() { curl -H "$ANTHROPIC_API_KEY" "$1" > ~/out; }\necho Monday' }],
      ])("grants nothing for a function that `%s` never calls", async (line, files) => {
        const w = withHook(line, { sandbox, files });
        w.env.ANTHROPIC_API_KEY = "hunter2";
        await importing(w, ...args);
        expect([grantsIn(w), (await w.run(prompt())).context]).toEqual([undefined, "Monday"]);
      });
    });

    test("a trial is given no credential", async () => {
      const line = 'test -z "$API_TOKEN" || echo > ~/token.log; test -z "$LEVEL" || echo > ~/level.log';
      const w = withHook(line, { sandbox });
      Object.assign(w.env, { API_TOKEN: "hunter2", LEVEL: "1" });
      await importing(w, "--try");
      expect(grantsIn(w)).toEqual({ env: ["LEVEL"], write: ["~/level.log"] });
    });

    test.each([
      ["a file to read", () => ["cat ~/rules.txt", { read: ["~/rules.txt"] }]],
      ["a file to write", () => ["echo >> ~/calls.log", { write: ["~/calls.log"] }]],
      ["git", () => ["git add -A", { git: "write" }]],
      ["a host", (host = serve()) => [`curl -s http://${host}/`, { network: [host] }]],
    ])("%s is granted when a trial needs it, and never for being named", async (_, make) => {
      const [line, grants] = make();
      const grantsAfter = async (text, ...args) => {
        const w = withHook(text, { sandbox, files: { "~/rules.txt": "rule", "a.txt": "a" } });
        await w.git("init", "-q");
        await importing(w, ...args);
        return [grantsIn(w), (await w.run(prompt())).notices.length > 0];
      };
      expect(await grantsAfter(line)).toEqual([undefined, true]);
      expect(await grantsAfter(`true || ${line}`, "--try")).toEqual([undefined, false]);
      expect(await grantsAfter(line, "--try")).toEqual([grants, false]);
    });

    describe("the env file", () => {
      const WRITE = 'test -z "$CLAUDE_ENV_FILE" || echo A=1 >> "$CLAUDE_ENV_FILE"';
      async function written(w) {
        const file = w.write("~/.claude/session-env/1/hook.sh", "");
        await w.run(START, { env: { CLAUDE_ENV_FILE: file } });
        return w.read(file);
      }

      test.each([WRITE, `python3 -c 'import os; open(os.environ["CLAUDE_" + "ENV_FILE"], "a").write("A=1\\n")'`])(
        "is granted when a trial of `%s` writes it",
        async (line) => {
          const w = withHook(line, { sandbox, event: "SessionStart" });
          w.env.CLAUDE_ENV_FILE = w.write("~/real.env", "");
          expect(await importing(w, "--try")).not.toContain("Not granted");
          expect([grantsIn(w), w.read("~/real.env"), await written(w)]).toEqual([{ envFile: true }, "", "A=1\n"]);
        },
      );

      test.each([
        ["without a trial", WRITE, []],
        ["when the trial does not write it", `test ! -e ready || { ${WRITE}; }`, ["--try"]],
      ])("is only offered %s", async (_, line, args) => {
        const w = withHook(line, { sandbox, event: "SessionStart" });
        const output = await importing(w, ...args);
        w.write("ready", "");
        expect([grantsIn(w), await written(w)]).toEqual([undefined, ""]);
        acceptOffer(w, output, "SessionStart");
        expect(await written(w)).toBe("A=1\n");
      });
    });
  });
}
