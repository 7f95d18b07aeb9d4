// Deno's types lack `isRawJSON`, and the library is also type-checked under Deno.
const { isRawJSON } = JSON as JSON & { isRawJSON: (value: unknown) => boolean };

/** Parses JSON that hookcage stored itself. Gives `undefined` if the file is absent or a power cut truncated it. */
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
