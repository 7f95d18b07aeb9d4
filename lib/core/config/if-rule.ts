import { join, resolve } from "node:path";
import { isRecord } from "../../base/json.ts";
import { readShell, type ShellLine } from "../../base/shell/commands.ts";
import { anchored } from "../../base/shell/pathnames.ts";
import { type PlainCommand, plainCommands } from "../../base/shell/plain-commands.ts";
import { globMatcher } from "../../base/system/glob.ts";
import { tracer } from "../../base/system/trace.ts";
import { wildcardAccepts } from "../../base/text/wildcard.ts";
import type { EventView } from "../event/event.ts";
import type { MatchPlaces } from "./hook-match.ts";
import { rulesIn } from "./rule-list.ts";

/** As in Claude Code's permission rules, `Edit` and `Read` each stand for a family of tools. */
const FAMILIES = new Map([
  ["Edit", ["Write", "MultiEdit", "NotebookEdit"]],
  ["Read", ["Grep", "Glob"]],
]);

/** Caches parsed shell lines, because dozens of `if` rules may test the same command. */
const shellLines = new WeakMap<EventView, ShellLine>();

/** The part of a tool's input that a rule's brackets describe. */
interface RuleTarget {
  readonly kind: "command" | "path" | "url" | "name";
  readonly text: string;
}

/** Whether any rule in an `if`, such as `Bash(git *)` or `Edit(*.ts)`, covers a tool call. When unsure, it does. */
export function ruleAccepts(rule: string, view: EventView, places: MatchPlaces): boolean {
  const target = targetOf(view);
  const monitors = view.toolNames.includes("Monitor") && target !== undefined;
  return specifiersFor(rule, monitors ? [...view.toolNames, "Bash"] : view.toolNames).some((specifier) => {
    if (specifier === "" || !target) return true;
    if (target.kind === "command") return mayRun(specifier, target.text, view);
    if (target.kind === "path") return mayTouch(specifier, target.text, view, places);
    return nameAccepted(specifier, target) ?? true;
  });
}

/**
 * Whether an `if` covers all that a tool call would do; false when unsure. A hook may approve only such calls. With no
 * `places`, no path is certain.
 */
