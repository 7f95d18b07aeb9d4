import { type CommandHandler, LONGEST_TIMEOUT_SECONDS } from "../../core/config/handler.ts";
import { matcherNames, matchesEverything } from "../../core/config/matcher.ts";
import { rulesFor } from "../../core/event/events.ts";
import { gemini } from "../../core/hosts/gemini/adapter.ts";
import { TARGETS, type Target } from "../../core/hosts/targets.ts";
import { HOST_PROJECT_VARIABLES } from "../check/hook-code.ts";
import { namesIn } from "../check/matchers.ts";

/** A hook as hookcage would write it. */
export interface Translated {
  readonly event: string;
  readonly matcher: string;
  readonly handler: CommandHandler;
}

/** Fields that a host passes over, and that would begin to change the hook if they came along. */
const IGNORED_FIELDS: Readonly<Record<string, readonly string[]>> = {
  codex: ["if", "args"],
  gemini: ["if", "args", "async", "onFailure"],
};
const PROJECT_VARIABLE = new RegExp(
  `(?<=\\$\\{?)(${[...HOST_PROJECT_VARIABLES, "SALAAM_PROJECT_DIR"].join("|")})\\b`,
  "g",
);

/** Puts one of a host's hooks in Claude Code's terms, so that it runs for the same calls under every agent. */
export function translate(native: Translated, target: Target): Translated {
  const event = target.host.eventName(native.event);
  const ignored = IGNORED_FIELDS[target.name] ?? [];
  const kept = Object.fromEntries(Object.entries(native.handler).filter(([name]) => !ignored.includes(name)));
  const command = native.handler.command.replace(PROJECT_VARIABLE, "HOOKCAGE_PROJECT_DIR");
  const { timeout } = native.handler;
  const seconds = timeout && Math.min(target === TARGETS.gemini ? timeout / 1000 : timeout, LONGEST_TIMEOUT_SECONDS);
  const handler: CommandHandler = { ...kept, type: "command", command, ...(seconds ? { timeout: seconds } : {}) };

  const unused = matchesEverything(native.matcher) || rulesFor(event).matcherField === undefined;
  if (unused) return { event, matcher: "", handler };
  return { event, matcher: target === TARGETS.gemini ? geminiMatcher(native.matcher, event) : native.matcher, handler };
}

/** A pattern is kept as it is: a tool also matches by its host's name, so it goes on working under Gemini. */
function geminiMatcher(matcher: string, event: string): string {
  if (event === "Notification") return matcher.replace("ToolPermission", "permission_prompt");
  const names = rulesFor(event).matcherField === "tool_name" ? namesIn(matcher) : undefined;
  if (!names) return matcher;
  const known = [...new Set(names.filter((name) => claudeName(name) !== name).map(claudeName))];
  const others = names.filter((name) => claudeName(name) === name);
  if (others.length === 0) return known.join("|");
  // Gemini finds a name anywhere in a tool's, so "shell" must stay a pattern: as a plain name it would be exact.
  const pattern = matcherNames(matcher) ? `(${others.join("|")})` : matcher;
  return known.length === 0 ? pattern : `^(${known.join("|")})$|${pattern}`;
}

/** What hooks see as the name of one of Gemini's tools. */
export function claudeName(tool: string): string {
  return gemini.normalise({ tool_name: tool }, "BeforeTool").event.tool_name ?? tool;
}
