import type { ReviewedHook } from "../../client/review.ts";
import { builtinNamed } from "../../core/config/builtins.ts";
import type { Handler } from "../../core/config/handler.ts";
import { matchesEverything } from "../../core/config/matcher.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { reachOf } from "../../core/sandbox/preview.ts";
import type { Page } from "../output/old-page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";

export interface NumberedHook extends ReviewedHook {
  readonly number: number;
  readonly request: SandboxRequest;
  /** Whether it differs from every hook of the last approval, or rests on a file that does. */
  readonly isNews: boolean;
}

/** Hooks that are already in order of their events. */
export function renderHooks(hooks: readonly NumberedHook[], page: Page): string {
  return [...Map.groupBy(hooks, ({ event }) => event)]
    .map(([event, group]) => {
      const heading = isKnownEvent(event)
        ? page.heading(`On ${event}`)
        : page.heading("On an event that hookcage does not know") + page.quote("    event", event);
      return heading + group.map((hook) => renderHook(hook, page)).join("\n");
    })
    .join("");
}

function renderHook(
  { number, line, isNews, matcher, handler, files, unpinned, request }: NumberedHook,
  page: Page,
): string {
  const { bold, dim, warning } = page.style;
  const list = (label: string, items: readonly string[]): string[] =>
    items.map((item, index) => page.quote(index === 0 ? label : "", item));
  const builtin = handler.type === "plugin" ? builtinNamed(handler.name) : undefined;
  return [
    page.say(`${bold(`Hook ${number}`)} ${dim(`line ${line}`)}${isNews ? warning(" new or changed") : ""}`, "  "),
    matchesEverything(matcher) ? "" : page.quote("    matcher", matcher),
    ...fieldsOf(handler).map(([name, text]) => page.quoteLines((index) => (index === 0 ? `    ${name}` : ""), text)),
    builtin ? page.note("    does", builtin.summary) : "",
    page.note("    sandbox", describeSandbox({ ...reachOf(request), read: [], write: [], env: [] })),
    page.note("    limits", describeLimits(handler)),
    ...list("    pinned", files),
    ...list(warning("    not pinned"), unpinned),
  ].join("");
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
