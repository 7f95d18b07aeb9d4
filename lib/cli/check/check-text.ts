import { basename } from "node:path";
import type { Node, Position } from "../../base/jsonc/parse.ts";
import { itemsOf, locator, nodeAt } from "../../base/jsonc/parse.ts";
import type { Diagnostic } from "../../core/config/diagnostic.ts";
import { error, quoted, warning } from "../../core/config/diagnostic.ts";
import type { Grants } from "../../core/config/handler.ts";
import type { HookFile, Problem } from "../../core/config/hook-file.ts";
import type { GroupNode } from "../../core/config/hooks-block.ts";
import { eventsIn } from "../../core/config/hooks-block.ts";
import { matcherFault } from "../../core/config/matcher.ts";
import { parseHookTree } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";
import { hookDiagnostics } from "./handlers.ts";
import {
  eventDiagnostic,
  groupFieldDiagnostics,
  handlerFieldDiagnostics,
  repeatIn,
  topLevelDiagnostics,
} from "./keys.ts";
import { matcherDiagnostics } from "./matchers.ts";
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
): (Diagnostic & Position)[] {
  const { path, scope, dialect } = subject;
  const locate = locator(text);
  const place = (all: PlacedDiagnostic[]): (Diagnostic & Position)[] =>
    all.sort((a, b) => a.offset - b.offset).map(({ offset, ...diagnostic }) => ({ ...locate(offset), ...diagnostic }));
  const general = root ? [...topLevelDiagnostics(root, dialect), ...placeDiagnostics(root, subject)] : [];
  if (dialect.flat) return place([...general, ...flatDiagnostics(root, dialect)]);

  const file = parseHookTree(text, root, { path, scope, native: dialect !== DIALECTS.hookcage });
  const shared = sharedGrants(SCOPES[scope].holdsSettings ? file : { settings: userSettings });
  const groupDiagnostics = (event: string, { node, matcher, handlers }: GroupNode): PlacedDiagnostic[] => [
    ...groupFieldDiagnostics(node, dialect),
    ...(matcher?.type === "string" ? at(matcher, ...matcherDiagnosticsIn(dialect, event, matcher.value)) : []),
    ...handlers.flatMap((node) => {
      const hook = file.hooks.get(node);
      return [...handlerFieldDiagnostics(node, dialect), ...(hook ? hookDiagnostics(hook, node, subject, shared) : [])];
    }),
  ];
  const events = eventsIn(root).filter(({ name }) => !dialect.settings?.includes(name));
  return [
    ...file.problems.flatMap((problem) => problemDiagnostics(problem, dialect)),
    ...place([
      ...general,
      ...events.flatMap(({ name, key, groups }) => [
        ...at(key, eventDiagnostic(name, dialect)),
        ...groups.flatMap((group) => groupDiagnostics(name, group)),
      ]),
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

/** One of the parser's problems, unless the program that reads this file would not object. */
function problemDiagnostics(problem: Problem, dialect: Dialect): (Diagnostic & Position)[] {
  const { line, column, event = "", code, message, fix, skipped } = problem;
  // Matchers and timeouts have closer checks of their own.
  if (dialect.settings?.includes(event) || code === "matcher-invalid" || code === "timeout-clamped") return [];
  if (dialect !== DIALECTS.hookcage && (code === "host-only" || code === "user-only")) return [];
  const diagnostic = (skipped ? error : warning)(code, message, fix);
  return [{ line, column, ...(code === "duplicate-key" ? repeatIn(dialect, diagnostic) : diagnostic) }];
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
