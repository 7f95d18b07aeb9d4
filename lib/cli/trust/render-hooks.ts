import type { Review } from "../../client/review.ts";
import { builtinNamed } from "../../core/config/builtins.ts";
import type { Handler, HookEntry } from "../../core/config/handler.ts";
import { isGuard, labelOf } from "../../core/config/handler.ts";
import { matchesEverything } from "../../core/config/matcher.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import { previewSandbox } from "../../core/policy/preview.ts";
import type { Page } from "../output/page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { bold, dim, paint } from "../output/text.ts";
import { GRANT_KINDS } from "./grants.ts";
import type { NumberedHook } from "./hooks.ts";

/** The hooks of a pack tend to load the same many files, which the review then shows once. */
const MOST_LISTED = 5;

/** The grants of `hooks`, gravest first. */
export function printGrants(title: string, hooks: readonly NumberedHook[], page: Page): void {
  const all = hooks.flatMap(({ number, grants }) => grants.map((grant) => ({ ...grant, asker: `hook ${number}` })));
  if (all.length > 0) page.heading(title);
  for (const [kind, meaning] of Object.entries(GRANT_KINDS)) {
    const grants = all.filter((grant) => grant.kind === kind);
    const bare = grants.filter(({ target }) => target === undefined);
    if (grants.length > 0) page.line(paint("warning", meaning), "  ! ");
    if (bare.length > 0) page.line(bare.map(({ asker }) => asker).join(", "), "    ");
    for (const { asker, target } of grants) if (target !== undefined) page.quote(`    ${asker}`, target);
  }
}

/** Prints hooks under a heading for each event. `hooks` must already be ordered by event. */
export function printHooks(hooks: readonly NumberedHook[], { previous, packages }: Review, page: Page): void {
  const packageFolders = new Map(packages.flatMap(({ folder, files }) => files.map((path) => [path, `${folder}/`])));
  for (const [event, group] of Map.groupBy(hooks, ({ event }) => event)) {
    page.heading(isKnownEvent(event) ? `On ${event}` : "On an event that hookcage does not know");
    if (!isKnownEvent(event)) page.quote("    event", event);
    for (const [index, hook] of group.entries()) {
      if (index > 0) page.line();
      const files = [...new Set(hook.files.map((path) => packageFolders.get(path) ?? path))];
      printHook({ ...hook, files }, previous !== null && hook.change !== "none", page);
    }
  }
}

function printHook(hook: NumberedHook, isChanged: boolean, page: Page): void {
  const { number, line, matcher, handler, files, request } = hook;
  const builtin = handler.type === "plugin" ? builtinNamed(handler.name) : undefined;
  page.line([bold(`Hook ${number}`), dim(` line ${line}`), isChanged && paint("warning", " new or changed")], "  ");
  if (!matchesEverything(matcher)) page.quote("    matcher", matcher);
  for (const [name, text] of fieldsOf(handler)) page.quoteLines(`    ${name}`, text);
  if (builtin) page.note("    does", builtin.summary);
  page.note("    sandbox", describeSandbox({ ...previewSandbox(request), read: [], write: [], env: [], sockets: [] }));
  page.note("    limits", describeLimits(handler));
  const listed = handler.pack ? files.slice(0, MOST_LISTED) : files;
  for (const [index, file] of listed.entries()) page.quote(index === 0 && "    pinned", file);
  if (files.length > listed.length) page.note("", `and ${files.length - listed.length} more`);
  printUnpinned(hook, page);
}

export function printAffectedHook(hook: NumberedHook, page: Page): void {
  page.quote(bold(`  Hook ${hook.number}`), inOneLine(hook));
  printUnpinned(hook, page);
}

export function printRemovedHook(hook: HookEntry, page: Page): void {
  page.quote(paint("warning", isGuard(hook) ? "  guard" : "  hook"), inOneLine(hook));
}

function inOneLine({ event, matcher, handler }: HookEntry): string {
  return `${event}${matchesEverything(matcher) ? "" : ` (${matcher})`}: ${labelOf(handler)}`;
}

function printUnpinned({ unpinned }: NumberedHook, page: Page): void {
  for (const [index, what] of unpinned.entries()) page.quote(index === 0 && paint("warning", "    not pinned"), what);
}

const LABELS: Readonly<Record<string, string>> = {
  path: "plugin",
  name: "built-in",
  sandbox: "grants",
  statusMessage: "status",
};

/** A handler's fields to show. Only the exceptions are listed, so that a field added later cannot go unreviewed. */
function fieldsOf(handler: Handler): [label: string, text: string][] {
  const {
    type: _type,
    timeout: _timeout,
    async: _async,
    onFailure: _onFailure,
    from: _from,
    pack,
    ...fields
  } = handler;
  return Object.entries({ pack: pack?.name, ...fields })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [LABELS[name] ?? name, typeof value === "string" ? value : spacedJson(value)]);
}

/** JSON with spaces to wrap at. A long value stays compact, since indenting deep nesting takes quadratic memory. */
function spacedJson(value: unknown): string {
  const compact = JSON.stringify(value);
  return compact.length > 1000 ? compact : JSON.stringify(value, null, 1).replace(/\n */g, " ");
}
