// Control, format (bidirectional, zero-width), separator and other characters that a terminal hides or acts on.
const HIDDEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{Default_Ignorable_Code_Point}\u00a0\u2800]/gu;
const PLAIN_ASCII = /^[ -~]*$/;

export function spell(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code < 0x80 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
}

/** One line of someone else's text, with everything a terminal would hide or obey spelt out. */
export function visible(text: string): string {
  return PLAIN_ASCII.test(text) ? text : text.replace(HIDDEN, (found) => (found === "\n" ? "\\n" : spell(found)));
}

/** Like `visible`, but line feeds and tabs keep their meaning. */
export function visibleLines(text: string): string {
  return text.replace(/[^\n\t]+/g, visible);
}
