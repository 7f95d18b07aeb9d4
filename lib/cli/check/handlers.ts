import { messageOf } from "../../base/errors.ts";
import { type Node, nodeAt } from "../../base/jsonc/parse.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { withPersonalGrants } from "../../core/allowed/choices.ts";
import { type Diagnostic, error, quoted, snippet, warning } from "../../core/config/diagnostic.ts";
import { mergeGrants } from "../../core/config/grants.ts";
import {
  type CommandHandler,
  type Handler,
  type HookEntry,
  LONGEST_TIMEOUT_SECONDS,
} from "../../core/config/handler.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { isKnownEvent, rulesFor } from "../../core/event/events.ts";
import { AGENTS, HOST_PROJECT_VARIABLES } from "../../core/hosts/index.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";
import { anyWorkspaceFor, type HookCode, readHookCode } from "../../core/scripts/hook-code.ts";
import { fieldMistakenFor, variablesIn } from "../../core/scripts/variables.ts";
import type { PinReader } from "../../core/trust/pin-reader.ts";
import { mainFileOf, requestFor } from "../common/workspace.ts";
import type { CheckContext } from "./check-context.ts";
import type { ComparedHook } from "./differences.ts";
import { differencesOf } from "./differences.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";
import { AGENT_FORMATS, OWN_FORMAT } from "./formats.ts";
import { namedNeeds } from "./needs.ts";
import { builtinDiagnostics, pluginDiagnostics } from "./plugins.ts";
import { programDiagnostics } from "./programs.ts";

/** What is wrong with a hook that the parser accepted. */
export async function hookDiagnostics(hook: HookEntry, node: Node, context: CheckContext): Promise<PlacedDiagnostic[]> {
  const { handler, event } = hook;
  const field = (name: string): Node => nodeAt(node, [name]) ?? node;
  const diagnostics = at(field("timeout"), timeoutDiagnostic(handler.timeout, context.format));
  if (handler.onFailure === "block" && (handler.async || (isKnownEvent(event) && rulesFor(event).block === "none"))) {
    const message = `${handler.async ? "an async hook" : `a ${event} hook`} cannot block, even when it fails`;
    const fix = `Remove "onFailure"${handler.async ? ' or "async"' : ""}.`;
    diagnostics.push(...at(field("onFailure"), warning("cannot-block", message, fix)));
  }
  diagnostics.push(...pinDiagnostics(handler, field("pin"), context));
  if (handler.type === "command")
    return [...diagnostics, ...at(field("command"), ...commandDiagnostics(handler, event, context))];
  if (handler.path !== undefined)
    return [...diagnostics, ...at(field("path"), ...pluginDiagnostics(handler.path, context))];
  return [...diagnostics, ...at(field("name"), ...(await builtinDiagnostics(handler, event, context.scope)))];
}

function pinDiagnostics({ pin = [] }: Handler, node: Node, context: CheckContext): PlacedDiagnostic[] {
  if (!context.placed || !SCOPES[context.scope].inRepository) return [];
  return pin.flatMap((pattern, index) => at(nodeAt(node, [index]) ?? node, pinDiagnostic(pattern, context.pins)));
}

function pinDiagnostic(pattern: string, reader: PinReader): Diagnostic | undefined {
  try {
    if (!reader.listsNothing(pattern)) return undefined;
  } catch (fault) {
    return error("unusable-pin", messageOf(fault), "Until then this version cannot be approved.");
  }
  const fix = "Write a path or glob from the workspace's root, with no variable. To match folders, end it in /.";
  return warning("empty-pin", `the pin ${quoted(pattern)} matches no file`, fix);
}

function timeoutDiagnostic(timeout: number | undefined, format: HookFormat): Diagnostic | undefined {
  if (timeout === undefined) return undefined;
  const [unit, other, meant] = format.milliseconds
    ? ["milliseconds", "seconds", timeout < 100 && timeout * 1000]
    : ["seconds", "milliseconds", !format.millisecondsFrom && timeout >= 1000 && timeout % 500 === 0 && timeout / 1000];
  const mixUp = `"timeout" is in ${unit}, and ${timeout} looks like ${other}`;
  if (meant) return warning("timeout-unit", mixUp, `Write ${meant}.`);
  if (timeout <= LONGEST_TIMEOUT_SECONDS || format !== OWN_FORMAT) return undefined;
  const message = `"timeout" is clamped to ${LONGEST_TIMEOUT_SECONDS} seconds`;
  return warning("timeout-clamped", message, `Write ${LONGEST_TIMEOUT_SECONDS} or less.`);
}

