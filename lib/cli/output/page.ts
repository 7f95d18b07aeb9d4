import { homedir } from "node:os";
import { styleText } from "node:util";
import { writeAll } from "../../base/system/descriptor.ts";
import { withValuesHidden } from "./hidden-values.ts";
import { bold, dim, flatten, pad, paint, type Text, type Tone, widthOf } from "./text.ts";

declare module "bun" {
  // Part of Bun 1.5, and not yet of its published types.
  namespace diff {
    function createPatch(before: string, after: string): string;
  }
}

export const STANDARD_WIDTH = 80;
const NARROWEST_TEXT = 20;
/** The column of the bar that marks quoted, untrusted text. */
const MARGIN = 15;
const COLOURS = { bold: "bold", dim: "dim", good: "green", warning: "yellow", bad: "red", code: "cyan" } as const;
const DIFF_TONES: Readonly<Record<string, Tone>> = { "+": "good", "-": "bad", "@": "code" };

type Stream = typeof process.stdout | typeof process.stderr;

export interface PageOptions {
  /** Decides the colours and the width. Standard output by default. */
  readonly stream?: Stream;
  readonly width?: number;
  /** Receives the finished lines, which are then not written to the stream. */
  readonly write?: (lines: string) => void;
}

/** The width to wrap at. Output that is not for a terminal keeps its lines whole, for grep. */
export function terminalWidth(stream: Stream = process.stdout): number {
  return stream.isTTY ? stream.columns || STANDARD_WIDTH : Number.POSITIVE_INFINITY;
}

/** Prints an error or a notice on standard error. */
export function printNotice(message: Text): void {
  new Page({ stream: process.stderr }).unwrapped(["hookcage: ", message]);
}

/**
 * All output for people goes through this class. Each method prints whole lines and escapes every string. Long lines
 * are wrapped here and not by the terminal, so that untrusted text cannot appear to start a line.
 */
export class Page {
  readonly width: number;
  /** How many lines have been printed. */
  length = 0;
  readonly #write: (lines: string) => void;
  readonly #colour: (tone: Tone, text: string) => string;

  constructor({ stream = process.stdout, width = terminalWidth(stream), write }: PageOptions = {}) {
    this.width = width;
    this.#write = (lines) => {
      this.length += lines.split("\n").length - 1;
      if (write) write(lines);
      else writeAll(stream.fd, lines);
    };
    this.#colour = (tone, text) => styleText(COLOURS[tone], text, { stream });
  }

  /** A message, wrapped between words. `indent` starts its first line, and `hanging` (or spaces) each later one. */
  line(text: Text = "", indent: Text = "", hanging?: Text): void {
    const first = this.#render(indent);
    this.#wrap(this.#render(text, true), first, hanging === undefined ? undefined : this.#render(hanging));
  }

  /** Like `line`, but keeps every space and path as it is. */
  code(text: Text, indent: Text = "", hanging: Text = indent): void {
    this.#wrap(this.#render(text), this.#render(indent), this.#render(hanging), false);
  }

  /** A line that stays whole, so that it can be pasted. */
  unwrapped(text: Text): void {
    this.#write(`${this.#render(text)}\n`);
  }

  /** A message after a blank line. */
  paragraph(text: Text, indent = ""): void {
    this.line();
    this.line(text, indent);
  }

  heading(text: Text): void {
    this.paragraph(bold(text));
  }

  /** One line of untrusted text, behind a bar, with every space kept. Where it wraps, an arrow replaces the bar. */
  quote(label: Text, text: Text, margin = MARGIN): void {
    this.code(text, [pad(label, margin), dim("│"), " "], [pad("", margin), dim("↪"), " "]);
  }

  /**
   * Quotes several lines, with a label on the first or on each. A long run of blank lines is shown as a count, so that
   * it cannot push the rest out of sight.
   */
  quoteLines(label: string | ((index: number) => Text), text: string, margin = MARGIN): void {
    const labelAt = typeof label === "string" ? (index: number) => index === 0 && label : label;
    const lines = text.split("\n");
    for (let index = 0; index < lines.length; ) {
      let end = index;
      while (/^[ \t]*$/.test(lines[end] ?? "end")) end++;
      const skips = end - index > 3;
      if (skips) this.unwrapped([pad(labelAt(index), margin), dim(`⋮ ${end - index} blank lines`)]);
      else this.quote(labelAt(index), lines[index] ?? "", margin);
      index = skips ? end : index + 1;
    }
  }

  /** A message in the column of quoted text, without the bar. */
  note(label: Text, text: Text): void {
    this.line(text, pad(label, MARGIN + 2));
  }

  /** Aligns rows in columns. The last cell of each row wraps under itself. */
  table(rows: readonly (readonly Text[])[], indent = ""): void {
    const widths: number[] = [];
    for (const row of rows) {
      for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
    }
    const padded = (cell: Text, column: number): string =>
      this.#render(cell) + " ".repeat((widths[column] ?? 0) - widthOf(cell) + 2);
    for (const row of rows) {
      this.#wrap(this.#render(row.at(-1) ?? ""), this.#render(indent) + row.slice(0, -1).map(padded).join(""));
    }
  }

  /** A change to a settings file, without the values that may be secrets. */
  diff(before: string, after: string): void {
    this.exactDiff(withValuesHidden(before, after), withValuesHidden(after, before));
  }

  /** The hunks of a unified diff; nothing when the texts are equal. A line that wraps continues after an arrow. */
  exactDiff(before: string, after: string, indent = "  "): void {
    for (const line of Bun.diff.createPatch(before, after).split("\n").slice(0, -1)) {
      const tone = DIFF_TONES[line.charAt(0)];
      this.code(tone ? paint(tone, line) : line, indent, [indent, " ", dim("↪")]);
    }
  }

  /** On a terminal, where room is short, writes the home folder as `~`. */
  shorten(text: string): string {
    return Number.isFinite(this.width) ? ` ${text}`.replaceAll(` ${homedir()}/`, " ~/").slice(1) : text;
  }

  #render(text: Text, shorten = false): string {
    return flatten(text, this.#colour, shorten ? (raw) => this.shorten(raw) : undefined);
  }

  #wrap(text: string, indent: string, hanging = " ".repeat(Bun.stringWidth(indent)), trim = true): void {
    const room = Math.max(this.width - Bun.stringWidth(hanging), NARROWEST_TEXT);
    const wrapped = Number.isFinite(room) ? Bun.wrapAnsi(text, room, { hard: true, trim }) : text;
    this.#write(`${indent}${wrapped.replaceAll("\n", () => `\n${hanging}`)}\n`);
  }
}
