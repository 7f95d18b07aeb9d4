import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { quote } from "./quote.ts";
import { isUnresolved } from "./words.ts";
import { innermostEvaluatedText } from "./wrappers.ts";

/** A node of a command, with the text that takes its place. */
type Replacement = readonly [{ readonly pos: number; readonly end: number; readonly text: string }, string];

/** Puts double quotes around each unquoted use of the variables `names`, so that a value stays one word. */
export function quoteVariables(command: string, names: readonly string[]): string {
  const replacements: Replacement[] = [];
  const visit = (node: SyntaxNode, quoted: boolean): void => {
    if (node.type === "SimpleExpansion" || node.type === "ParameterExpansion") {
      const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
      if (!quoted && names.includes(name)) {
        replacements.push([node, `"${node.text}"`]);
        return;
      }
    }
    const opensQuotes = node.type === "DoubleQuoted" || node.type === "LocaleString" || node.type === "HereDocBody";
    forEachChild(node, (child) => visit(child, node.type !== "Script" && (quoted || opensQuotes)));
  };
  visit(parse(command), false);
  return replaced(command, replacements);
}

/**
 * Does the same for exported variables whose `${NAME}` Claude Code would fill in as text. Those also count between
 * single quotes, and in the text that is handed to another shell.
 */
export function quotePlaceholders(command: string, names: readonly string[]): string {
  const placeholders = new RegExp(`\\$\\{(?:${names.join("|")})\\}`, "g");
  const replacements: Replacement[] = [];
  const handedOn = new Set<SyntaxNode | undefined>();
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command") handedOn.add(shellTextIn(node));
    if (node.type === "Word" && handedOn.has(node) && node.value.match(placeholders)) {
      const isLiteral = node.parts?.every(({ type }) => type === "SingleQuoted");
      if (isLiteral || !isUnresolved(node.value.replace(placeholders, "")))
        replacements.push([node, quote(quotePlaceholders(node.value, names))]);
    } else if (node.type === "SingleQuoted") replacements.push([node, node.text.replace(placeholders, `'"$&"'`)]);
    else forEachChild(node, visit);
  };
  visit(parse(command));
  return quoteVariables(replaced(command, replacements), names);
}

function shellTextIn({ name, args }: Command): Word | undefined {
  const words = [name, ...args].filter((word) => word?.type === "Word");
  const text = innermostEvaluatedText(words.map(({ value }) => value));
  return words.find(({ value }) => value === text);
}

function replaced(command: string, replacements: readonly Replacement[]): string {
  let result = "";
  let copied = 0;
  for (const [{ pos, end, text }, replacement] of replacements.toSorted(([one], [other]) => one.pos - other.pos)) {
    // Inside backquotes with escapes, positions count from a decoded copy of the text.
    if (!command.startsWith(text, pos)) continue;
    result += command.slice(copied, pos) + replacement;
    copied = end;
  }
  return result + command.slice(copied);
}
