import { quote } from "../../base/shell/quote.ts";
import type { CommandHandler } from "../config/handler.ts";

/** The variables that hold the workspace's path. */
export const PROJECT_VARIABLES = ["HOOKCAGE_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "SALAAM_PROJECT_DIR"];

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
