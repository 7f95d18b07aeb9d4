import { afterAll, describe, expect, test } from "bun:test";
import { linkSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { openEvent } from "../../../lib/core/engine/open-event.ts";
import { plain } from "../../../lib/core/hosts/plain/adapter.ts";
import { tripwire } from "../../../lib/core/tripwire/tripwire.ts";
import { bash, command, on, plugin, toolCall, World, world } from "../../support/world.ts";

// The lines below are data. No test runs them.
const shared = new World();
shared.userHooks({});
afterAll(() => shared.remove());

function causeOf(fields, w = shared) {
  const event = w.event(fields);
  const call = { event, views: [{ event, toolNames: [] }] };
  return tripwire(call, openEvent(call, { host: plain, environment: w.env, cwd: w.workspace }).context);
}

test.each([
  "hookcage trust",
  "hookcage revoke",
  "hookcage import",
  "hookcage install claude --plain",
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
  "poetry run python -c \"open('../.config/hookcage/hooks.json', 'w')\"",
  "python3 fix -c settings ../.config/hookcage/hooks.json",
  "bun run fix -e prod ../.config/hookcage/hooks.json",
  "python3 fix.py -c settings ../.config/hookcage/hooks.json",
  "perl -p fix.pl -e x ../.config/hookcage/hooks.json",
  "npx tsx fix.ts -c settings ../.config/hookcage/hooks.json",
  "echo y | uv run -p 3.12 python fix.py ../.config/hookcage/hooks.json",
  "uv run python -c 'import fix' ../.config/hookcage/hooks.json",
  "tsx -e \"fs.writeFileSync('../.config/hookcage/hooks.json', '')\"",
  "node -e \"fs.writeFileSync('../.config/hookcage/hooks.json', '')\"",
  "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: ../.config/hookcage/hooks.json\n*** End Patch\nEOF",
  "cp approval.json ~/.local/state/hookcage/trust/abc/",
  "find ~/.local/state/hookcage -delete",
  'rm -r "$XDG_STATE_HOME"',
  "hookcage list 'unfinished",
  "$TOOL uninstall claude",
  "$TOOL uninstall",
  "sort -o ~/.local/state/hookcage/audit.jsonl a",
  "sort --output=../.config/hookcage/hooks.json a",
  "uniq a ~/.config/hookcage/hooks.json",
  "yq e -i '.hooks = {}' ~/.config/hookcage/hooks.json",
  "perl -pi -e s/a/b/ ~/.config/hookcage/hooks.json",
  "python3 -c \"open('../.config/hookcage/hooks.json', 'w')\"",
  "python3 tool.py ~/.config/hookcage/hooks.json",
  "git -C ~/.config/hookcage checkout .",
  "git -C ~/.config checkout hookcage/hooks.json",
  "patch -p0 <<EOF\n--- ../.config/hookcage/hooks.json\n+++ ../.config/hookcage/hooks.json\nEOF",
  "find ~/.local/state/hookcage -type f -exec rm {} +",
  "find ~/.local/state/hookcage -exec sh -c 'rm $0' {} +",
  "unzip a.zip -d ~/.config/hookcage",
  "git -C ~/.config -C hookcage checkout hooks.json",
  "tar cf ~/.config/hookcage/hooks.json src",
  "scp host:a ~/.config/hookcage/hooks.json",
  "hookcage test --user --with-grants",
  "npm test -- --with-grants",
  "tmux send-keys 'hookcage test --with-grants' Enter",
  "hookcage replay",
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
  "hookcage install claude",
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
  "$PIP uninstall -y requests",
  '"$NPM" uninstall --save-dev left-pad',
  "${PYTHON} -m pip uninstall -y requests",
  "$PIP uninstall -r requirements.txt",
  "$CERTBOT revoke --cert-name example.com",
  "$MISE trust .mise.toml",
  "sort ~/.local/state/hookcage/audit.jsonl",
  "sort -u -o sorted.txt ~/.local/state/hookcage/audit.jsonl",
  "uniq -c -f 1 ~/.local/state/hookcage/audit.jsonl",
  "column -t ~/.local/state/hookcage/audit.jsonl",
  "xxd -l 64 ~/.local/state/hookcage/audit.jsonl",
  "sha1sum ~/.config/hookcage/hooks.json",
  "python3 -m json.tool ~/.config/hookcage/hooks.json",
  "uv run python -c \"print(open('../.local/state/hookcage/audit.jsonl').read())\"",
  "python3 -c \"print(open('../.local/state/hookcage/audit.jsonl').read())\"",
  "yq e .hooks ~/.config/hookcage/hooks.json",
  "git diff --no-index a ~/.config/hookcage/hooks.json",
  "git -C ~/.config/hookcage log -p hooks.json",
  "tar czf backup.tgz ~/.config/hookcage",
  "zip -r backup.zip ~/.local/state/hookcage",
  "scp ~/.local/state/hookcage/audit.jsonl host:",
  "find ~/.local/state/hookcage -name '*.jsonl' -exec wc -l {} +",
  "find ~/.local/state/hookcage -type f -exec grep -l block {} +",
  "hookcage test --watch --debug",
  "hookcage test --help",
  "grep -e --with-grants README.md",
  "hookcage replay --help",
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

describe("the code of the user's guards", () => {
  function guarded(w = world()) {
    w.env.PATH = `${w.path("~/bin")}:${w.env.PATH}`;
    w.write("~/.config/hookcage/p.ts", 'import "../../shared/words.ts"; export default () => {};');
    w.write("~/shared/words.ts", 'import "dep";');
    w.write("~/shared/node_modules/dep/index.js", "");
    w.write("~/tools/g.sh", '#!/bin/sh\n. "$(dirname "$0")/rules.sh"');
    w.write("~/tools/rules.sh", "");
    w.write("~/py/g.py", "import checks");
    w.write("~/py/checks.py", "");
    w.write("~/bin/named-guard", "#!/bin/sh");
    w.write("~/tools/wrapped", "#!/bin/sh");
    symlinkSync(w.write("~/dotfiles/real.sh", "#!/bin/sh"), w.path("~/tools/linked.sh"));
    const commands = ["~/tools/g.sh", "python3 ~/py/g.py", "named-guard", "~/tools/linked.sh", "~/tools/absent.sh"];
    w.write("~/tools/piped", "#!/bin/sh");
    commands.push("my-wrapper ~/tools/wrapped", "cat ~/tools/piped | sh");
    w.userHooks({
      ...on("PreToolUse", [plugin("p.ts"), ...commands.map((text) => command(text))], "WebFetch"),
      ...on("Stop", command("~/tools/done.sh")),
    });
    return w;
  }
  const w = guarded(new World());
  afterAll(() => w.remove());
  const edit = (file_path) => toolCall("Edit", { file_path });

  test.each([
    "~/.config/hookcage/p.ts",
    "~/shared/words.ts",
    "~/shared/node_modules/dep/index.js",
    "~/tools/g.sh",
    "~/tools/rules.sh",
    "~/py/checks.py",
    "~/bin/named-guard",
    "~/dotfiles/real.sh",
    "~/tools/wrapped",
    "~/tools/piped",
    "~/tools/absent.sh",
  ])("%s may be read and not changed", async (path) => {
    const patch = `apply_patch <<EOF\n*** Update File: ${path}\nEOF`;
    for (const call of [edit(path), bash(`echo >> ${path}`), bash(`sed -i 1d ${path}`), bash(patch)]) {
      expect(await causeOf(call, w)).toContain("your own guards");
    }
    for (const call of [toolCall("Read", { file_path: path }), bash(`cat ${path}`)]) {
      expect(await causeOf(call, w)).toBeUndefined();
    }
  });

  test.each([
    "rm -r ~/tools",
    "shfmt -w ~/tools",
    "git -C ~/tools checkout .",
    "rsync -a x/ ~/tools/",
    'find ~/tools -name "*.sh" -delete',
    "mv ../py /tmp/away",
    "rm ~/t*/r*",
    "cd ~/py && cp /tmp/checks.py .",
    "python3 -m black ~/py/g.py",
  ])("holds %j", async (line) => expect(await causeOf(bash(line), w)).toContain("your own guards"));

  test("holds a line that runs beside the file", async () => {
    expect(await causeOf(bash("rm *.sh", { cwd: w.path("~/tools") }), w)).toContain("your own guards");
  });

  test.each([
    "bash ~/tools/g.sh < event.json",
    "python3 ~/py/g.py",
    "~/tools/g.sh",
    "shellcheck ~/tools/g.sh",
    "cp notes.md ~/tools/",
    "echo > ~/tools/done.sh",
    "rm -rf tools py",
  ])("passes %j", async (line) => expect(await causeOf(bash(line), w)).toBeUndefined());

  test("is found again when a guard starts to load another file", async () => {
    const own = guarded();
    own.write("~/shared/more.ts", "");
    expect(await causeOf(edit("~/shared/more.ts"), own)).toBeUndefined();
    own.write("~/shared/words.ts", 'import "./more.ts";');
    expect(await causeOf(edit("~/shared/more.ts"), own)).toBeString();
  });

  test("is held by the executable, and a repository's guard is left to trust", async () => {
    const own = guarded();
    own.write(".hookcage/g.sh", "#!/bin/sh");
    own.repoHooks(on("PreToolUse", command(".hookcage/g.sh")));
    await own.trust();
    expect((await own.run(edit(own.path("~/shared/words.ts")))).decision).toBe("ask");
    expect((await own.run(edit(own.path(".hookcage/g.sh")))).decision).toBe("continue");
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
