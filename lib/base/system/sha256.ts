export function sha256(content: string | Uint8Array): string {
  return Bun.SHA256.hash(content, "hex");
}