export function ruleCertainlyCovers(rule: string, view: EventView, places?: MatchPlaces): boolean {
  const specifiers = specifiersFor(rule, view.toolNames);
  const target = targetOf(view);
  if (specifiers.includes("")) return true;
  if (!target) return false;
  if (target.kind === "command") {
    if (specifiers.some((specifier) => !specifier.includes("*") && specifier === target.text.trim())) return true;
    const commands = view.toolNames.includes("Bash") ? plainCommands(target.text) : undefined;
    return commands?.every((command) => specifiers.some((specifier) => isCommand(specifier, command))) ?? false;
  }
  if (target.kind === "path") {
    if (!places) return false;
    // Glob's own pattern can lead out of the folder that it searches.
    const leaves = view.toolNames.includes("Glob") && /(^|[{,])[/~]|\.\./.test(String(inputOf(view).pattern));
    return (
      !leaves &&
      spellingsOf(target.text, view, places).every(pathMatcher(specifiers, { ...places, checkouts: places.worktrees }))
    );
  }
  return specifiers.some((specifier) => nameAccepted(specifier, target));
}

/** The text in the brackets of each rule that names this tool. */
function specifiersFor(rule: string, toolNames: readonly string[]): string[] {
  const rules = rulesIn(rule).filter(({ tool }) => toolNames.some((name) => namesTool(tool, name)));
  return rules.map(({ specifier }) => specifier);
}

function namesTool(tool: string, name: string): boolean {
  if (wildcardAccepts(tool, name) || FAMILIES.get(tool)?.includes(name)) return true;
  return tool.startsWith("mcp__") && name.startsWith(`${tool}__`);
}

function inputOf({ event }: EventView): Record<string, unknown> {
  return isRecord(event.tool_input) ? event.tool_input : {};
}

function targetOf(view: EventView): RuleTarget | undefined {
  const input = inputOf(view);
  const target = (kind: RuleTarget["kind"], text: unknown): RuleTarget | undefined =>
    typeof text === "string" ? { kind, text } : undefined;
  // The model writes the input, so a field that the tool ignores must not stand in for the one that it uses.
  if (view.toolNames.includes("Bash") || view.toolNames.includes("Monitor")) return target("command", input.command);
  if (view.toolNames.includes("WebFetch")) return target("url", input.url);
  if (view.toolNames.includes("Agent")) return target("name", input.subagent_type);
  if (view.toolNames.includes("Skill")) return target("name", input.skill);
  return (
    target("path", input.file_path ?? input.notebook_path ?? input.path) ??
    target("command", input.command) ??
    target("url", input.url) ??
    target("name", input.subagent_type ?? input.skill)
  );
}

/** Whether a specifier accepts a name or a URL's domain. `undefined` when that cannot be determined. */
function nameAccepted(specifier: string, { kind, text }: RuleTarget): boolean | undefined {
  if (kind === "name") return wildcardAccepts(specifier, text);
  const host = URL.parse(text)?.hostname.replace(/\.$/, "");
  if (host === undefined || !specifier.startsWith("domain:")) return undefined;
  return wildcardAccepts(specifier.slice("domain:".length).toLowerCase(), host);
}

/** "git *" and the older "git:*" both cover a bare "git". */
function commandAccepted(specifier: string, text: string): boolean {
  const pattern = specifier.replace(/:\*$/, " *");
  return wildcardAccepts(pattern, text) || `${text} *` === pattern;
}

function mayRun(specifier: string, command: string, view: EventView): boolean {
  if (commandAccepted(specifier, command.trim())) return true;
  const line = shellLines.getOrInsertComputed(view, () => readShell(command, { runners: true }));
  return (
    !line.complete ||
    line.commands.some(({ program, argv }) => {
      const isComputed = /[$`]/.test(program);
      const spellings = [argv, [program, ...argv.slice(1)]];
      return isComputed || spellings.some((words) => mayBecome(specifier, words.join(" ")));
    })
  );
}

/** Whether a command is covered, or may be once the shell has filled in its variables and substitutions. */
function mayBecome(specifier: string, text: string): boolean {
  if (commandAccepted(specifier, text)) return true;
  const [known = "", ...computed] = text.split(/[$`]/, 2);
  const [fixed = "", ...wild] = specifier.replace(/:\*$/, " *").split("*", 2);
  return computed.length > 0 && (`${fixed} `.startsWith(known) || (wild.length > 0 && known.startsWith(fixed)));
}

/**
 * Whether a rule may cover a path. This includes Claude Code's readings: a glob starts at the agent's current folder
 * (or anywhere, after two stars), case is ignored, and a search is tested by its pattern.
 */
function mayTouch(specifier: string, path: string, view: EventView, places: MatchPlaces): boolean {
  const { pattern } = inputOf(view);
  if (typeof pattern === "string" && wildcardAccepts(specifier, pattern)) return true;
  const { workspace, home, checkouts = [] } = places;
  // In Claude Code's user settings, a single leading slash means ~/.claude.
  const start = /^\/(?!\/)/.test(specifier) ? join(home, ".claude") : resolve(workspace, view.event.cwd ?? "");
  const spellings = spellingsOf(path, view, places);
  const matches = (folders: readonly string[], spell: (text: string) => string): boolean => {
    const [first = "", ...others] = folders.map(spell);
    return spellings
      .map(spell)
      .some(pathMatcher([spell(specifier)], { workspace: first, checkouts: others, home: spell(home) }));
  };
  // Try each set of base folders separately, because a glob sees only the part of a path below its base.
  return [[workspace, ...checkouts], [specifier.startsWith("**/") ? "/" : start]].some(
    (folders) => matches(folders, String) || matches(folders, (text) => text.toLowerCase()),
  );
}

function isCommand(specifier: string, { argv, text }: PlainCommand): boolean {
  // A space inside a word must not pass for the space between two, so only a wildcard matches it.
  if (commandAccepted(specifier, argv.map((word) => word.replaceAll(" ", "\0")).join(" "))) return true;
  // Also try the text with its quotes, unless the rule has an inner wildcard, which could end inside a quoted word.
  return !specifier.slice(0, -1).includes("*") && commandAccepted(specifier, text);
}

/** A path as written, and where it leads: tools differ in whether they expand `~`, and in when they apply `..`. */
function spellingsOf(path: string, { event }: EventView, { workspace, home }: MatchPlaces): string[] {
  const cwd = resolve(event.cwd ?? workspace);
  const trace = tracer();
  return [...new Set([path, path.replace(/^~(?=\/|$)/, () => home)])].flatMap((spelling) => {
    const tidy = resolve(cwd, spelling);
    return [tidy, trace(tidy).path, resolve(trace(anchored(spelling, cwd)).path)];
  });
}

function pathMatcher(specifiers: readonly string[], places: MatchPlaces): (path: string) => boolean {
  // In a rule, as in Claude Code, `//` starts at the root and a single `/` at the workspace.
  const globs = specifiers.map((glob) => (glob.startsWith("//") ? glob.slice(1) : glob.replace(/^\//, "./")));
  return globMatcher(globs, places);
}
