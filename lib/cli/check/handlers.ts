import type { Node } from "../../base/jsonc/parse.ts";
import { nodeAt } from "../../base/jsonc/parse.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import type { Diagnostic } from "../../core/config/diagnostic.ts";
import { error, snippet, warning } from "../../core/config/diagnostic.ts";
import { type CommandHandler, type Grants, type Hook, LONGEST_TIMEOUT_SECONDS } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { isKnownEvent, rulesFor } from "../../core/event/events.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";
import { anyWorkspaceFor, HOST_PROJECT_VARIABLES, type HookCode, readHookCode } from "./hook-code.ts";
import { ruleDiagnostic } from "./matchers.ts";
import { describeNeed, mergeGrants, needsOf } from "./needs.ts";
import { builtinDiagnostics, pluginDiagnostics } from "./plugins.ts";
import { programDiagnostics } from "./programs.ts";
import type { Subject } from "./subject.ts";
import { fieldMistakenFor, variablesIn } from "./variables.ts";

/** What is wrong with a hook that the parser accepted. `shared` are the grants that the user gives to every hook. */
export function hookDiagnostics(hook: Hook, node: Node, subject: Subject, shared: Grants | "off"): PlacedDiagnostic[] {
  const { handler, event, matcher } = hook;
  const field = (name: string): Node => nodeAt(node, [name]) ?? node;
  const diagnostics = at(field("timeout"), timeoutDiagnostic(handler.timeout, subject.dialect));
  if (handler.if !== undefined && !subject.dialect.ownMatchers) {
    diagnostics.push(...at(field("if"), ruleDiagnostic(handler.if, event, matcher)));
  }
  if (handler.onFailure === "block" && (handler.async || (isKnownEvent(event) && rulesFor(event).block === "none"))) {
    const message = `${handler.async ? "an async hook" : `a ${event} hook`} cannot block, even when it fails`;
    const fix = `Remove "onFailure"${handler.async ? ' or "async"' : ""}.`;
    diagnostics.push(...at(field("onFailure"), warning("cannot-block", message, fix)));
  }
  if (handler.type === "command")
    return [...diagnostics, ...at(field("command"), ...commandDiagnostics(handler, subject, shared))];
  if (handler.path !== undefined)
    return [...diagnostics, ...at(field("path"), ...pluginDiagnostics(handler.path, subject))];
  return [...diagnostics, ...at(field("name"), ...builtinDiagnostics(handler, event, subject))];
}

function timeoutDiagnostic(timeout: number | undefined, dialect: Dialect): Diagnostic | undefined {
  if (timeout === undefined) return undefined;
  if (dialect.milliseconds) {
    const message = `${dialect.title} counts "timeout" in milliseconds, and ${timeout} looks like seconds`;
    return timeout < 100 ? warning("timeout-unit", message, `Write ${timeout * 1000}.`) : undefined;
  }
  if (timeout >= 1000 && timeout % 500 === 0) {
    return warning(
      "timeout-unit",
      `"timeout" is in seconds, and ${timeout} looks like milliseconds`,
      `Write ${timeout / 1000}.`,
    );
  }
  if (timeout <= LONGEST_TIMEOUT_SECONDS || dialect !== DIALECTS.hookcage) return undefined;
  const message = `"timeout" is clamped to ${LONGEST_TIMEOUT_SECONDS} seconds`;
  return warning("timeout-clamped", message, `Write ${LONGEST_TIMEOUT_SECONDS} or less.`);
}

function commandDiagnostics(handler: CommandHandler, subject: Subject, shared: Grants | "off"): Diagnostic[] {
  const { scope, locations, dialect, scripts } = subject;
  const code = readHookCode(handler, scope, locations, scripts);
  const diagnostics = [...programDiagnostics(code, subject), ...variableDiagnostics(code, subject)];
  if (dialect !== DIALECTS.hookcage || shared === "off") return diagnostics;

  const anywhere = anyWorkspaceFor(scope, locations);
  const needs = needsOf(
    handler,
    !SCOPES[scope].inRepository ? readHookCode(handler, scope, anywhere, scripts) : code,
    shared,
    anywhere,
  );
  const grantable = needs.filter(({ grants }) => grants);
  if (grantable.length > 0) {
    const grants = snippet(mergeGrants(grantable.map((need) => need.grants ?? {})));
    const message = `the sandbox would refuse what this hook seems to do: ${grantable.map((need) => describeNeed(need, locations)).join("; ")}`;
    diagnostics.push(warning("missing-grant", message, `If it should, add to the handler: "sandbox": ${grants}`));
  }
  for (const need of needs) {
    if (need.advice)
      diagnostics.push(
        warning("sandbox-refuses", `${describeNeed(need, locations)}, which the sandbox refuses`, need.advice),
      );
  }
  return diagnostics;
}

function variableDiagnostics({ line, pieces }: HookCode, { dialect, locations }: Subject): Diagnostic[] {
  const assigned = new Set(pieces.flatMap((piece) => variablesIn(piece).assigned));
  return pieces.flatMap((piece) => {
    const where = piece.path ? ` in ${abbreviatePath(piece.path, locations.workspace, locations.home)}` : "";
    const { uses } = variablesIn(piece);
    const required = new Set(uses.filter(({ optional }) => !optional).map(({ name }) => name));
    // A script may well try a variable first and then read the event.
    const severity = (name: string): typeof error => (piece === line && required.has(name) ? error : warning);
    return [...new Set(uses.map(({ name }) => name))].flatMap((name) => {
      if (assigned.has(name)) return [];
      const field = fieldMistakenFor(name);
      if (field && (required.has(name) || !/stdin|\bcat\b|\bjq\b/.test(piece.text))) {
        return severity(name)(
          "unset-variable",
          `no agent sets $${name}${where}`,
          `Read the event on standard input: jq -r ${field}`,
        );
      }
      const fix = required.has(name) ? foreignVariableFix(name, dialect) : undefined;
      return fix ? severity(name)("unset-variable", `$${name}${where} is not set for this hook`, fix) : [];
    });
  });
}

/** For a variable that is set only for another program's hooks. */
function foreignVariableFix(name: string, dialect: Dialect): string | undefined {
  if (name.startsWith("CLAUDE_PLUGIN_") && dialect !== DIALECTS.claudePlugin) {
    return "Only a Claude Code plugin's own hooks get it. Write the real path.";
  }
  if (name === "CLAUDE_PROJECT_DIR" && dialect === DIALECTS.codex) return 'Write "$(git rev-parse --show-toplevel)".';
  const otherHost = HOST_PROJECT_VARIABLES.includes(name) && dialect === DIALECTS.hookcage;
  return otherHost ? "Write $HOOKCAGE_PROJECT_DIR, which is set under every agent." : undefined;
}
