export const STANDARD_WIDTH = 80;
const NARROWEST_TEXT = 20;

/** The width to wrap at. Output that is not for a terminal keeps its lines whole, for grep. */
export function terminalWidth(stream: NodeJS.WriteStream = process.stdout): number {
  return stream.isTTY ? stream.columns || STANDARD_WIDTH : Number.POSITIVE_INFINITY;
}

export interface WrapOptions {
  /** Starts the first line. */
  readonly indent?: string;
  /** Starts each later line. By default, spaces as wide as `indent`. */
  readonly hanging?: string;
  readonly width?: number;
  /** Breaks a word that is longer than a line, which the terminal would continue in its first column. */
  readonly hard?: boolean;
  /** For code: like `hard`, and keeps every space. */
  readonly exact?: boolean;
}

/** Wraps text, coloured or not, between words. Every line ends with a line feed. */
export function wrap(text: string, options: WrapOptions = {}): string {
  const { indent = "", hanging = " ".repeat(Bun.stringWidth(indent)), width = terminalWidth() } = options;
  const { exact = false, hard = exact } = options;
  const room = Math.max(width - Bun.stringWidth(hanging), NARROWEST_TEXT);
  const wrapped = Number.isFinite(room) ? Bun.wrapAnsi(text, room, { hard, trim: !exact }) : text;
  return `${indent}${wrapped.replaceAll("\n", () => `\n${hanging}`)}\n`;
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(width - Bun.stringWidth(text), 0));
}

/** Aligns rows in columns. The last cell of each row wraps under itself. */
export function table(rows: readonly (readonly string[])[], options: Omit<WrapOptions, "hanging"> = {}): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, Bun.stringWidth(cell));
  }
  const line = (row: readonly string[]): string => {
    const lead = row.slice(0, -1).map((cell, column) => `${pad(cell, widths[column] ?? 0)}  `);
    return wrap(row.at(-1) ?? "", { ...options, indent: (options.indent ?? "") + lead.join("") });
  };
  return rows.map(line).join("");
}
