// A comment or a sentence in a hook's code decides neither whether the hook moves nor what it is granted.
import { describe, expect, test } from "bun:test";
import { lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { command, on, world } from "../../support/world.ts";
import { GEMINI, handlersIn, importing } from "./support.ts";

const REWRITE = '{"updatedInput": {}}';
/** As code, each of these keeps a hook with Gemini CLI, or earns it a grant or a warning. */
const TELLING = [
  REWRITE,
  '{"clearContext": true}',
  '{"decision": "deny"}',
  "run_shell_command",
  "exit 3",
  "nohup sleep 9 &",
  "uvx greet",
  "echo $SAFETY_LEVEL $API_TOKEN $CLAUDE_ENV_FILE $CLAUDE_PLUGIN_ROOT",
  'os.environ["API_TOKEN"]',
  "process.env.API_TOKEN",
  "BLOCK_SETTING",
  '"notify-send"',
];
const UNREMARKABLE = { moved: true, grants: undefined, warned: false, told: [] };

const script = (program, name) => (text) => ({ line: `${program} ~/${name}`, files: { [`~/${name}`]: text } });
const [shell, python, node, ruby] = [
  script("bash", "h.sh"),
  script("python3", "h.py"),
  script("node", "h.cjs"),
  script("ruby", "h.rb"),
];
const inline = (line) => ({ line, files: {} });

/** For each kind of comment, a hook that has `text` in one, and then `code`. */
const COMMENTS = {
  "a line of shell": (text, code) => shell(`#!/bin/sh\n# ${text}\n${code}`),
  "the end of a line of shell": (text, code) => shell(`echo "a # b" 'c' # it's ${text}\n${code}`),
  "a line of Python": (text, code) => python(`# ${text}\n${code}`),
  "the end of a line of Python": (text, code) => python(`a = 7 // 2# ${text}\n${code}`),
  "a module's docstring": (text, code) => python(`"""Guards.\n\n${text}\n"""\n${code}`),
  "a function's docstring": (text, code) => python(`def f():\n    '''${text} '''\n${code}`),
  "a raw docstring": (text, code) => python(`r"""Matches \\d.\n${text}\n"""\n${code}`),
  "Python after a long string": (text, code) => python(`HELP = """\nUsage\n"""\n# ${text}\n${code}`),
  "a line of JavaScript": (text, code) => node(`// ${text}\n${code}`),
  "the end of a line of JavaScript": (text, code) => node(`const a = "http://a"; // ${text}\n${code}`),
  "a block of JavaScript": (text, code) => node(`/**\n * It's\n${text}\n */\n${code}`),
  "JavaScript after a template": (text, code) => node(`const a = \`\${1}/*.ts\`; // ${text}\n${code}`),
  "a line of Ruby": (text, code) => ruby(`# ${text}\n${code}`),
  "the end of a line of Ruby": (text, code) => ruby(`a = "#{1}" # ${text}\n${code}`),
  "a block of Ruby": (text, code) => ruby(`=begin\n${text}\n=end\n${code}`),
  "the command": (text, code) => inline(`true # ${text}\n${code}`),
  "the text of bash -c": (text, code) => inline(`bash -c 'true # ${text}'\n${code}`),
  "the text of python3 -c": (text, code) => inline(`python3 -c 'pass # ${text}'\n${code}`),
  "the text of node -e": (text, code) => inline(`node -e '/* ${text} */ 1'\n${code}`),
  "the text of ruby -e": (text, code) => inline(`ruby -e '1 # ${text}'\n${code}`),
  "text in double quotes": (text, code) => inline(`node -e "1 // ${text.replace(/["$]/g, "\\$&")}"\n${code}`),
  "a here-document of JavaScript": (text, code) => shell(`node <<'END'\n// ${text}\nEND\n${code}`),
  "a here-document of Python": (text, code) => shell(`python3 <<'END'\n"""\n${text}\n"""\nEND\n${code}`),
};

/** Imports a guard from Gemini CLI, whose hooks have the most reasons to stay. */
async function outcomeOf({ line, files }, ...args) {
  const w = world();
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  w.write(GEMINI, { env: { BLOCK_SETTING: "1" }, hooks: on("BeforeTool", command(line)) });
  const { findings, notes } = await w.json(["check", w.path(GEMINI)]);
  const output = await importing(w, ...args);
  const [handler] = handlersIn(w);
  return {
    moved: handler !== undefined,
    grants: handler?.sandbox,
    warned: output.includes("warning:"),
    // Ruby need not be installed for its code to be read.
    told: [...findings, ...notes].map(({ code }) => code).filter((code) => code !== "missing-program"),
  };
}

describe.each(Object.entries(COMMENTS))("a comment in %s", (_, hookWith) => {
  test("keeps nothing and grants nothing", async () => {
    expect(await outcomeOf(hookWith(TELLING.join("; "), ""))).toEqual(UNREMARKABLE);
  });

  test("hides no code that follows it", async () => {
    expect(await outcomeOf(hookWith("Harmless", `answer = '${REWRITE}'`))).toMatchObject({
      moved: false,
      told: ["rewrite-ignored"],
    });
  });
});

test.each(TELLING)("outside a comment, %s counts", async (text) => {
  const hook = text.includes("CLAUDE") ? inline(text) : /^(os|process)\./.test(text) ? python(text) : shell(text);
  expect(await outcomeOf(hook)).not.toEqual(UNREMARKABLE);
});

test.each([
  ["shell", shell, "source ~/old.sh", (code) => `# ${code}`],
  ["Python", python, "import old", (code) => `"""\n${code}\n"""`],
  ["JavaScript", node, 'require(path.join(__dirname, "old.cjs"));', (code) => `// ${code}`],
])("a file that only a comment in %s loads is no part of the hook", async (_, hookWith, load, comment) => {
  const old = Object.fromEntries(["sh", "py", "cjs"].map((ending) => [`~/old.${ending}`, `answer = '${REWRITE}'`]));
  const outcomeWith = ({ line, files }) => outcomeOf({ line, files: { ...files, ...old } });
  expect(await outcomeWith(hookWith(comment(load)))).toEqual(UNREMARKABLE);
  expect((await outcomeWith(hookWith(load))).moved).toBe(false);
});

test.each([
  ["looks for Gemini's tool name", "grep -q run_shell_command && exit 2 # Bash, under hookcage"],
  ["goes to the background", "sleep 9 & # no need to wait"],
])("no comment moves a hook that %s", async (_, text) => {
  expect((await outcomeOf(shell(text))).moved).toBe(false);
});

test.each([
  ["shell", shell(`echo 'a # b' '${REWRITE}'`)],
  ["Python", python(`print(\n    """${REWRITE}"""\n)`)],
  ["JavaScript", node(`console.log(\`see //docs\`, '${REWRITE}');`)],
  ["python3 -c", inline(`python3 -c 'print(7 // 2, ${REWRITE})'`)],
])("what only looks like a comment in %s is code", async (_, hook) => {
  expect((await outcomeOf(hook)).moved).toBe(false);
});

describe.skipIf(lacksBackend({ backend: "landlock" }) || lacks("python3", "node"))("a sentence in a string", () => {
  const sentences = [
    "Do not call fetch(url) directly",
    "never prints updatedInput, only blocks",
    "sends no clearContext to the agent",
    "run pip install greet or npx -y greet first",
    "use curl, and then git commit",
    "see ~/notes/a.txt",
    "never uses nohup for this &",
  ].join(". ");

  describe.each([[[]], [["--try"]]])("with import %j", (args) => {
    test.each([
      ["shell", shell(`help="${sentences}"`)],
      ["Python", python(`HELP = "${sentences}"`)],
      ["JavaScript", node(`const help = "${sentences}";`)],
      ["the command", inline(`echo '${sentences}' >&2`)],
    ])("of %s keeps nothing and grants nothing", async (_, { line, files }) => {
      expect(await outcomeOf({ line, files: { ...files, "~/notes/a.txt": "" } }, ...args)).toEqual(UNREMARKABLE);
    });
  });
});
