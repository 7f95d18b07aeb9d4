import { forEachChild, parse, type SyntaxNode } from "unbash";
import { innermostEvaluatedText } from "./wrappers.ts";

/**
 * Double-quotes each unquoted use of the variables `names`, so that their values stay one word. Also makes `${NAME}`
 * expand at the start of single quotes for `placeholders`, which Claude Code substitutes as text.
 */
export function quoteVariables(
  command: string,
  names: readonly string[],
  placeholders: readonly string[] = [],
): string {
  const spans: { readonly pos: number; readonly end: number; readonly text: string }[] = [];
  /** Texts passed to an inner shell, as with `sh -c`. That shell expands their variables itself. */
  const handedOn = new Set<string | undefined>();
  const visit = (node: SyntaxNode, quoted: boolean): void => {
    if (node.type === "SimpleExpansion" || node.type === "ParameterExpansion") {
      const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
      // Inside backquotes with escapes, positions count from a decoded copy of the text.
      if (!quoted && names.includes(name) && command.startsWith(node.text, node.pos)) {
        spans.push({ pos: node.pos, end: node.end, text: `"${node.text}"` });
        return;
      }
    }
    if (node.type === "Command" && placeholders.length > 0)
      handedOn.add(
        innermostEvaluatedText([node.name, ...node.args].flatMap((it) => (it?.type === "Word" ? it.value : []))),
      );
    if (node.type === "SingleQuoted" && !handedOn.has(node.value) && command.startsWith(node.text, node.pos)) {
      const start = placeholders.map((name) => `\${${name}}`).find((it) => node.value.startsWith(it));
      if (start) spans.push({ pos: node.pos, end: node.pos + 1 + start.length, text: `"${start}"'` });
    }
    const opensQuotes = node.type === "DoubleQuoted" || node.type === "LocaleString" || node.type === "HereDocBody";
    forEachChild(node, (child) => visit(child, node.type !== "Script" && (quoted || opensQuotes)));
  };
  visit(parse(command), false);

  let result = "";
  let copied = 0;
  for (const { pos, end, text } of spans.sort((a, b) => a.pos - b.pos)) {
    result += command.slice(copied, pos) + text;
    copied = end;
  }
  return result + command.slice(copied);
}
