/** One of Claude Code's permission rules, such as `Bash(git *)`. */
export interface Rule {
  readonly tool: string;
  /** The text in the brackets. Empty for a rule that covers every call of the tool. */
  readonly specifier: string;
}

/** The rules in an `if`, which may join several with `|` or `,`. Empty when it is malformed. */
export function rulesIn(text: string): Rule[] {
  const matches = splitRules(text.trim()).map((piece) => /^([\w*.-]+)(?:\((.*)\))?$/s.exec(piece.trim()));
  if (!matches.every((match) => match !== null)) return [];
  return matches.map(([, tool = "", specifier = ""]) => ({ tool, specifier: specifier === "*" ? "" : specifier }));
}

function splitRules(text: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  let start = 0;
  let groups = 0;
  for (const { 0: mark, index } of text.matchAll(/[(),]|\|\|?/g)) {
    if (mark === ")") depth--;
    else if (mark === "(") {
      if (depth === 0) groups++;
      depth++;
    } else if (depth === 0) {
      pieces.push(text.slice(start, index));
      start = index + mark.length;
    }
  }
  pieces.push(text.slice(start));
  // A command may contain an unmatched bracket. Accept that in a single rule, but a list cannot be split reliably.
  if (depth !== 0) return /\)\s*[|,]+\s*[\w*.-]+\(/.test(text) ? [] : [text];
  // Reject rules joined by anything else, such as "&&". They would be read as one rule that never fires.
  return groups === pieces.filter((piece) => piece.includes("(")).length ? pieces : [];
}
