// To the kernel a name is any bytes. As in Python's PEP 383, a byte that is not UTF-8 becomes a lone surrogate, so
// that a name read from the kernel or from a hook leads back to the same file.

const ESCAPE = 0xdc00;

export function decodeName(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString("utf8", start, end);
  if (!text.includes("\ufffd")) return text;
  // Each part by itself, so that a folder has one spelling whatever follows it.
  return bytes.toString("latin1", start, end).split("/").map(decodePart).join("/");
}

function decodePart(latin1: string): string {
  const text = Buffer.from(latin1, "latin1").toString();
  if (Buffer.from(text).toString("latin1") === latin1) return text;
  return latin1.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPE + byte.charCodeAt(0)));
}

export function encodeName(name: string): Buffer {
  const pieces = name.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE) : Buffer.from(piece))),
  );
}
