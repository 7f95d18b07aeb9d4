// A fallback is a hook in a project's own settings for an agent, behind a line of shell that ends it wherever that
// agent calls hookcage. So people without hookcage get the hook natively, and the others get it once, confined.
import { basename, dirname } from "node:path";

import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/** Looks for the repository's hook file in the project's folder and above it, as hookcage does. */
function findsHookFile({ projectVariable }: Host): string {
  const start = projectVariable ? `\${${projectVariable}:-$PWD}` : "$PWD";
  return `hookcage=/${start}; until [ -z "$hookcage" ] || [ -e "$hookcage/.hookcage/hooks.json" ]; do hookcage=\${hookcage%/*}; done`;
}

/** A line that ends a command wherever the agent calls hookcage. `event` is in the agent's spelling. */
export function registrationGate({ findsRegistration }: Host, event: string): string {
  return `${findsRegistration}; grep -qs ' run --host [a-z]* --event ${event}[ "]' "$hookcage" && exit 0\n`;
}

/**
 * The same, but only while there is a hook file, since hookcage would otherwise not run the hook either. It is a line of
 * its own, so that the shell has left before it parses the hook.
 */
export function fallbackGate(host: Host, event: string): string {
  return `${findsHookFile(host)}; [ -z "$hookcage" ] || { ${registrationGate(host, event).trimEnd()}; }\n`;
}

/**
 * Whether a command under `event` in the settings file at `path` is a fallback. Only the exact gates for that agent and
 * event count, since any other would not end it, and what follows a gate is not reviewed.
 */
export function isFallback(command: unknown, event: string, path: string): boolean {
  if (typeof command !== "string" || !mayBeFallback(command)) return false;
  const host = AGENTS.find((agent) => basename(dirname(path)) === `.${agent.host.name}`)?.host;
  if (host?.findsRegistration === undefined) return false;
  return [fallbackGate, registrationGate].some((gate) => command.startsWith(gate(host, event)));
}

/** Every gate starts like this. */
export function mayBeFallback(command: string): boolean {
  return command.startsWith("hookcage=");
}
