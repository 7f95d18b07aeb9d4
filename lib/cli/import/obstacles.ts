import { type Node, nodeAt, valueAt } from "../../base/jsonc/parse.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { turnsOff } from "../../core/hosts/protocol/setting.ts";
import { formatAt } from "../check/formats.ts";
import type { HookCode } from "../check/hook-code.ts";
import { perPiece } from "../check/per-piece.ts";

/** Why none of a file's hooks can move: taken out of a package, they would run in one project, and only until its update. */
export function obstacleAt(path: string): string | undefined {
  const { title, packaged } = formatAt(path)?.format ?? {};
  return packaged && `it is part of a ${title} ${packaged.kind}, and would run only in this folder`;
}

/** Why a hook is better left with its agent: hookcage would not run it, or not as the agent does. */
export function obstacleTo(
  { event }: HookEntry,
  node: Node,
  root: Node | undefined,
  agent: Installable,
): string | undefined {
  const field = (name: string): unknown => nodeAt(node, [name])?.value;
  if (isSwitchedOff(field("name") ?? field("command"), root))
    return "it is switched off, and importing would switch it on";
  if (!agent.registration.events.includes(event)) return `hookcage is not called for ${event}`;
  const group = node.parent?.parent?.parent;
  if (nodeAt(group, ["sequential"])?.value === true && (node.parent?.children?.length ?? 0) > 1)
    return "its group runs in order, and hookcage runs hooks side by side";
  if (field("asyncRewake") === true) return `only ${agent.title} can wake the model when a hook ends ("asyncRewake")`;
  return Object.entries(agent.importing?.blockingFields ?? {}).find(([name]) => nodeAt(node, [name]))?.[1];
}

/** Any agent's switch counts, since the agent of a file in no telling place is only a guess. */
function isSwitchedOff(name: unknown, root: Node | undefined): boolean {
  return PROFILES.flatMap(({ switches = [] }) => switches).some((each) => {
    const node = nodeAt(root, each.setting.split("."));
    return turnsOff(each, node && valueAt(node), name);
  });
}

/** Not the event that a hook names in its answer, which it does not look for. */
const wordsIn = perPiece(({ code }) => new Set(code.replace(/hookEventName\W{1,8}\w+/g, "").match(/\w+/g)));

/** The same for what its code says. A guard that waits for a tool name that never comes would pass everything. */
export function obstacleIn({ line, pieces }: HookCode, agent: Installable): string | undefined {
  if (/\$\{?CLAUDE_PLUGIN_/.test(line.code))
    return 'it belongs to a Claude Code plugin. To confine those, name the plugin under "extends"';
  const mentioned = (name: string): boolean => pieces.some((piece) => wordsIn(piece).has(name));
  for (const word of pieces.flatMap((piece) => [...wordsIn(piece)])) {
    const seen = agent.importing?.namesFor?.(word);
    if (!seen || seen.some(mentioned)) continue;
    return `it looks for "${word}", and under hookcage it would be told ${seen.join(" or ")}. Change it, then import again`;
  }
  return undefined;
}
