// JavaScript would round 1234567890123456789, and print 1.0 as 1 and 1e400 as null. Hooks must get what the agent sent.
import { attempt } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";

/** Finds every number that may not print as it was written. It can also match inside a string, which is harmless. */
const UNUSUAL_NUMBER = /[:,[]\s*((?:-0|-?\d+[.eE]|-?\d{16})[\d.eE+-]*)/g;

/**
 * As `JSON.parse` for an object or a list, but a number that would not print as it was written becomes a
 * `JSON.rawJSON` value, which `JSON.stringify` prints unchanged.
 */
export function parseExactJson(text: string): unknown {
  // A reviver makes parsing several times slower, so use one only when needed.
  if (!hasUnusualNumber(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, context?: { source?: string }) => {
    const source = context?.source;
    return typeof value === "number" && source && !printsAsWritten(source) ? JSON.rawJSON(source) : value;
  });
}

function hasUnusualNumber(text: string): boolean {
  if (text.search(UNUSUAL_NUMBER) < 0) return false;
  return text.matchAll(UNUSUAL_NUMBER).some(([, source = ""]) => !printsAsWritten(source));
}

function printsAsWritten(source: string): boolean {
  return String(Number(source)) === source;
}

/**
 * Restores the exact numbers of `original` wherever a hook's rewrite merely rounded them.
 * Plugins and other JavaScript hooks round every large number that they pass along.
 */
export function withExactNumbers<Value>(rewritten: Value, original: unknown): Value {
  if (JSON.isRawJSON(original)) {
    const rounded = JSON.stringify(Number(original.rawJSON));
    return JSON.stringify(rewritten) === rounded ? (original as Value) : rewritten;
  }
  if (Array.isArray(rewritten) && Array.isArray(original)) {
    return rewritten.map((item, index) => withExactNumbers(item, original[index])) as Value;
  }
  if (!isRecord(rewritten) || !isRecord(original)) return rewritten;
  const fields = Object.entries(rewritten).map(([name, value]) => [name, withExactNumbers(value, original[name])]);
  return Object.fromEntries(fields);
}

/** `undefined` for text that is not one JSON object. */
export function parseObject(text: string): Readonly<Record<string, unknown>> | undefined {
  const value = attempt(() => parseExactJson(text));
  return isRecord(value) ? value : undefined;
}
