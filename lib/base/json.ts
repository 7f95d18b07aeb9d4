// Deno's types lack this function, and the library is checked with them too.
const { isRawJSON } = JSON as JSON & { isRawJSON: (value: unknown) => boolean };

/** Reads back JSON that hookcage kept for itself. A file that is absent, or cut short by a power cut, gives nothing. */
export function recallJson<Value = unknown>(text: string | undefined): Value | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether a value is a JSON object. An exact number from `parseExactJson` is not. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isRawJSON(value);
}
