import { agentTimeoutAt, type CommandHandler, LONGEST_TIMEOUT_SECONDS } from "../../core/config/handler.ts";
import { matcherNames, matchesEverything } from "../../core/config/matcher.ts";
import { namesIn } from "../../core/config/never-fires.ts";
import { rulesFor } from "../../core/event/events.ts";
import { HOST_PROJECT_VARIABLES } from "../../core/hosts/index.ts";
import { secondsIn } from "../../core/hosts/protocol/format.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { withoutOurExports } from "../export/native-hook.ts";

/** A hook as hookcage would write it. */
export interface Translated {
  readonly event: string;
  readonly matcher: string;
  readonly handler: CommandHandler;
}

/** Translates an agent's hook into Claude Code's terms, so that it runs for the same calls under every agent. */
export function translate(native: Translated, agent: Installable): Translated {
  const {
    name,
    host,
    formats: [format],
    importing,
  } = agent;
  const event = host.eventName(native.event);
  const ignored = importing?.ignoredFields ?? [];
  const kept = Object.fromEntries(Object.entries(native.handler).filter(([field]) => !ignored.includes(field)));
  const variables = HOST_PROJECT_VARIABLES.concat(importing?.otherProjectVariable ?? []);
  const projectVariable = new RegExp(`(?<=\\$\\{?)(${variables.join("|")})\\b`, "g");
  const command = withoutOurExports(native.handler.command, agent).replace(projectVariable, "HOOKCAGE_PROJECT_DIR");
  const { timeout } = native.handler;
  const given = timeout && Math.min(secondsIn(format, timeout), LONGEST_TIMEOUT_SECONDS);
  const seconds = given ?? (importing?.waitsLongest ? agentTimeoutAt(event) : undefined);
  const handler: CommandHandler = {
    ...kept,
    type: "command",
    command,
    ...(seconds ? { timeout: seconds } : {}),
    from: [name],
  };

  const unused = matchesEverything(native.matcher) || rulesFor(event).matcherField === undefined;
  if (unused) return { event, matcher: "", handler };
  const text = native.matcher;
  const matcher = importing?.matcher?.({ text, names: namesIn(text), isList: matcherNames(text) !== undefined }, event);
  return { event, matcher: matcher ?? text, handler };
}
