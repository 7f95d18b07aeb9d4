import type { ReviewedHook } from "../../client/review.ts";
import { builtinNamed } from "../../core/config/builtins.ts";
import type { Handler } from "../../core/config/handler.ts";
import { matchesEverything } from "../../core/config/matcher.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { previewSandbox } from "../../core/sandbox/preview.ts";
import type { Page } from "../output/page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { bold, dim, paint } from "../output/text.ts";

export interface NumberedHook extends ReviewedHook {
  readonly number: number;
  readonly request: SandboxRequest;
  /** Whether it differs from every hook of the last approval, or rests on a file that does. */
  readonly isChanged: boolean;
}

/** Hooks that are already in order of their events. */
export function printHooks(hooks: readonly NumberedHook[], page: Page): void {
  for (const [event, group] of Map.groupBy(hooks, ({ event }) => event)) {
    page.heading(isKnownEvent(event) ? `On ${event}` : "On an event that hookcage does not know");
    if (!isKnownEvent(event)) page.quote("    event", event);
    for (const [index, hook] of group.entries()) {
      if (index > 0) page.line();
      printHook(hook, page);
    }
  }
}

function printHook(hook: NumberedHook, page: Page): void {
  const { number, line, isChanged, matcher, handler, files, unpinned, request } = hook;
  const builtin = handler.type === "plugin" ? builtinNamed(handler.name) : undefined;
  page.line([bold(`Hook ${number}`), dim(` line ${line}`), isChanged && paint("warning", " new or changed")], "  ");
  if (!matchesEverything(matcher)) page.quote("    matcher", matcher);
  for (const [name, text] of fieldsOf(handler)) page.quoteLines(`    ${name}`, text);
  if (builtin) page.note("    does", builtin.summary);
  page.note("    sandbox", describeSandbox({ ...previewSandbox(request), read: [], write: [], env: [] }));
  page.note("    limits", describeLimits(handler));
  for (const [index, file] of files.entries()) page.quote(index === 0 && "    pinned", file);
  for (const [index, what] of unpinned.entries()) page.quote(index === 0 && paint("warning", "    not pinned"), what);
}

const LABELS: Readonly<Record<string, string>> = {
  path: "plugin",
  name: "built-in",
  sandbox: "grants",
  statusMessage: "status",
};

/** Every field that `describeLimits` leaves, so that one added to handlers later cannot go unreviewed. */
function fieldsOf(handler: Handler): [label: string, text: string][] {
  const { type: _type, timeout: _timeout, async: _async, onFailure: _onFailure, ...fields } = handler;
  return Object.entries(fields).map(([name, value]) => [
    LABELS[name] ?? name,
    typeof value === "string" ? value : spacedJson(value),
  ]);
}

/** Spaces let it wrap between values. Indenting a deep value would take quadratic memory, so a long one goes without. */
function spacedJson(value: unknown): string {
  const compact = JSON.stringify(value);
  return compact.length > 1000 ? compact : JSON.stringify(value, null, 1).replace(/\n */g, " ");
}
