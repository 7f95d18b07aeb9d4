import { relative } from "node:path";
import { withoutComments } from "../../base/shell/comments.ts";
import { quote } from "../../base/shell/quote.ts";
import { quoteVariables } from "../../base/shell/quote-variables.ts";
import { realPath, tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { CommandHandler, HookEntry } from "../../core/config/handler.ts";
import { agentTimeoutAt, PACK_DATA, PACK_ROOT } from "../../core/config/handler.ts";
import { runsUnder } from "../../core/config/hook-match.ts";
import { rulesIn } from "../../core/config/rule-list.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { findScripts } from "../../core/scripts/named-scripts.ts";
import type { Locations } from "../../core/workspace/locations.ts";

/** hookcage sets these variables for every hook, so an exported hook may need them too. */
const EXPORTED = ["HOOKCAGE_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

/** A hook as an agent's own settings hold it. */
export interface NativeHook {
  readonly event: string;
  readonly matcher: string;
  readonly handler: { readonly command: string; readonly args?: readonly string[]; readonly [field: string]: unknown };
}

/** Matches a variable that only hookcage sets, where the code gives it no default. */
const ONLY_UNDER_HOOKCAGE = /\b(?:HOOKCAGE_(?:STATE|CACHE)_DIR|CLAUDE_PLUGIN_DATA)\b(?!:?-[^}])/g;

/** The agent's own name for one of Claude Code's events, if it sends hookcage that event. */
export function nativeEvent(event: string, { registration, host }: Installable): string | undefined {
  return registration.events.find((native) => host.eventName(native) === event);
}

/** Whether hookcage runs a hook under this agent. */
export function runsUnderAgent({ event, handler }: HookEntry, agent: Installable): boolean {
  return nativeEvent(event, agent) !== undefined && runsUnder(handler, agent.name);
}

/**
 * Translates a hook into entries for the agent's settings, as the inverse of `import`, or says why the agent
 * cannot run the hook by itself. An agent takes one `if` rule per entry, so one hook may become several entries.
 */
export function nativeHooks(
  hook: HookEntry,
  agent: Installable,
  scope: Scope,
  locations: Locations,
): NativeHook[] | string {
  const { handler } = hook;
  if (handler.type === "plugin") return "it is TypeScript";
  const { importing, formats } = agent;
  const lacks = (field: string): boolean => importing?.ignoredFields?.includes(field) === true;
  const lacking = (["if", "async"] as const).find((field) => handler[field] && lacks(field));
  if (lacking) return `${agent.title} has no "${lacking}"`;
  const scripts = scriptsOf(handler, scope, locations);
  const variable = [withoutComments(asShell(handler), "shell"), ...scripts]
    .flatMap((text) => text.match(ONLY_UNDER_HOOKCAGE) ?? [])
    .find((name) => handler.pack || name !== PACK_DATA);
  if (variable) return `it uses $${variable}`;

  const { timeout, async, statusMessage } = handler;
  const isDefault = importing?.waitsLongest && timeout === agentTimeoutAt(hook.event);
  const fields = {
    type: "command",
    ...programFor(handler, scripts, agent, locations),
    timeout: timeout === undefined || isDefault ? undefined : timeout * (formats[0]?.milliseconds ? 1000 : 1),
    async,
    onFailure: handler.onFailure === "block" && !lacks("onFailure") ? "block" : undefined,
    statusMessage,
  };
  const place = {
    event: nativeEvent(hook.event, agent) ?? hook.event,
    matcher: importing?.nativeMatcher?.(hook.matcher) ?? hook.matcher,
  };
  return singleRules(handler).map((rule) => ({ ...place, handler: { ...fields, if: rule } }));
}

/**
 * The code of a hook's scripts, without comments. For a repository's hook, only scripts in the workspace are read, so
 * that the fallback is the same on every machine.
 */
function scriptsOf(handler: CommandHandler, scope: Scope, { workspace, home }: Locations): string[] {
  const wanted = (path: string): boolean => !SCOPES[scope].inRepository || isWithin(realPath(path), workspace);
  return findScripts(handler, { workspace, home, wanted, read: tryReadText }).texts.map(({ text, language }) =>
    withoutComments(text, language),
  );
}

/** The project's folder, as one word of shell. */
export function projectRoot(agent: Installable): string {
  const { projectVariable } = agent.host;
  return projectVariable ? unpasted(`"$${projectVariable}"`, agent) : '"$(git rev-parse --show-toplevel)"';
}

/** Removes the exports that `programFor` put before a command, so that importing it again finds the existing hook. */
export function withoutOurExports(command: string, agent: Installable): string {
  const steps = EXPORTED.map((name) => `export ${name}=${projectRoot(agent)}; `);
  return steps.reduce((rest, step) => (rest.startsWith(step) ? rest.slice(step.length) : rest), command);
}

/** Rewrites `$NAME` as `${NAME}` where the agent would paste in a value, so that the shell expands it instead. */
function unpasted(command: string, { importing }: Installable): string {
  const names = importing?.pastesVariables;
  if (!names) return command;
  return quoteVariables(command, names).replace(new RegExp(`\\$(${names.join("|")})\\b`, "g"), "${$1}");
}

/** The command for the agent to run. It first sets the variables that the hook reads and only hookcage provides. */
function programFor(
  handler: CommandHandler,
  scripts: readonly string[],
  agent: Installable,
  { workspace }: Locations,
): Pick<CommandHandler, "command" | "args"> {
  const own = agent.host.projectVariable;
  const rename = (text: string): string => (own ? text.replace(/(?<=\$\{?)HOOKCAGE_PROJECT_DIR\b/g, own) : text);
  const program = { command: rename(handler.command), args: handler.args?.map(rename) };
  const texts = [asShell(program), ...scripts];
  const root = projectRoot(agent);
  const steps = EXPORTED.filter((name) => name !== own && texts.some((text) => text.includes(name))).map(
    (name) => `export ${name}=${root}`,
  );
  if (handler.pack) {
    // Python exits with 2 for a missing script, which would block the very command that installs the pack.
    const missing = `echo ${quote(`The pack ${handler.pack.name} is not installed, so its hook did not run.`)} >&2; exit 1`;
    steps.push(`export ${PACK_ROOT}=${root}/${quote(relative(workspace, handler.pack.folder))}`);
    steps.push(`test -d "$${PACK_ROOT}" || { ${missing}; }`);
  }
  // Claude Code rejects `${CLAUDE_PLUGIN_ROOT}` in its settings, so write `${CLAUDE_PLUGIN_ROOT-}`.
  const line = quoteVariables(asShell(program), [PACK_ROOT], [PACK_ROOT]).replaceAll(
    `\${${PACK_ROOT}}`,
    () => `\${${PACK_ROOT}-}`,
  );
  const takesArgs = steps.length === 0 && program.args && !agent.importing?.ignoredFields?.includes("args");
  return takesArgs ? program : { command: [...steps, handler.from ? line : unpasted(line, agent)].join("; ") };
}

/** A handler as a line of shell. Each argument stays one word, and its placeholders become shell variables. */
export function asShell({ command, args }: Pick<CommandHandler, "command" | "args">): string {
  if (!args) return command;
  const words = [command, ...args].map((word) => quote(word).replace(/\$\{\w+_(PROJECT_DIR|PLUGIN_ROOT)\}/g, `'"$&"'`));
  return `exec ${words.join(" ")}`;
}

/** Splits an `if` into single rules. In a hook written for hookcage, `Edit` also covers `Write`, so both are given. */
function singleRules({ if: text, from }: CommandHandler): (string | undefined)[] {
  if (text === undefined) return [undefined];
  const rules = rulesIn(text).flatMap((rule) =>
    rule.tool === "Edit" && !from ? [rule, { ...rule, tool: "Write" }] : rule,
  );
  return rules.length === 1 ? [text] : rules.map(({ tool, specifier }) => (specifier ? `${tool}(${specifier})` : tool));
}
