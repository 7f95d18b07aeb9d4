import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { ProtectedPaths } from "../../../../lib/core/policy/protection/protected-paths.ts";
import { MOST_SCANNED_FOLDERS } from "../../../../lib/core/policy/protection/protection.ts";
import { locationsFor } from "../../../../lib/core/workspace/locations.ts";
import { lacks } from "../../../support/needs.ts";
import { holds } from "../../../support/property.ts";
import { command, on, plugin, world } from "../../../support/world.ts";

const words = (text) => text.trim().split(/\s+/);
const mcp = (command, ...args) => ({ mcpServers: { a: { command, args } } });

function project(files = {}) {
  const w = world();
  for (const [path, content] of Object.entries(files)) w.write(path, content);
  w.link = (path, target) => {
    mkdirSync(dirname(w.path(path)), { recursive: true });
    symlinkSync(target, w.path(path));
  };
  w.open = (hooks = [], session) => new ProtectedPaths(locationsFor(w.workspace, w.env), w.env, hooks, session);
  /** Checks that `question` is true of the first list of paths and false of the second. */
  w.check = (question, yes, no, hooks = []) => {
    const paths = w.open(hooks);
    expect(words(`${no} ${yes}`).filter((path) => paths[question](w.path(path)))).toEqual(words(yes));
  };
  return w;
}

describe("by name", () => {
  const PROTECTED = words(`.git .git/hooks/pre-commit .gitmodules HEAD .mcp.json .envrc .claude/settings.local.json
    .claude/hooks/a.sh .claude/hooks/node_modules/a/a.js .claude/workflows/a.js .claude/scheduled_tasks.json
    .codex/config.toml .gemini/.env .cursor/mcp.json .github/mcp.json .github/extensions/a.js .salaam/hooks.json
    .vscode/tasks.json .vscode/mcp.json .idea/workspace.xml .zed/tasks.json a.code-workspace .devcontainer/a
    .pre-commit-config.yaml lefthook.yml .lefthook-local.toml .husky/pre-push .overcommit.yml .simple-git-hooks.cjs
    mise.toml .mise.local.toml .config/mise/conf.d/a.toml .GIT/config .Claude/Settings.JSON .huſky/a`);
  const OPEN = words(`src/a.ts README.md package.json AGENTS.md CLAUDE.md .claude/data/a .claude/loop.local.md
    .hookcage/hooks.json .gitignore .github/workflows/ci.yml .vscode/extensions.json lefthook.md a.git .envrc.example
    config src/hooks/use-a.ts Head head/index.ts promise.toml .env`);
  const folders = fc.array(fc.constantFrom("packages", "a b", ".claude", "worktrees", "vendor", "é"), { maxLength: 5 });

  test("at any depth, present or not", () => {
    const w = project();
    const paths = w.open();
    holds(folders, (above) => {
      const covered = [...OPEN, ...PROTECTED].filter((name) => paths.covers(w.path([...above, name].join("/"))));
      expect(covered).toEqual(PROTECTED);
    });
  });

  test("only inside the workspace, wherever that lies", () => {
    const w = world({ workspace: "home/.claude/skills/a/node_modules/b" });
    const paths = new ProtectedPaths(locationsFor(w.workspace, w.env), w.env, []);
    expect(["a.ts", ".envrc", "../.envrc", "."].map((path) => paths.covers(w.path(path)))).toEqual([
      false,
      true,
      false,
      false,
    ]);
  });

  test("among packages, only git's data", () => {
    const w = project({ ".mcp.json": mcp("node_modules/.bin/server"), "node_modules/a/.envrc": "source ../../b.sh" });
    const open = "node_modules/.bin/server node_modules/a/.vscode/tasks.json node_modules/a/HEAD b.sh";
    w.check("covers", "node_modules/a/.git/config", `${open} .venv/lib/python3/site-packages/a/.envrc`);
    w.check("isPackageFolder", "node_modules a/node_modules/b .venv/lib/site-packages/a", "src node_modules2");
  });

  test("a bare repository's settings and hooks", () => {
    const w = project({ "fixtures/a.git/HEAD": "ref: refs/heads/main\n" });
    const inside = (names) =>
      words(names)
        .map((name) => `fixtures/a.git/${name}`)
        .join(" ");
    w.check("covers", inside("HEAD config commondir hooks/update"), `${inside("description")} fixtures/config`);
  });
});

