import { getNodeValue, type Node, type ParseError, parseTree, stripComments } from "jsonc-parser";
import { HookcageError } from "../errors.ts";

export type { Node };

export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A file that is not JSONC, or whose content as a whole cannot be used. */
export class JsoncError extends HookcageError {
  constructor(
    path: string,
    readonly position: Position,
    readonly reason: string,
    readonly code = "syntax",
    readonly fix = "Correct the JSON at or just before this place.",
  ) {
    super(`${path}:${position.line}:${position.column}: ${reason}`);
  }
}

/** The meaning of each of jsonc-parser's error codes, which start at 1. */
const SYNTAX_ERRORS = [
  "unexpected text",
  "malformed number",
  "expected a property name in double quotes",
  "expected a value",
  "expected a colon",
  "expected a comma",
  "expected a closing brace",
  "expected a closing bracket",
  "expected the end of the file",
  "malformed comment",
  "unclosed comment",
  "unclosed string",
  "unfinished number",
  "malformed \\u escape",
  "unknown escape; write a backslash as \\\\",
  "control character in a string",
];

const START: Position = { line: 1, column: 1 };

/** Decodes UTF-8, dropping a byte order mark. */
export function decodeText(path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new JsoncError(path, START, "the file is not UTF-8 text; save it as UTF-8");
  }
}

/**
 * Parses JSON with comments and trailing commas. Gives `undefined` for a text with no value in it.
 * @throws JsoncError at the first syntax error.
 */
export function parseJsonc(path: string, text: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    if (error instanceof RangeError) throw new JsoncError(path, START, "values are nested too deeply");
    throw error;
  }
  const [first] = errors;
  if (!first) return root;
  const reason = text[first.offset] === "\0" ? "the file is not UTF-8 text; save it as UTF-8" : undefined;
  throw new JsoncError(path, locator(text)(first.offset), reason ?? SYNTAX_ERRORS[first.error - 1] ?? "not JSON");
}

export { stripComments };

export function valueAt(node: Node): unknown {
  return getNodeValue(node);
}

export interface Property {
  readonly name: string;
  readonly key: Node;
  readonly value: Node;
}

/** An object's properties in file order, repeated names included. */
export function propertiesOf(node: Node | undefined): Property[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [{ name: String(key.value), key, value }] : [],
  );
}

export function itemsOf(node: Node | undefined): Node[] {
  return node?.type === "array" ? (node.children ?? []) : [];
}

/** The property names and list indexes that lead to a value. */
export type JsonPath = readonly (string | number)[];

/** The value at `path`. If a name is repeated the last one wins, as in `JSON.parse` and so in the hosts. */
export function nodeAt(root: Node | undefined, path: JsonPath): Node | undefined {
  return path.reduce<Node | undefined>((node, step) => {
    if (typeof step === "number") return itemsOf(node)[step];
    return propertiesOf(node).findLast(({ name }) => name === step)?.value;
  }, root);
}

/** The first property that repeats a name in its object, searching `depth` levels of nested objects. */
export function firstRepeatedProperty(node: Node, depth = Number.POSITIVE_INFINITY): Property | undefined {
  const seen = new Set<string>();
  for (const property of propertiesOf(node)) {
    if (seen.has(property.name)) return property;
    seen.add(property.name);
    const inner = depth > 1 && property.value.type === "object" && firstRepeatedProperty(property.value, depth - 1);
    if (inner) return inner;
  }
  return undefined;
}

/** Turns offsets in `text` into lines and columns. Rising offsets take only one pass over the text. */
export function locator(text: string): (offset: number) => Position {
  let line = 1;
  let lineStart = 0;
  return (offset) => {
    if (offset < lineStart) [line, lineStart] = [1, 0];
    for (let end = text.indexOf("\n", lineStart); end >= 0 && end < offset; end = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = end + 1;
    }
    return { line, column: offset - lineStart + 1 };
  };
}

/** The inverse of `nodeAt`. */
export function pathTo(node: Node): JsonPath {
  const { parent } = node;
  if (!parent) return [];
  if (parent.type === "array") return [...pathTo(parent), itemsOf(parent).indexOf(node)];
  return parent.type === "property" ? [...pathTo(parent), parent.children?.[0]?.value] : pathTo(parent);
}
