// A fallback is a hook in a project's own settings for an agent, behind a line of shell that ends it wherever that
// agent calls hookcage. So people without hookcage get the hook natively, and the others get it once, confined.

import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/** `event` is in the agent's spelling. A line of its own, so that the shell has left before it parses the hook. */
export function fallbackGate({ findsRegistration }: Host, event: string): string {
  return `${findsRegistration}; grep -qs ' run --host [a-z]* --event ${event}[ "]' "$hookcage" && exit 0\n`;
}

/** The command behind the gate, if this is a fallback. Only the exact gate counts, since what follows it is not reviewed. */
export function behindGate(command: string): string | undefined {
  if (!command.startsWith("hookcage=")) return undefined;
  const event = / --event (\w+)/.exec(command)?.[1] ?? "";
  const gate = AGENTS.flatMap(({ host }) => (host.findsRegistration ? fallbackGate(host, event) : [])).find((each) =>
    command.startsWith(each),
  );
  return gate && command.slice(gate.length);
}

export function isFallback(command: string): boolean {
  return behindGate(command) !== undefined;
}
