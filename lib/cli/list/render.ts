import type { ListedSource } from "../../client/review.ts";
import { matchesEverything } from "../../core/config/matcher.ts";
import { isKnownEvent } from "../../core/event/events.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { isUnconfined } from "../../core/sandbox/policy/request.ts";
import { reachOf } from "../../core/sandbox/preview.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";
import type { Page } from "../output/old-page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { renderProblems, sourceHeading } from "../output/source.ts";

type ListedHook = ListedSource["hooks"][number];

export function renderListing(sources: readonly ListedSource[], workspace: OpenWorkspace, page: Page): string {
  const empty = sources.every(({ state }) => state === "absent");
  const advice = empty ? `\n${page.say("There are no hooks yet. To create a hook file, run: hookcage init")}` : "";
  return sources.map((source) => renderSource(source, workspace, page)).join("\n") + advice;
}

function renderSource(source: ListedSource, workspace: OpenWorkspace, page: Page): string {
  const { scope, error, changed, hooks, problems } = source;
  const next = nextStep(source);
  const groups = Map.groupBy([...Map.groupBy(hooks, ({ event }) => event).values()].flat(), titleOf);
  const renderGroup = ([title, group]: [string, ListedHook[]]): string =>
    page.mention(title, "  ", "bold") +
    group.map((hook) => renderHook(hook, requestFor(hook, scope, workspace), page)).join("");
  return [
    sourceHeading(source, page),
    error ? page.mention(error, "  ", "bad") : "",
    ...changed.map((path) => page.quote(page.style.warning("  changed"), path)),
    ...[...groups].map((group) => `\n${renderGroup(group)}`),
    problems.length > 0 ? `\n${renderProblems(problems, page)}` : "",
    next ? `\n${page.say(next, "  ")}` : "",
  ].join("");
}

function titleOf({ event, matcher }: ListedHook): string {
  const name = isKnownEvent(event) ? event : `Unknown event ${JSON.stringify(event)}`;
  return matchesEverything(matcher) ? name : `${name} (${matcher})`;
}

function renderHook({ handler, label }: ListedHook, request: SandboxRequest, page: Page): string {
  const notes = [
    handler.if !== undefined && `only if ${handler.if}`,
    handler.canApprove && "can approve",
    (handler.timeout ?? handler.onFailure ?? handler.async) && describeLimits(handler),
  ].filter(Boolean);
  const unusual = handler.sandbox !== undefined || isUnconfined(request);
  return [
    page.quote(`    ${handler.type}`, label),
    notes.length > 0 ? page.note("", notes.join("; "), "dim") : "",
    unusual ? page.note("      sandbox", describeSandbox(reachOf(request)), "warning") : "",
  ].join("");
}

function nextStep({ state, problems }: ListedSource): string | undefined {
  if (state === "untrusted") return "These hooks do not run. To review them, run: hookcage trust";
  if (state === "changed") return "Nothing new runs until it is approved. To review it, run: hookcage trust";
  return state === "invalid" || problems.length > 0 ? "For how to fix it, run: hookcage check" : undefined;
}
