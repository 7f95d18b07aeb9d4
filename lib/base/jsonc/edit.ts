// jsonc-parser's own `modify` reformats neighbouring lines and drops their comments, so edits are spliced by offset.
import { createScanner } from "jsonc-parser";
import { HookcageError } from "../errors.ts";
import { formatJson } from "./format.ts";
import { type JsonPath, type Node, nodeAt, parseJsonc } from "./parse.ts";

/**
 * Sets the value at `path`, creating the objects on the way. Every other character of `text` stays.
 * @throws HookcageError when something other than an object is in the way.
 */
export function setValue(text: string, path: JsonPath, value: unknown): string {
  const root = treeOf(text);
  const node = nodeAt(root, path);
  if (node) return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
  const name = path.at(-1);
  if (name === undefined) {
    const comments = text === "" || text.endsWith("\n") ? text : text + newlineOf(text);
    return comments + render(text, value, "") + newlineOf(text);
  }
  const parent = nodeAt(root, path.slice(0, -1));
  if (typeof name === "number" || (parent && parent.type !== "object")) throw inTheWay(path.slice(0, -1), "an object");
  if (!parent) return setValue(text, path.slice(0, -1), { [name]: value });
  return addEntries(text, parent, `${JSON.stringify(name)}: `, [value]);
}

/**
 * Adds one or more values to the end of the list at `path`, creating the list when there is none.
 * @throws HookcageError when something other than a list is there.
 */
export function appendValue(text: string, path: JsonPath, ...values: unknown[]): string {
  const list = nodeAt(treeOf(text), path);
  if (!list) return setValue(text, path, values);
  if (list.type !== "array") throw inTheWay(path, "a list");
  return addEntries(text, list, "", values);
}

/** Removes list items and properties (pass the value node), and keeps their comments. The nodes must not nest. */
export function removeNodes(text: string, nodes: readonly Node[]): string {
  const entries = new Set(nodes.map((node) => (node.parent?.type === "property" ? node.parent : node)));
  const containers = new Set([...entries].flatMap(({ parent }) => parent ?? []));
  const cuts = [...containers].flatMap((container) => cutsIn(text, container, entries)).sort(([a], [b]) => a - b);
  let kept = "";
  let position = 0;
  for (const [start, end] of cuts) {
    kept += text.slice(position, Math.max(position, start));
    position = Math.max(position, end);
  }
  return kept + text.slice(position);
}

type Cut = readonly [start: number, end: number];

function cutsIn(text: string, container: Node, removed: ReadonlySet<Node>): Cut[] {
  const entries = container.children ?? [];
  const lastKept = entries.findLast((entry) => !removed.has(entry));
  const cuts = entries.flatMap((entry, index): Cut[] => {
    const comma = commaAfter(text, entry);
    const commaCut: Cut[] = comma === undefined ? [] : [[comma, comma + 1]];
    if (!removed.has(entry)) {
      return entry === lastKept && commaAfter(text, entries.at(-1) ?? entry) === undefined ? commaCut : [];
    }
    const end = comma === endOf(entry) ? comma + 1 : endOf(entry);
    const before = blankStart(text, entry.offset);
    const after = end + (/^[ \t]*/.exec(text.slice(end))?.[0].length ?? 0);
    const ownsLineStart = text.slice(before, entry.offset).includes("\n");
    if (!ownsLineStart) return [index === 0 ? [entry.offset, after] : [before, end], ...commaCut];
    // The line break before an entry may end a comment, so remove it only if another line break follows the entry.
    return [/[\r\n]/.test(text[after] ?? "") ? [before, after] : [entry.offset, after], ...commaCut];
  });
  const inside: Cut = [container.offset + 1, endOf(container) - 1];
  const bounds = [inside[0], ...entries.flatMap((entry) => [entry.offset, endOf(entry)]), inside[1]];
  const hasComments = bounds.some(
    (start, index) => index % 2 === 0 && text.slice(start, bounds[index + 1]).includes("/"),
  );
  return lastKept || hasComments ? cuts : [inside];
}

/** Adds entries after the last one and its comments, laid out like their neighbours. */
function addEntries(text: string, container: Node, label: string, values: readonly unknown[]): string {
  const last = container.children?.at(-1);
  const closer = endOf(container) - 1;
  const end = blankStart(text, closer);
  const closerHasOwnLine = text.slice(end, closer).includes("\n");
  const trailingComma = last && commaAfter(text, last) !== undefined ? "," : "";

  let added: string;
  if (last && !closerHasOwnLine) {
    added = splice(
      text,
      end,
      end,
      values.map((value) => ` ${label}${JSON.stringify(value)}`).join(",") + trailingComma,
    );
  } else {
    const outer = indentAt(text, container.offset);
    const lastHasOwnLine = last && text.slice(blankStart(text, last.offset), last.offset).includes("\n");
    const indent = lastHasOwnLine ? indentAt(text, last.offset) : outer + indentUnitOf(text);
    const start = newlineOf(text) + indent + label;
    const entry = values.map((value) => start + render(text, value, indent)).join(",") + trailingComma;
    added = closerHasOwnLine
      ? splice(text, end, end, entry)
      : splice(text, end, closer, entry + newlineOf(text) + outer);
  }
  return last && !trailingComma ? splice(added, endOf(last), endOf(last), ",") : added;
}

function render(text: string, value: unknown, indent: string): string {
  return formatJson(value, indentUnitOf(text), indent).replaceAll("\n", newlineOf(text));
}

function commaAfter(text: string, entry: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(entry));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Where the white space that ends at `offset` begins. */
function blankStart(text: string, offset: number): number {
  let start = offset;
  while (/[ \t\r\n]/.test(text[start - 1] ?? "")) start--;
  return start;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function indentUnitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function treeOf(text: string): Node | undefined {
  return parseJsonc("the edited text", text);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}

function inTheWay(path: JsonPath, expected: string): HookcageError {
  return new HookcageError(`${path.length > 0 ? `"${path.join(".")}"` : "the file"} must be ${expected}`);
}
