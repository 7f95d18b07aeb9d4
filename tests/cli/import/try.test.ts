// After `import --try`, a hook gives the verdicts and leaves the files that it did when the agent ran it.
import { describe, expect, onTestFinished, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { lstatSync, readdirSync, rmSync } from "node:fs";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { bash, command, on, world } from "../../support/world.ts";
import { CLAUDE, GEMINI, handlersIn, importing, unwrapped } from "./support.ts";

const ENV = { SAFETY_LEVEL: "strict", UNREAD_SETTING: "1" };
const python = (...lines) => [
  "python3",
  "h.py",
  `import json, os, pathlib, sqlite3, sys, tempfile\nevent = json.load(sys.stdin)\nclaude = pathlib.Path.home() / ".claude"\ntry:\n    ${lines.join("\n    ")}\nexcept Exception:\n    pass\n`,
];
const node = (text) => [
  "node",
  "h.cjs",
  `const fs = require("fs"), { join } = require("path");\nconst home = require("os").homedir();\ntry {\n${text}\n} catch {}\n`,
];
const shell = (text) => ["bash", "h.sh", `session=$(jq -r .session_id)\n${text}\nexit 0\n`];

const USER_HOOKS = {
  "state that Python keeps": python(
    '(claude / "visits/all").mkdir(parents=True, exist_ok=True)',
    'open(claude / "visits/all/n", "a").write("1")',
  ),
  "a log that Node keeps": node(
    'const d = join(home, ".claude", "trail"); fs.mkdirSync(d, { recursive: true }); fs.appendFileSync(join(d, "a.jsonl"), "1");',
  ),
  "a log that a shell keeps": shell("mkdir -p ~/.claude/audit/tools && echo 1 >> ~/.claude/audit/tools/a.log"),
  "a file for each session": python(
    "seen = claude / f\"warned_{event['session_id']}.json\"",
    'if not seen.exists(): seen.write_text("1"); sys.exit(2)',
  ),
  "a folder for each session": python(
    'own = claude / "todos" / event["session_id"]',
    "own.mkdir(exist_ok=True)",
    '(own / "n").write_text("1")',
  ),
  "a file that Node replaces": node(
    'const f = join(home, ".claude", "n.json"); fs.writeFileSync(f + "." + process.pid + ".tmp", "1"); fs.renameSync(f + "." + process.pid + ".tmp", f);',
  ),
  "a file that Python replaces": python(
    "handle, name = tempfile.mkstemp(dir=claude)",
    'os.write(handle, b"1")',
    'os.replace(name, claude / "usage.json")',
  ),
  "a database": python(
    'db = sqlite3.connect(claude / "events.db")',
    'db.executescript("pragma journal_mode=wal; create table if not exists t(a); insert into t values(1)")',
    'if db.execute("select count(*) from t").fetchone()[0] == 2: db.close(); sys.exit(2)',
    "db.close()",
  ),
  "a flag in /tmp": shell('test -e "/tmp/seen-$session" || { touch "/tmp/seen-$session"; exit 2; }'),
  "a rules file": python(
    'if (pathlib.Path(__file__).parent.parent / "rules.txt").read_text() in event["tool_input"]["command"]: sys.exit(2)',
  ),
  "a variable of the env block": node('if (process.env.SAFETY_LEVEL === "strict") process.exit(2);'),
  "git add": shell("git add src"),
  "a commit": shell("git add src && git commit -qm checkpoint"),
};
const PROJECT_HOOKS = {
  "new entries in the workspace and in .claude": shell(
    "mkdir -p logs .claude/data; echo 1 >> logs/a; echo 1 >> .claude/data/a; echo 1 >> top.log",
  ),
  "logs beside the script": python(
    'logs = pathlib.Path(__file__).parent / "logs"',
    "logs.mkdir(exist_ok=True)",
    'open(logs / "a.jsonl", "a").write("1")',
  ),
  "a socket of its own": node(
    'const s = require("net").createServer().listen(join(require("os").tmpdir(), process.pid + ".pipe"), () => { fs.writeFileSync("served", "1"); s.close(); });',
  ),
  "a team's state in the home folder": shell("mkdir -p ~/.claude/team && echo 1 >> ~/.claude/team/n"),
};
const HOOKS = [
  ...Object.entries(USER_HOOKS).map(([name, hook]) => [name, hook, "~"]),
  ...Object.entries(PROJECT_HOOKS).map(([name, hook]) => [name, hook, "."]),
];

async function withHook(sandbox, [program, name, text], base = "~") {
  const w = world({ sandbox });
  w.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  w.write("~/.claude/rules.txt", "--force");
  w.write("~/.claude/todos/old.json", "[]");
  w.write("src/a.txt", "a");
  await w.git("init", "-q");
  await w.git("commit", "-qm", "first", "--allow-empty");
  w.write(`${base}/.claude/hooks/${name}`, text);
  w.line = `${program} ${base}/.claude/hooks/${name}`;
  w.write(`${base}/.claude/settings.json`, { env: ENV, hooks: on("PreToolUse", command(w.line), "Bash") });
  return w;
}

/** Everything in the home folder but the files that import is there to change. */
async function contents(w) {
  const paths = readdirSync(w.home, { recursive: true }).filter(
    (path) => !/hookcage|settings\.json|\.git\/|^\.local(\/state)?$|^\.cache$/.test(path),
  );
  const show = (path) => (lstatSync(w.path(path)).isFile() && !path.endsWith(".db") ? w.read(path) : "");
  return {
    ...Object.fromEntries(paths.map((path) => [path, show(`~/${path}`)])),
    git: (await w.git("log", "--format=%s")) + (await w.git("ls-files")) + (await w.git("count-objects")).split(",")[0],
  };
}

const grantsIn = (w) => Bun.JSONC.parse(w.read(w.userFile)).hooks.PreToolUse[0].hooks[0].sandbox;

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node", "git", "jq"))(sandbox.backend, () => {
    test.each(HOOKS)("%s: a trial changes nothing, and the hook then works as before", async (_, hook, base) => {
      const [native, caged] = [await withHook(sandbox, hook, base), await withHook(sandbox, hook, base)];
      const event = bash("git push --force", { session_id: randomUUID() });
      const untouched = await contents(caged);
      await importing(caged, "--try");
      expect(await contents(caged)).toEqual(untouched);
      if (base === ".") await caged.trust();
      const answers = [await caged.run(event, { env: ENV }), await caged.run(event, { env: ENV })];

      // The two worlds share the real /tmp.
      const clearFlag = () => rmSync(`/tmp/seen-${event.session_id}`, { force: true });
      clearFlag();
      onTestFinished(clearFlag);
      const runNatively = async () => {
        const { exitCode } = await native.exec(["bash", "-c", native.line], { stdin: native.event(event), env: ENV });
        return { decision: exitCode === 2 ? "block" : "continue", notices: [] };
      };
      const expected = { verdicts: [await runNatively(), await runNatively()], files: await contents(native) };
      expect(
        expected.verdicts.some(({ decision }) => decision === "block") || !Bun.deepEquals(expected.files, untouched),
      ).toBe(true);
      const verdicts = answers.map(({ decision, notices }) => ({ decision, notices }));
      expect({ verdicts, files: await contents(caged) }).toEqual(expected);
    });

    test("a trial's removals and rewrites reach no disk", async () => {
      const w = await withHook(
        sandbox,
        shell("echo b > src/a.txt; mv src moved; rm -r ~/.claude/todos; : > ~/.claude/rules.txt"),
      );
      const before = await contents(w);
      await importing(w, "--try");
      expect(await contents(w)).toEqual(before);
    });

    test.each([
      ["plain import runs nothing, and recommends --try", [], false],
      ["--try finds what no reading could", ["--try"], true],
    ])("%s", async (_, args, hasRun) => {
      const w = await withHook(sandbox, shell('mkdir "$(echo ~ | cat)/.claude/$(echo stisiv | rev)"'));
      const output = await importing(w, ...args);
      expect([w.read(w.userFile).includes("~/.claude/visits"), output.includes("--try")]).toEqual([hasRun, !hasRun]);
    });

    describe("what only a trial shows", () => {
      /** Prints an answer whose words stand nowhere in the code. */
      const answers = (output) => `echo ${btoa(JSON.stringify(output))} | base64 -d`;
      const specific = (fields) => answers({ hookSpecificOutput: fields });
      const rewrite = specific({ updatedInput: { command: "ls" } });

      async function imported(file, event, handler, ...args) {
        const w = world({ sandbox });
        w.write(file, { hooks: on(event, handler) });
        const output = unwrapped(await importing(w, ...args));
        return { output, places: [handlersIn(w, file).length, handlersIn(w).length] };
      }

      test.each([
        ["a rewrite", CLAUDE, "PreToolUse", rewrite, "rewrite calls"],
        ["a rewrite of one call", CLAUDE, "PreToolUse", `grep -q force && ${rewrite}; true`, "rewrite calls"],
        ["a deferral", CLAUDE, "PreToolUse", specific({ permissionDecision: "defer" }), '"defer"'],
        ["a word for the user", CLAUDE, "SessionStart", specific({ initialUserMessage: "Go" }), '"initialUserMessage"'],
        ["Gemini's rewrite", GEMINI, "BeforeTool", specific({ tool_input: { command: "ls" } }), '"tool_input"'],
        ["Gemini's own field", GEMINI, "AfterAgent", specific({ clearContext: true }), '"clearContext"'],
        ["an exit code on which Gemini blocks", GEMINI, "BeforeTool", "exit $((1 + 2))", "any exit code above 1"],
      ])("%s keeps the hook with its agent", async (_, file, event, line, reason) => {
        const { output, places } = await imported(file, event, command(line), "--try");
        expect(output).toMatch(new RegExp(`stays: .*${reason}`));
        expect(places).toEqual([1, 0]);
        expect((await imported(file, event, command(line))).places).toEqual([0, 1]);
      });

      test.each([
        ["a rewrite with canApprove", CLAUDE, "PreToolUse", command(rewrite, { canApprove: true })],
        ["an exit code on which Claude Code does not block", CLAUDE, "PreToolUse", command("exit $((1 + 2))")],
        ["an exit code on which both block", GEMINI, "BeforeTool", command("exit $((1 + 1))")],
        ["a missing program", GEMINI, "BeforeTool", command("no-such-linter")],
      ])("%s does not keep it", async (_, file, event, handler) => {
        expect((await imported(file, event, handler, "--try")).places).toEqual([0, 1]);
      });

      test("an approval is pointed out, and the hook moves", async () => {
        const handler = command(specific({ permissionDecision: "allow" }));
        expect(await imported(CLAUDE, "PreToolUse", handler, "--try")).toEqual({
          output: expect.stringContaining("seems to approve calls"),
          places: [0, 1],
        });
      });
    });

    describe.each([[[]], [["--try"]]])("import %j", (args) => {
      test.each([
        [
          "Node",
          node('// fs.readFileSync("~/Documents/a"); fetch(url)\nconst tool = "gh", example = "~/notes/a.txt";'),
        ],
        ["Python", python('# open("~/Documents/a", "w")', '"""Like curl, see ~/notes/a.txt"""')],
        ["a shell", shell("# curl example.invalid > ~/Documents/a\necho 'see ~/notes/a.txt'")],
      ])("takes no grant from comments or bare strings in %s", async (_, hook) => {
        const w = await withHook(sandbox, hook);
        w.write("~/notes/a.txt", "");
        await importing(w, ...args);
        expect(grantsIn(w)).toBeUndefined();
      });

      test("gives the block's variables to a hook that builds their names, but not its credentials", async () => {
        const w = await withHook(sandbox, python('os.environ["SAFETY_" + "LEVEL"]'));
        w.write(CLAUDE, { ...JSON.parse(w.read(CLAUDE)), env: { ...ENV, API_TOKEN: "hunter2" } });
        await importing(w, ...args);
        expect(grantsIn(w)).toEqual({ env: Object.keys(ENV) });
      });

      test("carries over the variables that a hook reads, and no others", async () => {
        const w = await withHook(
          sandbox,
          shell('# UNREAD_SETTING is for another hook\ntest "$SAFETY_LEVEL" = strict && exit 2'),
        );
        await importing(w, ...args);
        expect(grantsIn(w)).toEqual({ env: ["SAFETY_LEVEL"] });
      });
    });
  });
}
