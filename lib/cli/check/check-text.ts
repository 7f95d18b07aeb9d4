import { basename } from "node:path";
import { nodeAt } from "../../base/jsonc/edit.ts";
import { type Node, valueAt } from "../../base/jsonc/parse.ts";
import type { Grants } from "../../core/config/handler.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import { matcherFault } from "../../core/config/matcher.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { at, error, type PlacedDiagnostic, quoted, warning } from "./finding.ts";
import { hookDiagnostics } from "./handlers.ts";
import { eventDiagnostic, groupFieldDiagnostics, handlerFieldDiagnostics, topLevelDiagnostics } from "./keys.ts";
import { matcherDiagnostics } from "./matchers.ts";
import { type EventOutline, eventsIn, type GroupOutline, itemsOf, type Outline, outlineOf } from "./outline.ts";
import { problemDiagnostic } from "./problems.ts";
import type { Subject } from "./subject.ts";

/**
 * Everything wrong with a file's hooks, in no particular order. `userSettings` decide how a repository's hooks are confined.
 * @throws JsoncError when the file as a whole cannot be used.
 */
export function checkText(
  text: string,
  root: Node | undefined,
  subject: Subject,
  userSettings: Settings,
): PlacedDiagnostic[] {
  const { path, scope, dialect } = subject;
  const general = root ? [...topLevelDiagnostics(root, dialect), ...placeDiagnostics(root, subject)] : [];
  if (dialect.flat) return [...general, ...flatDiagnostics(root, dialect)];

  const file = parseHookFile(text, { path, scope, native: dialect !== DIALECTS.hookcage });
  const outline = outlineOf(text, root, file);
  const shared = sharedGrants(SCOPES[scope].holdsSettings ? file : { settings: userSettings });
  const groupDiagnostics = ({ name }: EventOutline, { node, matcher, handlers }: GroupOutline): PlacedDiagnostic[] => [
    ...groupFieldDiagnostics(node, dialect),
    ...(matcher?.type === "string" ? at(matcher, ...matcherDiagnosticsIn(dialect, name, matcher.value)) : []),
    ...handlers.flatMap(({ node, hook }) => [
      ...handlerFieldDiagnostics(node, dialect),
      ...(hook ? hookDiagnostics(hook, node, subject, shared) : []),
    ]),
  ];
  const events = outline.events.filter(({ name }) => !dialect.settings?.includes(name));
  return [
    ...general,
    ...parserDiagnostics(outline, dialect),
    ...events.flatMap((event) => [
      ...at(event.key, eventDiagnostic(event.name, dialect)),
      ...event.groups.flatMap((group) => groupDiagnostics(event, group)),
    ]),
  ];
}

function sharedGrants({ settings }: Pick<HookFile, "settings">): Grants | "off" {
  return settings.backend === "off" ? "off" : settings.grants;
}

function matcherDiagnosticsIn(dialect: Dialect, event: string, matcher: string): ReturnType<typeof matcherDiagnostics> {
  if (!dialect.ownMatchers && dialect.events.includes(event)) return matcherDiagnostics(event, matcher);
  // Codex's patterns are Rust's, which have flags such as (?i).
  const fault = matcherFault(dialect === DIALECTS.codex ? matcher.replace(/\(\?[a-zA-Z]+\)/g, "") : matcher);
  if (fault) return [error("matcher-invalid", fault, "Write a regular expression for the tool's name.")];
  const claudeName = dialect === DIALECTS.gemini && /^(Bash|Edit|Write|Read)(\||$)/.exec(matcher)?.[1];
  if (!claudeName) return [];
  const fix = "Use Gemini's names, such as run_shell_command, replace, write_file and read_file.";
  return [warning("matcher-never-fires", `${dialect.title} has no tool named "${claudeName}"`, fix)];
}

/** The parser's problems, but for those on matchers and timeouts, which have closer checks of their own. */
function parserDiagnostics({ events, problems }: Outline, dialect: Dialect): PlacedDiagnostic[] {
  const entries = events.flatMap(({ value, groups }) => [
    value,
    ...groups.flatMap((group) => [group, ...group.handlers].map(({ node }) => node)),
  ]);
  const nodes = new Map(entries.map((node) => [node.offset, node]));
  return problems
    .filter(
      ({ event = "", message }) => !dialect.settings?.includes(event) && !/^(matcher |"timeout" is in)/.test(message),
    )
    .flatMap((problem) => {
      const node = nodes.get(problem.offset);
      return at(problem, problemDiagnostic(problem, node && valueAt(node), dialect));
    });
}

/** hookcage does not run these files' hooks, so it checks no more than their shape. */
function flatDiagnostics(root: Node | undefined, dialect: Dialect): PlacedDiagnostic[] {
  const actions = ["command", "bash", "powershell", "prompt", "url", "exec", "hooks"];
  const fix = 'Write a list such as [{ "command": "./check.sh" }].';
  return eventsIn(root).flatMap(({ name, key, value }) => [
    ...at(key, eventDiagnostic(name, dialect)),
    ...(value.type === "array" ? [] : at(value, error("misnested", `${quoted(name)} must be a list of handlers`, fix))),
    ...itemsOf(value)
      .filter((handler) => !actions.some((action) => nodeAt(handler, [action])))
      .flatMap((handler) => at(handler, error("invalid-field", "this handler has nothing to run", fix))),
  ]);
}

function placeDiagnostics(root: Node, { path, dialect }: Subject): PlacedDiagnostic[] {
  if (!path.endsWith("/.claude/hooks.json")) return [];
  const fix = "Move the hooks into .claude/settings.json or .hookcage/hooks.json.";
  return at(root, warning("unread-file", `${dialect.title} does not read a file named ${basename(path)} here`, fix));
}
