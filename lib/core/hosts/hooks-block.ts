// Locates the parts of the block of hooks in a file's syntax tree, whether or not they are well formed.
import { itemsOf, type JsonPath, type Node, nodeAt, type Property, propertiesOf } from "../../base/jsonc/parse.ts";
import { AGENTS } from "./index.ts";

export interface ParsedFile {
  readonly path: string;
  readonly root: Node | undefined;
}

/** An item in an event's list, which should be `{ "matcher": ..., "hooks": [...] }`. */
export interface GroupNode {
  readonly node: Node;
  readonly matcher: Node | undefined;
  /** The value of its `hooks`. Copilot and Cursor have none: there the item itself is a handler. */
  readonly list: Node | undefined;
  readonly handlers: readonly Node[];
}

export interface EventNode extends Property {
  readonly groups: readonly GroupNode[];
}

/** Where the file at `path` has its events: under `hooks`, or at the top. */
export function blockIn(path: string): JsonPath {
  return AGENTS.some(({ host }) => host.bareHookFiles?.test(path)) ? [] : ["hooks"];
}

/** Every event in file order, even where an event or `hooks` itself is repeated. */
export function eventsIn({ path, root }: ParsedFile): EventNode[] {
  if (blockIn(path).length === 0) return propertiesOf(root).map(eventNode);
  return propertiesOf(root).flatMap(({ name, value }) => (name === "hooks" ? propertiesOf(value).map(eventNode) : []));
}

/** The events that an agent finds: of a repeated key, `JSON.parse` keeps only the last. */
export function eventsReadByAgent({ path, root }: ParsedFile): EventNode[] {
  const events = propertiesOf(nodeAt(root, blockIn(path))).map(eventNode);
  return [...new Map(events.map((event) => [event.name, event])).values()];
}

function eventNode(property: Property): EventNode {
  return { ...property, groups: itemsOf(property.value).map(groupNode) };
}

function groupNode(node: Node): GroupNode {
  const list = nodeAt(node, ["hooks"]);
  return { node, matcher: nodeAt(node, ["matcher"]), list, handlers: itemsOf(list) };
}
