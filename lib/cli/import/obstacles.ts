import { type Node, nodeAt, valueAt } from "../../base/jsonc/parse.ts";
import type { Hook } from "../../core/config/handler.ts";
import { TARGETS, type Target } from "../../core/hosts/targets.ts";
import type { HookCode } from "../check/hook-code.ts";
import { perPiece } from "../check/per-piece.ts";
import { claudeName } from "./translate.ts";

/** Why a hook is better left with its agent: hookcage would not run it, or not as the agent does. */
export function obstacleTo({ event }: Hook, node: Node, root: Node | undefined, target: Target): string | undefined {
  const field = (name: string): unknown => nodeAt(node, [name])?.value;
  if (isSwitchedOff(field("name") ?? field("command"), root))
    return "it is switched off, and importing would switch it on";
  if (!target.events.includes(event)) return `hookcage is not called for ${event}`;
  if (field("asyncRewake") === true) return `only ${target.title} can wake the model when a hook ends ("asyncRewake")`;
  if (target === TARGETS.gemini && nodeAt(node, ["env"]))
    return 'hookcage has no "env" field; set the variables in the command';
  return undefined;
}

function isSwitchedOff(name: unknown, root: Node | undefined): boolean {
  if (nodeAt(root, ["disableAllHooks"])?.value === true) return true;
  return ["hooksConfig", "hooks"].some((section) => {
    const disabled = nodeAt(root, [section, "disabled"]);
    const names = disabled && valueAt(disabled);
    return nodeAt(root, [section, "enabled"])?.value === false || (Array.isArray(names) && names.includes(name));
  });
}

const wordsIn = perPiece(({ text }) => new Set(text.match(/\w+/g)));

/** The same for what its code says. A guard that waits for a tool name that never comes would pass everything. */
export function obstacleIn({ line, pieces }: HookCode, target: Target): string | undefined {
  if (/\$\{?CLAUDE_PLUGIN_/.test(line.text))
    return "it belongs to a Claude Code plugin, and hookcage sets no $CLAUDE_PLUGIN_ROOT";
  const mentioned = (name: string): boolean => pieces.some((piece) => wordsIn(piece).has(name));
  for (const word of pieces.flatMap((piece) => [...wordsIn(piece)])) {
    const seen = translatedWord(word, target);
    if (seen === word || seen.split(" or ").some(mentioned)) continue;
    return `it looks for "${word}", and under hookcage it would be told ${seen}. Change it, then import again`;
  }
  return undefined;
}

/** What a hook is told in place of one of its host's own names. */
function translatedWord(word: string, target: Target): string {
  if (target === TARGETS.codex) return word === "apply_patch" ? "Edit or Write" : word;
  if (target === TARGETS.salaam) return SALAAM_TOOLS.get(word) ?? word;
  if (target !== TARGETS.gemini) return word;
  // Gemini's "replace" and "glob" are also ordinary words.
  return /^[a-z]+(_[a-z]+)+$/.test(word) ? claudeName(word) : target.host.eventName(word);
}

const SALAAM_TOOLS = new Map([
  ["salaam_local", "Bash or Edit or Write or Read"],
  ["salaam_web_search", "WebSearch"],
  ["salaam_web_fetch", "WebFetch"],
]);
