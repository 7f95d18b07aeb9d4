// A file name can be any bytes. Bytes that are not UTF-8 are mapped to private-use characters, so that a name read from
// the kernel or a hook leads back to the same file. Lone surrogates would not survive node:path.

const ESCAPE = 0x10fe00;
/** The high surrogate of every escape character. */
const ESCAPE_LEAD = "\udbff";

export function decodeName(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString("utf8", start, end);
  if (!text.includes("\ufffd") && !hasEscapes(text)) return text;
  // Decode each component separately, so that a folder has one spelling whatever follows it.
  return bytes.toString("latin1", start, end).split("/").map(decodePart).join("/");
}

function decodePart(latin1: string): string {
  const text = Buffer.from(latin1, "latin1").toString();
  if (Buffer.from(text).toString("latin1") === latin1 && !hasEscapes(text)) return text;
  return latin1.replace(/[\x80-\xff]/g, (byte) => String.fromCodePoint(ESCAPE + byte.charCodeAt(0)));
}

export function hasEscapes(name: string): boolean {
  return name.includes(ESCAPE_LEAD);
}

export function encodeName(name: string): Buffer {
  if (!hasEscapes(name)) return Buffer.from(name);
  const pieces = name.split(/([\u{10fe80}-\u{10feff}])/u);
  const byteOf = (piece: string): Buffer => Buffer.of((piece.codePointAt(0) ?? 0) - ESCAPE);
  return Buffer.concat(pieces.map((piece, index) => (index % 2 ? byteOf(piece) : Buffer.from(piece))));
}
