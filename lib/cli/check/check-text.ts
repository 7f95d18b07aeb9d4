import { basename } from "node:path";
import { locator, type Node, nodeAt } from "../../base/jsonc/parse.ts";
import { type Diagnostic, error, quoted, warning } from "../../core/config/diagnostic.ts";
import type { Problem } from "../../core/config/hook-file.ts";
import { matcherFault, matchesEverything } from "../../core/config/matcher.ts";
import { parseHookTree } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { isKnownEvent, rulesFor } from "../../core/event/events.ts";
import { hiddenHooks } from "../../core/hosts/hidden-hooks.ts";
import { blockIn, type EventNode, eventsIn } from "../../core/hosts/hooks-block.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";
import type { CheckContext } from "./check-context.ts";
import { at, type Finding, type PlacedDiagnostic } from "./finding.ts";
import { OWN_FORMAT } from "./formats.ts";
import { hookDiagnostics } from "./handlers.ts";
import {
  eventKeyDiagnostic,
  groupFieldDiagnostics,
  handlerFieldDiagnostics,
  repeatIn,
  topLevelDiagnostics,
} from "./keys.ts";

const WRAPPED = error("misnested", 'this file has its events at the top, without "hooks"', "Move them up.");
const HIDDEN = error("unread-file", "another file in this folder hides these hooks", "Move them into hooks.json.");

/**
 * Everything wrong with a file's hooks, in no particular order.
 * @throws JsoncError when the file as a whole cannot be used.
 */
export async function checkText(text: string, root: Node | undefined, given: CheckContext): Promise<Finding[]> {
  const { path, scope, format } = given;
  const native = format !== OWN_FORMAT;
  const file = format.flat ? undefined : parseHookTree(text, root, { path, scope, native, literal: native });
  const context = file && SCOPES[scope].mayHaveSettings ? { ...given, settings: file.settings } : given;
  const isBare = blockIn(path).length === 0;
  const found = root && !isBare ? [...topLevelDiagnostics(root, format), ...placeDiagnostics(root, context)] : [];
  const hidden = PROFILES.flatMap((agent) => (agent.formats.includes(format) ? hiddenHooks(agent, path) : []));
  for (const event of eventsIn({ path, root }).filter(({ name }) => !format.settings?.includes(name))) {
    found.push(...at(event.key, isBare && event.name === "hooks" ? WRAPPED : eventKeyDiagnostic(event.name, format)));
    if (hidden.some((it) => it.path === path && it.event === event.name)) found.push(...at(event.key, HIDDEN));
    if (format.flat) found.push(...flatDiagnostics(event));
    for (const { node, matcher, handlers } of format.flat ? [] : event.groups) {
      found.push(...groupFieldDiagnostics(node, format));
      if (matcher?.type === "string")
        found.push(...at(matcher, ...matcherDiagnosticsIn(format, event.name, matcher.value)));
      for (const handler of handlers) {
        const hook = file?.hooks.get(handler);
        found.push(...handlerFieldDiagnostics(handler, format));
        if (hook) found.push(...(await hookDiagnostics(hook, handler, context)));
      }
    }
  }
  const locate = locator(text);
  return [
    ...(file?.problems ?? []).flatMap((problem) => problemFindings(problem, context)),
    ...found.map(({ offset, ...diagnostic }) => ({ path, ...locate(offset), ...diagnostic })),
  ];
}

/** What the parser does not report: a matcher that its event ignores, or that breaks the agent's own rules. */
function matcherDiagnosticsIn(format: HookFormat, event: string, matcher: string): Diagnostic[] {
  if (!format.ownMatchers) {
    const isIgnored = isKnownEvent(event) && rulesFor(event).matcherField === undefined;
    if (!isIgnored || matchesEverything(matcher) || matcher === ".*") return [];
    const message = `${event} ignores matchers, so these hooks run every time`;
    return [warning("matcher-ignored", message, 'Remove "matcher", and filter in the hook itself.')];
  }
  const { extraSyntax, toolNamesFix, sharedNames } = format.ownMatchers;
  const fault = matcherFault(extraSyntax ? matcher.replace(extraSyntax, "") : matcher);
  if (fault) return [error("matcher-invalid", fault, "Write a regular expression for the tool's name.")];
  const foreignName = /^(Bash|Edit|Write|Read)(\||$)/.exec(matcher)?.[1];
  if (!toolNamesFix || !foreignName || sharedNames?.includes(foreignName)) return [];
  return [warning("matcher-never-fires", `${format.title} has no tool named "${foreignName}"`, toolNamesFix)];
}

/** Turns a parser problem into a finding, unless the program that reads this file would accept the entry. */
function problemFindings(problem: Problem, { path, format }: CheckContext): Finding[] {
  const { line, column, event = "", severity, code, message, fix } = problem;
  // `timeoutDiagnostic` checks timeouts more precisely.
  if (format.settings?.includes(event) || code === "timeout-clamped") return [];
  if (format !== OWN_FORMAT && ["host-only", "user-only", "unknown-event"].includes(code)) return [];
  if (format.ownMatchers && (code.startsWith("matcher-") || code.startsWith("rule-"))) return [];
  const diagnostic = { severity, code, message, fix };
  return [{ path, line, column, ...(code === "duplicate-key" ? repeatIn(format, diagnostic) : diagnostic) }];
}

/** hookcage does not run hooks in a flat format, so it checks only their shape. */
function flatDiagnostics({ name, value, groups }: EventNode): PlacedDiagnostic[] {
  const actions = ["command", "bash", "powershell", "prompt", "url", "exec", "hooks"];
  const fix = 'Write a list such as [{ "command": "./check.sh" }].';
  if (value.type !== "array") return at(value, error("misnested", `${quoted(name)} must be a list of handlers`, fix));
  return groups
    .filter(({ node }) => !actions.some((action) => nodeAt(node, [action])))
    .flatMap(({ node }) => at(node, error("invalid-field", "this handler has nothing to run", fix)));
}

function placeDiagnostics(root: Node, { path, format: { title, unreadFile } }: CheckContext): PlacedDiagnostic[] {
  if (!unreadFile || !path.endsWith(unreadFile.suffix)) return [];
  return at(root, warning("unread-file", `${title} does not read a file named ${basename(path)} here`, unreadFile.fix));
}
