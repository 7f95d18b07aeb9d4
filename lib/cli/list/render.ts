import { quote } from "../../base/shell/quote.ts";
import { count } from "../../base/text/count.ts";
import type { ListedSource } from "../../client/review.ts";
import { describePause } from "../../core/allowed/switches.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { nameOf } from "../../core/config/handler.ts";
import { matchesEverything } from "../../core/config/matcher.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import { previewSandbox } from "../../core/policy/preview.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { isUnconfined } from "../../core/policy/reach/request.ts";
import { mainFileOf, type OpenWorkspace, requestFor } from "../common/workspace.ts";
import { type ListedItem, printInventory } from "../output/inventory.ts";
import type { Page } from "../output/page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { printProblems, printSourceHeading } from "../output/source.ts";
import { bold, dim, paint } from "../output/text.ts";

type ListedHook = ListedSource["hooks"][number];

export function printListing(
  sources: readonly ListedSource[],
  inventory: readonly ListedItem[],
  pauseEnd: string | undefined,
  workspace: OpenWorkspace,
  page: Page,
): void {
  for (const [index, source] of sources.entries()) {
    if (index > 0) page.line();
    printSource(source, workspace, page);
  }
  if (pauseEnd) page.paragraph(paint("warning", describePause(pauseEnd)));
  if (sources.every(({ state }) => state === "absent")) {
    page.paragraph("There are no hooks yet. To create a hook file, run: hookcage init");
  }
  // The hooks that hookcage has taken over are shown above, and a fallback only repeats one of them.
  const shown = new Set(sources.map(({ path }) => path));
  const rest = inventory.filter(({ fate, path }) => fate !== "fallback" && !(fate === "caged" && shown.has(path)));
  if (rest.length > 0) page.heading("In your agents' own files");
  printInventory(rest, page, String);
}

function printSource(source: ListedSource, workspace: OpenWorkspace, page: Page): void {
  const { scope, error, changed, unapprovable, hooks, problems } = source;
  printSourceHeading(source, page);
  if (source.trustedByOrganisation) page.line("Your organisation has approved this version.", "  ");
  for (const decision of source.decisions ?? []) page.line(decision, "  ");
  if (error) page.line(paint("bad", error), "  ");
  for (const path of changed) page.quote(paint("warning", "  changed"), path);
  for (const cause of unapprovable) page.quote(paint("bad", "  refused"), cause);
  const byEvent = [...Map.groupBy(hooks, ({ event }) => event).values()].flat();
  for (const [title, group] of Map.groupBy(byEvent, titleOf)) {
    page.paragraph(bold(title), "  ");
    for (const hook of group) printHook(hook, requestFor(hook, mainFileOf(scope), workspace), page);
  }
  if (problems.length > 0) page.line();
  printProblems(problems, page);
  const next = nextStep(source);
  if (next) page.paragraph(next, "  ");
}

function titleOf({ event, matcher }: ListedHook): string {
  const name = isKnownEvent(event) ? event : `Unknown event ${JSON.stringify(event)}`;
  return matchesEverything(matcher) ? name : `${name} (${matcher})`;
}

function printHook(
  { handler, label, allowed, canApprove, wanted, switched }: ListedHook,
  request: SandboxRequest,
  page: Page,
): void {
  const notes = [
    handler.id !== undefined && `id ${handler.id}`,
    handler.if !== undefined && `only if ${handler.if}`,
    handler.hosts && `hosts ${handler.hosts.join(", ")}`,
    (handler.canApprove || canApprove) && "can approve",
    (handler.timeout ?? handler.onFailure ?? handler.async) && describeLimits(handler),
  ].filter(Boolean);
  const unusual = handler.sandbox !== undefined || isUnconfined(request);
  page.quote(`    ${handler.type}`, label);
  if (notes.length > 0) page.note("", dim(notes.join("; ")));
  const who = switched === "off" ? "by its entry" : "by you";
  if (switched)
    page.note("      off", paint("warning", `${who}, until you run: hookcage enable ${quote(nameOf(handler))}`));
  if (unusual) page.note("      sandbox", paint("warning", describeSandbox(previewSandbox(request))));
  if (allowed) page.note("      allowed", paint("warning", `${snippet(allowed)}, by you alone`));
  if (wanted) page.note("      untold", `${count(wanted.length, "refusal")}, until you run: hookcage allow --reset`);
}

function nextStep({ state, changed, unapprovable, problems }: ListedSource): string | undefined {
  const review =
    unapprovable.length > 0 ? "They cannot be approved as they are." : "To review them, run: hookcage trust";
  const fix = "For how to fix it, run: hookcage check";
  if (state === "untrusted") return `These hooks do not run. ${review}`;
  if (state === "changed") return `The last approved version runs in place of these hooks. ${review}`;
  if (state === "invalid" && changed.length > 0) return `The last approved version keeps running. ${fix}`;
  return state === "invalid" || problems.length > 0 ? fix : undefined;
}