function commandDiagnostics(handler: CommandHandler, event: string, context: CheckContext): Diagnostic[] {
  const { scope, locations, format, scripts } = context;
  const code = readHookCode(handler, scope, locations, scripts);
  const diagnostics = [
    ...programDiagnostics(code, context),
    ...variableDiagnostics(handler, code, context),
    ...differenceDiagnostics({ event, handler, code, scope }, format),
  ];
  if (format !== OWN_FORMAT) return diagnostics;

  const anywhere = anyWorkspaceFor(scope, locations);
  const portable = anywhere === locations ? code : readHookCode(handler, scope, anywhere, scripts);
  const granted = withPersonalGrants(handler, context.choices);
  const request = requestFor({ event, handler: granted }, mainFileOf(scope), { locations: anywhere, sources: [] });
  const hook = resolveHook(request.hook, mainFileOf(scope), { ...request, settings: context.settings });
  const needs = namedNeeds(portable, { ...request, hook });
  const grantable = needs.filter(({ grants }) => grants);
  if (grantable.length > 0) {
    const grants = snippet(mergeGrants(grantable.map((need) => need.grants ?? {})));
    const message = `the sandbox would refuse what this hook seems to do: ${grantable.map(({ action }) => action).join("; ")}`;
    diagnostics.push(warning("missing-grant", message, `If it should, add to the handler: "sandbox": ${grants}`));
  }
  for (const { action, grants, advice } of needs) {
    if (advice && !grants) diagnostics.push(warning("sandbox-refuses", `${action}, which the sandbox refuses`, advice));
  }
  return diagnostics;
}

/** In an agent's file, notes all that importing would change. In a hook file, warns of what a hook would be denied. */
function differenceDiagnostics(hook: ComparedHook, format: HookFormat): Diagnostic[] {
  const agent = INSTALLABLE.find(({ formats }) => formats[0] === format);
  if (!agent && format !== OWN_FORMAT) return [];
  const event = agent?.host.eventName(hook.event) ?? hook.event;
  return differencesOf({ ...hook, event, agent }).flatMap(({ code, effect, message, fix }) => {
    if (!agent) return effect === "loses" || code === "approval-ignored" ? warning(code, message, fix) : [];
    const start = effect === "loses" ? "import leaves this hook here" : "once this hook is imported";
    return { severity: "note", code, message: `${start}: ${message}`, fix } as const;
  });
}

function variableDiagnostics(
  handler: Handler,
  { line, pieces }: HookCode,
  { format, locations }: CheckContext,
): Diagnostic[] {
  const assigned = new Set(pieces.flatMap((piece) => variablesIn(piece).assigned));
  return pieces.flatMap((piece) => {
    const where = piece.path ? ` in ${abbreviatePath(piece.path, locations.workspace, locations.home)}` : "";
    const { uses } = variablesIn(piece);
    const required = new Set(uses.filter(({ optional }) => !optional).map(({ name }) => name));
    // Only a warning in a script, which may try the variable first and then read the event.
    const severity = (name: string): typeof error => (piece === line && required.has(name) ? error : warning);
    return [...new Set(uses.map(({ name }) => name))].flatMap((name) => {
      if (assigned.has(name)) return [];
      const field = fieldMistakenFor(name);
      if (field && (required.has(name) || !/stdin|\bcat\b|\bjq\b/.test(piece.code))) {
        const fix = `Read the event on standard input: jq -r ${field}`;
        return severity(name)("unset-variable", `no agent sets $${name}${where}`, fix);
      }
      const fix = required.has(name) ? foreignVariableFix(name, handler, format) : undefined;
      return fix ? severity(name)("unset-variable", `$${name}${where} is not set for this hook`, fix) : [];
    });
  });
}

/** Advice for a variable that is set only under another agent or format. */
function foreignVariableFix(name: string, { hosts }: Handler, format: HookFormat): string | undefined {
  const owner = AGENT_FORMATS.find(({ ownVariables }) => ownVariables && name.startsWith(ownVariables.prefix));
  if (owner && owner !== format) return owner.ownVariables?.fix;
  const setter = AGENTS.find(({ host }) => host.projectVariable === name)?.host.name;
  const isOneAgents =
    HOST_PROJECT_VARIABLES.includes(name) && format === OWN_FORMAT && !hosts?.every((host) => host === setter);
  return isOneAgents ? "Write $HOOKCAGE_PROJECT_DIR, which is set under every agent." : format.missingVariables?.[name];
}
