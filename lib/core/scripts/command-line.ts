import { isRecord } from "../../base/json.ts";
import { quote } from "../../base/shell/quote.ts";
import { wordsOfStep } from "../config/builtins.ts";
import type { CommandHandler, PluginHandler } from "../config/handler.ts";
import { optionsOf, PACK_DATA, PACK_ROOT } from "../config/handler.ts";
import { OPTION_PREFIX, optionVariable } from "../hosts/claude/plugin-options.ts";
import { PROJECT_VARIABLES } from "../hosts/index.ts";

const PLACEHOLDER = new RegExp(`\\$\\{(?:${PROJECT_VARIABLES.join("|")})\\}`, "g");
const PACK_PLACEHOLDER = new RegExp(`\\$\\{(?:${PACK_ROOT}|${PACK_DATA}|${OPTION_PREFIX}\\w+)\\}`, "g");

/** A handler as shell text. With `args`, nothing is shell syntax: each element is quoted as one word. */
export function shellTextOf(handler: CommandHandler, workspace: string): string {
  const { pack } = handler;
  // An option becomes its variable, so that the shell never reads its value as code.
  const withOptions = (text: string): string =>
    pack ? text.replace(/\$\{user_config\.([\w.-]+)\}/g, (_, key: string) => `\${${optionVariable(key)}}`) : text;
  const [command, args] = [withOptions(handler.command), handler.args?.map(withOptions)];
  // Assign the pack's root in the text, so that static analysis can follow paths into the pack.
  const start = pack ? `${PACK_ROOT}=${quote(pack.folder)}; ` : "";
  if (!args) {
    // Claude Code substitutes this variable as text, so it must work between single quotes too.
    const isPlain = pack && quote(pack.folder) === pack.folder;
    return start + (isPlain ? command.replaceAll(`\${${PACK_ROOT}}`, pack.folder) : command);
  }
  const words = [command, ...args].map((word) => quote(word.replace(PLACEHOLDER, () => workspace)));
  // `quote` put each word with a placeholder in single quotes. Close them around the placeholder so that it expands.
  const line = pack ? words.join(" ").replace(PACK_PLACEHOLDER, `'"$&"'`) : words.join(" ");
  return `${start}exec ${line}`;
}

/** The text to run, in which `$CLAUDE_PROJECT_DIR` is one word whether or not its author quoted it. */
export async function runnableText(handler: CommandHandler, workspace: string): Promise<string> {
  const text = shellTextOf(handler, workspace);
  const paths = [workspace, handler.pack?.folder, handler.pack?.data].join("");
  const mayFallApart = /[\s*?[\\]/.test(paths) && /_PROJECT_DIR|_PLUGIN_/.test(text);
  const placeholders = handler.pack ? [PACK_ROOT, PACK_DATA].filter((name) => text.includes(`'\${${name}}`)) : [];
  if (handler.args || !(mayFallApart || placeholders.length > 0)) return text;
  const { quoteVariables } = await import("../../base/shell/quote-variables.ts");
  return quoteVariables(text, [...PROJECT_VARIABLES, PACK_ROOT, PACK_DATA], placeholders);
}

/** The commands in the options of the built-in `run`, so that approving it can pin the scripts they name. */
export function commandsRunBy(handler: PluginHandler): CommandHandler[] {
  const options = optionsOf(handler);
  const steps: unknown[] =
    handler.name === "run" && isRecord(options) && Array.isArray(options.commands) ? options.commands : [];
  return steps.filter(isRecord).map((step) => {
    const [command = "", ...args] = wordsOfStep(step);
    return { type: "command", command, args };
  });
}
