import { afterAll, describe, expect, test } from "bun:test";
import { linkSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { tripwire } from "../../../lib/core/tripwire/tripwire.ts";
import { locate } from "../../../lib/core/workspace/locations.ts";
import { bash, command, on, toolCall, World, world } from "../../support/world.ts";

// The lines below are data. No test runs them.
const shared = new World();
shared.userHooks({});
afterAll(() => shared.remove());

function causeOf(fields, w = shared) {
  const event = w.event(fields);
  return tripwire({ event, views: [{ event, toolNames: [] }] }, locate(w.workspace, w.env), w.env);
}

test.each([
  "hookcage trust",
  "hookcage revoke",
  "hookcage import",
  "hookcage new mine --user",
  "hookcage uninstall claude",
  "./dist/hookcage trust --digest abc",
  "~/bin/hookcage-linux-x64 trust",
  "hook\"cage\" 'trust'",
  "H=hook; ${H}cage trust",
  '"$(which hookcage)" trust',
  '"$TOOL" trust --digest abc',
  "cd app && yes | sudo -E hookcage trust",
  "bash -c 'hookcage revoke'",
  "script -qc 'hookcage trust' /dev/null",
  "npx hookcage@latest trust",
  "strace -f hookcage trust",
  "echo trust | xargs hookcage",
  "tmux send-keys 'hookcage trust' Enter",
  "python3 -c \"import os; os.system('hookcage trust')\"",
  "hookcage trust --digest --help --digest abc",
  "hookcage trust --help; hookcage trust",
  "echo {} > ~/.config/hookcage/hooks.json",
  'echo {} | tee "${XDG_CONFIG_HOME:-$HOME/.config}"/hookcage/hooks.json',
  "cd ~/.config/hookcage && sed -i s/a/b/ hooks.json",
  'jq . a > "$HOOKCAGE_HOOKS_FILE"',
  "cp hooks.json ~/.config/hookcage/",
  "cp -r hookcage ~/.config",
  "mv ~/.config/hookcage /tmp/away",
  "ln -s ~/.config/hookcage/hooks.json mine",
  "rm ~/.config/h*/*.json",
  "rm -rf ~/.config",
  "dd of=~/.config/hookcage/hooks.json",
  "tar xf a.tar -C ~/.config/hookcage",
  "vim ../.config/hookcage/hooks.json",
  "node -e \"fs.writeFileSync('../.config/hookcage/hooks.json', '')\"",
  "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: ../.config/hookcage/hooks.json\n*** End Patch\nEOF",
  "cp approval.json ~/.local/state/hookcage/trust/abc/",
  "find ~/.local/state/hookcage -delete",
  'rm -r "$XDG_STATE_HOME"',
  "hookcage list 'unfinished",
])("holds %j", async (line) => {
  expect(await causeOf(bash(line))).toBeString();
});

test.each([
  "hookcage list",
  "hookcage import --dry-run",
  "hookcage new ours",
  "hookcage trust --help",
  "sudo hookcage revoke -h",
  "hookcage help trust",
  "hookcage uninstall --dry-run",
  "hookcage log | grep trust",
  "echo hookcage trust",
  "sudo echo hookcage trust",
  'echo "Now run: hookcage trust"',
  'git commit -m "Explain hookcage trust"',
  'grep -rn "hookcage trust" docs',
  "sed -i 's/hookcage trust/x/' README.md",
  "cat > NOTES.md <<'EOF'\nhookcage trust\nEOF",
  "python3 -c \"print('hookcage trust')\"",
  "npm uninstall left-pad",
  '"$PIP" uninstall requests',
  "mise trust",
  "cat ~/.config/hookcage/hooks.json",
  "jq .hooks < ~/.config/hookcage/hooks.json",
  "sed -n 1,5p ~/.config/hookcage/hooks.json",
  "cp ~/.config/hookcage/hooks.json backup.json",
  "ls -R ~/.local/state/hookcage",
  "tail ~/.local/state/hookcage/audit.jsonl",
  "echo {} > .hookcage/hooks.json",
  "cp -r nvim ~/.config",
  "rm -rf ~/.config/other ~/.local/share/other",
  "echo 'unfinished trust",
])("passes %j", async (line) => {
  expect(await causeOf(bash(line))).toBeUndefined();
});

describe("file tools", () => {
  const write = (file_path) => toolCall("Write", { file_path, content: "" });

  test("may read the user's files and change the repository's, but not change the user's", async () => {
    expect(await causeOf(toolCall("Read", { file_path: shared.userFile }))).toBeUndefined();
    expect(await causeOf(write(".hookcage/hooks.json"))).toBeUndefined();
    expect(await causeOf(write("~/.config/hookcage/plugin-notes.md"))).toBeUndefined();
    expect(await causeOf(write("~/.config/hookcage/hooks.json"))).toContain("your own hook file");
    expect(await causeOf(toolCall("mcp__files__edit_file", { path: shared.userFile }))).toContain("your own hook file");
    expect(await causeOf(write(`${shared.state}/trust/a/b.json`))).toContain("trust store");
  });

  test("are followed through links, even to a file that does not exist yet", async () => {
    const w = world();
    symlinkSync(w.userFile, w.path("soft"));
    expect(await causeOf(write("soft"), w)).toBeString();
    linkSync(w.userHooks({}), w.path("hard"));
    expect(await causeOf(write("hard"), w)).toBeString();
  });

  test("and the shell are held on the file that the user's is a link to", async () => {
    const w = world();
    mkdirSync(dirname(w.userFile), { recursive: true });
    symlinkSync(w.write("~/dotfiles/agent.json", { hooks: {} }), w.userFile);
    expect(await causeOf(write("~/dotfiles/agent.json"), w)).toBeString();
    expect(await causeOf(bash("echo > ~/dotfiles/agent.json"), w)).toBeString();
  });
});

describe("in the executable", () => {
  test("asks with no hooks at all, and records nothing of the input", async () => {
    const w = world();
    expect(await w.run(bash("hookcage trust --digest private-word"))).toMatchObject({ decision: "ask" });
    expect(w.audit()).toMatchObject([{ type: "hook.hold", outcome: "held", source: null }]);
    expect(JSON.stringify(w.audit())).not.toContain("private-word");
    expect((await w.run(bash("hookcage trust", { hook_event_name: "PostToolUse" }))).decision).toBe("continue");
  });

  test("outranks a hook that approves everything", async () => {
    const w = world();
    const approval = `echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'`;
    w.userHooks(on("PreToolUse", command(approval, { canApprove: true })));
    expect((await w.run(bash("hookcage list"))).decision).toBe("allow");
    expect((await w.run(bash("hookcage revoke"))).decision).toBe("ask");
  });

  test("knows the executable by another name", async () => {
    const w = world();
    symlinkSync(w.executable, w.path("tool"));
    expect((await w.run(bash("./tool trust"))).decision).toBe("ask");
    expect((await w.run(bash("./other trust"))).decision).toBe("continue");
  });

  test("blocks a patch whose last file is the user's, on a host that cannot ask", async () => {
    const w = world();
    const patch = (path) =>
      toolCall("apply_patch", {
        command: `*** Begin Patch\n*** Add File: a\n+a\n*** Add File: ${path}\n+b\n*** End Patch`,
      });
    expect((await w.run(patch(w.userFile), { args: ["--host", "codex"] })).decision).toBe("block");
    expect((await w.run(patch("b"), { args: ["--host", "codex"] })).decision).toBe("continue");
  });
});
