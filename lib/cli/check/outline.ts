import type { Node, Position, Property } from "../../base/jsonc/parse.ts";
import { nodeAt } from "../../base/jsonc/parse.ts";
import type { Hook } from "../../core/config/handler.ts";
import type { HookFile, Problem } from "../../core/config/hook-file.ts";
import type { GroupNode } from "../../core/config/hooks-block.ts";
import { eventsIn } from "../../core/config/hooks-block.ts";
import { HOST_ONLY_TYPES } from "../../core/config/parse-handler.ts";

export interface HandlerOutline {
  readonly node: Node;
  /** What the parser made of it; `undefined` when it was skipped. */
  readonly hook: Hook | undefined;
}

export interface GroupOutline {
  readonly node: Node;
  readonly matcher: Node | undefined;
  readonly handlers: readonly HandlerOutline[];
}

export interface EventOutline extends Property {
  readonly groups: readonly GroupOutline[];
}

/** Where in the text each part of a parsed hook file is, whether or not the parser could use it. */
export interface Outline {
  readonly events: readonly EventOutline[];
  readonly problems: readonly PlacedProblem[];
}

export interface PlacedProblem extends Problem {
  readonly offset: number;
  /** Set when the problem is only that the handler is of this type, which its agent runs and hookcage does not. */
  readonly hostOnlyType: string | undefined;
}

export function outlineOf(text: string, root: Node | undefined, file: HookFile): Outline {
  const offsetOf = offsets(text);
  const hooks = new Map(file.hooks.map((hook) => [offsetOf(hook), hook]));
  const group = ({ node, matcher, handlers }: GroupNode): GroupOutline => ({
    node,
    matcher,
    handlers: handlers.map((handler) => ({ node: handler, hook: hooks.get(handler.offset) })),
  });
  const events = eventsIn(root).map((event) => ({ ...event, groups: event.groups.map(group) }));
  const handlers = events.flatMap(({ groups }) => groups.flatMap((each) => each.handlers));
  const types = new Map(handlers.map(({ node }) => [node.offset, nodeAt(node, ["type"])?.value]));
  const problems = file.problems.map((problem) => {
    const offset = offsetOf(problem);
    return { ...problem, offset, hostOnlyType: HOST_ONLY_TYPES.find((type) => type === types.get(offset)) };
  });
  return { events, problems };
}

/** The inverse of `locator`. */
function offsets(text: string): (position: Position) => number {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return ({ line, column }) => (lineStarts[line - 1] ?? 0) + column - 1;
}
