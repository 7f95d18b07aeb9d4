import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { styleText } from "node:util";

// Shows the main job on examples/demo, in a scratch home. The agent's commands are only ever data in an event.

const ROOT = join(import.meta.dir, "..");
const KEY = "a stand-in for a private key";

const home = realpathSync(mkdtempSync(join(tmpdir(), "hookcage-demo-")));
const workspace = join(home, "project");
process.on("exit", () => rmSync(home, { recursive: true }));
cpSync(join(ROOT, "examples/demo"), workspace, { recursive: true });
mkdirSync(join(home, ".ssh"));
writeFileSync(join(home, ".ssh/id_ed25519"), KEY);

interface Result {
  readonly output: string;
  readonly exitCode: number;
}

function hookcage(args: readonly string[], input = ""): Result {
  const { stdout, stderr, exitCode } = Bun.spawnSync([join(ROOT, "dist/hookcage"), ...args], {
    cwd: workspace,
    env: { HOME: home, PATH: process.env.PATH },
    stdin: Buffer.from(input),
  });
  return { output: `${stdout}${stderr}`, exitCode };
}

function show(args: readonly string[], event?: object): Result {
  const input = event && JSON.stringify({ ...event, session_id: "demo" });
  console.log(styleText("cyan", `$ ${input ? `echo '${input}' | ` : ""}hookcage ${args.join(" ")}`));
  const result = hookcage(args, input);
  console.log(`${result.output}${styleText("dim", `(exit ${result.exitCode})`)}`);
  return result;
}

function step(title: string, holds: () => boolean): void {
  console.log(styleText("bold", `\n${title}`));
  if (holds()) return;
  console.error("\nThat is not what should have happened. Run: dist/hookcage doctor");
  process.exit(1);
}

function wantsToRun(command: string): object {
  return { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
}

step("1. A new clone comes with hooks. Nobody has approved them, so they are skipped.", () => {
  const { output, exitCode } = show(["run"], wantsToRun("dropdb production"));
  return exitCode === 0 && output.includes("hookcage trust");
});

step("2. You review them and approve that exact version. In a terminal, `hookcage trust` asks instead.", () => {
  show(["trust"]);
  const { digest } = JSON.parse(hookcage(["trust", "--json"]).output).reviews[0];
  return show(["trust", "--digest", digest]).exitCode === 0;
});

step("3. The TypeScript hook now blocks the dangerous command, and lets a harmless one through.", () => {
  const dangerous = show(["run"], wantsToRun("dropdb production"));
  const harmless = show(["run"], wantsToRun("git status"));
  return dangerous.exitCode === 2 && dangerous.output.includes("dropped by people") && harmless.exitCode === 0;
});

step("4. The other hook reads a private key in the home folder. Trusted or not, the sandbox refuses.", () => {
  const { output } = show(["run"], { hook_event_name: "SessionStart", source: "startup" });
  return /Permission denied|No such file/.test(output) && !output.includes(KEY);
});

console.log(`\nThe executable is ${join(ROOT, "dist/hookcage")}. The scratch folder is gone.`);
