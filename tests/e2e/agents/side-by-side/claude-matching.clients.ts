import { describe, expect, test } from "bun:test";
import { call, expectSame, hook, sideBySide, without } from "./compare.ts";

const TOOLS = { args: ["--allowedTools", "Grep,Glob,Monitor,NotebookEdit,EnterWorktree,Agent"] };
const NOTEBOOK = {
  cells: [{ id: "a", cell_type: "code", source: [], metadata: {}, outputs: [] }],
  ...{ metadata: {}, nbformat: 4, nbformat_minor: 5 },
};

const bash = (command) => call("Bash", { command });
const monitor = (command) => call("Monitor", { command, description: "Watch", timeout_ms: 1000 });
const write = (file_path) => call("Write", { file_path, content: "x" });
const matching = (matcher) => hook("PreToolUse", "", { matcher, label: matcher });
const ruled = (rule) => hook("PreToolUse", "", { if: rule, label: rule });
/** Lets only the steps that set the scene run. The others are there to be matched. */
const stopsTheRest = hook("PreToolUse", `case $event in *'"Read"'* | *scene*) ;; *) exit 2 ;; esac`, { label: "any" });

function files(w) {
  w.write("src/a.ts", "word");
  w.write("n.ipynb", NOTEBOOK);
  w.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploy\n---\nDeploy it.");
}

const everyTool = (w) => [
  call("Bash", { command: "true # scene", run_in_background: true }),
  monitor("touch watched"),
  call("Monitor", { ws: { url: "ws://127.0.0.1:1/" }, description: "Watch", timeout_ms: 1000 }),
  call("Read", { file_path: w.path("src/a.ts") }),
  call("Read", { file_path: w.path("n.ipynb") }),
  write(w.path("src/b.ts")),
  call("Edit", { file_path: w.path("src/a.ts"), old_string: "word", new_string: "other" }),
  call("NotebookEdit", { notebook_path: w.path("n.ipynb"), cell_id: "a", new_source: "x" }),
  call("Grep", { pattern: "word", path: "src" }),
  call("Glob", { pattern: "*.ts", path: "src" }),
  call("Agent", { description: "Look", prompt: "Look", subagent_type: "Explore" }),
  call("Skill", { skill: "deploy" }),
  call("WebFetch", { url: "http://127.0.0.1:1/", prompt: "Read it" }),
  call("WebSearch", { query: "word" }),
  call("ListAgents", {}),
  call("SendMessage", { to: "other", message: "Hello", summary: "Hello" }),
  call("Workflow", { script: "export const meta = { name: 'a', description: 'b' }" }),
  call("ScheduleWakeup", { delaySeconds: 60, reason: "Wait", prompt: "Go on" }),
  call("CronCreate", { cron: "* * * * *", prompt: "Go on" }),
  call("CronList", {}),
  call("ReportFindings", { findings: [] }),
  call("EnterWorktree", { name: "w" }),
  call("mcp__demo__echo", { text: "hello" }),
];

function withServer(w) {
  files(w);
  const command = process.execPath;
  w.write("~/servers.json", { mcpServers: { demo: { command, args: [`${import.meta.dir}/mcp-server.ts`] } } });
}
const SERVER = { args: [...TOOLS.args, "--mcp-config", "../servers.json"], setup: withServer };

test("every form of matcher fires for the same tools", async () => {
  const matchers = [
    ...["*", "Bash", "Monitor", "Bash|Monitor", "Edit|Write", "Edit, Write", "Read | Grep", "MultiEdit", "Notebook.*"],
    ...["Task", "Agent", "^Task$", "ListPeers", "Bas", "Bas.", "^Bash$", "Edit$", "Web(Fetch|Search)", "Cron.+"],
    ...["mcp__demo__echo", "mcp__demo__.*", "mcp__.*__echo", "mcp__demo"],
  ];
  const table = { hooks: [...matchers.map(matching), stopsTheRest], calls: everyTool, ...SERVER };
  const fired = expect.arrayContaining([
    "Bash Bash touch watched",
    "ListPeers ListAgents",
    "mcp__demo__.* mcp__demo__echo",
  ]);
  const { native } = await expectSame("claude", table, { fired });
  const tools = new Set(native.seen.fired.filter((line) => line.startsWith("any ")).map((line) => line.split(" ")[1]));
  expect([...tools].sort()).toEqual([...new Set(everyTool(native.w).map(({ name }) => name))].sort());
});

