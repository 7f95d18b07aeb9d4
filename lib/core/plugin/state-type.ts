import type { GenericSchema } from "valibot";
import { isRecord } from "../../base/json.ts";

/** Gives a JSON value as its type has it, or `undefined` if it does not fit. With no schema, `initial` is the type. */
export function fitted(value: unknown, schema: GenericSchema | undefined, initial: unknown): unknown {
  if (!schema) return shapedLike(initial, value);
  const result = schema["~standard"].validate(value);
  if (result instanceof Promise) throw new TypeError("its schema must not be async");
  return result.issues ? undefined : result.value;
}

/** A missing field takes its initial value, so that a plugin can add a field and keep the rest. */
function shapedLike(initial: unknown, value: unknown): unknown {
  if (!isRecord(initial) || !isRecord(value))
    return initial === null || kindOf(initial) === kindOf(value) ? value : undefined;
  const fields = Object.entries(initial).map(([key, own]) => [
    key,
    Object.hasOwn(value, key) ? shapedLike(own, value[key]) : own,
  ]);
  return fields.some(([, field]) => field === undefined) ? undefined : { ...value, ...Object.fromEntries(fields) };
}

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** @throws TypeError for what JSON would silently drop or change, such as a Set, a Date or NaN. */
export function losslessJson(value: unknown): string {
  if (value === undefined) throw new TypeError("its value is undefined. Return the new value, or null for none");
  return JSON.stringify(value, function (this: Record<string, unknown>, key: string, replaced: unknown): unknown {
    const original = this[key];
    const kind = typeof original === "number" && !Number.isFinite(original) ? String(original) : kindOf(original);
    if (/^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind)) return replaced;
    if (kind === "Promise") throw new TypeError("its value is a promise. Await before the update, not inside it");
    throw new TypeError(`JSON cannot hold the ${kind} in ${key ? `"${key}"` : "its value"}`);
  });
}