describe("scripts that are named", () => {
  const task = (fields) => ({ tasks: [{ label: "a", ...fields }] });
  test.each([
    [".mcp.json", mcp("node", "tools/a.js")],
    [".mcp.json", mcp("${CLAUDE_PROJECT_DIR:-.}/tools/a.js")],
    [".mcp.json", { mcpServers: { a: { command: "npx", args: ["tsx", "a.js"], cwd: "tools" } } }],
    [
      ".claude/settings.json",
      `\ufeff${JSON.stringify({ hooks: on("Stop", command('node "$CLAUDE_PROJECT_DIR/tools/a.js"')) })}`,
    ],
    [".claude/settings.local.json", { apiKeyHelper: "tools/a.js" }],
    [
      ".claude/skills/a/SKILL.md",
      "---\r\nhooks:\r\n  Stop:\r\n  - hooks:\r\n    - command: node tools/a.js\r\n---\r\n",
    ],
    [".codex/config.toml", '[mcp_servers.a]\ncommand = "node"\nargs = ["tools/a.js"]'],
    [".codex/config.toml", 'notify = ["node", "tools/a.js"]'],
    [".github/hooks/a.json", { hooks: { preToolUse: [{ bash: "./tools/a.js" }] } }],
    [".vscode/tasks.json", `// Comment\n${JSON.stringify(task({ command: "node ${workspaceFolder}/tools/a.js" }))}`],
    [".vscode/tasks.json", task({ command: "./a.js", options: { cwd: "${workspaceFolder}/tools" } })],
    [".zed/tasks.json", [{ command: "node $ZED_WORKTREE_ROOT/tools/a.js" }]],
    [".idea/watcherTasks.xml", '<TaskOptions><option name="program" value="$PROJECT_DIR$/tools/a.js" /></TaskOptions>'],
    ["a.code-workspace", { tasks: task({ command: "node", args: ["tools/a.js"] }) }],
    [".devcontainer/devcontainer.json", { initializeCommand: { first: ["node", "tools/a.js"] } }],
    [".pre-commit-config.yaml", "repos:\n- hooks:\n  - entry: node\n    args: [tools/a.js]"],
    ["lefthook.yml", "pre-commit:\n  jobs:\n  - run: node a.js {staged_files}\n    root: tools/"],
    [".overcommit.yml", "PreCommit:\n  A:\n    command: [node, tools/a.js]"],
    [".simple-git-hooks.json", { "pre-commit": "node tools/a.js" }],
    [".husky/pre-commit", "npx lint-staged && node tools/a.js"],
    [".git/hooks/pre-push", '#!/bin/sh\nexec "$(dirname "$0")/../../tools/a.js"'],
    [".envrc", 'eval "$(node tools/a.js)"'],
    ["mise.toml", '[hooks]\nenter = "node {{config_root}}/tools/a.js"\n[tasks.a]\nrun = "node src/main.js"'],
    ["packages/p/.envrc", "node ../../tools/a.js"],
    ["~/.claude/settings.json", { statusLine: { command: "node tools/a.js" } }],
  ])("by %s, with what they load unless they are a task or a server", (path, content) => {
    const w = project({ [path]: content, "tools/a.js": 'require("../lib/b.js")', "lib/b.js": "", "src/main.js": "" });
    const isHook = !/mcp|\.vscode|\.zed|\.idea|code-workspace|devcontainer/.test(path + content);
    w.check(
      "covers",
      `tools/a.js${isHook ? " lib/b.js" : ""}`,
      `tools/other.js src/main.js${isHook ? "" : " lib/b.js"}`,
    );
    w.check("leadsTo", isHook ? "tools lib" : "tools", "src");
  });

  test("but not files that are only given to a program, logged or debugged", () => {
    const w = project({
      ".husky/pre-commit": "shellcheck bin/a.sh; eslint src/a.js; dotenv -- bin/b.sh",
      ".vscode/launch.json": { configurations: [{ command: "node src/a.js" }] },
      ".claude/hooks/logs/calls.json": [{ command: "node src/a.js" }],
      ".git/hooks/update.sample": "node src/a.js",
      "bin/a.sh": "#!/bin/sh",
      "bin/b.sh": "#!/bin/sh",
      "src/a.js": "",
    });
    w.check("covers", "bin/b.sh", "bin/a.sh src/a.js");
  });

  test("by direnv's and mise's ways of loading, present or not", () => {
    const w = project({
      ".envrc": "source_env_if_exists .envrc.local\ndotenv\nsource_env env\nuse flake\nwatch_file uv.lock",
      "env/.envrc": ". ./inner.sh",
      "mise.toml": '[env]\n_.source = "setup.sh"\n_.file = [".env.mise"]',
    });
    w.check("covers", ".envrc.local .env env/inner.sh flake.nix setup.sh .env.mise", "uv.lock inner.sh");
  });

  test("with what Python would load in place of an import", () => {
    const w = project({ ".envrc": "python3 tools/a.py", "tools/a.py": "import json, b", "tools/b.py": "" });
    w.check("covers", "tools/b.py tools/json.py tools/json/__init__.py tools/__pycache__/b.pyc", "tools/c.py json.py");
    w.check("leadsTo", "tools/json", "tools/c");
  });

  test("by the user's entry for this project, and not for another", () => {
    const w = project();
    w.env.CLAUDE_CONFIG_DIR = w.path("~/moved");
    w.write("~/moved/.claude.json", { projects: { [w.workspace]: mcp("./a.sh"), "/other": mcp("./b.sh") } });
    w.check("covers", "a.sh", "b.sh");
  });

  test("by the user's own hooks, unless they take them from whichever project is open", () => {
    const w = project({
      "guards/a.sh": '. "$(dirname "$0")/b.sh"',
      "guards/p.ts": 'import "./q.ts"',
      "guards/q.ts": "",
      "guards/wrapped": "#!/bin/sh",
      "guards/data": "",
      "bin/edited": "#!/bin/sh",
      "guards/step.sh": "",
      "org/o.ts": "",
    });
    const handlers = [
      command("bash ~/project/guards/a.sh; ./check.sh; $CLAUDE_PROJECT_DIR/c.sh"),
      plugin(w.path("guards/p.ts")),
      command("my-wrapper ~/project/guards/wrapped ~/project/guards/data"),
      command("sed -i s/a/b/ ~/project/bin/edited"),
      { type: "plugin", name: "run", options: { commands: [{ command: ["sh", w.path("guards/step.sh")] }] } },
    ];
    const hooks = [
      ...handlers.map((handler) => ({ hookFile: w.userFile, handler })),
      { hookFile: w.path("org/hooks.json"), handler: plugin("o.ts") },
    ];
    const code = "guards/a.sh guards/b.sh guards/p.ts guards/q.ts guards/wrapped guards/step.sh org/o.ts";
    w.check("covers", code, "check.sh c.sh guards/data bin/edited", hooks);
  });

  test("beyond the scan's limit, only in and beneath the settings' own folder", () => {
    const w = project({ "z/deep/.envrc": ". ./a.sh; . ../../b.sh" });
    w.check("covers", "b.sh z/deep/a.sh", "c.sh");
    for (let index = 0; index < MOST_SCANNED_FOLDERS; index++) mkdirSync(w.path(`folder-${index}`));
    w.check("covers", "z/deep/a.sh", "b.sh");
    w.check("leadsTo", "z", "folder-1");
  });

  test("settings that are broken, circular or not files name nothing", () => {
    const w = project({
      ".mcp.json": "{",
      "lefthook.yml": "a: &a\n  b: *a\nextends: [lefthook.yml]",
      ".envrc": "source_env .",
    });
    mkdirSync(w.path(".vscode/tasks.json"), { recursive: true });
    w.link(".claude/hooks/loop", ".");
    w.link(".cursor", ".cursor");
    w.check("covers", ".mcp.json", "src/a.ts");
  });
});

