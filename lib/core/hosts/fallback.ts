// A fallback is a hook in a project's own settings for an agent, behind a line of shell that ends it wherever that
// agent calls hookcage. So people without hookcage get the hook natively, and the others get it once, confined.
import { basename, dirname } from "node:path";

import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/** `event` is in the agent's spelling. A line of its own, so that the shell has left before it parses the hook. */
export function fallbackGate({ findsRegistration }: Host, event: string): string {
  return `${findsRegistration}; grep -qs ' run --host [a-z]* --event ${event}[ "]' "$hookcage" && exit 0\n`;
}

/**
 * Whether a command under `event` in the settings file at `path` is a fallback. Only the exact gate for that agent and
 * event counts, since any other would not end it, and what follows a gate is not reviewed.
 */
export function isFallback(command: unknown, event: string, path: string): boolean {
  if (typeof command !== "string" || !command.startsWith("hookcage=")) return false;
  const host = AGENTS.find((agent) => basename(dirname(path)) === `.${agent.host.name}`)?.host;
  return host?.findsRegistration !== undefined && command.startsWith(fallbackGate(host, event));
}
