import { visible } from "./visible.ts";

/** Makes a hook's message safe to print: drops colours and escapes other controls, but keeps text in any language. */
export function inert(text: string): string {
  if (/^[ -~\n\t]*$/.test(text)) return text;
  return Bun.stripANSI(text)
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, visible);
}

/** Cuts `text` to at most `limit` bytes of UTF-8, between characters. */
export function clip(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(limit)).read);
}
