import { HookcageError, messageOf } from "../../base/errors.ts";
import { appendValue, removeNodes, setValue } from "../../base/jsonc/edit.ts";
import type { Node } from "../../base/jsonc/parse.ts";
import type { SettingsFile } from "../../base/jsonc/settings-file.ts";
import { requireNoneHidden } from "../../core/hosts/hidden-hooks.ts";
import { blockIn } from "../../core/hosts/hooks-block.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { coversEverything, entriesInText, registrationsIn } from "./entries.ts";
import type { Handlers } from "./handlers.ts";

/**
 * The file's text with exactly one registration for each event. An existing entry keeps its place and a new entry goes
 * last, because Codex withdraws its approval of any hook that moves.
 * @throws HookcageError when `hooks` does not have the shape that the host expects, or other hooks would stop.
 */
export function withRegistration(file: SettingsFile, agent: Installable, handlers: Handlers): string {
  const ours = registrationsIn(file);
  const usable = Map.groupBy(ours.filter(coversEverything), ({ event }) => event);
  const surplus = ours.filter((entry) => !handlers.has(entry.event) || usable.get(entry.event)?.[0] !== entry);
  let text = withoutHandlers(file.text, surplus);
  const remaining = entriesInText(file.path, text).filter((entry) => entry.ours);
  const block = blockIn(file.path);
  try {
    for (const [name, value] of Object.entries(agent.registration.ownFile ?? {})) text = setValue(text, [name], value);
    for (const [event, handler] of handlers) {
      const entry = remaining.find((candidate) => candidate.event === event);
      if (!entry) text = appendValue(text, [...block, event], { hooks: [handler] });
      else if (!Bun.deepEquals({ ...entry.handler }, handler)) {
        text = setValue(text, [...block, event, entry.group, "hooks", entry.index], handler);
      }
    }
  } catch (error) {
    throw error instanceof HookcageError ? new HookcageError(`${file.path}: ${messageOf(error)}`) : error;
  }
  requireNoneHidden(agent, file.path, text);
  return text;
}

/** Removes handlers, then each group and event left empty. An empty `hooks` block goes too, unless `keepBlock`. */
export function withoutHandlers(text: string, handlers: readonly { node: Node }[], { keepBlock = false } = {}): string {
  const removed = new Set(handlers.map(({ node }) => node));
  const entriesLeft = new Map<Node, number>();
  // Iterating a set also visits items added meanwhile, so this loop climbs the tree level by level.
  for (const node of removed) {
    const container = containerOf(node);
    if (!container?.parent || (keepBlock && !containerOf(container)?.parent)) continue;
    const isGroup = container.type === "object" && container.parent.type === "array";
    const left = (entriesLeft.get(container) ?? container.children?.length ?? 0) - 1;
    entriesLeft.set(container, left);
    if (isGroup || left === 0) removed.add(container);
  }
  const outermost = [...removed].filter((node) => !removed.has(containerOf(node) ?? node));
  return removeNodes(text, outermost);
}

function containerOf({ parent }: Node): Node | undefined {
  return parent?.type === "property" ? parent.parent : parent;
}

/** Adds hooks to the text of a hook file or an agent's settings, after those that are there. */
export function withHooksAdded(
  path: string,
  original: string,
  hooks: readonly { event: string; matcher: string; handler: object }[],
): string {
  let text = original;
  for (const [event, ofEvent] of Map.groupBy(hooks, (hook) => hook.event)) {
    const groups = [...Map.groupBy(ofEvent, (hook) => hook.matcher)].map(([matcher, members]) => ({
      matcher: matcher || undefined,
      hooks: members.map(({ handler }) => handler),
    }));
    text = appendValue(text, [...blockIn(path), event], ...groups);
  }
  return text;
}
