// Ordinary hooks with the real tools, under default settings.
import { describe, expect, test } from "bun:test";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { lacks, unmet } from "../../support/needs.ts";
import { bash, command, on, prompt, ROOT, toolCall, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

const node = Bun.which("node");
const lacksNode = () => unmet(node && Bun.which("npx"), "node and npx");

describe.each(BACKENDS)("$backend", (sandbox) => {
  const when = (missing) => test.skipIf(lacksBackend(sandbox) || missing);

  function project() {
    const w = world({ sandbox });
    if (node) w.env.PATH = `${dirname(node)}:${w.env.PATH}`;
    w.hook = async (event, handler, matcher) => {
      w.repoHooks(on(event, handler, matcher));
      await w.trust();
    };
    /** What a command prints, having run without complaint. */
    w.output = async (text, event = prompt(), options = {}) => {
      w.userHooks(on("UserPromptSubmit", command(text)));
      const { context, notices, runs } = await w.run(event, options);
      // A command that discards its errors is trying what it should be refused.
      const complaints = notices.filter(
        (notice) => !(text.includes("2>/dev/null") && notice.includes("hookcage allow")),
      );
      expect([complaints, runs[0].stderr_bytes, runs[0].sandbox.backend]).toEqual([[], 0, sandbox.backend]);
      return context;
    };
    return w;
  }

  function installPrettier(w) {
    cpSync(join(ROOT, "node_modules/prettier"), w.path("node_modules/prettier"), {
      recursive: true,
      dereference: true,
    });
    mkdirSync(w.path("node_modules/.bin"));
    symlinkSync("../prettier/bin/prettier.cjs", w.path("node_modules/.bin/prettier"));
    w.write("package.json", '{ "private": true }\n');
    w.write("~/.npmrc", "//registry.example.invalid/:_authToken=secret\n");
  }

  when(lacks("jq"))("a bash and jq guard", async () => {
    const w = project();
    w.write(
      ".claude/hooks/guard.sh",
      `#!/usr/bin/env bash
set -euo pipefail
command=$(jq -r .tool_input.command <<<"$(cat)")
if grep -qf <(echo "rm -rf") <<<"$command"; then echo "Too dangerous" >&2; exit 2; fi`,
    );
    await w.hook("PreToolUse", command('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'), "Bash");
    expect(await w.run(bash("rm -rf /"))).toMatchObject({ decision: "block", reason: "Too dangerous" });
    expect(await w.run(bash("ls"))).toMatchObject({ decision: "continue", notices: [] });
  });

  when(lacksNode())("npx prettier --write . after an edit", async () => {
    const w = project();
    installPrettier(w);
    w.write("src/a.ts", "const a   = 1");
    w.write("top.js", "let b   = 2");
    const text = JSON.stringify({ hooks: on("PostToolUse", command("npx prettier --write ."), "Edit|Write") }, null, 2);
    w.write(".hookcage/hooks.json", `${text}\n`);
    await w.trust();
    const edit = { ...toolCall("Edit", { file_path: w.path("src/a.ts") }), hook_event_name: "PostToolUse" };
    expect(await w.run(edit)).toMatchObject({ notices: [], runs: [{ exit_code: 0 }] });
    expect([w.read("src/a.ts"), w.read("top.js")]).toEqual(["const a = 1;\n", "let b = 2;\n"]);
  });

  when(lacksNode())("a checker that keeps a cache, as a Stop check", async () => {
    const w = project();
    installPrettier(w);
    w.write("src/a.ts", "const a   = 1");
    await w.hook("Stop", command("npx prettier --check --cache src >&2 || exit 2"));
    expect(await w.run({ hook_event_name: "Stop" })).toMatchObject({
      decision: "block",
      reason: expect.stringContaining("a.ts"),
    });
    w.write("src/a.ts", "const a = 1;\n");
    expect(await w.run({ hook_event_name: "Stop" })).toMatchObject({ decision: "continue", notices: [] });
    expect(w.read("node_modules/.cache/prettier/.prettier-cache")).toContain("a.ts");
  });

  when(lacks("jq"))("a notification logger with its write grant", async () => {
    const w = project();
    const log = "~/.claude/notifications.jsonl";
    w.userHooks(on("Notification", command(`jq -c . >> ${log}`, { sandbox: { write: [log] } }), "permission_prompt"));
    for (const notification_type of ["permission_prompt", "idle_prompt"]) {
      expect((await w.run({ hook_event_name: "Notification", notification_type })).notices).toEqual([]);
    }
    expect(JSON.parse(w.read(log)).notification_type).toBe("permission_prompt");
  });

  when(lacks("python3"))("a Python script under the home folder, with a module beside it", async () => {
    const w = project();
    w.write("~/.claude/hooks/rules.py", 'WORD = "python"');
    w.write(
      "~/.claude/hooks/main.py",
      `import json, subprocess, sys, tempfile, asyncio
from rules import WORD
asyncio.run(asyncio.sleep(0))
with tempfile.NamedTemporaryFile() as scratch: subprocess.run(["ls", scratch.name], check=True, capture_output=True)
print(WORD, json.load(sys.stdin)["prompt"])`,
    );
    expect(await w.output("python3 ~/.claude/hooks/main.py")).toBe("python hello");
    expect(w.exists("~/.claude/hooks/__pycache__")).toBe(false);
  });

  when(lacksNode())("a Node script that starts a child", async () => {
    const w = project();
    w.write("~/hooks/a.mjs", 'import { execSync } from "node:child_process"; console.log(`${execSync("echo node")}`)');
    expect(await w.output("node $HOME/hooks/a.mjs")).toBe("node");
  });

  when(lacks("git"))("git queries, with the user's identity and ignores but not their tokens", async () => {
    const w = project();
    w.write("~/.gitconfig", '[include]\n  path = .git-me\n[http]\n  extraHeader = "Authorization: secret"\n');
    w.write("~/.git-me", '[user]\n  name = "A \\"Tester\\"" ; comment\n');
    w.write("~/.config/git/ignore", "*.swp\n");
    w.write("a.txt", "one\n");
    await w.git("init", "-q");
    await w.git("add", ".");
    await w.git("commit", "-qm", "First");
    await w.git("worktree", "add", "-q", w.path("~/tree"));
    const queries = "git status --short; git diff --numstat; git log --format=%s; git config user.name";
    for (const cwd of [w.workspace, w.path("~/tree")]) {
      w.write(join(cwd, "a.txt"), "two\n");
      w.write(join(cwd, "a.swp"), "");
      expect(await w.output(queries, prompt(), { cwd })).toBe('M a.txt\n1\t1\ta.txt\nFirst\nA "Tester"');
    }
    expect(await w.output("git config --list")).not.toContain("secret");
  });

  when()("toolchains under the home folder, without their credentials", async () => {
    const w = project();
    const tool = (folder, needs) => {
      w.write(`~/${needs}`, needs);
      w.write(`~/${folder}/${needs.split("/")[0].slice(1)}`, `#!/bin/sh\ncat ~/${needs}; echo`);
      w.env.PATH += `:${w.path(`~/${folder}`)}`;
    };
    tool(".nvm/versions/node/v22/bin", ".nvm/versions/node/v22/lib/a");
    tool(".pyenv/shims", ".pyenv/versions/3/a");
    tool(".cargo/bin", ".rustup/toolchains/a");
    tool(".local/bin", ".local/share/uv/tools/a");
    tool(".bun/bin", ".bun/install/global/node_modules/a");
    tool("scripts", ".own/../scripts/own");
    const secrets = [
      ".cargo/credentials.toml",
      ".nvm/versions/node/v22/etc/npmrc",
      ".local/share/keyrings/a",
      ".local/bin/.env",
      "scripts/notes",
      ".ssh/id_ed25519",
      ".netrc",
    ];
    for (const path of secrets) w.write(`~/${path}`, "secret");
    w.env.PATH += `:${w.home}:${w.path("~/.ssh")}:${w.root}`;
    expect((await w.output("nvm; pyenv; rustup; local=1 env local; bun")).split("\n")).toHaveLength(5);
    expect(await w.output(`for file in ${secrets.join(" ")}; do cat ~/$file; done 2>/dev/null; true`)).toBe("");
  });

  when()("a Bun script in the workspace, with Bun under the home folder", async () => {
    const w = project();
    cpSync(process.execPath, w.path("~/.bun/bin/bun"));
    w.env.PATH = `${w.path("~/.bun/bin")}:${w.env.PATH}`;
    w.write("hooks/a.ts", 'console.log("bun" as string)');
    expect(await w.output("bun hooks/a.ts | cat")).toBe("bun");
  });

  when()("a reader of this session's transcript, and of no other file", async () => {
    const w = project();
    const transcript_path = w.write("~/.claude/projects/p/this.jsonl", "mine");
    w.write("~/.claude/projects/p/other.jsonl", "other");
    const key = w.write("~/.ssh/id", "key");
    const read = "cat ~/.claude/projects/p/{this,other}.jsonl ~/.ssh/id 2>/dev/null; true";
    expect(await w.output(read, { ...prompt(), transcript_path })).toBe("mine");
    expect(await w.output(read, { ...prompt(), transcript_path: key })).toBe("");
  });

  when()("state between runs: $TMPDIR for the session, the rest for the workspace and the hook file", async () => {
    const w = project();
    const count =
      "for d in $TMPDIR $HOOKCAGE_CACHE_DIR $HOOKCAGE_STATE_DIR; do printf x >> $d/n; cat $d/n; printf ,; done";
    await w.output(count);
    expect(await w.output(count)).toBe("xx,xx,xx,");
    w.session = "another";
    expect(await w.output(count)).toBe("x,xxx,xxx,");
    w.userHooks({});
    await w.hook("UserPromptSubmit", command(count));
    expect((await w.run(prompt())).context).toBe("x,x,x,");
  });

  when()("a log in .claude/logs, and with a grant in .claude/hooks/logs", async () => {
    const w = project();
    w.write(".claude/settings.json", "{}");
    w.write(".claude/hooks/a.sh", "");
    const log = (folder) => `mkdir -p ${folder} && echo a >> ${folder}/hook.log; cat ${folder}/*`;
    expect(await w.output(log(".claude/logs"))).toBe("a");

    for (const write of [[], [".claude/hooks/logs"]]) {
      w.userHooks(on("UserPromptSubmit", command(log(".claude/hooks/logs"), { sandbox: { write } })));
      await w.run(prompt());
      expect(w.exists(".claude/hooks/logs/hook.log")).toBe(write.length > 0);
    }
  });

  when()("sed -i, also on a top-level file", async () => {
    const w = project();
    w.write("src/a.txt", "old\n");
    w.write("top.txt", "old\n");
    expect(await w.output("sed -i s/old/new/ src/a.txt top.txt; cat src/a.txt top.txt")).toBe("new\nnew");
  });

  when()("a read-only hook's temporary files, and their modes", async () => {
    const w = project();
    const text = "cd $TMPDIR && echo 'echo ran' > a && chmod +x a && ./a";
    w.userHooks(on("UserPromptSubmit", command(text, { sandbox: { workspace: "read" } })));
    expect(await w.run(prompt())).toMatchObject({ context: "ran", notices: [] });
  });
});
