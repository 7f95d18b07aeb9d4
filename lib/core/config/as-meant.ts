import type { GenericSchema } from "valibot";
import { entryOf } from "../../base/entry-of.ts";
import { isRecord } from "../../base/json.ts";

/** The parts of valibot's schemas that say what they expect. */
interface ExpectedShape {
  readonly type: string;
  readonly wrapped?: ExpectedShape;
  readonly item?: ExpectedShape;
  readonly entries?: Readonly<Record<string, ExpectedShape>>;
  readonly options?: readonly unknown[];
}

/**
 * Converts an unambiguous value to the type that `schema` expects: `"30"` to a number, `"true"` to a boolean, one word
 * to a list, and `null` to an absent field. Anything else is left for the schema to judge.
 */
export function asMeant(schema: GenericSchema | ExpectedShape, value: unknown): unknown {
  const { type, wrapped, item, entries, options = [] }: ExpectedShape = schema;
  if (wrapped) return asMeant(wrapped, value);
  if (type === "union" || type === "variant") {
    // If a boolean is allowed too, read a word such as "no" as an invalid boolean, not as a host named "no".
    const takesFlag = (options as ExpectedShape[]).some((option) => option.type === "boolean");
    if (takesFlag && typeof value === "string" && !/[.:]/.test(value)) return asMeant({ type: "boolean" }, value);
    return (options as ExpectedShape[]).reduce((respelt, option) => asMeant(option, respelt), value);
  }
  if (entries && isRecord(value)) {
    const present = Object.entries(value).filter(([, field]) => field !== null);
    return Object.fromEntries(
      present.map(([name, field]) => [name, asMeant(entryOf(entries, name) ?? { type: "unknown" }, field)]),
    );
  }
  if (item && Array.isArray(value)) return value.map((each) => (Number.isSafeInteger(each) ? String(each) : each));
  if (typeof value !== "string") return value;

  const word = value.trim().toLowerCase();
  // With a space or a comma in it, the text could be one item or several.
  if (item) return /^[^\s,]+$/.test(value) ? [value] : value;
  if (type === "number" && /^\d+(\.\d+)?s?$/.test(word)) return Number.parseFloat(word);
  if (type === "boolean" && (word === "true" || word === "false")) return word === "true";
  return type === "picklist" || type === "literal" ? word : value;
}
