// A fallback is a hook in a project's own agent settings, behind a gate: a line of shell that exits if the agent calls
// hookcage. People without hookcage get the hook natively, and the others get it once, confined.
import { basename, dirname } from "node:path";

import { AGENTS, dotFolderOf } from "./index.ts";
import type { Host } from "./protocol/host.ts";

const HAS_HOOK_FILE = '[ -e "$hookcage/.hookcage/hooks.json" ]';

/** Shell code that looks for the hook file in the project's folder, and above it up to the top of the checkout. */
function findsHookFile({ projectVariable }: Host): string {
  const start = projectVariable ? `$(cd "\${${projectVariable}:-.}" && pwd -P)` : "$(pwd -P)";
  return `hookcage=/${start}; until [ -z "$hookcage" ] || [ -e "$hookcage/.git" ] || ${HAS_HOOK_FILE}; do hookcage=\${hookcage%/*}; done`;
}

/** A line of shell that exits if the agent calls hookcage at `event`, which is in the agent's spelling. */
export function registrationGate({ findsRegistration }: Host, event: string): string {
  return `${findsRegistration}; grep -qs ' run --host [a-z]* --event ${event}[ "]' "$hookcage" && exit 0\n`;
}

/**
 * Like `registrationGate`, but exits only if there is a hook file: without one, hookcage would not run the hook.
 * The gate is a line of its own, so that the shell exits before it parses the hook.
 */
export function fallbackGate(host: Host, event: string): string {
  return `${findsHookFile(host)}; ! ${HAS_HOOK_FILE} || { ${registrationGate(host, event).trimEnd()}; }\n`;
}

/**
 * Whether a command under `event` in the settings file at `path` is a fallback. Only the exact gates for that agent and
 * event count: another gate might not exit, and the code after a gate is not reviewed.
 */
export function isFallback(command: unknown, event: string, path: string): boolean {
  if (typeof command !== "string" || !mayBeFallback(command)) return false;
  const host = hostOfSettings(path);
  if (host?.findsRegistration === undefined) return false;
  return [fallbackGate, registrationGate].some((gate) => command.startsWith(gate(host, event)));
}

/** The agent that a project's settings file belongs to. */
export function hostOfSettings(path: string): Host | undefined {
  const folder = basename(dirname(path));
  return AGENTS.find(({ host }) => folder === dotFolderOf(host) || host.bareHookFiles?.test(path))?.host;
}

/** Every gate starts like this. */
export function mayBeFallback(command: string): boolean {
  return command.startsWith("hookcage=");
}
