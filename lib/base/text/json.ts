/** Reads back JSON that hookcage kept for itself. A file that is absent, or cut short by a power cut, gives nothing. */
export function recallJson<Value = unknown>(text: string | undefined): Value | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}
