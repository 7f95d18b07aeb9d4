import { spell, visible } from "../../base/text/visible.ts";

export type Tone = "bold" | "dim" | "good" | "warning" | "bad" | "code";

/**
 * One line of styled text, as data. A `Page` escapes every string in it, so a tone is the only way to get colour. The
 * parts of a list are joined, and `false` stands for a part that is left out.
 */
export type Text = string | false | { readonly tone: Tone; readonly text: Text } | readonly Text[];

export function paint(tone: Tone, text: Text): Text {
  return { tone, text };
}

export const bold = (text: Text): Text => paint("bold", text);
export const dim = (text: Text): Text => paint("dim", text);

/** Adds spaces after `text` until it is `width` columns wide. */
export function pad(text: Text, width: number): Text {
  return [text, " ".repeat(Math.max(width - widthOf(text), 0))];
}

export function widthOf(text: Text): number {
  return Bun.stringWidth(flatten(text, (_tone, plain) => plain));
}

/** Escapes and joins the strings of `text`. `edit` sees each one before it is escaped. */
export function flatten(
  text: Text,
  colour: (tone: Tone, escaped: string) => string,
  edit: (raw: string) => string = String,
): string {
  if (text === false) return "";
  if (typeof text === "string") return escaped(edit(text));
  if ("tone" in text) return colour(text.tone, flatten(text.text, colour, edit));
  return text.map((part) => flatten(part, colour, edit)).join("");
}

/**
 * Escapes characters that a terminal would hide or obey. Tabs become spaces, so that the width is known. A long run of
 * spaces, which could push text out of sight, becomes a count. Stacked accents, which cover other lines, are escaped.
 */
function escaped(raw: string): string {
  return visible(raw.replaceAll("\t", "    "))
    .replace(/\p{Zs}{80,}/gu, ({ length }) => `⟨${length} spaces⟩`)
    .replace(/\p{M}{4,}/gu, (marks) => [...marks].map(spell).join(""));
}