describe.skipIf(lacks("git"))("git's settings", () => {
  test("name programs, hooks and further settings, under any condition", async () => {
    const w = project({
      "~/.gitconfig": '[diff "a"]\n\ttextconv = t/global.sh',
      "t/branch.inc": '[alias]\n\ta = "!sh t/alias.sh"\n\tb = diff t/open.sh',
      "t/hooks/pre-commit": "python3 t/hook.py",
    });
    await w.git("init", "-q");
    await w.git("config", "includeIf.onbranch:other.path", "../t/branch.inc");
    await w.git("config", "core.hooksPath", "t/hooks");
    const keys = words("core.fsmonitor core.editor filter.a.clean merge.a.driver credential.https://a.helper");
    for (const [index, key] of keys.entries()) await w.git("config", key, `t/${index}.sh %f`);
    const scripts = keys.map((_, index) => `t/${index}.sh`).join(" ");
    w.check("covers", `t/global.sh t/branch.inc t/alias.sh t/hooks/new t/hook.py ${scripts}`, "t/open.sh");
  });

  test("of a nested repository whose data lies elsewhere", async () => {
    const w = project();
    await w.git("init", "-q", "--separate-git-dir", "data", "vendor/lib");
    await w.git("-C", "vendor/lib", "config", "core.fsmonitor", "./watch");
    w.check("covers", "vendor/lib/.git data/config data/objects/a vendor/lib/watch", "watch vendor/lib/a.c");
  });

  test("with hooks at the top of the project leave the rest writable", () => {
    project({ ".git/config": "[core]\nhooksPath = .", "pre-commit": "" }).check("covers", "pre-commit", "README.md");
  });

  test("are asked of git once for each content", () => {
    const w = project({ ".git/config": "[core]\neditor = ./a" });
    w.write("~/bin/git", `#!/bin/sh\ncase "$*" in *.git/config) : > ${w.home}/asked;; esac\nexec /usr/bin/git "$@"`);
    w.env.PATH = w.path("~/bin");
    const ask = (name) => {
      rmSync(w.path("~/asked"), { force: true });
      return [w.open([], w.path("~/session")).covers(w.path(name)), w.exists("~/asked")];
    };
    expect([ask("a"), ask("a")]).toEqual([
      [true, true],
      [true, false],
    ]);
    w.write(".git/config", "[core]\neditor = ./b");
    expect(ask("b")).toEqual([true, true]);
  });
});