test("a matcher tests the same field at the other events", async () => {
  const rows = [
    ...["startup", "resume"].map((matcher) => ["SessionStart", matcher]),
    ...["other", "logout"].map((matcher) => ["SessionEnd", matcher]),
    ...["general-purpose", "Explore"].flatMap((matcher) => [
      ["SubagentStart", matcher],
      ["SubagentStop", matcher],
    ]),
    ...["go", "other"].map((matcher) => ["UserPromptExpansion", matcher]),
    ...["Bash", "Edit"].flatMap((matcher) => [
      ["PostToolUse", matcher],
      ["PostToolUseFailure", matcher],
    ]),
    ...["Stop", "UserPromptSubmit", "PostToolBatch", "CwdChanged"].map((event) => [event, "ignored"]),
  ];
  const table = {
    hooks: rows.map(([event, matcher]) => hook(event, "", { matcher, label: `${event}:${matcher}` })),
    setup: (w) => w.write(".claude/commands/go.md", "Do the task"),
    prompt: "/go",
    calls: [
      ...[bash("cd notes"), bash("false"), monitor("true")],
      call("Agent", {
        description: "Look",
        prompt: "Look",
        subagent_type: "general-purpose",
        run_in_background: false,
      }),
    ],
    ...TOOLS,
  };
  const { native, caged } = await sideBySide("claude", table);
  // Whether the watch's end gets a turn of its own is a race.
  const [before, after] = [native, caged].map(({ seen }) => [...new Set(seen.fired)]);
  expect(before).toEqual(
    expect.arrayContaining(["SubagentStop:general-purpose", "UserPromptExpansion:go", "Stop:ignored"]),
  );
  expect(after).toEqual(before);
});

