// Each feature has tests of its own. These draw seeded combinations of them, to find the faults where features cross.
// For a longer search, set COMBINATIONS to a larger number. The shell lines in events are data, and are never run.
import { expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { lacksBackend } from "../core/sandbox/matrix.ts";
import { lacks } from "../support/needs.ts";
import { bash, command, on, plugin, world } from "../support/world.ts";

const [FORBIDDEN, HARMLESS] = ["deploy production", "deploy preview"];

/** Words that a reader of text could take for something that the hook does. */
const REMARK =
  "never uses /tmp, make, npm, .hookcage, python3 -m app, guard.sh, updatedInput or $API_KEY > out.log; sh: 1: jq: not found";

/** Each guard blocks exactly the forbidden line. `folder` is how its hook file spells the folder of its code. */
const GUARDS = {
  "a line of shell": (_, remark) => ({
    handler: command(`${remark("#")}grep -q '"tool_input":{"command":"${FORBIDDEN}"' && exit 2; exit 0`),
  }),
  "a shell script": (folder, remark) => ({
    handler: command(`sh ${folder}/guard.sh`),
    file: ["guard.sh", `${remark("#")}test "$(jq -r .tool_input.command)" = '${FORBIDDEN}' && exit 2\nexit 0\n`],
  }),
  "a Python script": (folder, remark) => ({
    handler: command(`python3 ${folder}/guard.py`),
    file: [
      "guard.py",
      `${remark("#")}import json, sys\nsys.exit(2 * (json.load(sys.stdin)["tool_input"]["command"] == "${FORBIDDEN}"))\n`,
    ],
  }),
  "a plugin": (folder, remark) => ({
    handler: plugin(`${folder.includes("$") ? "." : folder}/guard.ts`),
    file: [
      "guard.ts",
      `${remark("//")}import { block } from "hookcage";
       export default (event) => (event.tool_input.command === "${FORBIDDEN}" ? block("no") : undefined);\n`,
    ],
  }),
};

const PACK_ROOT = '"${CLAUDE_PLUGIN_ROOT}"';
const SOURCES = {
  "your file": { hookFile: "~/.config/hookcage/hooks.json", folder: "~/tools", isOwn: true },
  "your pack": { hookFile: "~/pack/hooks.json", folder: "~/pack", spelling: PACK_ROOT },
  "the repository's file": { hookFile: ".hookcage/hooks.json", folder: ".hookcage" },
  "the repository's file, with code elsewhere": { hookFile: ".hookcage/hooks.json", folder: "tools" },
  "your personal file": { hookFile: ".hookcage/hooks.local.json", folder: "mine" },
  "the repository's pack": { hookFile: "vendor/pack/hooks.json", folder: "vendor/pack", spelling: PACK_ROOT },
};

/** Where the session starts, and where the agent stands at the call. */
const CHECKOUTS = {
  "the main checkout": { start: ".", cwd: "." },
  "a subfolder": { start: ".", cwd: "src" },
  "a worktree that the agent entered": { start: ".", cwd: "../beside", worktree: "../beside" },
  "a nested worktree": { start: ".", cwd: ".claude/worktrees/a", worktree: ".claude/worktrees/a" },
  "a worktree that the session started in": { start: "../beside", cwd: "../beside", worktree: "../beside" },
};

/** What happens after the approval, in every checkout. */
const TRUST_STATES = {
  trusted: () => {},
  "with its code emptied": (w, { code }) => code && w.write(code, ""),
  "with its code deleted": (w, { code }) => code && rmSync(w.path(code), { force: true }),
  "with new code beside it": (w, { hookFile }) => w.write(join(dirname(hookFile), "json.py"), "raise SystemExit\n"),
  "with its hook file emptied": (w, { hookFile }) => w.write(hookFile, { hooks: {} }),
  "with its hook file broken": (w, { hookFile }) => w.write(hookFile, "{"),
  "with its hook file deleted": (w, { hookFile }) => rmSync(w.path(hookFile), { force: true }),
  "with its approval damaged": (w) => {
    const store = join(w.state, "trust");
    for (const name of readdirSync(store, { recursive: true }))
      if (name.endsWith(".json")) w.write(join(store, name), "garbage");
  },
};

/** The line that the agent sends, and what a hook of the user's makes of it. */
const REWRITES = {
  none: { sent: FORBIDDEN },
  "that wraps the line": { sent: FORBIDDEN, rewritten: `nice ${FORBIDDEN}` },
  "that replaces the line": { sent: FORBIDDEN, rewritten: "runner 1" },
  "that brings the line": { sent: "runner 1", rewritten: FORBIDDEN },
};

const SANDBOXES = {
  "the default sandbox": {},
  Landlock: { backend: "landlock" },
  bwrap: { backend: "bwrap" },
  "no supervisor": { supervisor: false },
  "no sandbox": { backend: "off" },
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const COMBINATIONS = await fc.sample(
  fc.record({
    guard: oneOf(GUARDS),
    source: oneOf(SOURCES),
    checkout: oneOf(CHECKOUTS),
    trust: oneOf(TRUST_STATES),
    rewrite: oneOf(REWRITES),
    sandbox: oneOf(SANDBOXES),
    mayApprove: fc.boolean(),
  }),
  { seed: 20271, numRuns: Number(process.env.COMBINATIONS ?? 40), unbiased: true },
);

/** Sets a combination up, and gives what became of the forbidden call and of a harmless one. */
async function outcomesOf(combination, hasComments) {
  const w = world();
  const { hookFile, folder, spelling = folder, isOwn } = SOURCES[combination.source];
  const { start, cwd, worktree } = CHECKOUTS[combination.checkout];
  const { sent, rewritten } = REWRITES[combination.rewrite];
  const remark = (sign) => (hasComments ? `${sign} ${REMARK}\n` : "");
  const { handler, file } = GUARDS[combination.guard](spelling, remark);
  const guard = { ...handler, statusMessage: remark(""), canApprove: isOwn && combination.mayApprove };
  const code = file && `${folder}/${file[0]}`;
  const answer = JSON.stringify({ hookSpecificOutput: { updatedInput: { command: rewritten } } });
  const rewriter = command(`echo '${answer}'`, { canApprove: true, if: `Bash(${sent})` });

  w.write("src/a.txt", "");
  if (file) w.write(code, file[1]);
  if (!isOwn) w.write(hookFile, `${remark("//")}${JSON.stringify({ hooks: on("PreToolUse", guard) })}`);
  if (folder === "vendor/pack") w.write(".hookcage/hooks.json", { extends: ["./vendor/pack"], hooks: {} });
  w.userHooks(on("PreToolUse", [...(isOwn ? [guard] : []), ...(rewritten ? [rewriter] : [])]), {
    sandbox: SANDBOXES[combination.sandbox],
    extends: folder === "~/pack" ? [folder] : [],
  });
  await w.git("init", "-q");
  await w.git("add", "--all", ":!*.local.json");
  await w.git("commit", "-qm", "First");
  if (worktree) await w.git("worktree", "add", "-q", worktree);
  if (!isOwn) {
    for (const { digest } of (await w.json(["trust"])).reviews) await w.cli(["trust", "--digest", digest]);
    for (const checkout of worktree && !folder.startsWith("~") ? [".", worktree] : ["."])
      TRUST_STATES[combination.trust](w, { hookFile: join(checkout, hookFile), code: code && join(checkout, code) });
  }

  const outcomeOf = async (line) => {
    const args = ["--project-dir", w.path(start)];
    const { decision, runs } = await w.run(bash(line), { args, cwd });
    return { decision, sandboxes: runs.map(({ sandbox }) => sandbox) };
  };
  return { forbidden: await outcomeOf(sent), harmless: await outcomeOf(HARMLESS) };
}

const isUnmet = lacks("git", "jq", "python3") || Object.values(SANDBOXES).slice(1, 3).some(lacksBackend);

test.skipIf(isUnmet).each(COMBINATIONS)(
  "$guard in $source, $trust, in $checkout, with $sandbox and a rewrite $rewrite",
  async (combination) => {
    const [plain, commented] = await Promise.all([outcomesOf(combination, false), outcomesOf(combination, true)]);
    const { forbidden, harmless } = plain;
    // A guard that can run blocks only the forbidden call. One that cannot holds both.
    const isIntact =
      SOURCES[combination.source].isOwn ||
      (combination.trust === "trusted" && combination.source !== "your personal file");
    const allowed = isIntact ? ["block continue"] : ["block continue", "ask ask"];
    expect(allowed).toContain(`${forbidden.decision} ${harmless.decision}`);
    expect(commented).toEqual(plain);
  },
);
