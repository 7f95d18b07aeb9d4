import { quote } from "../../base/shell/quote.ts";
import type { CommandHandler, PluginHandler } from "../config/handler.ts";
import { isRecord } from "../event/event.ts";
import { PROJECT_VARIABLES } from "../hosts/index.ts";

const PLACEHOLDER = new RegExp(`\\$\\{(?:${PROJECT_VARIABLES.join("|")})\\}`, "g");

/** A handler as shell text. One with `args` has no shell syntax: each element stays one word, as it was written. */
export function shellTextOf({ command, args }: CommandHandler, workspace: string): string {
  if (!args) return command;
  const words = [command, ...args].map((word) => quote(word.replace(PLACEHOLDER, () => workspace)));
  return `exec ${words.join(" ")}`;
}

/** The text to run, in which `$CLAUDE_PROJECT_DIR` is one word whether or not its author quoted it. */
export async function runnableText(handler: CommandHandler, workspace: string): Promise<string> {
  const text = shellTextOf(handler, workspace);
  if (handler.args || !/[\s*?[\\]/.test(workspace) || !text.includes("_PROJECT_DIR")) return text;
  const { quoteVariables } = await import("../../base/shell/quote-variables.ts");
  return quoteVariables(text, PROJECT_VARIABLES);
}

/** The commands in the options of the built-in `run`, so that approving it can pin the scripts they name. */
export function commandsRunBy({ name, options }: PluginHandler): CommandHandler[] {
  const steps: unknown[] =
    name === "run" && isRecord(options) && Array.isArray(options.commands) ? options.commands : [];
  return steps.filter(isRecord).map(({ command: line }) => {
    const [command = "", ...args] = Array.isArray(line) ? line.map(String) : String(line).trim().split(/\s+/);
    return { type: "command", command, args };
  });
}