describe("a rule fires wherever Claude Code's does", () => {
  async function compare(rules, table) {
    const { native, caged } = await sideBySide("claude", { hooks: [...rules.map(ruled), stopsTheRest], ...table });
    expect(caged.imported).toContain("also covers kindred tools and wrapped commands");
    return { fewer: without(native.seen.fired, caged.seen.fired), more: without(caged.seen.fired, native.seen.fired) };
  }

  test("for each tool", async () => {
    const rules = [
      ...["Bash", "Bash(*)", "Bash(touch *)", "Monitor(touch *)", "Edit", "Write(*.ts)", "Edit(*.ts)", "Read(src/**)"],
      ...["NotebookEdit(*.ipynb)", "Grep(word)", "Grep(w*)", "Glob(*.ts)", "Task", "Agent(Explore)", "Skill(deploy)"],
      ...["WebFetch", "WebFetch(domain:127.0.0.1)", "mcp__demo", "mcp__demo__echo"],
    ];
    const { fewer, more } = await compare(rules, { calls: everyTool, ...SERVER });
    expect(fewer).toEqual([]);
    expect(more).toEqual([
      "Agent(Explore) Agent",
      "Edit NotebookEdit n.ipynb",
      "Edit Write src/b.ts",
      "Edit(*.ts) Write src/b.ts",
      "Monitor(touch *) Monitor",
      "Read(src/**) Glob src",
      "Read(src/**) Grep src",
      "Skill(deploy) Skill",
      "WebFetch(domain:127.0.0.1) WebFetch",
      "mcp__demo mcp__demo__echo",
    ]);
  });

  test("for each spelling of a command", async () => {
    const lines = [
      ...["echo push", "echo push origin", "true && echo push x", "A=1 echo push x", "true $(echo push x)"],
      ...["true `echo push x`", "(echo push x)", "true | echo push x", "echo  push  x", "echo 'push' x", "echo pull"],
      ...['echo "$VERB" x', "echo $(cat verb)", "echo pu$REST x", "$TOOL push x", "timeout 5 echo push x"],
      ...["env A=1 echo push x", "bash -c 'echo push x'", "/bin/echo push x", "for a in 1; do echo push x; done"],
      ...["echo push x > out", "echo push 'x", "true $HOME", "echo pull $HOME", "echo pus{h,t} x", "echo pus? x"],
      ...["cat list | xargs echo push"],
    ];
    const rules = ["Bash(echo push *)", "Bash(echo push:*)", "Bash(echo push)", "Bash(* push x)", "Bash(echo *)"];
    const { fewer } = await compare(rules, { calls: lines.map(bash) });
    // Claude Code fires for any line with an expansion in it. These cannot run the rule's command, whatever that gives.
    expect(fewer.filter((line) => !/ (true|echo pull) \$HOME$/.test(line))).toEqual([
      "Bash(* push x) Bash echo pus{h,t} x",
      "Bash(echo push) Bash echo pus{h,t} x",
      "Bash(echo push) Bash true $(echo push x)",
      "Bash(echo push) Bash true `echo push x`",
    ]);
  });

  test("for each spelling of a path, also from a subfolder", async () => {
    const rules = [
      ...[
        "Write(*.ts)",
        "Write(gen/**)",
        "Write(./gen/**)",
        "Write(/gen/**)",
        "Write(**/gen/**)",
        "Write(gen/*)",
        "Write(**/home/**)",
      ],
      ...[
        "Write(gen)",
        "Write(gen/)",
        "Write(src/**/*.ts)",
        "Write(~/project/src/**)",
        "Write(//tmp/**)",
        "Write(.env*)",
      ],
      ...["Write(a.[jt]s)", "Write(*.{js,ts})", "Write(../*.TS)"],
    ];
    const paths = [
      "a.ts",
      "C.TS",
      "gen/a",
      "GEN/b",
      "gen/deep/a",
      "src/gen/a.ts",
      "lib/gen/a",
      ".env.local",
      "~/.claude/gen/a",
    ];
    const writes = (w) => paths.map((path) => write(w.path(path)));
    for (const scope of ["user", "repo"]) {
      const calls = (w) => [
        ...writes(w),
        bash("cd src # scene"),
        ...writes(w).map(({ input }) => write(`${input.file_path}.ts`)),
      ];
      const { fewer, more } = await compare(rules, { calls, scope, setup: files });
      expect([fewer, more.filter((firing) => firing.startsWith("Write(**/home"))]).toEqual([[], []]);
    }
  });
});

describe.each(["landlock", "bwrap"])("under %s, in a worktree", (backend) => {
  test.each(["user", "repo"])("a %s hook runs there and writes there, and its rule fires there", async (scope) => {
    const table = {
      hooks: [
        hook("PreToolUse", "echo MARK-refused >&2; exit 2", { if: "Write(migrations/**)" }),
        hook("Stop", 'touch "ran-on-$(git branch --show-current)"; ls ran-on-* > "$CLAUDE_PROJECT_DIR/ran-at-home"'),
      ],
      setup: (w) => w.git("commit", "-q", "--allow-empty", "-m", "Start"),
      calls: (w) => [
        call("EnterWorktree", { name: "w" }),
        ...["migrations/ran-refused", "src/ran-written"].map((path) => write(w.path(`.claude/worktrees/w/${path}`))),
      ],
      ...{ scope, backend, ...TOOLS },
    };
    await expectSame("claude", table, {
      ran: ["ran-at-home", "ran-on-worktree-w", "ran-written"],
      told: ["MARK-refused"],
    });
  });
});
