import { forEachChild, parse, type SyntaxNode } from "unbash";

/** Puts double quotes around each unquoted use of the variables `names`, so that a value stays one word. */
export function quoteVariables(command: string, names: readonly string[]): string {
  const spans: { readonly pos: number; readonly end: number }[] = [];
  const visit = (node: SyntaxNode, quoted: boolean): void => {
    if (node.type === "SimpleExpansion" || node.type === "ParameterExpansion") {
      const name = node.type === "SimpleExpansion" ? node.text.slice(1) : node.parameter;
      // Inside backquotes with escapes, positions count from a decoded copy of the text.
      if (!quoted && names.includes(name) && command.startsWith(node.text, node.pos)) {
        spans.push(node);
        return;
      }
    }
    const opensQuotes = node.type === "DoubleQuoted" || node.type === "LocaleString" || node.type === "HereDocBody";
    forEachChild(node, (child) => visit(child, node.type !== "Script" && (quoted || opensQuotes)));
  };
  visit(parse(command), false);

  let result = "";
  let copied = 0;
  for (const { pos, end } of spans.sort((a, b) => a.pos - b.pos)) {
    result += `${command.slice(copied, pos)}"${command.slice(pos, end)}"`;
    copied = end;
  }
  return result + command.slice(copied);
}