test("links among protected paths are protected with their targets", () => {
  const w = project({
    "shared/claude/settings.json": { apiKeyHelper: "bin/key" },
    "skills/a/SKILL.md": "",
    "real/key": "",
  });
  w.link(".claude", "shared/claude");
  w.link("shared/claude/skills/a", "../../../skills/a");
  w.link("bin", "real");
  w.link("~/.codex/config.toml", w.path("dotfiles/codex.toml"));
  const covered = ".claude shared/claude/settings.local.json skills/a/new.md bin real/key dotfiles/codex.toml";
  w.check("covers", covered, "shared/claude/notes.md skills/b/SKILL.md real/other");
});

test("the folders on the way are those that could be swapped for a protected name", () => {
  const w = project({ "packages/a/.envrc": "", "packages/b/a.ts": "" });
  w.check(
    "leadsTo",
    ". .claude new/.vscode .config .config/mise packages packages/a",
    "packages/b .claude/data node_modules/a/.claude",
  );
});

test("a data folder lies inside an agent's hooks and holds no code", () => {
  const w = project({
    ".claude/settings.json": { hooks: on("Stop", command("python3 .claude/hooks/a.py; .claude/hooks/absent/b")) },
    ".claude/hooks/a.py": "import json",
    ".claude/hooks/utils/b.py": "",
    ".claude/hooks/logs/a.json": "[]",
  });
  const inHooks = (names) =>
    words(names)
      .map((name) => `.claude/hooks/${name}`)
      .join(" ");
  const others =
    ".claude/hooks .claude/settings.json .claude/skills/a .git/hooks/logs .github/hooks/logs .husky/logs src";
  const closed = inHooks("utils absent a.py new.sh json __pycache__ node_modules .git");
  w.check("isDataFolder", inHooks("logs new/state calls.jsonl"), `${others} ${closed}`);
  const logs = w.path(".claude/hooks/logs");
  expect(["a.json", ".git/config"].map((name) => w.open().covers(`${logs}/${name}`, logs))).toEqual([false, true]);
});

test("nothing is read before the first question, and a failure to read is final", () => {
  const w = project({ ".git/config": "" });
  w.write("~/bin/git", "#!/bin/sh\nkill $$");
  w.env.PATH = w.path("~/bin");
  const paths = w.open([], w.path("~/session"));
  expect(readdirSync(w.home)).not.toContain("session");
  expect(() => paths.covers(w.path("a"))).toThrow("git did not list its settings");
  rmSync(w.path(".git/config"));
  expect(() => paths.covers(w.path("a"))).toThrow("git did not list its settings");
});
