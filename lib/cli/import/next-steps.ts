import { relative } from "node:path";
import { parseJsonc } from "../../base/jsonc/parse.ts";
import { quote } from "../../base/shell/quote.ts";
import type { Environment } from "../../base/system/environment.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSources } from "../../core/config/sources.ts";
import { ALL_TARGETS, isFound, TARGETS, type Target } from "../../core/hosts/targets.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { entriesIn } from "../install/entries.ts";
import { statusOf } from "../install/status.ts";
import type { Origin } from "./origins.ts";
import type { Plan } from "./plan.ts";

/** Something without which imported hooks do not run. */
export interface Step {
  readonly cause: string;
  readonly action: string;
}

const BLOCKING = ["unreadable", "stale", "unapproved", "switched-off"];

/**
 * What the person must still do. `plans` are those that move hooks. With none, it looks at hooks already in place,
 * since an earlier import may have been cut short before it could say this.
 */
export function nextSteps(
  origins: readonly Origin[],
  plans: readonly Plan[],
  here: Locations,
  environment: Environment,
): Step[] {
  const concerned =
    plans.length > 0 ? plans.map(({ origin, target }) => ({ ...origin, target })) : origins.filter(hasHookFile);
  const repository = concerned.find(({ scope }) => SCOPES[scope].inRepository)?.locations;
  const targets = new Set(concerned.flatMap((origin) => readersOf(origin, environment)));
  return [
    ...[...targets].flatMap((target) => registrationSteps(target, repository ?? here, environment)),
    ...plans.flatMap(approvalSteps),
    ...(repository && (plans.length > 0 || !isTrusted(repository)) ? [trustStep(repository, here)] : []),
  ];
}

function hasHookFile({ scope, locations }: Origin): boolean {
  return loadSources(locations).some((source) => source.scope === scope && source.file.hooks.length > 0);
}

/** Copilot also runs the hooks in a project's Claude Code settings. */
function readersOf({ path, target, scope, locations }: Origin, environment: Environment): Target[] {
  const name = SCOPES[scope].inRepository ? relative(locations.workspace, path) : "";
  return ALL_TARGETS.filter(
    (other) => other === target || (other.projectFiles.includes(name) && isFound(other, locations.home, environment)),
  );
}

function registrationSteps(target: Target, locations: Locations, environment: Environment): Step[] {
  const { registration, findings } = statusOf(target, {
    locations,
    environment,
    sources: [],
    executable: process.execPath,
  });
  const steps = findings
    .filter(({ kind }) => BLOCKING.includes(kind))
    .map(({ message, fix }) => ({ cause: message, action: fix }));
  if (registration !== "none") return steps;
  return [
    ...steps,
    { cause: `${target.title} does not call hookcage yet.`, action: `Run: hookcage install ${target.name}` },
  ];
}

/** Codex approves a hook by its place in the file, and skips one that has moved up without a word. */
function approvalSteps({ target, file, moves, remainder }: Plan): Step[] {
  if (target !== TARGETS.codex) return [];
  const moved = new Set(moves.map(({ node }) => node));
  const before = entriesIn(file.root).filter(({ node }) => !moved.has(node));
  const after = entriesIn(parseJsonc(file.path, remainder));
  if (before.every(({ group, index }, at) => after[at]?.group === group && after[at]?.index === index)) return [];
  const cause = `The entries left in ${file.path} change places, so Codex skips them until you approve them again.`;
  return [{ cause, action: "Start codex, and trust them when it asks." }];
}

function isTrusted(locations: Locations): boolean {
  const source = loadSources(locations).find(({ scope }) => SCOPES[scope].inRepository);
  return source !== undefined && assessTrust(source, locations).state === "trusted";
}

function trustStep({ workspace }: Locations, here: Locations): Step {
  const go = workspace === here.workspace ? "" : `cd ${quote(workspace)} && `;
  return { cause: "A repository's hooks run only once you have reviewed them.", action: `Run: ${go}hookcage trust` };
}
