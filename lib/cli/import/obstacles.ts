import { type Node, nodeAt, valueAt } from "../../base/jsonc/parse.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { turnsOff } from "../../core/hosts/protocol/switch.ts";
import type { HookCode } from "../../core/scripts/hook-code.ts";
import { perPiece } from "../../core/scripts/per-piece.ts";
import { formatAt } from "../check/formats.ts";

/** Why none of a file's hooks can move. A package's hooks would run in only one project, and only until its update. */
export function obstacleAt(path: string): string | undefined {
  const { title, packaged } = formatAt(path)?.format ?? {};
  return packaged && `it is part of a ${title} ${packaged.kind}, and would run only in this folder`;
}

/**
 * Why a hook must stay with its agent: hookcage would not run it, or would run it differently.
 * `hidden` are the file's events that another file hides.
 */
export function obstacleTo(
  { event }: HookEntry,
  node: Node,
  { root, hidden }: { readonly root: Node; readonly hidden: readonly string[] },
  agent: Installable,
): string | undefined {
  const field = (name: string): unknown => nodeAt(node, [name])?.value;
  if (isSwitchedOff(field("name") ?? field("command"), root))
    return "it is switched off, and importing would switch it on";
  if (hidden.includes(event))
    return `${agent.title} takes the ${event} hooks from another file, and importing would switch this one on`;
  if (!agent.registration.events.includes(event)) return `hookcage is not called for ${event}`;
  const group = node.parent?.parent?.parent;
  if (nodeAt(group, ["sequential"])?.value === true && (node.parent?.children?.length ?? 0) > 1)
    return "its group runs in order, and hookcage runs hooks side by side";
  if (field("asyncRewake") === true) return `only ${agent.title} can wake the model when a hook ends ("asyncRewake")`;
  return Object.entries(agent.importing?.blockingFields ?? {}).find(
    ([name]) => nodeAt(node, [name]) ?? nodeAt(group, [name]),
  )?.[1];
}

/** Tries every agent's switches, because the agent is only a guess for a file at an unknown path. */
function isSwitchedOff(name: unknown, root: Node | undefined): boolean {
  return PROFILES.flatMap(({ switches = [] }) => switches).some((each) => {
    const node = nodeAt(root, each.setting.split("."));
    return turnsOff(each, node && valueAt(node), name);
  });
}

/** The words in a piece of code, except the value of `hookEventName`: a hook prints that and does not test for it. */
const wordsIn = perPiece(({ code }) => new Set(code.replace(/hookEventName\W{1,8}\w+/g, "").match(/\w+/g)));

/** Why a hook's code keeps it with its agent. A guard that waits for the agent's own tool name would never block. */
export function obstacleIn({ line, pieces }: HookCode, agent: Installable): string | undefined {
  if (/\$\{?CLAUDE_PLUGIN_/.test(line.code))
    return 'it belongs to a Claude Code plugin. To confine those, name the plugin under "extends"';
  const variable = agent.importing?.eventVariables?.find((name) => takesFromEnvironment(pieces, name));
  if (variable)
    return `it reads the variable ${variable}, which only ${agent.title} sets. Take it from the event, then import again`;
  const mentioned = (name: string): boolean => pieces.some((piece) => wordsIn(piece).has(name));
  for (const word of pieces.flatMap((piece) => [...wordsIn(piece)])) {
    const seen = agent.importing?.namesFor?.(word);
    if (!seen || seen.some(mentioned)) continue;
    return `it looks for "${word}", and under hookcage it would be told ${seen.join(" or ")}. Change it, then import again`;
  }
  return undefined;
}

function takesFromEnvironment(pieces: HookCode["pieces"], name: string): boolean {
  const has = (texts: readonly string[], pattern: string): boolean => new RegExp(pattern, "m").test(texts.join("\n"));
  const [shell, foreign] = [pieces.flatMap((it) => it.shell), pieces.flatMap((it) => it.foreign)];
  const isSet = has(
    shell,
    String.raw`(^|[;&|({])\s*((export|local|readonly) +)?${name}=|\b(read( +[-\w]+)*|--arg) +${name}\b`,
  );
  return (
    (has(shell, String.raw`\$\{?${name}\b`) && !isSet) || has(foreign, String.raw`env(iron)?\W{1,2}(get\W\W)?${name}\b`)
  );
}
