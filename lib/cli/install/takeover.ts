// Tells what the bridge or managed mode will change for the hooks that Claude Code runs today.

import { join } from "node:path";
import { count } from "../../base/text/count.ts";
import type { Source } from "../../core/config/source.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { EVENT_BEFORE_BRIDGE } from "../../core/hosts/claude/bridge-place.ts";
import { fieldOf } from "../../core/hosts/claude/plugins.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { sourcesInForce } from "../../core/trust/sources-in-force.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { takeoverHere } from "../common/agent-hooks.ts";
import type { Page } from "../output/page.ts";

export interface TakeoverEffects {
  /** A line for each file or plugin whose hooks will not run until they are approved. */
  readonly waiting: readonly string[];
  /** A line for each hook that will not run even then. */
  readonly stopped: readonly string[];
}

export function effectsOfBridge(locations: Locations): TakeoverEffects {
  const sources = takenOverHere(locations);
  const waiting = sources.filter(
    (source) => !source.runByAgent && !source.error && assessTrust(source, locations).state !== "trusted",
  );
  return {
    waiting: waiting.flatMap((source) => (contentsOf(source) ? `${titleOf(source)}: ${contentsOf(source)}` : [])),
    stopped: [...sources.flatMap(whatNeverRuns), ...handlersBesideSkills(sources)],
  };
}

/** The mods that Claude Code loads here today, which managed mode stops. */
export function modsHere(locations: Locations): string[] {
  return takenOverHere(locations).flatMap(({ file }) => file.mods ?? []);
}

export function printEffects({ waiting, stopped }: TakeoverEffects, page: Page): void {
  if (waiting.length > 0) page.line("With the bridge, Claude Code skips these until you have reviewed them:");
  for (const line of waiting) page.line(line, "  - ");
  if (stopped.length > 0) page.line("These cannot run with the bridge. To keep them, install with --plain.");
  for (const line of stopped) page.line(line, "  - ");
}

function takenOverHere(locations: Locations): Source[] {
  const here = takeoverHere(locations);
  const takeover = { ...here, ownHooks: fieldOf(join(here.userFolder, "settings.json"), "hooks") };
  return sourcesInForce(locations, { takeover }).filter(({ takenOver }) => takenOver);
}

function titleOf({ root, name, path }: Source): string {
  return root ? name : path;
}

function contentsOf({ file: { hooks, agentHandlers = [], mods = [] } }: Source): string {
  const amounts = Object.entries({ hook: hooks.length + agentHandlers.length, mod: mods.length });
  return amounts.flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : [])).join(" and ");
}

function whatNeverRuns(source: Source): string[] {
  const { error, file } = source;
  if (source.runByAgent) return [];
  if (error) return [error.message];
  const unserved = claude.unservedEvents?.filter((event) => file.hooks.some((hook) => hook.event === event)) ?? [];
  return [
    ...unserved.map(
      (event) =>
        `${titleOf(source)}: the commands on ${event}, which hookcage does not subscribe to${event === EVENT_BEFORE_BRIDGE ? ", though claude --worktree still runs them unconfined" : ""}`,
    ),
    ...file.problems.flatMap(({ skipped, message }) => (skipped ? `${titleOf(source)}: ${message}` : [])),
  ];
}

/** While a skill or subagent has a command on an event, Claude Code runs none of that event's hooks itself. */
function handlersBesideSkills(sources: readonly Source[]): string[] {
  const skills = sources.filter(({ packs }) => packs?.some(({ isFrontmatter }) => isFrontmatter));
  return sources.flatMap((source) =>
    (source.file.agentHandlers ?? []).flatMap(({ event, fields }) => {
      const skill = skills.find(({ file }) => file.hooks.some((hook) => hook.event === event));
      return skill
        ? `${titleOf(source)}: the "${fields.type}" handler on ${event}, while ${titleOf(skill)} is active`
        : [];
    }),
  );
}
