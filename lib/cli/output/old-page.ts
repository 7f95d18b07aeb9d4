import { homedir } from "node:os";
import { pad, terminalWidth, wrap } from "./layout.ts";
import { type Style, styleFor, type Tone } from "./style.ts";
import { visibleCode } from "./visible-code.ts";

/** The column in which the bar before someone else's text stands. */
const MARGIN = 15;

/**
 * Lays out our words and other people's for one stream. Theirs are spelt out, and wrapped by us and never by the
 * terminal, so that they cannot start a line.
 */
export class Page {
  readonly style: Style;

  constructor(
    stream: NodeJS.WriteStream = process.stdout,
    readonly width: number = terminalWidth(stream),
  ) {
    this.style = styleFor(stream);
  }

  /** Our own words, which may be coloured. */
  say(text: string, indent = ""): string {
    return wrap(text, { indent, width: this.width });
  }

  heading(text: string): string {
    return `\n${this.say(this.style.bold(text))}`;
  }

  /** A message of ours that may mention names from elsewhere. */
  mention(text: string, indent = "", tone?: Tone): string {
    const safe = visibleCode(this.shorten(text));
    return wrap(tone ? this.style[tone](safe) : safe, { indent, width: this.width, hard: true });
  }

  /** One line of someone else's text, behind a bar. Where it wraps, an arrow takes the bar's place. */
  quote(label: string, line: string, margin = MARGIN): string {
    const { dim } = this.style;
    const indent = `${pad(label, margin)}${dim("│")} `;
    const hanging = `${pad("", margin)}${dim("↪")} `;
    return wrap(visibleCode(line), { indent, hanging, width: this.width, exact: true });
  }

  /** Many such lines. A run of blank ones, which would push the rest out of sight, is counted instead. */
  quoteLines(label: (index: number) => string, text: string, margin = MARGIN): string {
    const lines = text.split("\n");
    let output = "";
    for (let index = 0; index < lines.length; ) {
      let end = index;
      while (/^[ \t]*$/.test(lines[end] ?? "end")) end++;
      const skips = end - index > 3;
      output += skips
        ? `${pad(label(index), margin)}${this.style.dim(`⋮ ${end - index} blank lines`)}\n`
        : this.quote(label(index), lines[index] ?? "", margin);
      index = skips ? end : index + 1;
    }
    return output;
  }

  /** A message in the column of quoted text, without the bar. */
  note(label: string, text: string, tone?: Tone): string {
    return this.mention(text, pad(label, MARGIN + 2), tone);
  }

  /** On a terminal, where room is short, writes the home folder as `~`. */
  shorten(text: string): string {
    return Number.isFinite(this.width) ? ` ${text}`.replaceAll(` ${homedir()}/`, " ~/").slice(1) : text;
  }
}
