import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { compile } from "./compile.ts";

const HOOKS = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "plugin", name: "guard" }] }] };
/** The commonest first. Neither needs a sandbox, so every machine records the same. */
const CALLS = [
  { tool_name: "Read", tool_input: { file_path: "README.md" } },
  { tool_name: "Bash", tool_input: { command: "git status --short && npm test" } },
];

/**
 * Notes which functions the commonest events use, so that a build can lay their bytecode side by side. It builds and
 * runs an executable in `scratch`, and gives the files that it wrote there.
 */
export async function recordBytecodeOrder(scratch: string): Promise<string[]> {
  const [outfile, workspace] = [join(scratch, "hookcage"), join(scratch, "project")];
  await compile({ outfile });
  mkdirSync(join(workspace, ".git"), { recursive: true });
  await Bun.write(join(workspace, ".hookcage/hooks.json"), JSON.stringify({ hooks: HOOKS }));

  const hookcage = (words: readonly string[], input = "", variables = {}): string => {
    const env = { HOME: scratch, CLAUDE_PROJECT_DIR: workspace, ...variables };
    const { success, stdout, stderr } = Bun.spawnSync([outfile, ...words], {
      cwd: workspace,
      env,
      stdin: Buffer.from(input),
    });
    if (!success) throw new Error(`hookcage ${words.join(" ")} failed: ${stderr}`);
    return stdout.toString();
  };
  const { sources }: { sources: { scope: string; digest: string }[] } = JSON.parse(hookcage(["list", "--json"]));
  hookcage(["trust", "--digest", sources.find(({ scope }) => scope === "repo")?.digest ?? ""]);

  return CALLS.map((call) => {
    const event = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "training", cwd: workspace, ...call });
    const order = join(scratch, `${call.tool_name}.order`);
    // The first event of a session does more, so the second is the one that stays.
    for (const _ of [1, 2]) hookcage(["run", "--host", "claude"], event, { BUN_BYTECODE_ORDER_OUT: order });
    return order;
  });
}
