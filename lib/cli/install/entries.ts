import { type Node, nodeAt, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { isRecord } from "../../core/event/event.ts";
import { isOurRegistration } from "../../core/hosts/protocol/registration.ts";

/** One handler in a host's settings. */
export interface Entry {
  readonly event: string;
  readonly group: number;
  readonly index: number;
  readonly matcher: unknown;
  readonly handler: Readonly<Record<string, unknown>>;
  readonly node: Node;
  /** Whether it is hookcage's registration. */
  readonly ours: boolean;
}

/** The handlers that a host would find. Of a repeated event, it reads only the last. */
export function entriesIn(root: Node | undefined): Entry[] {
  const hooks = nodeAt(root, ["hooks"]);
  const events = new Map((hooks ? propertiesOf(hooks) : []).map(({ name, value }) => [name, value]));
  return [...events].flatMap(([event, groups]) =>
    itemsOf(groups).flatMap((groupNode, group) => {
      const matcher = nodeAt(groupNode, ["matcher"]);
      const list = nodeAt(groupNode, ["hooks"]);
      // Copilot also takes handlers with no group around them.
      return (list ? itemsOf(list) : [groupNode]).flatMap((node, index): Entry[] => {
        const handler = valueAt(node);
        if (!isRecord(handler)) return [];
        const ours = typeof handler.command === "string" && isOurRegistration(handler.command);
        return [{ event, group, index, matcher: matcher && valueAt(matcher), handler, node, ours }];
      });
    }),
  );
}

function itemsOf(node: Node): readonly Node[] {
  return node.type === "array" ? (node.children ?? []) : [];
}
